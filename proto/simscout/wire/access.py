"""Addresses, and the token that servers and their local clients share."""

import contextlib
import ipaddress
import os
import re
import secrets
import tempfile
from pathlib import Path

from simscout.problem.errors import SimscoutError, SpecError

DEFAULT_PORT = 7340
TOKEN_VARIABLE = "SIMSCOUT_TOKEN"


def split_address(address: str) -> tuple[str, int]:
    """The host and port of `HOST`, `HOST:PORT` or `[IPV6]:PORT`."""
    match = re.fullmatch(r"(\[[0-9a-fA-F:.]+\]|[\w.-]+)(?::([0-9]{1,5}))?", address)
    if not match or int(match[2] or 0) > 65535:
        raise SpecError(f'"{address}" is no address. Write HOST:PORT, as in 127.0.0.1:7340.')
    return match[1], int(match[2] or DEFAULT_PORT)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def state_folder() -> Path:
    import platformdirs

    try:
        return platformdirs.user_state_path("simscout")
    except RuntimeError:
        raise SimscoutError("This user has no home folder. Set HOME or XDG_STATE_HOME.") from None


def token_file() -> Path:
    return state_folder() / "token"


def given_token() -> str:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise SpecError(f"{TOKEN_VARIABLE}: a token is printable ASCII. Choose another.")
    return token


def client_token(host: str) -> str:
    """The stored token goes to this machine's own servers only."""
    if (token := given_token()) or not is_loopback(host):
        return token
    with contextlib.suppress(OSError, SimscoutError):
        return token_file().read_text().strip()
    return ""


def server_token() -> str:
    """The given token, or else the stored one, which is made on first use."""
    if token := given_token():
        return token
    path = token_file()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A link appears whole or not at all, so servers that start together agree.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            print(secrets.token_urlsafe(32), file=draft, flush=True)
            os.fsync(draft.fileno())
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
        token = path.read_text().strip()
    except OSError as error:
        raise SimscoutError(f"{path}: {error.strerror}. Set {TOKEN_VARIABLE} instead.") from None
    if not token:
        raise SimscoutError(f"{path} is empty. Delete it, or set {TOKEN_VARIABLE}.")
    return token
