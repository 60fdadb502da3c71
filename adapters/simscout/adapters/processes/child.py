"""A supervised process, and running a program once."""

import errno
import itertools
import math
import os
import selectors
import socket
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import IO

import psutil

from simscout.adapters.processes.family import kill_families
from simscout.adapters.processes.output import Capture, Output
from simscout.adapters.processes.watchdog import Watchdog
from simscout.adapters.simulator import RunFailedError, RunStoppedError, SimulatorBrokenError
from simscout.wire.access import TOKEN_VARIABLE

_STOP_CHECK_SECONDS = 0.05
_CANNOT_EXECUTE = {
    errno.ENOENT: "Check that it, and the interpreter on its #! line, still exist.",
    errno.EACCES: "Allow it to run with chmod +x.",
    errno.ENOEXEC: "Give a script a first line such as #!/bin/sh, or build it for this machine.",
}

_watchdog = Watchdog()
_serials = itertools.count()


class Child:
    """A process in a session of its own. Call `kill` when done with it, even if it has exited."""

    def __init__(
        self,
        words: Sequence[str],
        folder: Path,
        environment: Mapping[str, str] | None = None,
        pass_fds: Sequence[int] = (),
        stdin: IO[bytes] | None = None,
        stdout: IO[bytes] | None = None,
    ) -> None:
        _watchdog.start()
        self._serial = str(next(_serials))
        self._strangers = set(psutil.pids())
        variables = {**os.environ, **(environment or {}), "PWD": str(folder.absolute())}
        variables[_watchdog.variable] = self._serial
        variables.pop(TOKEN_VARIABLE, None)
        try:
            self._process = subprocess.Popen(
                words,
                cwd=folder,
                env=variables,
                stdin=stdin or subprocess.DEVNULL,
                stdout=stdout or subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=pass_fds,
                start_new_session=True,
            )
        except OSError as error:
            if error.filename != words[0] or error.errno not in _CANNOT_EXECUTE:
                raise
            raise SimulatorBrokenError(
                f"cannot start {words[0]}: {error.strerror}. {_CANNOT_EXECUTE[error.errno]}"
            ) from None
        _watchdog.watch(self._process.pid)
        self._streams = [pipe for pipe in (self._process.stdout, self._process.stderr) if pipe]
        self._captures = {pipe.fileno(): Capture() for pipe in self._streams}
        try:
            # The streams cannot announce the exit, because a daemon may hold them open.
            self._exit, announcer = socket.socketpair()
            self._reaper = threading.Thread(target=self._reap, args=[announcer], daemon=True)
            self._reaper.start()
        except (OSError, RuntimeError) as error:
            self._kill_family()
            self._reap(None)
            raise OSError(str(error)) from None

    @property
    def running(self) -> bool:
        return self._process.returncode is None

    def wait(
        self,
        timeout: float | None,
        stop: threading.Event,
        reply: int | None = None,
        spent: float = 0,
    ) -> Output:
        """Collect output until the process exits, or the descriptor `reply` can be read."""
        deadline = time.monotonic() + (timeout or math.inf) - spent
        endings = {self._exit.fileno()} | (set() if reply is None else {reply})
        with selectors.PollSelector() as selector:
            for descriptor in (*self._captures, *endings):
                selector.register(descriptor, selectors.EVENT_READ)
            while not stop.is_set():
                left = deadline - time.monotonic()
                if endings & self._collect(selector, min(left, _STOP_CHECK_SECONDS)):
                    # A pipe holds at most a megabyte; the limit is for a daemon that chatters on.
                    for _ in range(16):
                        if not self._collect(selector, 0) - endings:
                            break
                    return self._take_output()
                if left <= 0:
                    raise RunFailedError(f"timed out after {timeout:g} s", self._take_output().log)
        raise RunStoppedError

    def kill(self) -> None:
        """End the process and all that it started."""
        if self.running:
            self._kill_family()
        self._reaper.join()
        self._exit.close()
        for stream in self._streams:
            stream.close()

    def _reap(self, announcer: socket.socket | None) -> None:
        """Clean up at once, before the process's id can pass to a stranger."""
        with announcer or nullcontext():
            self._process.wait()
            self._kill_family()
            _watchdog.forget(self._process.pid)

    def _kill_family(self) -> None:
        kill_families(
            [self._process.pid],
            lambda environment: environment.get(_watchdog.variable) == self._serial,
            self._strangers,
        )

    def _collect(self, selector: selectors.BaseSelector, seconds: float) -> set[int]:
        ready = {key.fd for key, _ in selector.select(seconds)}
        for descriptor in ready & self._captures.keys():
            if chunk := os.read(descriptor, 1 << 16):
                self._captures[descriptor].add(chunk)
            else:
                selector.unregister(descriptor)
        return ready

    def _take_output(self) -> Output:
        *piped, stderr = (capture.text() for capture in self._captures.values())
        self._captures = {descriptor: Capture() for descriptor in self._captures}
        return Output("".join(piped), stderr, self._process.returncode)


def run_program(
    words: Sequence[str],
    folder: Path,
    timeout: float | None,
    stop: threading.Event,
    environment: Mapping[str, str] | None = None,
    *,
    stdin: Path | None = None,
    stdout: Path | None = None,
    spent: float = 0,
) -> Output:
    """Run to the end, and leave no process behind. `spent` seconds of `timeout` are gone."""
    if stdout:
        stdout.parent.mkdir(parents=True, exist_ok=True)
    with (
        stdin.open("rb") if stdin else nullcontext() as source,
        stdout.open("wb") if stdout else nullcontext() as sink,
    ):
        child = Child(words, folder, environment, stdin=source, stdout=sink)
    try:
        return child.wait(timeout, stop, spent=spent)
    finally:
        child.kill()
