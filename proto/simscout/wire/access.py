"""How clients reach a server: its address, its token, and the TLS certificates of both sides."""

import contextlib
import ipaddress
import os
import re
import secrets
import ssl
import tempfile
from pathlib import Path
from typing import NoReturn

from simscout.problem.errors import SimscoutError, SpecError

DEFAULT_PORT = 7340
TOKEN_VARIABLE = "SIMSCOUT_TOKEN"
SCHEME = "https://"
CA_VARIABLE = "SIMSCOUT_CA_FILE"
Authority = bytes | str | os.PathLike[str]
"""PEM text as bytes, or the path of a file that holds it."""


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


def trusted_roots(ca: Authority | None) -> bytes:
    """As PEM: those of `ca`, or else of the file in SIMSCOUT_CA_FILE, or else the system's."""
    place = "ca" if ca else CA_VARIABLE
    ca = ca or os.environ.get(CA_VARIABLE)
    if not ca:  # gRPC's own default is a list that it ships, which no administrator can add to
        return _system_roots()
    pem = ca if isinstance(ca, bytes) else _read(ca, place)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(
            cadata=pem.decode("ascii", "ignore")
        )
    except (ssl.SSLError, ValueError):
        raise SpecError(
            f"{place}: it holds no PEM certificate. Give that of the server or of its authority."
        ) from None
    return pem


def read_identity(certificate: str, key: str) -> tuple[bytes, bytes]:
    """A server's two files, checked here because gRPC would name no cause."""

    def refuse_passphrase() -> NoReturn:
        raise SpecError(f"--tls-key: {key} has a passphrase. Remove it with `openssl pkey`.")

    pair = _read(certificate, "--tls-cert"), _read(key, "--tls-key")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, refuse_passphrase)
    except ssl.SSLError:
        raise SpecError(
            f"--tls-cert, --tls-key: {certificate} and {key} are not a certificate and its key. "
            "Give both as PEM files."
        ) from None
    return pair


def server_context(certificate: str, key: str) -> ssl.SSLContext:
    """For files that `read_identity` has accepted."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


def _system_roots() -> bytes:
    """OpenSSL reads its folder of roots only on demand, and some systems have no other list."""
    context, folder = ssl.create_default_context(), ssl.get_default_verify_paths().capath
    for path in Path(folder).glob("????????.[0-9]") if folder else ():
        with contextlib.suppress(OSError):
            context.load_verify_locations(path)
    roots = context.get_ca_certs(binary_form=True)
    return "".join(map(ssl.DER_cert_to_PEM_cert, roots)).encode()


def _read(path: str | os.PathLike[str], place: str) -> bytes:
    try:
        return Path(path).expanduser().read_bytes()
    except OSError as error:
        way_out = " Give this user a copy of its own." if isinstance(error, PermissionError) else ""
        raise SpecError(
            f"{place}: cannot read {str(path)[:200]}: {error.strerror}.{way_out}"
        ) from None
