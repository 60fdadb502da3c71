"""Trials and runs that this process holds, and the heartbeats that keep them."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simscout.client.connection import Connection
from simscout.client.uploads import AnyPath, Upload, Uploader, named_files
from simscout.problem.errors import SimscoutError
from simscout.problem.flattening import flatten, with_elements
from simscout.problem.trial import FIRST_RUN, Ending, Outcome, Point, Receipt, RunKey
from simscout.v1 import service_pb2


@dataclass(frozen=True, eq=False, kw_only=True)
class Leased:
    """A trial or a run to simulate. End it with `tell`, `fail` or `release`."""

    id: int
    parameters: dict[str, Any]
    """A vector is a list."""
    inputs: dict[str, Any]
    """The parameters, with the inputs of its fidelity, and for a run those of its corner."""
    fidelity: str
    """Empty if the study has no fidelities."""
    seed: int
    """For the simulator's random numbers. It follows from the study's seed."""
    lease: str = field(repr=False)
    report: Callable[["Leased", Outcome], Receipt] = field(repr=False)
    uploader: Uploader = field(repr=False)
    stop: threading.Event = field(default_factory=threading.Event, repr=False)
    """Set when its result is no longer wanted."""

    def tell(self, metrics: Mapping[str, Any], used: Point | None = None) -> Receipt:
        """Store the result. `used` gives the parameters really simulated, if they were rounded."""
        return self.report(self, measured(metrics, used))

    def fail(self, reason: str = "", log: str = "") -> Receipt:
        """Say that this design broke the simulator. It spends budget, and methods avoid it."""
        return self.report(self, Outcome(Ending.FAILED, reason=str(reason), log=log))

    def keep(self, *paths: AnyPath | Iterable[AnyPath], folder: AnyPath = "") -> Upload:
        """Store files on the server with this run, before or after its result.

        A path is a file, a folder or a pattern such as "*.vtk", within `folder`. A file that is
        absent or past a limit is no error: it is logged, and listed in what this returns.
        """
        every = [y for x in paths for y in ([x] if isinstance(x, str | os.PathLike) else x)]
        return self.uploader.send(self.id, self.lease, named_files(Path(folder), every))

    def release(self) -> Receipt:
        """Give it back for another worker."""
        return self.report(self, Outcome(Ending.RELEASED))


@dataclass(frozen=True, eq=False, kw_only=True)
class LeasedTrial(Leased):
    """A design, with all of its runs at the last fidelity."""

    corners: dict[str, Point]
    """Each corner's extra inputs. Tell a corner's metrics as "hot.gain", or as {"hot": {...}}."""
    benches: list[str]
    """Those to simulate in each corner. Tell a metric that several report as "ac.gain"."""
    replicates: int
    """How many runs of each corner to average."""


@dataclass(frozen=True, eq=False, kw_only=True)
class LeasedRun(Leased):
    """One call of the simulator. A name is "" if the study has no such thing."""

    trial: int
    """The id of its trial."""
    bench: str
    corner: str
    replicate: int
    sample: Point = field(default_factory=dict)
    """The values of the study's random inputs, which `inputs` has too."""

    @property
    def key(self) -> RunKey:
        return RunKey(self.bench, self.corner, self.fidelity)


def name_of(number: int) -> str:
    """As in "trial 3" or "run 2003000001"."""
    return f"{'run' if number > FIRST_RUN else 'trial'} {number}"


def measured(metrics: Mapping[str, Any], used: Point | None = None) -> Outcome:
    rounded = {name: x for name, x in flatten(with_elements(used or {})).items() if x is not None}
    return Outcome(Ending.MEASURED, flatten(metrics), used=rounded)


class Heartbeats:
    """Sends heartbeats for one study's held trials, from a thread that lives while it has any."""

    def __init__(self, connection: Connection, study: str, lease_seconds: float) -> None:
        self._connection = connection
        self._study = study
        self._interval = min(lease_seconds / 4, 2)
        self._held: dict[Leased, int] = {}
        """Each trial, and the thread that asked for it."""
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None

    def held(self) -> list[Leased]:
        with self._lock:
            return list(self._held)

    def held_by_this_thread(self) -> list[Leased]:
        with self._lock:
            return [trial for trial, by in self._held.items() if by == threading.get_ident()]

    def hold(self, trials: Iterable[Leased]) -> None:
        with self._lock:
            self._held |= dict.fromkeys(trials, threading.get_ident())
            if self._thread is None:
                self._thread = threading.Thread(
                    target=self._send_periodically, name="heartbeats", daemon=True
                )
                self._thread.start()

    def drop(self, trials: Iterable[Leased]) -> None:
        with self._lock:
            for trial in trials:
                self._held.pop(trial, None)

    def close(self) -> None:
        self._closed.set()

    def _send_periodically(self) -> None:
        while not self._closed.wait(self._interval):
            with self._lock:
                if not self._held:
                    self._thread = None
                    return
                held = [trial for trial in self._held if not trial.stop.is_set()]
            if not held:
                continue
            leases = {trial.id: trial.lease for trial in held}
            request = service_pb2.HeartbeatRequest(study=self._study, leases=leases)
            # The worker's own next call meets any lasting error too, and reports it.
            with contextlib.suppress(SimscoutError, ValueError):
                stop = set(self._connection.call("Heartbeat", request, timeout=10).stop)
                for trial in held:
                    if trial.id in stop:
                        trial.stop.set()
