"""Long-lived Python children, for simulators that are slow to load and run inside a process.

A host is a module that calls `serve`. Each serves one run at a time and can be killed alone.
"""

import json
import os
import socket
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from simscout.adapters.processes.child import Child, Readable
from simscout.adapters.processes.output import Output
from simscout.adapters.processes.serving import STANDARD_STREAMS, Message
from simscout.adapters.simulator import RunFailedError, SimulatorBrokenError

_LOADING_SECONDS = 120


class HostProcessPool:
    """Starts a host process when none is idle, and reuses it for later runs."""

    def __init__(self, name: str, module: str, arguments: Sequence[str], folder: Path) -> None:
        self._name = name
        # -B: cached bytecode is checked to the second, so it could hide a quick edit.
        self._argv = [sys.executable, "-B", "-u", "-P", "-m", module, *arguments]
        self._folder = folder
        self._lock = threading.Lock()
        self._idle: list[_HostProcess] = []

    def call(
        self,
        request: Any,
        folder: Path,
        timeout: float | None,
        stop: threading.Event,
        restart: threading.Event | None = None,
    ) -> tuple[Message, Output]:
        """Send `request` to a host process, which handles it in `folder`.

        A reply with "is_last" set ends that process. `restart` is as in `Child.wait`.
        """
        idle = self._take_idle()
        host = idle or _HostProcess(self._name, self._argv, self._folder)
        try:
            if not idle:
                host.load(folder, timeout and timeout + _LOADING_SECONDS, stop)
            reply, output = host.call(request, folder, timeout, stop, restart)
        except BaseException:
            host.kill()
            raise
        if reply.get("is_last"):
            host.kill()
        else:
            with self._lock:
                self._idle.append(host)
        return reply, output

    def close(self) -> None:
        while host := self._take_idle():
            host.kill()

    def _take_idle(self) -> "_HostProcess | None":
        with self._lock:
            while self._idle:
                host = self._idle.pop()
                if host.child.running:
                    return host
                host.kill()
        return None


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


class _HostProcess:
    def __init__(self, name: str, argv: Sequence[str], folder: Path) -> None:
        self._name = name
        self._replies: Readable | socket.socket
        if sys.platform == "win32":  # which passes a child only its standard streams
            (source, requests), (replies, sink) = _pipe(), _pipe()
            with source, sink:
                self.child = Child([*argv, STANDARD_STREAMS], folder, stdin=source, stdout=sink)
            self._requests, self._replies = requests, Readable(replies)
            self._read = self._replies.read
        else:
            ours, theirs = socket.socketpair()
            with ours, theirs:
                self.child = Child([*argv, str(theirs.fileno())], folder, None, [theirs.fileno()])
                self._replies = ours.dup()
            self._requests = self._replies.makefile("wb")
            self._read = partial(self._replies.recv, 1 << 16)

    def load(self, folder: Path, timeout: float | None, stop: threading.Event) -> None:
        try:
            reply, _ = self._receive(folder, timeout, stop)
        except RunFailedError as error:
            raise SimulatorBrokenError(f"{self._name} did not load: {error.reason}") from None
        if "broken" in reply:
            raise SimulatorBrokenError(reply["broken"])

    def call(
        self,
        request: Any,
        folder: Path,
        timeout: float | None,
        stop: threading.Event,
        restart: threading.Event | None = None,
    ) -> tuple[Message, Output]:
        self._requests.write(json.dumps([os.fspath(folder.absolute()), request]).encode() + b"\n")
        self._requests.flush()
        return self._receive(folder, timeout, stop, restart)

    def kill(self) -> None:
        self.child.kill()
        self._replies.close()
        with suppress(OSError):
            self._requests.close()

    def _receive(
        self,
        folder: Path,
        timeout: float | None,
        stop: threading.Event,
        restart: threading.Event | None = None,
    ) -> tuple[Message, Output]:
        reply = self._replies.fileno()
        output = self.child.wait(folder, timeout, stop, reply=reply, restart=restart)
        line = bytearray()
        if output.status is None:
            with suppress(ConnectionError):
                while not line.endswith(b"\n") and (chunk := self._read()):
                    line += chunk
        if line.endswith(b"\n"):
            return json.loads(line), output
        raise self.child.wait(folder, timeout, stop, earlier=output).failure(self._name)
