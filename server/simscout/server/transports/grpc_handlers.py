"""The service over gRPC: tokens come from metadata, and errors become status codes."""

import time
from functools import lru_cache, partial
from typing import Any, NoReturn

import grpc

from simscout.problem.errors import SimscoutError
from simscout.problem.roles import Caller
from simscout.server.service.service import Service
from simscout.server.transports.calls import METHODS, report_refusal
from simscout.v1 import service_pb2
from simscout.wire.codes import OURS

Context = grpc.aio.ServicerContext[Any, Any]


class ServiceHandler(grpc.GenericRpcHandler):
    """Authorises each call before its request is read, so it must be the server's first handler."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._handler_of = lru_cache(maxsize=4096)(self._make_handler)

    def service(self, details: Any) -> Any:
        """None passes the call on to the health service or to reflection."""
        if details.method.startswith("/grpc.health.v1.Health/"):
            return None
        method = METHODS.get(details.method)
        rpc = method.name if method else "other"
        metadata = details.invocation_metadata or ()
        header = next((str(value) for key, value in metadata if key == "authorization"), "")
        try:
            caller = self._service.authorize(rpc, header)
        except SimscoutError as error:
            return grpc.stream_stream_rpc_method_handler(partial(self._refuse, rpc, error))
        return self._handler_of(details.method, caller) if method else None

    def _make_handler(self, path: str, caller: Caller) -> Any:
        method, service = METHODS[path], self._service
        rpc = method.name

        async def handle(request: Any, context: Context) -> Any:
            start = time.perf_counter()
            try:
                reply = await service.call(rpc, caller, request, context.peer())
            except SimscoutError as error:
                await self._abort(context, rpc, error, start)
            service.metrics.count(rpc, "OK", time.perf_counter() - start)
            return reply

        handler: Any = grpc.unary_unary_rpc_method_handler
        if method.client_streaming:
            handler = grpc.stream_unary_rpc_method_handler
        return handler(
            handle,
            getattr(service_pb2, method.input_type.name).FromString,
            getattr(service_pb2, method.output_type.name).SerializeToString,
        )

    async def _refuse(self, rpc: str, error: SimscoutError, _: Any, context: Any) -> None:
        await self._abort(context, rpc, error, time.perf_counter())

    async def _abort(
        self, context: Context, rpc: str, error: SimscoutError, start: float
    ) -> NoReturn:
        code, message = report_refusal(self._service, rpc, error, context.peer(), start)
        await context.abort(code, message, (OURS,))
