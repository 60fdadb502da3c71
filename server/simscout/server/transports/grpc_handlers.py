"""The service over gRPC: tokens come from metadata, and errors become status codes."""

import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NoReturn

import grpc

from simscout.problem.errors import SimscoutError
from simscout.problem.roles import Caller
from simscout.server.service.service import Service
from simscout.server.transports.calls import METHODS, report_refusal
from simscout.v1 import service_pb2
from simscout.wire.codes import OURS

Context = grpc.aio.ServicerContext[Any, Any]


class ServiceInterceptor(grpc.aio.ServerInterceptor):
    """Authorises a call before its request is read, and binds the handler to the caller."""

    def __init__(self, service: Service) -> None:
        self._service = service

    async def intercept_service(
        self, continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]], details: Any
    ) -> Any:
        if details.method.startswith("/grpc.health.v1.Health/"):
            return await continuation(details)
        method = METHODS.get(details.method)
        rpc = method.name if method else "other"
        metadata = details.invocation_metadata or ()
        header = next((str(value) for key, value in metadata if key == "authorization"), "")
        try:
            caller = self._service.authorize(rpc, header)
        except SimscoutError as error:
            return grpc.stream_stream_rpc_method_handler(partial(self._refuse, rpc, error))
        if method is None:
            return await continuation(details)
        handler: Any = grpc.unary_unary_rpc_method_handler
        if method.client_streaming:
            handler = grpc.stream_unary_rpc_method_handler
        return handler(
            partial(self._handle, rpc, caller),
            getattr(service_pb2, method.input_type.name).FromString,
            getattr(service_pb2, method.output_type.name).SerializeToString,
        )

    async def _handle(self, rpc: str, caller: Caller, request: Any, context: Context) -> Any:
        start = time.perf_counter()
        try:
            reply = await self._service.call(rpc, caller, request, context.peer())
        except SimscoutError as error:
            await self._abort(context, rpc, error, start)
        self._service.metrics.count(rpc, "OK", time.perf_counter() - start)
        return reply

    async def _refuse(self, rpc: str, error: SimscoutError, _: Any, context: Any) -> None:
        await self._abort(context, rpc, error, time.perf_counter())

    async def _abort(
        self, context: Context, rpc: str, error: SimscoutError, start: float
    ) -> NoReturn:
        code, message = report_refusal(self._service, rpc, error, context.peer(), start)
        await context.abort(code, message, (OURS,))
