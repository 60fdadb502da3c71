"""The service over HTTP: a call is POST /simscout.v1.StudyService/METHOD, in protobuf's JSON form.

A page in a browser can make no call. It could send the Authorization header only after a CORS
preflight, which is never granted, and no cookie or URL stands in for that header. Besides, every
request that has an Origin is refused.
"""

import asyncio
import json
import logging
import socket
import ssl
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from importlib import resources
from typing import Any, TypeVar

import msgspec
from aiohttp import web
from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, MethodDescriptor
from google.protobuf.message import Message
from grpc import StatusCode

from simscout.problem.errors import (
    AccessError,
    NotFoundError,
    RoleError,
    SimscoutError,
    SpecError,
    choices,
)
from simscout.server.service.service import Service
from simscout.server.transports.calls import METHODS, SERVICE, report_refusal
from simscout.v1 import service_pb2
from simscout.wire.codes import OURS, TooLargeError

Result = TypeVar("Result")

_MAX_REQUEST_BYTES = 4 * 2**20
_MAX_INLINE_BYTES = 20_000
"""Larger messages are converted in a thread, so that other calls go on."""
_BODY_SECONDS = 60
_IDLE_SECONDS = 75
_STATUSES = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.FAILED_PRECONDITION: 409,
    StatusCode.RESOURCE_EXHAUSTED: 413,
    StatusCode.UNAVAILABLE: 503,
}
_HEADERS = {
    "Content-Type": "application/json",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Server": "simscout",
}
_ERROR_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


class HttpServer:
    def __init__(self, service: Service, grace: float) -> None:
        self._service = service
        # aiohttp would log the bytes of a malformed request, which may hold a token.
        silent = logging.Logger(__name__, logging.CRITICAL)
        server = web.Server(
            self._handle,
            handler_cancellation=True,  # an ask whose caller has left must lease nothing
            auto_decompress=False,
            keepalive_timeout=_IDLE_SECONDS,
            access_log=None,
            logger=silent,
        )
        self._runner = web.ServerRunner(server, shutdown_timeout=grace)

    async def start(self, listener: socket.socket, tls: ssl.SSLContext | None) -> None:
        await self._runner.setup()
        await web.SockSite(self._runner, listener, ssl_context=tls, backlog=1024).start()

    async def stop(self) -> None:
        await self._runner.cleanup()

    async def _handle(self, request: web.BaseRequest) -> web.Response:
        start, peer = time.perf_counter(), f"http:{request.remote}"
        method = METHODS.get(request.path)
        rpc = method.name if method else "other"
        try:
            if "Origin" in request.headers:
                raise RoleError("Origin: pages in a browser may not call this server.")
            if not method:
                return _page(request)
            authorization = request.headers.get("Authorization", "")
            if not authorization.lower().startswith("bearer "):
                raise AccessError('Send the token in a header: "Authorization: Bearer TOKEN".')
            caller = self._service.authorize(rpc, authorization)
            if request.method != "POST":
                fields = {"code": "UNIMPLEMENTED", "message": f"Send {rpc} with POST."}
                return _response(405, msgspec.json.encode(fields), {"Allow": "POST"})
            body = await _read_body(request)
            messages = await _convert(len(body), lambda: _decode(method, body))
            given = _stream(messages) if method.client_streaming else messages[0]
            reply = await self._service.call(rpc, caller, given, peer)
        except SimscoutError as error:
            code, message = report_refusal(self._service, rpc, error, peer, start)
            status = _STATUSES.get(code, 500)
            text = msgspec.json.encode({"code": code.name, "message": message})
            return _response(status, text, dict([OURS]) | _ERROR_HEADERS.get(status, {}))
        text = await _convert(reply.ByteSize(), lambda: _encode(reply))
        self._service.metrics.count(rpc, "OK", time.perf_counter() - start)
        return _response(200, text)


def _page(request: web.BaseRequest) -> web.Response:
    """Those that need no token, and hold nothing of the store."""
    if request.method in ("GET", "HEAD") and request.path == "/health":
        return _response(200, b'{"status":"SERVING"}')
    if request.method in ("GET", "HEAD") and request.path == "/openapi.json":
        return _response(200, resources.files("simscout.v1").joinpath("openapi.json").read_bytes())
    others = choices(request.path.rpartition("/")[2][:100], SERVICE.methods_by_name)
    raise NotFoundError(
        f"A call is POST /{SERVICE.full_name}/METHOD, as GET /openapi.json describes. {others}"
    )


def _response(status: int, body: bytes, headers: dict[str, str] | None = None) -> web.Response:
    return web.Response(status=status, body=body, headers=_HEADERS | (headers or {}))


async def _read_body(request: web.BaseRequest) -> bytes:
    too_large = "The request is larger than 4 MiB. Give fewer or shorter entries."
    if (request.content_length or 0) > _MAX_REQUEST_BYTES:
        raise TooLargeError(too_large)
    if request.headers.get("Content-Encoding", "identity") != "identity":
        raise SpecError("Content-Encoding: send the request uncompressed.")
    if request.headers.get("Expect", "").lower() == "100-continue":  # curl waits a second for it
        await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    body = bytearray(request.content.read_nowait())
    try:
        if not request.content.at_eof():
            async with asyncio.timeout(_BODY_SECONDS):
                while len(body) <= _MAX_REQUEST_BYTES and (part := await request.content.readany()):
                    body += part
    except (TimeoutError, web.RequestPayloadError):
        raise SpecError("The request's body was cut short. Send it again.") from None
    if len(body) > _MAX_REQUEST_BYTES:
        raise TooLargeError(too_large)
    return bytes(body)


async def _convert(size: int, work: Callable[[], Result]) -> Result:
    return await asyncio.to_thread(work) if size > _MAX_INLINE_BYTES else work()


def _decode(method: MethodDescriptor, body: bytes) -> list[Message]:
    """One message, or for a stream also an array of them."""
    kind = getattr(service_pb2, method.input_type.name)
    try:
        # Unlike msgspec, `json` takes the byte order marks and the UTF-16 that PowerShell writes.
        given = json.loads(body if body.strip() else "{}", object_pairs_hook=_distinct)
    except (ValueError, RecursionError) as error:
        raise SpecError(f"The request is not JSON: {error}. Send one object.") from None
    parts = given if method.client_streaming and isinstance(given, list) and given else [given]
    if not all(isinstance(part, dict) for part in parts):
        raise SpecError(f"The request is no JSON object. Send a {method.input_type.name} as one.")
    try:
        messages: list[Any] = [json_format.ParseDict(part, kind()) for part in parts]
    except Exception as error:  # as json_format.Parse does, since bad values raise many kinds
        bare = (x for part in parts for x in _bare_values(method.input_type, part, ""))
        cause = next(bare, " ".join(str(error).split()).rstrip("."))
        raise SpecError(f"{cause}. GET /openapi.json describes the request.") from None
    if method.client_streaming:
        messages[-1].last = True  # a body, unlike a stream, cannot end early unnoticed
    return messages


def _bare_values(kind: Descriptor, given: object, place: str) -> Iterator[str]:
    """Where a plain value stands for a message, of which protobuf says only "not iterable"."""
    if not isinstance(given, dict):
        names = ", ".join(field.json_name for field in kind.fields)
        yield f"{place[1:]}: expected an object, got {json.dumps(given):.100}. Its fields: {names}"
        return
    for field in kind.fields:
        value, inner = given.get(field.json_name, given.get(field.name)), field.message_type
        if inner is None or value is None:
            continue
        entries: dict[str, object] = {"": value}
        if inner.GetOptions().map_entry and isinstance(value, dict):
            inner = inner.fields_by_name["value"].message_type
            entries = {f".{key:.100}": x for key, x in value.items()}
        elif field.is_repeated:
            entries = {f"[{i}]": x for i, x in enumerate(value if isinstance(value, list) else ())}
        for key, entry in entries.items():
            if inner:  # a map's values may be plain
                yield from _bare_values(inner, entry, f"{place}.{field.json_name}{key}")


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("an object has one key twice")
    return fields


def _encode(reply: Message) -> bytes:
    return msgspec.json.encode(json_format.MessageToDict(reply))


async def _stream(messages: Sequence[Message]) -> AsyncIterator[Message]:
    for message in messages:
        yield message
