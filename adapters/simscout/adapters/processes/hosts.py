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
from pathlib import Path
from typing import Any

from simscout.adapters.processes.child import Child
from simscout.adapters.processes.output import Output
from simscout.adapters.processes.serving import Message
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
        self, request: Any, folder: Path, timeout: float | None, stop: threading.Event
    ) -> tuple[Message, Output]:
        """Send `request` to a host process, which handles it in `folder`.

        A reply with "is_last" set ends that process.
        """
        idle = self._take_idle()
        host = idle or _HostProcess(self._name, self._argv, self._folder)
        try:
            if not idle:
                host.load(folder, timeout and timeout + _LOADING_SECONDS, stop)
            reply, output = host.call(request, folder, timeout, stop)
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


class _HostProcess:
    def __init__(self, name: str, argv: Sequence[str], folder: Path) -> None:
        self._name = name
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self.child = Child([*argv, str(theirs.fileno())], folder, None, [theirs.fileno()])
            self._channel = ours.dup()

    def load(self, folder: Path, timeout: float | None, stop: threading.Event) -> None:
        try:
            reply, _ = self._receive(folder, timeout, stop)
        except RunFailedError as error:
            raise SimulatorBrokenError(f"{self._name} did not load: {error.reason}") from None
        if "broken" in reply:
            raise SimulatorBrokenError(reply["broken"])

    def call(
        self, request: Any, folder: Path, timeout: float | None, stop: threading.Event
    ) -> tuple[Message, Output]:
        self._channel.sendall(json.dumps([os.fspath(folder.absolute()), request]).encode() + b"\n")
        return self._receive(folder, timeout, stop)

    def kill(self) -> None:
        self.child.kill()
        self._channel.close()

    def _receive(
        self, folder: Path, timeout: float | None, stop: threading.Event
    ) -> tuple[Message, Output]:
        output = self.child.wait(folder, timeout, stop, reply=self._channel.fileno())
        line = b""
        if output.status is None:
            with suppress(ConnectionError), self._channel.makefile("rb") as reader:
                line = reader.readline()
        if line.endswith(b"\n"):
            return json.loads(line), output
        raise self.child.wait(folder, timeout, stop, earlier=output).failure(self._name)
