"""Makes a verification's runs on this host, and stores their results as they come."""

import contextlib
import math
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path

from simscout.adapters.dependencies.watch import DependencyWatch
from simscout.adapters.simulator import Simulator, SimulatorBrokenError
from simscout.adapters.single_run import RunSpec, simulate_run
from simscout.client import PlannedRun, Verification, Verified
from simscout.problem.problem import Problem
from simscout.problem.trial import Ending, Outcome

_RESULTS = Ending.MEASURED, Ending.FAILED
_STORING_SHARE = 0.05
"""Of the time, the most to spend on storing. Each call has the server judge the design again."""


class Verifier:
    def __init__(
        self,
        problem: Problem,
        simulator: Simulator,
        watch: DependencyWatch,
        parent: Path,
        keep: bool,
    ) -> None:
        """The folders of runs that go wrong stay under `parent`, and with `keep` all do."""
        self._problem = problem
        self._simulator = simulator
        self._watch = watch
        self._keep = keep
        self._stop = threading.Event()
        parent.mkdir(parents=True, exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=parent))
        self.verified: Verified | None = None
        """How the design stood after the last results."""

    def run(self, verification: Verification, workers: int) -> Iterator[int]:
        """Yields how many runs have ended. On an error, the results so far are still stored."""
        pool = ThreadPoolExecutor(workers, thread_name_prefix="verifier")
        unstored: dict[Future[Outcome], PlannedRun] = {}

        def store(futures: list[Future[Outcome]]) -> None:
            if futures:
                self.verified = verification.report((unstored[x], x.result()) for x in futures)
            for future in futures:
                del unstored[future]

        try:
            unstored |= {pool.submit(self._make, run): run for run in verification.runs}
            ended, due = [], -math.inf
            for count, future in enumerate(as_completed(list(unstored)), 1):
                if (outcome := future.result()).ending not in _RESULTS:
                    raise SimulatorBrokenError(outcome.reason)
                ended.append(future)
                if (now := time.monotonic()) >= due:
                    store(ended)
                    ended, due = [], now + (time.monotonic() - now) / _STORING_SHARE
                yield count
        finally:
            self._stop.set()
            pool.shutdown(cancel_futures=True)
            store(list(filter(_has_result, unstored)))
            for folder in self.folder, self.folder.parent, self.folder.parent.parent:
                with contextlib.suppress(OSError):
                    folder.rmdir()
        self._watch.publish()

    def _make(self, run: PlannedRun) -> Outcome:
        folder = self.folder / str(run.number)
        rerun = partial(self._simulate, folder.with_name(f"{run.number}-again"))
        start = self._watch.before_run(rerun)
        spec = RunSpec(run.parameters, run.key, run.seed, run.replicate, run.sample)
        outcome = self._simulate(folder, spec, self._keep)
        if outcome.ending is Ending.MEASURED:
            self._watch.after_run(start, rerun)
        return outcome

    def _simulate(self, folder: Path, run: RunSpec, keep: bool = False) -> Outcome:
        with self._watch.shared_files.guard_run():
            return simulate_run(self._problem, self._simulator, run, folder, self._stop, keep)


def _has_result(future: Future[Outcome]) -> bool:
    return not (future.cancelled() or future.exception()) and future.result().ending in _RESULTS
