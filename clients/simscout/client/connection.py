"""Calls to a server. All are safe to repeat, so they are repeated until it answers."""

import copy
import logging
import os
import re
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any

import grpc
from google.protobuf.message import Message

from simscout.client.locate import Endpoint
from simscout.problem.errors import SimscoutError, SpecError, UnavailableError
from simscout.problem.progress import MAX_POINTS
from simscout.v1 import service_pb2_grpc
from simscout.wire.access import CA_VARIABLE, SCHEME, is_loopback
from simscout.wire.codes import ERRORS, OURS, DataLossError

logger = logging.getLogger("simscout")

_OPTIONS = [
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),  # or a long call would stop checking its server
    ("grpc.max_receive_message_length", 2**26),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.enable_retries", 0),  # `call` retries, and gRPC's own layer for it slows every call
]
ON_OUTAGE: ContextVar[Callable[[], None] | None] = ContextVar("on_outage", default=None)
"""What this thread does when a call fails, before it tries again."""
REQUEST_BYTES = 2**21
_CANCEL_AFTER_SECONDS = 3
_LOCAL_CONNECT_TIMEOUT = ("grpc.min_reconnect_backoff_ms", 3000)
"""gRPC would wait 20 s for the greeting of a server that is suspended."""
_OWNER_PINGS = {"grpc.keepalive_time_ms": 7000, "grpc.http2.ping_timeout_ms": 5000}
"""For a store's owner that is suspended after its greeting. A server allows a ping every 5 s."""
_TRANSIENT = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,  # a stream that was reset
    grpc.StatusCode.UNKNOWN,  # a proxy's HTTP 500
}


class Connection:
    def __init__(self, locate: Callable[[], Endpoint], wait: float, patience: float) -> None:
        """Try for `wait` seconds until the first reply, and for `patience` in later outages."""
        self._locate = locate
        self._patience = patience
        self._retry_seconds = wait
        self._lock = threading.Lock()
        self._is_closed = False
        self._has_answered = False
        self._cancel_timer: threading.Timer | None = None
        self._token: str | None = None
        self._open(locate())

    @property
    def place(self) -> str:
        """A file name that stands for the server's address, or for its store."""
        endpoint, _, _ = self._current
        if endpoint.target.startswith("unix:"):
            return f"store-{zlib.crc32(os.fsencode(endpoint.description)):08x}"
        return endpoint.target

    def with_token(self, token: str) -> "Connection":
        """The same channel, for another caller. Only this connection closes it."""
        other = copy.copy(self)
        other._token, other._locate = token, lambda: self._current[0]
        return other

    def call(self, rpc: str, request: Any, timeout: float = 60) -> Any:
        failing_since = None if self._has_answered else time.monotonic()
        has_warned = False
        while True:
            try:
                return self.call_once(rpc, request, timeout)
            except (UnavailableError, DataLossError) as error:
                if on_outage := ON_OUTAGE.get():
                    on_outage()
                failing_since = failing_since or time.monotonic()
                outage = time.monotonic() - failing_since
                is_final = self._is_closed or isinstance(error, DataLossError)
                if is_final or outage >= self._retry_seconds:
                    raise
                if outage > 1 and not has_warned:
                    has_warned = True
                    logger.warning("%s Still trying.", error)
                time.sleep(min(0.05 + outage / 4, 1))
                self._relocate()

    def call_once(self, rpc: str, request: Any, timeout: float) -> Any:
        if self._is_closed:
            raise SimscoutError("The client is closed. Use it inside its `with` block.")
        endpoint, _, stub = self._current
        metadata = [
            ("authorization", f"Bearer {endpoint.token if self._token is None else self._token}")
        ]
        if isinstance(request, list):  # a stream, which each attempt sends from its start
            request = iter(request)
        try:
            reply = getattr(stub, rpc)(request, timeout=timeout, metadata=metadata)
        except ValueError:  # how gRPC reports a closed channel
            raise UnavailableError(f"No answer from {endpoint.description} in time.") from None
        except grpc.RpcError as error:
            code, details = error.code(), error.details() or ""
            trailers: Any = error.trailing_metadata() or ()
            if code in _TRANSIENT and OURS not in trailers:
                raise UnavailableError(_why_unreachable(endpoint, details)) from None
            if code is grpc.StatusCode.UNIMPLEMENTED:
                details = f"{endpoint.description} is no simscout server of this release."
            if code is grpc.StatusCode.RESOURCE_EXHAUSTED and "larger than max" in details:
                key = ".".join(_largest_field(request)).removeprefix("spec.") or "request"
                raise SpecError(
                    f"{key}: it makes the request larger than 4 MiB. Give fewer or shorter entries."
                ) from None
            raise ERRORS.get(code, SimscoutError)(details) from None
        self._retry_seconds, self._has_answered = self._patience, True
        return reply

    def pages(self, rpc: str, request: Any) -> Iterator[Any]:
        while True:
            page = self.call(rpc, request)
            yield page
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def give_up(self) -> None:
        """From now on try each call once, and soon cancel all, so that a program can end."""
        self._retry_seconds = self._patience = 0
        if self._cancel_timer is None and self._token is None:
            self._cancel_timer = threading.Timer(_CANCEL_AFTER_SECONDS, self._current[1].close)
            self._cancel_timer.daemon = True
            self._cancel_timer.start()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._token is not None:
                return
            if self._cancel_timer:
                self._cancel_timer.cancel()
            endpoint, channel, _ = self._current
            channel.close()
            if endpoint.close:
                endpoint.close()

    def _open(self, endpoint: Endpoint) -> None:
        options = [*_OPTIONS, ("grpc.enable_http_proxy", int(_may_use_proxy(endpoint)))]
        if _is_local(endpoint):
            options.append(_LOCAL_CONNECT_TIMEOUT)
        if endpoint.pid:
            options = list((dict(options) | _OWNER_PINGS).items())
        if endpoint.roots is None:
            channel = grpc.insecure_channel(endpoint.target, options)
        else:
            credentials = grpc.ssl_channel_credentials(endpoint.roots or None)
            channel = grpc.secure_channel(endpoint.target, credentials, options)
        self._current = endpoint, channel, service_pb2_grpc.StudyServiceStub(channel)

    def _relocate(self) -> None:
        """A store's server may have ended, and a local server may only now have made its token."""
        with self._lock:
            endpoint, _, _ = self._current
            if not self._is_closed and not endpoint.close and (found := self._locate()) != endpoint:
                self._open(found)


def batched(messages: Sequence[Any]) -> Iterator[list[Any]]:
    """The messages in batches that each fit in one request. There is at least one batch."""
    part: list[Any] = []
    size = 0
    for message in messages:
        if part and (size + message.ByteSize() > REQUEST_BYTES or len(part) == MAX_POINTS):
            yield part
            part, size = [], 0
        part.append(message)
        size += message.ByteSize()
    yield part


def _largest_field(message: Any) -> Iterator[str]:
    """The path of field names, and of named entries, that leads to most of a message's bytes."""
    if not isinstance(message, Message) or not message.ListFields():
        return
    field, value = max(message.ListFields(), key=lambda pair: _field_bytes(message, *pair))
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        if not hasattr(value[0], "name"):
            yield from [field.name] * (field.name != "values")  # a wrapper, in no study file
            return
        yield field.name
        if 2 * (value := max(value, key=lambda x: x.ByteSize())).ByteSize() < message.ByteSize():
            return
        yield value.name
    else:
        yield field.name
    yield from _largest_field(value)


def _field_bytes(message: Message, field: Any, value: Any) -> int:
    return type(message)(**{field.name: value}).ByteSize()


def _is_local(endpoint: Endpoint) -> bool:
    return endpoint.target.startswith("unix:") or is_loopback(endpoint.target.rpartition(":")[0])


def _may_use_proxy(endpoint: Endpoint) -> bool:
    """gRPC applies no_proxy, except for `*`. It would also proxy loopback, and obey http_proxy."""
    is_set = bool(os.environ.get("https_proxy")) and os.environ.get("no_proxy") != "*"
    return is_set and not _is_local(endpoint)


def _failed_proxy(details: str) -> str:
    """The proxy's host and port, if gRPC's text says that it could not connect to those."""
    proxy = os.environ["https_proxy"].lower().rpartition("@")[2].removeprefix("http://").rstrip("/")
    is_dead = f":{proxy.rpartition(':')[2]}: failed to connect" in details
    return proxy if is_dead or ("resol" in details and proxy in details) else ""


def _why_unreachable(endpoint: Endpoint, details: str) -> str:
    """gRPC tells a failed handshake from a server that is away only in its text."""
    server, details = endpoint.description, details.lower()
    if "verif" in details:
        return (
            f"The certificate of {server} is not trusted, or not for that host name. Use the name "
            f"that it was made for, and set {CA_VARIABLE} to its authority's PEM file."
        )
    if "wrong_version_number" in details:
        return f"No TLS is spoken by {server}. Start it with --tls-cert, or leave out {SCHEME}."
    if refusal := re.search(r"http proxy returned response code (\d+)", details):
        advice = "Check that the server is running, or add its host to no_proxy"
        if refusal[1] == "407":
            advice = "Give it the right user and password, as in http://USER:PASSWORD@HOST:PORT"
        return f"The proxy in https_proxy answered HTTP {refusal[1]} for {server}. {advice}."
    if _may_use_proxy(endpoint) and (proxy := _failed_proxy(details)):
        return (
            f"No answer from the proxy at {proxy}, on the way to {server}. "
            "Correct https_proxy, or add the server's host to no_proxy."
        )
    if endpoint.pid:
        return (
            f"No answer from {server}, which is process {endpoint.pid}. If that is suspended, "
            f"resume it with `fg` or `kill -CONT {endpoint.pid}`."
        )
    advice = "Check that it is running"
    was_closed = "closed" in details or "reset" in details
    if was_closed and endpoint.roots is None and not endpoint.target.startswith("unix:"):
        advice += f"; with TLS, write {SCHEME}"
    if _may_use_proxy(endpoint):
        advice += ". If the proxy in https_proxy cannot reach it, add its host to no_proxy"
    return f"No answer from {server}. {advice}."
