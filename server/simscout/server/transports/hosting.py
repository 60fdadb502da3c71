"""Starting and stopping a server, for `serve` and for programs that embed one."""

import asyncio
import contextlib
import os
import secrets
import socket
import ssl
import tempfile
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import grpc
import uvloop
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from simscout.problem.errors import SimscoutError
from simscout.server.scheduling.pool import Pool
from simscout.server.service.catalog import Catalog
from simscout.server.service.service import Service
from simscout.server.store.store import Store
from simscout.server.transports import snapshots
from simscout.server.transports.calls import SERVICE
from simscout.server.transports.grpc_handlers import ServiceHandler
from simscout.wire.access import SCHEME, split_address
from simscout.wire.store_lock import Holder, SharedStore, StoreLock

Result = TypeVar("Result")

_OPTIONS = [
    ("grpc.so_reuseport", 0),  # or two servers would silently share a port
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 5000),
]


@dataclass(frozen=True)
class Settings:
    listen: str = ""
    """An optional TCP address, for callers that know `token`. A Unix socket is always served."""
    token: str = field(default="", repr=False)
    proposers: int = 2
    proposal_timeout: float = 300
    certificate: bytes = b""
    """With `key`, both in PEM, it enables TLS on `listen`."""
    key: bytes = field(default=b"", repr=False)
    grace: float = 0.2
    """Seconds that calls in progress get to finish at shutdown."""
    http: str = ""
    """An optional TCP address for the HTTP API."""
    http_tls: ssl.SSLContext | None = None


class Host:
    """A server on a background thread. It releases `lock` when it closes or fails to start."""

    def __init__(self, lock: StoreLock | SharedStore, settings: Settings | None = None) -> None:
        self.http_url = ""
        self._cleanup = contextlib.AsyncExitStack()
        self._cleanup.callback(lock.release)
        self._lifecycle_lock = asyncio.Lock()  # after Ctrl-C, close waits for the interrupted start
        try:
            self.holder = _run_on_loop(self._start(lock, settings or Settings()))
        except BaseException:
            self.close()
            raise

    @property
    def loss(self) -> str:
        """Why the store's file or lock was lost, if it was. Then all calls and `close` fail."""
        return self._store.loss

    def close(self) -> None:
        _run_on_loop(self._stop())

    async def _stop(self) -> None:
        async with self._lifecycle_lock:
            await self._cleanup.aclose()

    async def _start(self, lock: StoreLock | SharedStore, settings: Settings) -> Holder:
        async with self._lifecycle_lock:
            if lock.dead_holder and lock.dead_holder.socket:
                _remove_socket(Path(lock.dead_holder.socket))
            if settings.listen:
                # gRPC reports no cause, and succeeds if any of a name's IPs binds.
                _bind(settings.listen, "--listen").close()
            listener = settings.http and self._cleanup.enter_context(_bind(settings.http, "--http"))
            pool = Pool(settings.proposers, settings.proposal_timeout)
            catalog = Catalog(Store(lock.store, lock.is_held), pool)
            self._store = catalog.store
            self._cleanup.push_async_callback(catalog.close)
            token = secrets.token_urlsafe(32)
            service = Service(catalog, [token, settings.token])
            server = grpc.aio.server(handlers=[ServiceHandler(service)], options=_OPTIONS)
            listen = settings.listen and _listen(server, settings)
            # Not under TMPDIR, because a socket's path must fit in about 100 bytes.
            socket_path = Path(tempfile.mkdtemp(prefix="simscout-", dir="/tmp"), "simscout.sock")
            self._cleanup.callback(_remove_socket, socket_path)
            server.add_insecure_port(f"unix:{socket_path}")
            if not catalog.store.is_shared:
                self._cleanup.callback((await snapshots.serve(catalog.store, socket_path)).close)

            health_servicer = await _add_health_and_reflection(server)
            await server.start()
            stops: list[Callable[[], Awaitable[None]]] = [partial(server.stop, settings.grace)]
            self._cleanup.push_async_callback(lambda: asyncio.gather(*(stop() for stop in stops)))
            if listener:
                stops.append(await self._serve_http(service, listener, settings))
            self._cleanup.callback(catalog.drain)
            self._cleanup.push_async_callback(health_servicer.enter_graceful_shutdown)
            holder = Holder(socket.gethostname(), os.getpid(), str(socket_path), token, listen)
            lock.announce(holder)
            return holder

    async def _serve_http(
        self, service: Service, listener: socket.socket, settings: Settings
    ) -> Callable[[], Awaitable[None]]:
        """Gives the function that stops it."""
        from simscout.server.transports.http_handlers import HttpServer  # slow to import

        server = HttpServer(service, settings.grace)
        await server.start(listener, settings.http_tls)
        host, port = split_address(settings.http)[0], listener.getsockname()[1]
        self.http_url = f"{SCHEME if settings.http_tls else 'http://'}{host}:{port}"
        return server.stop


async def _add_health_and_reflection(server: grpc.aio.Server) -> Any:
    # Each method registered with grpc.aio slows down every call, so these two services
    # are added only as generic handlers, which the generated code also supplies.
    generic: Any = SimpleNamespace(
        add_generic_rpc_handlers=server.add_generic_rpc_handlers,
        add_registered_method_handlers=lambda *_: None,
    )
    health_servicer = health.aio.HealthServicer()
    await health_servicer.set(SERVICE.full_name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(health_servicer, generic)
    names = SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME
    reflection.enable_server_reflection(names, generic)
    return health_servicer


@contextlib.contextmanager
def _listen_errors(address: str, option: str) -> Iterator[tuple[str, int]]:
    host, port = split_address(address)
    try:
        yield host, port
    except (OSError, RuntimeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise SimscoutError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another address with {option}."
        ) from None


def _bind(address: str, option: str) -> socket.socket:
    with _listen_errors(address, option) as (host, port):
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, *_, first = min(found, key=lambda entry: entry[0])
        return socket.create_server(first, family=family)


def _listen(server: grpc.aio.Server, settings: Settings) -> str:
    """Bind the TCP port, and return the address in the form that clients use."""
    with _listen_errors(settings.listen, "--listen") as (host, port):
        if not settings.certificate:
            return f"{host}:{server.add_insecure_port(f'{host}:{port}')}"
        credentials = grpc.ssl_server_credentials([(settings.key, settings.certificate)])
        return f"{SCHEME}{host}:{server.add_secure_port(f'{host}:{port}', credentials)}"


def _remove_socket(path: Path) -> None:
    with contextlib.suppress(OSError):
        for entry in filter(Path.is_socket, (path, snapshots.snapshot_socket(path))):
            entry.unlink()
        path.parent.rmdir()


def _run_on_loop(work: Coroutine[Any, Any, Result]) -> Result:
    return asyncio.run_coroutine_threadsafe(work, _loop()).result()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One loop serves all of a process's servers, since grpc.aio shares its poller among them."""
    loop = uvloop.new_event_loop()
    threading.Thread(target=loop.run_forever, name="simscout server", daemon=True).start()
    return loop
