"""Answering a study's asks from its queue."""

import asyncio
import contextlib
import time
from collections.abc import Mapping, Sequence

import msgspec
from msgspec.structs import replace

from simscout.problem.errors import SpecError, UnavailableError
from simscout.problem.progress import StudyState
from simscout.problem.run_plan import run_seed
from simscout.problem.trial import Point, RunKey
from simscout.server.scheduling.leases import LeaseRequest, Leases
from simscout.server.scheduling.pool import Pool
from simscout.server.scheduling.proposals import ProposalScheduler
from simscout.server.scheduling.queue import Asker, Queue
from simscout.server.store.records import Attempt, RunRecord, TrialRecord, trial_of
from simscout.server.studies.revisions import check_simulator
from simscout.server.studies.study import Study

_MIN_LOADED_SECONDS = 1
_CLOSING_SECONDS = 15


class Task(msgspec.Struct, frozen=True):
    """A leased run, whole trial or probe, as its worker needs to know it."""

    id: int
    trial: int
    parameters: Point
    seed: int
    key: RunKey
    replicate: int
    inputs: Point
    sample: Point = {}


class Answer(msgspec.Struct, frozen=True):
    """No tasks and an active state mean that the worker should ask again."""

    tasks: list[Task]
    revision: int
    state: StudyState = StudyState.ACTIVE
    reason: str = ""


class Dispatcher:
    """Holds one study's waiting asks, and requests one proposal at a time for all of them."""

    def __init__(self, study: Study, pool: Pool) -> None:
        self.study = study
        self.leases = Leases(study)
        self.scheduler = ProposalScheduler(study, pool)
        self.demand = 0
        """How many trials or runs the waiting asks want."""
        self.evict_at = time.monotonic() + _MIN_LOADED_SECONDS
        """When the study may be evicted from memory. Each call on the study postpones it."""

    async def ask(self, request: LeaseRequest, count: int, wait: float) -> Answer | None:
        """None after waiting for a change or the timeout. The caller refreshes and asks again."""
        if self.scheduler.needs_import:  # even an ask that does not wait gets a light proposal
            await self.scheduler.import_libraries()
            return None
        self.demand += count
        try:
            if answer := self.study.transact(lambda: self._answer(request, count, wait <= 0)):
                return answer
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await self.study.changed()
            return None
        finally:
            self.demand -= count

    async def close_estimates(self) -> None:
        """Have the last results taken into the estimates, although no worker has asked again."""
        study = self.study

        def is_under_way() -> bool:
            queue = Queue(study, Asker(leases_runs=False, would_block_itself=False))
            is_over = study.memory.done or not queue.allowance()[0]
            if not is_over or queue.has_pending or study.fault or study.end_reason:
                return False
            self.scheduler.refill(queue, 1, 1)
            return self.scheduler.is_busy

        with contextlib.suppress(TimeoutError, UnavailableError):
            async with asyncio.timeout(_CLOSING_SECONDS):
                while study.has_stale_estimates and study.transact(is_under_way):
                    await study.changed()

    def extend(self, leases: Mapping[int, str]) -> list[int]:
        """Extend the leases of trials and probes, and give the ids of those to stop."""
        study = self.study

        def is_wanted_probe(number: int) -> bool:
            return study.wants_results and study.outages.extend_probe(number, leases[number])

        return study.transact(
            lambda: [number for number in self.leases.extend(leases) if not is_wanted_probe(number)]
        )

    def _answer(self, request: LeaseRequest, count: int, is_out_of_time: bool) -> Answer | None:
        study, index, revision = self.study, self.study.index, self.study.revision.number
        check_simulator(study, request.fingerprint)
        if held := self.leases.held(request.lease):
            return self._answer_with(held)
        is_waiting = not is_out_of_time and not request.is_for_runs
        holds_some = is_waiting and any(x.worker == request.worker for x in index.leased.values())
        queue = _queue_of(study, Asker(request.is_for_runs, would_block_itself=holds_some))
        if queue.is_by_runs and study.memory.ended and not study.memory.has_ended_for_runs:
            study.reopen()
        if probe := self._lease_probe(request, queue.is_by_runs):
            return Answer([probe], revision)
        is_blocked = not study.slots_under_cap or study.halt or study.is_done or study.fault
        ready: list[Attempt] = []
        if not is_blocked and not study.outages.distrusts(request.worker, queue.is_by_runs):
            if not study.goal_is_met:
                self.scheduler.refill(queue, count, self.demand)
            ready = queue.ready(count)
        if study.end_reason and (probe := self._lease_probe(request, queue.is_by_runs)):
            return Answer([probe], revision)
        state, reason = study.state()
        if state is not StudyState.ACTIVE and not study.is_paused_by_hand:
            return Answer([], revision, state, reason)
        may_fill = self.scheduler.is_busy and not queue.is_by_runs and not index.pending_repeats
        if ready and not (
            may_fill and len(ready) < min(count, index.budget_left, study.slots_under_cap)
        ):
            self.leases.grant(ready, request)
            return self._answer_with(ready)
        if not is_out_of_time:
            return None
        if reason:
            reason = f"it is paused: {reason}"
        elif (index.budget_left or index.active) and not study.slots_under_cap:
            reason = f"it may run only {study.cap} at once"
        return Answer([], revision, reason=reason)

    def _answer_with(self, attempts: Sequence[Attempt]) -> Answer:
        return Answer([self._task(x) for x in attempts], self.study.revision.number)

    def _task(self, attempt: Attempt) -> Task:
        problem, key, replicate = self.study.problem, RunKey(), 1
        if isinstance(attempt, RunRecord):
            key, replicate = attempt.key, attempt.replicate
        trial = attempt if isinstance(attempt, TrialRecord) else self._trial_of(attempt)
        seed = run_seed(problem.table["seed"], trial.id, key, replicate)
        inputs = problem.plan.inputs(key) if trial is not attempt else {}
        task = Task(attempt.id, trial.id, trial.parameters, seed, key, replicate, inputs)
        if isinstance(attempt, RunRecord) and (sample := attempt.sample):
            return replace(task, seed=sample["seed"], sample=dict(sample["inputs"]))
        return task

    def _trial_of(self, run: Attempt) -> TrialRecord:
        return self.study.index.with_runs(trial_of(run.id))[0]

    def _lease_probe(self, request: LeaseRequest, by_runs: bool) -> Task | None:
        study, outages = self.study, self.study.outages
        if not outages.has_suspicions or study.halt or study.goal_is_met:
            return None
        # Scripts without a fingerprint may expect exactly `budget` trials, so get no final probe.
        is_at_end = bool(study.end_reason and request.fingerprint)
        if not (due := outages.due_probe(request.worker, request.lease, by_runs, is_at_end)):
            return None
        key, probe = due
        if probe is not outages.running_probe:
            if not study.slots_under_cap:
                return None
            process = self.leases.local_process(request)
            outages.lease_probe(key, probe, request.lease, request.seconds, process)
        return replace(self._task(study.index.attempt(probe.trial)), id=probe.id)


def _queue_of(study: Study, asker: Asker) -> Queue:
    if not study.problem.is_sampled:
        return Queue(study, asker)
    if not asker.leases_runs:
        raise SpecError(
            f'runs: each design of "{study.name}" is simulated at many samples, so ask for single '
            "runs: `for run in study.runs()` in Python, or `simscout ask --runs`."
        )
    from simscout.server.scheduling.sampled_queue import SampledQueue  # it loads SciPy

    return SampledQueue(study, asker)
