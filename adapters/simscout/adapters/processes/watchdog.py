"""Killing all that a simulator started, and a watchdog process that does so if the worker dies.

The watchdog reads the ids of running simulators from a pipe. The system closes that pipe however
the worker ends, even by `kill -9`.
"""

import atexit
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

import psutil

NEW_GROUP: dict[str, Any] = {"start_new_session": True}
"""Options for `Popen` that keep the terminal's Ctrl-C from a child."""
if sys.platform == "win32":
    NEW_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


class Watchdog:
    def __init__(self) -> None:
        self.variable = f"SIMSCOUT_RUN_{os.urandom(8).hex().upper()}"
        """An environment variable that marks each simulator, even before `watch` has its PID."""
        self._lock = threading.Lock()
        self._leaders: set[int] = set()
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self._stop)

    def start(self) -> None:
        """Make sure that the watchdog runs, replacing one that was killed."""
        with self._lock:
            if self._process and self._process.poll() is None:
                return
            self._stop()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, self.variable],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                **NEW_GROUP,
            )
            for leader in self._leaders:
                self._write(leader)

    def watch(self, leader: int) -> None:
        with self._lock:
            self._leaders.add(leader)
            self._write(leader)

    def forget(self, leader: int) -> None:
        with self._lock:
            self._leaders.discard(leader)
            self._write(-leader)

    def _write(self, number: int) -> None:
        if self._process and self._process.stdin:
            with suppress(OSError, ValueError):
                self._process.stdin.write(b"%d\n" % number)

    def _stop(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)


def _run_watchdog(variable: str) -> None:
    leaders: set[int] = set()
    for number in map(int, sys.stdin):
        if number > 0:
            leaders.add(number)
        else:
            leaders.discard(-number)
    kill_process_trees(leaders, lambda environment: variable in environment)


def kill_process_trees(
    leaders: Collection[int],
    is_marked: Callable[[Mapping[str, str]], bool],
    older_pids: Collection[int] = (),
    since: float = 0,
) -> None:
    """Kill the sessions of `leaders`, processes with a marked environment, and their descendants.

    A daemon leaves its session and its parent, but keeps its environment. `older_pids` are known
    to be older than the leaders, as are processes from before `since`; skipping them keeps this
    quick on a busy host.
    """
    seen = set(older_pids)
    stopped: set[int] = set()
    # Stopped processes cannot fork, and their children keep their parent, so the search ends.
    while new_pids := set(psutil.pids()) - seen:
        seen |= new_pids
        parents = {}
        found = set()
        for pid in new_pids:
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if sys.platform == "win32":
                    # Windows has no sessions, and a dead parent's PID may be another's by now.
                    if process.create_time() < since:
                        continue
                    leader = pid
                    parents[pid] = parent.pid if (parent := process.parent()) else 0
                else:
                    parents[pid], leader = process.ppid(), os.getsid(pid)
                if leader in leaders or is_marked(process.environ()):
                    found.add(pid)
        tree = stopped | found
        while children := {pid for pid in parents.keys() - tree if parents[pid] in tree}:
            tree |= children
        if tree == stopped:
            break
        _each(tree - stopped, psutil.Process.suspend)
        stopped = tree
    _each(stopped, psutil.Process.kill)
    if sys.platform != "win32":
        for leader in leaders:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(leader, signal.SIGKILL)


def _each(pids: Collection[int], action: Callable[[psutil.Process], None]) -> None:
    for pid in pids:
        with suppress(psutil.Error, OSError):
            action(psutil.Process(pid))


if __name__ == "__main__":
    _run_watchdog(sys.argv[1])
