"""The dashboard's web server. It answers GET alone, and only reads.

The page exchanges the token for a session key that only this process accepts, since an open tab
goes on polling whichever program takes the port next. Both are sent in a header. A cookie would
also go to every other port of the host, and a URL would stay in the browser's history.
"""

import contextlib
import hashlib
import hmac
import secrets
import socket
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Protocol
from urllib.parse import parse_qs, urlsplit

from simscout.problem.errors import NotFoundError, SimscoutError
from simscout.problem.progress import Progress
from simscout.server.report import page
from simscout.server.report.blocks import styled
from simscout.server.report.report import Source, make_report

_IDLE_FACTOR = 4
"""A report is kept for this many times as long as it took to draw, to leave the CPU to workers."""
_CACHE_SIZE = 8
_HEADERS = {
    "Content-Security-Policy": f"{page.policy(is_live=True)}; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class _CachedReport:
    version: object
    body: str
    expires_at: float


class Studies(Protocol):
    """All that a dashboard asks of a server. Each method raises SimscoutError in an outage."""

    is_served: bool
    """False if the last answer came from a store that no server has."""

    def accepts(self, token: str) -> bool: ...
    def studies(self, token: str) -> Sequence[Progress]: ...
    def open(self, token: str, name: str) -> Source: ...


class Dashboard(ThreadingHTTPServer):
    def __init__(self, host: str, port: int, studies: Studies) -> None:
        self.studies = studies
        self._secret = secrets.token_bytes()
        self._tokens: dict[str, str] = {}
        self._cache: dict[tuple[str, str], _CachedReport] = {}
        self._drawing_lock = threading.Lock()
        self.address_family = socket.AF_INET6 if host.startswith("[") else socket.AF_INET
        super().__init__((host.strip("[]"), port), _Handler)

    def key_for(self, given: str) -> str | None:
        """The session key of a valid token or key. Each use checks for revocation."""
        token = self._tokens.get(given, given)
        if not (token and self.studies.accepts(token)):
            return None
        key = hmac.digest(self._secret, token.encode(), "sha256").hex()
        self._tokens[key] = token
        return key

    def body(self, key: str, name: str) -> str:
        """That study's report, or with no name the list of studies, as that key's token sees it."""
        token, entry = self._tokens[key], (key, name)  # to each user a name means another study
        if not name:
            return page.studies_body(self.studies.studies(token))
        study = self.studies.open(token, name)
        with self._drawing_lock:
            progress = study.progress()
            version = vars(progress) | {"problem": progress.problem.table}
            drawn, start = self._cache.pop(entry, None), time.monotonic()
            if drawn is None or (drawn.version != version and start >= drawn.expires_at):
                with styled():
                    body = page.report_body(make_report(study))
                study.progress()  # it raises after an outage, which left gaps in the drawing
                end = time.monotonic()
                drawn = _CachedReport(version, body, end + min(_IDLE_FACTOR * (end - start), 60))
            self._cache = dict([*self._cache.items(), (entry, drawn)][-_CACHE_SIZE:])
            return drawn.body


class _Handler(BaseHTTPRequestHandler):
    server: Dashboard
    timeout = 30

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        if url.path == "/":
            return self._reply(HTTPStatus.OK, page.dashboard_shell())
        scheme, _, token = self.headers.get("Authorization", "").partition(" ")
        try:
            key = self.server.key_for(token) if scheme == "Bearer" else None
        except SimscoutError:  # its text names the server, which is not for strangers
            text = "The server does not answer, so the token cannot be checked."
            return self._reply(HTTPStatus.SERVICE_UNAVAILABLE, text)
        if not key:
            return self._reply(HTTPStatus.UNAUTHORIZED, "That is not the server's token.")
        if url.path == "/key":
            return self._reply(HTTPStatus.OK, key)
        if url.path != "/view":
            return self._reply(HTTPStatus.NOT_FOUND, "There is no such page.")
        try:
            body = self.server.body(key, parse_qs(url.query).get("study", [""])[0])
        except NotFoundError as error:
            return self._reply(HTTPStatus.NOT_FOUND, str(error))
        except SimscoutError as error:
            return self._reply(HTTPStatus.SERVICE_UNAVAILABLE, str(error))
        return self._reply(HTTPStatus.OK, body, self.server.studies.is_served)

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # the reader closed the tab
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Nothing is logged, so a token that someone types into a URL is not either."""

    def _reply(self, status: HTTPStatus, text: str, is_served: bool = True) -> None:
        body, is_page = text.encode(), status is HTTPStatus.OK
        tag = f'"{hashlib.sha256(body).hexdigest()[:32]}"'
        if is_page and self.headers.get("If-None-Match") == tag:
            status, body = HTTPStatus.NOT_MODIFIED, b""
        self.send_response(status)
        own = {"Content-Type": f"text/{'html' if is_page else 'plain'}; charset=utf-8", "ETag": tag}
        own |= {} if is_served else {"Simscout-Unserved": "true"}
        for name, value in (_HEADERS | own | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
