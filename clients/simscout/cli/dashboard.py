"""simscout dashboard"""

import argparse
import contextlib
import hmac
import shutil
import tempfile
import threading
from pathlib import Path

from simscout.cli.shared import options
from simscout.cli.shared.terminal import say
from simscout.client import Client, Study, connect, locate
from simscout.client.connection import Connection
from simscout.problem.errors import SimscoutError, SpecError
from simscout.problem.progress import Progress
from simscout.problem.stores import is_url
from simscout.wire import access
from simscout.wire.store_lock import Holder, lock_store

_PORT = access.DEFAULT_PORT + 1
_PATIENCE_SECONDS = 1
"""The page asks again by itself, and meanwhile says that the server is away."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_place(parser)
    parser.add_argument(
        "--listen",
        default=f"127.0.0.1:{_PORT}",
        metavar="ADDRESS",
        help="HOST:PORT; port 0 takes a free one (%(default)s)",
    )
    parser.add_argument(
        "--allow-plaintext",
        action="store_true",
        help="listen beyond loopback, where a tunnel or a TLS proxy protects the traffic",
    )


def run(arguments: argparse.Namespace) -> int:
    from simscout.server.report.dashboard import Dashboard

    host, port = access.split_address(arguments.listen)
    port = _PORT if host == arguments.listen else port
    if not access.is_loopback(host) and not arguments.allow_plaintext:
        raise SpecError(
            f"--listen {arguments.listen}: browsers on other hosts would send the token "
            "unencrypted. Use an SSH tunnel to 127.0.0.1, or a TLS proxy and --allow-plaintext."
        )
    with contextlib.closing(_Studies(arguments.server, arguments.store)) as studies:
        # A wrong address or token shows here, and not first in the browser.
        studies.studies(access.server_token())
        try:
            server = Dashboard(host, port, studies)
        except OSError as error:
            raise SimscoutError(
                f"Cannot listen on {host}:{port}: {error.strerror}. Choose another with --listen."
            ) from None
        with server, contextlib.suppress(KeyboardInterrupt):
            source = access.TOKEN_VARIABLE if access.given_token() else access.token_file()
            say(f"The dashboard is on http://{host}:{server.server_port}/")
            say(f"The token is in {source}")
            server.serve_forever()
    return 0


class _Studies:
    """The studies of a server or a store.

    A store's file is never held, since `serve` must be able to take it at any time. While no
    server has it, the answers come from a temporary copy.
    """

    def __init__(self, address: str | None, store: str) -> None:
        self.is_served = True
        self._token = access.server_token()
        self._lock = threading.Lock()
        self._cleanup = contextlib.ExitStack()
        self._source: object = None
        self._file: Path | None = None
        if address:
            self._use(connect(address, wait=1, patience=_PATIENCE_SECONDS))
        elif is_url(store):
            self._use(connect(store=store, patience=_PATIENCE_SECONDS))
        else:
            self._file = Path(store).expanduser().resolve()

    def accepts(self, token: str) -> bool:
        """The dashboard's own token, or a stored one of any role."""
        return self._is_own(token) or bool(self._current().role_of(token))

    def studies(self, token: str) -> list[Progress]:
        return self._client_of(token).studies()

    def open(self, token: str, name: str) -> Study:
        return self._client_of(token).open(name)

    def close(self) -> None:
        self._source = None
        self._cleanup.close()

    def _is_own(self, token: str) -> bool:
        return hmac.compare_digest(token.encode(), self._token.encode())

    def _client_of(self, token: str) -> Client:
        """The server then decides what this reader may see."""
        return self._current() if self._is_own(token) else self._current().with_token(token)

    def _current(self) -> Client:
        with self._lock:
            if self._file:
                options.existing(str(self._file), "Give --store or --server.")
                self._follow(self._file)
            return self._client

    def _follow(self, file: Path) -> None:
        found = lock_store(file)
        self.is_served = isinstance(found, Holder)
        if isinstance(found, Holder):
            if found != self._source:
                self.close()
                endpoint = locate.of_holder(file, found)
                self._use(Client(Connection(lambda: endpoint, 0, 0)), found)
            return
        # A server that starts meanwhile waits, because this lock names no socket.
        try:
            parts = [file.with_name(file.name + suffix) for suffix in ("", "-wal", "-journal")]
            version = {p: (p.stat().st_mtime_ns, p.stat().st_size) for p in parts if p.exists()}
            if version == self._source:
                return
            self.close()
            folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="simscout-"))
            for part in version:
                shutil.copyfile(part, Path(folder, part.name))
        except OSError as error:
            raise SimscoutError(f"{file}: cannot make a copy to read: {error.strerror}.") from None
        finally:
            found.release()
        self._use(connect(store=Path(folder, file.name)), version)

    def _use(self, client: Client, source: object = None) -> None:
        self._client, self._source = self._cleanup.enter_context(client), source
