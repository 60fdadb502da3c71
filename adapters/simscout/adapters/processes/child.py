"""A supervised child process, running a program once, and noticing a full disk."""

import errno
import itertools
import math
import os
import selectors
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import IO, Protocol

import psutil

from simscout.adapters.processes.output import (
    Output,
    Stream,
    find_crash_report,
    find_traceback,
    read_chunks,
    whole_lines,
)
from simscout.adapters.processes.watchdog import NEW_GROUP, Watchdog, kill_process_trees
from simscout.adapters.simulator import (
    HostFaultError,
    RunFailedError,
    RunStoppedError,
    SimulatorBrokenError,
)
from simscout.wire.access import TOKEN_VARIABLE

_STOP_CHECK_SECONDS = 0.05
_SUSPENSION_SECONDS = 0.2
"""A longer iteration of the wait loop means a suspension, which does not count as run time."""
_LONGEST_DISK_CHECK_SECONDS = 1.0
_LONGEST_RELAY_SECONDS = 5
_BASH_ENV = str(Path(__file__).with_name("pipelines.bash"))
_CANNOT_EXECUTE = {
    errno.ENOENT: "Check that it, and the interpreter on its #! line, still exist.",
    errno.EACCES: "Allow it to run with chmod +x.",
    errno.ENOEXEC: "Give a script a first line such as #!/bin/sh, or build it for this machine.",
}

if sys.platform == "win32":
    _Selector = selectors.SelectSelector
    _RELAY_SECONDS = 0.02
else:
    _Selector = selectors.PollSelector
    _RELAY_SECONDS = 0.0

_watchdog = Watchdog()
_serials = itertools.count()


class Monitor(Protocol):
    """Watches a running program. Each method returns a reason to kill it now, or else ""."""

    def printed(self, stream: Stream, chunk: bytes) -> str: ...

    def poll(self) -> str: ...


class Readable:
    """A pipe that a selector can wait for. Windows selects only sockets, so a thread relays it."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._source: IO[bytes] | socket.socket = pipe
        self.read: Callable[[], bytes] = partial(os.read, pipe.fileno(), 1 << 16)
        self.relay: threading.Thread | None = None
        if sys.platform == "win32":
            self._source, sink = socket.socketpair()
            self.relay = threading.Thread(target=_relay, args=[pipe, sink], daemon=True)
            self.relay.start()
            self.read = partial(self._source.recv, 1 << 16)

    def fileno(self) -> int:
        return self._source.fileno()

    def close(self) -> None:
        self._source.close()


def _relay(pipe: IO[bytes], sink: socket.socket) -> None:
    with suppress(OSError), pipe, sink:
        while chunk := os.read(pipe.fileno(), 1 << 16):
            sink.sendall(chunk)


class Child:
    """A process in a session of its own. Call `kill` when done with it, even if it has exited."""

    def __init__(
        self,
        argv: Sequence[str],
        folder: Path,
        environment: Mapping[str, str] | None = None,
        pass_fds: Sequence[int] = (),
        stdin: IO[bytes] | None = None,
        stdout: IO[bytes] | None = None,
    ) -> None:
        _watchdog.start()
        self._serial = str(next(_serials))
        self._older_pids: set[int] = set()
        self._since = 0.0
        if sys.platform == "win32":
            self._since = time.time() - 1  # Windows reuses a PID at once
            if os.path.dirname(argv[0]):  # noqa: PTH120 (Path drops the dot of "./solver")
                argv = [str(folder.absolute() / argv[0]), *argv[1:]]
        else:
            self._older_pids = set(psutil.pids())
        variables = {**os.environ, **(environment or {}), "PWD": str(folder.absolute())}
        variables[_watchdog.variable] = self._serial
        variables.pop(TOKEN_VARIABLE, None)
        if variables.get("BASH_ENV") != _BASH_ENV:
            variables |= {"SIMSCOUT_BASH_ENV": variables.get("BASH_ENV", ""), "BASH_ENV": _BASH_ENV}
        try:
            self._process: subprocess.Popen[bytes] = subprocess.Popen(
                argv,
                cwd=folder,
                env=variables,
                stdin=stdin or subprocess.DEVNULL,
                stdout=stdout or subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=pass_fds,
                **NEW_GROUP,
            )
        except OSError as error:
            if error.filename not in (argv[0], None) or error.errno not in _CANNOT_EXECUTE:
                raise
            raise SimulatorBrokenError(
                f"cannot start {argv[0]}: {error.strerror}. {_CANNOT_EXECUTE[error.errno]}"
            ) from None
        _watchdog.watch(self._process.pid)
        self._pipes: list[Readable | None] = []
        try:
            pipes = self._process.stdout, self._process.stderr
            self._pipes = [Readable(pipe) if pipe else None for pipe in pipes]
            # End of file on the pipes does not signal the exit, since a daemon may hold them open.
            self._exit, exit_signal = socket.socketpair()
            self._reaper = threading.Thread(target=self._reap, args=[exit_signal], daemon=True)
            self._reaper.start()
        except (OSError, RuntimeError) as error:
            self._kill_tree()
            self._reap(None)
            raise OSError(str(error)) from None

    @property
    def running(self) -> bool:
        return self._process.returncode is None

    def wait(
        self,
        folder: Path,
        timeout: float | None,
        stop: threading.Event,
        *,
        reply: int | None = None,
        elapsed: float = 0,
        monitor: Monitor | None = None,
        earlier: Output | None = None,
        restart: threading.Event | None = None,
    ) -> Output:
        """Collect output until the process exits, or the descriptor `reply` can be read.

        `folder` is where the process writes. The output carries on from `earlier`. Each time that
        `restart` is set, the timeout counts anew.
        """
        stdout, stderr = earlier.streams if earlier else (Stream(folder), Stream(folder))
        pairs = zip(self._pipes, (stdout, stderr), strict=True)
        streams = {pipe.fileno(): (pipe, stream) for pipe, stream in pairs if pipe}
        end_signals = {self._exit.fileno()} | (set() if reply is None else {reply})
        seconds, next_check, before = 0.0, _STOP_CHECK_SECONDS, time.monotonic()
        faults: list[str] = []

        def collect(wait_seconds: float) -> set[int]:
            ready = {key.fd for key, _ in selector.select(max(wait_seconds, 0))}
            for descriptor in ready & streams.keys():
                pipe, stream = streams[descriptor]
                if chunk := pipe.read():
                    stream.add(chunk)
                    if monitor and (fault := monitor.printed(stream, chunk)):
                        faults.append(fault)
                else:
                    selector.unregister(descriptor)
            return ready

        with _Selector() as selector:
            for descriptor in (*streams, *end_signals):
                selector.register(descriptor, selectors.EVENT_READ)
            while not stop.is_set():
                if restart and restart.is_set():
                    restart.clear()
                    elapsed = -seconds
                left = (timeout or math.inf) - elapsed - seconds
                has_ended = end_signals & collect(min(left, _STOP_CHECK_SECONDS))
                now = time.monotonic()
                seconds, before = seconds + min(now - before, _SUSPENSION_SECONDS), now
                if has_ended:
                    # Drain the pipes, which hold at most 1 MiB. A daemon may print for ever.
                    for descriptor in end_signals:
                        selector.unregister(descriptor)
                    for _ in range(16):
                        wait_seconds = _RELAY_SECONDS if self.running else 0
                        if not (selector.get_map() and collect(wait_seconds)):
                            break
                    return Output((stdout, stderr), self._process.returncode, seconds)
                if seconds >= next_check:  # seldom in a long run, to spare a shared file server
                    next_check = seconds + min(seconds / 10, _LONGEST_DISK_CHECK_SECONDS)
                    check_disk_space(folder)
                    if monitor and (fault := monitor.poll()):
                        faults.append(fault)
                if left <= 0:
                    faults.append(f"timed out after {timeout:g} s")
                if faults:
                    raise RunFailedError(faults[0], Output((stdout, stderr)).log)
        raise RunStoppedError

    def kill(self) -> None:
        """End the process and all that it started."""
        if self.running:
            self._kill_tree()
        self._reaper.join()
        self._exit.close()
        for pipe in filter(None, self._pipes):
            pipe.close()

    def _reap(self, exit_signal: socket.socket | None) -> None:
        """Wait for the exit, then kill any descendants at once, before the PID can be reused."""
        with exit_signal or nullcontext():
            self._process.wait()
            self._kill_tree()
            _watchdog.forget(self._process.pid)
            for pipe in filter(None, self._pipes):
                if pipe.relay:  # not for ever, since an escaped daemon may hold the pipe open
                    pipe.relay.join(_LONGEST_RELAY_SECONDS)

    def _kill_tree(self) -> None:
        kill_process_trees(
            [self._process.pid],
            lambda environment: environment.get(_watchdog.variable) == self._serial,
            self._older_pids,
            self._since,
        )


def run_program(
    argv: Sequence[str],
    folder: Path,
    timeout: float | None,
    stop: threading.Event,
    environment: Mapping[str, str] | None = None,
    *,
    stdin: Path | None = None,
    stdout: Path | None = None,
    elapsed: float = 0,
    monitor: Monitor | None = None,
    exit_codes: Collection[int] = (0,),
) -> Output:
    """Run to the end, and leave no process behind. `elapsed` seconds of `timeout` are gone.

    A status among `exit_codes` is not believed if the output tells of a crash or a full disk.
    """
    if stdout:
        stdout.parent.mkdir(parents=True, exist_ok=True)
    with (
        stdin.open("rb") if stdin else nullcontext() as source,
        stdout.open("wb") if stdout else nullcontext() as sink,
    ):
        child = Child(argv, folder, environment, stdin=source, stdout=sink)
    try:
        output = child.wait(folder, timeout, stop, elapsed=elapsed, monitor=monitor)
    finally:
        child.kill()
    # A study that lists a crash's status as a success, such as 139, accepts that crash.
    if output.status in exit_codes and output.status in range(129):
        sources = [stream.chunks for stream in output.streams]
        sources += [partial(_file_chunks, stdout)] if stdout and stdout.is_file() else []
        for chunks in sources:
            check_disk_errors(whole_lines(chunks()))
            if report := find_crash_report(chunks()) or find_traceback(chunks(), argv):
                name = Path(argv[0]).name
                raise RunFailedError(f'a program that {name} ran crashed: "{report}"', output.log)
    return output


def _file_chunks(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8", errors="replace") as file:
        yield from read_chunks(file)


_DISK_FULL_MESSAGES = {code: os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT)}
if sys.platform == "win32":  # whose C library calls EDQUOT "Unknown error"
    _DISK_FULL_MESSAGES[errno.EDQUOT] = "There is not enough space on the disk"
_LOW_SPACE_BYTES = 1 << 18


def check_disk_space(folder: Path, *, always_write: bool = False) -> None:
    """Many programs ignore a failed write and exit with 0, so the disk is checked for them.

    Only a write shows a quota, or whether this user may take the disk's reserved blocks.
    """
    try:
        if sys.platform == "win32":
            is_low, lacks_inodes = shutil.disk_usage(folder).free < _LOW_SPACE_BYTES, False
        else:
            disk = os.statvfs(folder)
            is_low = bool(disk.f_blocks) and disk.f_bavail * disk.f_frsize < _LOW_SPACE_BYTES
            lacks_inodes = bool(disk.f_files) and not disk.f_favail
        if is_low or lacks_inodes or always_write:
            with tempfile.TemporaryFile(dir=folder) as probe:
                # Random, since a file system may compress zeros.
                probe.write(os.urandom(_LOW_SPACE_BYTES if is_low else 1))
    except OSError as error:
        if error.errno in _DISK_FULL_MESSAGES:
            raise HostFaultError(
                f"{error.strerror}, where the run writes. Free some space, or work in a folder on "
                "another disk."
            ) from None


def check_disk_errors(texts: Iterable[str]) -> None:
    """Look for a full disk in the output. That may be another disk, or have space again by now."""
    for text in texts:
        for message in filter(text.__contains__, _DISK_FULL_MESSAGES.values()):
            for line in text.splitlines():
                # Linux gives the same error when it has no more watches for files.
                if message in line and "inotify" not in line:
                    raise HostFaultError(f'the simulator said "{line.strip()[-200:]}"')
