"""Workers: threads that each ask for a run, simulate it and tell the outcome."""

import contextlib
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Self

from simscout.adapters.dependencies.watch import DependencyWatch
from simscout.adapters.run_folders import RunFolders
from simscout.adapters.simulator import RunStoppedError, Simulator, SimulatorBrokenError
from simscout.adapters.single_run import RunSpec, simulate_run
from simscout.client import LeasedRun, Study, StudyPausedError, StudyState
from simscout.problem.trial import Ending, Outcome

_ASK_SECONDS = 1.0
_MAX_LOSSES_IN_A_ROW = 3


class WorkerPool:
    """Works on a study from entry to exit. Leaving early stops the runs and gives them back.

    With `capacity`, it starts with one worker, and `is_over` adds more up to the current capacity.
    """

    def __init__(
        self,
        study: Study,
        simulator: Simulator,
        workers: int,
        folder: Path,
        watch: DependencyWatch,
        capacity: Callable[[], int] | None = None,
    ) -> None:
        self._study = study
        self._simulator = simulator
        self._workers = workers
        self._folder = folder
        self._watch = watch
        self._capacity = capacity
        self._folders = RunFolders(study, folder)
        self._halt = threading.Event()
        self._pool = ThreadPoolExecutor(workers, thread_name_prefix="worker")
        self._threads: list[Future[None]] = []

    def __enter__(self) -> Self:
        self._study.outbox.deliver(self._folder)
        self._folders.resume()
        self._grow(1 if self._capacity else self._workers)
        return self

    def is_over(self, timeout: float) -> bool:
        """Wait for the study to finish or pause, or for a worker's error, which this raises."""
        if self._capacity:
            self._grow(self._capacity())
        ended, _ = wait(self._threads, timeout, return_when=FIRST_COMPLETED)
        for thread in ended:
            thread.result()
        return bool(ended)

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._halt.set()
        self._study.stop_trials()
        self._pool.shutdown()
        if error is None:
            self._folders.close()
        for folder in self._folder, self._folder.parent:
            with contextlib.suppress(OSError):
                folder.rmdir()

    def _grow(self, capacity: int) -> None:
        missing = min(self._workers, capacity) - len(self._threads)
        self._threads += [self._pool.submit(self._work) for _ in range(missing)]

    def _work(self) -> None:
        losses, run = 0, None
        while run := run or self._ask():
            outcome, run = self._simulate(run)
            losses = losses + 1 if outcome.ending is Ending.LOST else 0
            # A host that stays broken would otherwise use up the retries of run after run.
            if outcome.ending is Ending.BROKEN or losses == _MAX_LOSSES_IN_A_ROW:
                raise SimulatorBrokenError(outcome.reason)
            self._watch.publish()
            if losses:
                self._halt.wait(1)
        if self._watch.needs_recheck and self._study.progress().state is StudyState.FINISHED:
            with contextlib.suppress(RunStoppedError):
                self._watch.finish(partial(self._guarded, self._folder / "again", self._halt))

    def _ask(self) -> LeasedRun | None:
        with contextlib.suppress(StudyPausedError):
            while not self._halt.is_set():
                with contextlib.suppress(TimeoutError):
                    return self._study.ask_run(_ASK_SECONDS)
        return None

    def _simulate(self, run: LeasedRun) -> tuple[Outcome, LeasedRun | None]:
        """Make and report a run. Return its outcome, and the next run if the reply has one."""
        if self._halt.is_set():
            run.stop.set()
        # The lease is in the name, since an expired run may still go on beside its retry.
        folder = self._folder / f"{run.trial}-{run.lease[:8]}"
        with self._study.outbox.hold(run, folder) as save:
            outcome = self._run(run, folder, save)
            if outcome.ending in (Ending.MEASURED, Ending.FAILED) and not self._halt.is_set():
                following = self._study.report_and_ask(run, outcome)
            else:
                following = None
                self._study.report([(run, outcome)])
        self._folders.finish(folder)
        return outcome, following

    def _run(self, run: LeasedRun, folder: Path, save: Callable[[Outcome], None]) -> Outcome:
        problem = self._study.problem
        spec = RunSpec(run.parameters, run.key, run.seed, run.replicate, run.sample)
        rerun = partial(self._guarded, folder.with_name(f"{folder.name}-again"), run.stop)
        try:
            start = self._watch.before_run(rerun)
            started = time.monotonic()
            outcome = self._guarded(folder, run.stop, spec, keep=True)
            seconds, kept = time.monotonic() - started, folder / spec.folder_name(problem)
            patterns = self._simulator.files_to_keep(run.key)
            if self._folders.add(run, kept, patterns, outcome, seconds) and outcome.reason:
                outcome = replace(outcome, log=f"{outcome.log.rstrip()}\nKept in {kept}".lstrip())
            save(outcome)  # first, since a recheck may wait long for the server or a rerun
            if outcome.ending is Ending.MEASURED:
                self._watch.after_run(start, rerun)
            return outcome
        except RunStoppedError:
            outcome = Outcome(Ending.RELEASED)
        except SimulatorBrokenError as error:
            outcome = Outcome(Ending.BROKEN, reason=str(error))
        save(outcome)
        return outcome

    def _guarded(
        self, folder: Path, stop: threading.Event, run: RunSpec, keep: bool = False
    ) -> Outcome:
        with self._watch.shared_files.guard_run():
            return simulate_run(self._study.problem, self._simulator, run, folder, stop, keep)
