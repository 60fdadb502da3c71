"""The page that Prometheus scrapes. A scrape is a call to the server, with the scraper's token."""

import contextlib
import socket
import ssl
import threading
from collections.abc import Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from simscout.client import Client
from simscout.client.connection import Connection
from simscout.client.locate import Endpoint
from simscout.problem.errors import AccessError, SimscoutError, SpecError
from simscout.wire.access import split_address


@contextlib.contextmanager
def metrics_page(address: str, server_socket: str, tls: ssl.SSLContext | None) -> Iterator[str]:
    """Serves it meanwhile, and gives its URL."""
    host, port = split_address(address)
    if host == address:
        raise SpecError(f"--metrics-listen: give a port too, as in {host}:7343.")
    try:
        page = _Page(host, port, server_socket)
    except OSError as error:
        raise SimscoutError(
            f"Cannot listen on {address}: {error.strerror}. Choose another --metrics-listen."
        ) from None
    if tls:
        # Or one silent caller would hold up the thread that accepts.
        page.socket = tls.wrap_socket(page.socket, True, do_handshake_on_connect=False)
    with page:
        threading.Thread(target=page.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://{host}:{page.server_port}/metrics"
        finally:
            page.shutdown()


class _Page(ThreadingHTTPServer):
    def __init__(self, host: str, port: int, server_socket: str) -> None:
        self.target = f"unix:{server_socket}"
        self.address_family = socket.AF_INET6 if host.startswith("[") else socket.AF_INET
        super().__init__((host.strip("[]"), port), _Handler)


class _Handler(BaseHTTPRequestHandler):
    server: _Page
    timeout = 10

    def do_GET(self) -> None:
        status, text = self._scrape()
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def handle(self) -> None:
        with contextlib.suppress(OSError):  # the caller left, or spoke no TLS
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Nothing is logged, so a token that someone types into a URL is not either."""

    def _scrape(self) -> tuple[HTTPStatus, str]:
        if self.path.partition("?")[0] != "/metrics":
            return HTTPStatus.NOT_FOUND, "The only page is /metrics.\n"
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        is_sendable = token.isascii() and token.isprintable() and len(token) < 4000
        endpoint = Endpoint(self.server.target, token if is_sendable else "", "the server")
        try:
            with Client(Connection(lambda: endpoint, wait=0, patience=0)) as client:
                return HTTPStatus.OK, client.metrics()
        except AccessError:
            return HTTPStatus.UNAUTHORIZED, "Send `Authorization: Bearer TOKEN`, of any role.\n"
        except SimscoutError as error:
            return HTTPStatus.SERVICE_UNAVAILABLE, f"{error}\n"
