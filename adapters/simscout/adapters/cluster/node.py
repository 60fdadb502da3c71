"""What a Dask worker does: one run of a simulator, which stays open for the next."""

import pickle
import shutil
import signal
import socket
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from distributed import Status, get_worker

from simscout.adapters.registry import open_simulator
from simscout.adapters.simulator import (
    Measurement,
    RunFailedError,
    RunStoppedError,
    Simulator,
    SimulatorBrokenError,
)
from simscout.problem.errors import SimscoutError
from simscout.problem.trial import Point

_WATCH_SECONDS = 0.1
_GRACE_SECONDS = 0.5
_LINGER_SECONDS = 5
"""An idle simulator closes by itself, since the worker may outlive a `run` that was killed."""


@dataclass(frozen=True)
class Order:
    """The simulator that a `run` wants."""

    id: str
    file: bytes
    """The pickled study file, which is read only to open the simulator."""
    fingerprint: Mapping[str, str]


def dask_setup(worker: object) -> None:
    """Dask calls this in a job's worker. Its own handler can hang for ever on a cancelled job."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def simulate(order: Order, inputs: Point, folder: Path) -> Measurement | Exception:
    """An expected error is returned, because Dask logs a raised one with a traceback."""
    try:
        with _watching() as stop, _shelf.lend(order) as simulator:
            _empty(folder)
            try:
                return simulator.run(inputs, folder, stop)
            except RunFailedError:
                # A job's end signals the simulator along with the worker. The design is blameless.
                if stop.wait(_GRACE_SECONDS):
                    raise RunStoppedError from None
                raise
    except RunStoppedError:
        return OSError("its Dask worker was shut down")
    except SimscoutError as error:
        return SimulatorBrokenError(f"on {socket.gethostname()}: {error}")
    except (RunFailedError, OSError) as error:
        return error


def _empty(folder: Path) -> None:
    if not folder.is_dir():
        raise SimscoutError(f"there is no {folder}. Give --runs a folder that all nodes share.")
    if any(folder.iterdir()):  # Dask runs a task again when its worker dies
        shutil.rmtree(folder)
        folder.mkdir()


@contextmanager
def _watching() -> Iterator[threading.Event]:
    """An event that is set when the task is given up. Dask only marks it, and lets it run on."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    stop = threading.Event()

    def watch() -> None:
        while not stop.wait(_WATCH_SECONDS):
            if task.state == "cancelled" or worker.status in (Status.closing, Status.closed):
                stop.set()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield stop
    finally:
        stop.set()


class _Shelf:
    """The simulators that are open in this process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: dict[str, Simulator] = {}
        self._users: Counter[str] = Counter()
        self._timers: dict[str, threading.Timer] = {}

    @contextmanager
    def lend(self, order: Order) -> Iterator[Simulator]:
        with self._lock:
            if order.id not in self._open:
                self._open[order.id] = _checked_simulator(order)
            if timer := self._timers.pop(order.id, None):
                timer.cancel()
            self._users[order.id] += 1
            simulator = self._open[order.id]
        try:
            yield simulator
        finally:
            with self._lock:
                self._users -= Counter([order.id])
                if not self._users[order.id]:
                    timer = threading.Timer(_LINGER_SECONDS, self._close, [order.id])
                    timer.daemon = True
                    self._timers[order.id] = timer
                    timer.start()

    def _close(self, order: str) -> None:
        with self._lock:
            if self._timers.get(order) is threading.current_thread():
                del self._timers[order]
                self._open.pop(order).close()


def _checked_simulator(order: Order) -> Simulator:
    simulator = open_simulator(pickle.loads(order.file))
    if differing := {*simulator.fingerprint.items()} ^ {*order.fingerprint.items()}:
        simulator.close()
        raise SimscoutError(
            f"{', '.join(sorted({part for part, _ in differing}))} is not what `run` started with. "
            "Undo the edit, or give every node the same files."
        )
    return simulator


_shelf = _Shelf()
