"""Answering asks from the queue, and refilling the queue from the study's method."""

import asyncio
import contextlib
import heapq
import logging
import time
from dataclasses import dataclass

from simscout.problem.errors import UnavailableError
from simscout.problem.progress import StudyState
from simscout.problem.trial import FALLBACK
from simscout.server.methods.gate import admit, why_none_is_left
from simscout.server.methods.method import Proposal
from simscout.server.methods.step import Step
from simscout.server.store.records import TrialRecord
from simscout.server.studies.leases import Claim, Leases
from simscout.server.studies.pool import JobError, Pool
from simscout.server.studies.revising import check_simulator
from simscout.server.studies.study import Study

logger = logging.getLogger(__name__)

_MOST_EMPTY_STEPS = 1000


@dataclass(frozen=True)
class Answer:
    """With no trials, an active study means "wait"."""

    trials: list[TrialRecord]
    state: StudyState = StudyState.ACTIVE
    reason: str = ""


class Desk:
    """Where one study's asks wait. It makes one proposal at a time, for all of them."""

    def __init__(self, study: Study, pool: Pool) -> None:
        self.study = study
        self.leases = Leases(study)
        self._pool = pool
        self._demand = 0
        self._proposing: asyncio.Task[None] | None = None
        self._waits_at: tuple[int, ...] = ()
        self._empty_steps = 0

    async def ask(self, claim: Claim, count: int, wait: float) -> Answer:
        deadline = time.monotonic() + wait
        self._demand += count
        try:
            while True:
                is_late = time.monotonic() >= deadline
                if answer := self._answer(claim, count, is_late):
                    return answer
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(deadline - time.monotonic()):
                        await self.study.changed()
        finally:
            self._demand -= count

    def _answer(self, claim: Claim, count: int, is_late: bool) -> Answer | None:
        study = self.study
        study.check_current()
        check_simulator(study, claim.fingerprint)
        if held := self.leases.held(claim.lease):
            return Answer(held)
        if self._is_open and len(study.ledger.queued) < count:
            self._refill()
        state, reason = study.state()
        if state is not StudyState.ACTIVE:
            return Answer([], state, reason)
        queued = study.ledger.queued
        count = min(count, study.ledger.room)
        if self._is_open and queued and (len(queued) >= count or not self._proposing):
            trials = [queued[number] for number in heapq.nsmallest(count, queued)]
            self.leases.grant(trials, claim)
            return Answer(trials)
        return Answer([]) if is_late else None

    @property
    def _is_open(self) -> bool:
        return bool(self.study.ledger.room) and not self.study.goal_is_met and not self.study.fault

    @property
    def _situation(self) -> tuple[int, ...]:
        """Changes whenever a method that was waiting may have something new to go on."""
        study = self.study
        ledger = study.ledger
        return id(ledger), ledger.spent, len(ledger.running), ledger.last_id, study.record.step

    def _refill(self) -> None:
        study = self.study
        while not (self._proposing or study.memory.done or self._waits_at == self._situation):
            count = min(self._demand, study.ledger.room) - len(study.ledger.queued)
            if count <= 0:
                return
            state = study.memory.state_for(study.method)
            seed = study.problem.table["seed"]
            history = study.history(study.earlier())
            step = Step(study.method, history, state, count, seed, study.record.step)
            libraries = study.method.libraries(study.problem)
            if study.method.is_heavy(state):
                proposal = self._pool.submit(step, libraries)
                self._proposing = asyncio.create_task(self._await(step, proposal, self._situation))
                return
            self._pool.warm(libraries)
            try:
                self._commit(step, step(), self._situation)
            except Exception as error:
                logger.debug("a method failed", exc_info=True)
                self._fall_back(step, f"{type(error).__name__}: {error}")

    async def _await(
        self, step: Step, future: "asyncio.Future[Proposal]", situation: tuple[int, ...]
    ) -> None:
        study, ledger = self.study, self.study.ledger
        try:
            await asyncio.wait([future])
            failure = future.exception()
            if study.is_stale or study.ledger is not ledger:  # it was made for an old revision
                return
            if isinstance(failure, JobError):
                self._fall_back(step, str(failure))
            else:
                self._commit(step, future.result(), situation)
            with contextlib.suppress(UnavailableError):  # the asks that wake will report it
                study.store.commit()
        finally:
            self._proposing = None
            study.notify()

    def _commit(self, step: Step, proposal: Proposal, situation: tuple[int, ...]) -> None:
        study, ledger = self.study, self.study.ledger
        memory = study.memory.after(step.method, proposal)
        if not len(proposal.points) and not proposal.done:
            self._empty_steps += 1
            is_waiting = memory.state == step.state
            if is_waiting and step.history.remaining + ledger.spent < study.problem.budget:
                self._waits_at, self._empty_steps = situation, 0
                return
            if is_waiting and situation != self._situation:
                return
            if is_waiting or self._empty_steps > _MOST_EMPTY_STEPS:
                self._fall_back(step, "it proposed nothing, with nothing to wait for")
                return
        else:
            self._empty_steps = 0
        points = admit(study.problem, proposal.points, ledger.taken, step.rng("gate"))
        if len(points) < len(proposal.points):
            memory = memory.ended(why_none_is_left(study.problem))
        origin = proposal.origin or study.problem.table["method"]["name"]
        for point in points:
            study.add(study.draft(point, origin))
        study.record.step += 1
        study.remember(memory)

    def _fall_back(self, step: Step, cause: str) -> None:
        """A random point stands in, so a proposal that fails costs one proposal."""
        logger.warning('The study "%s" takes a random point: %s', self.study.name, cause)
        point = step.rng("fallback").random((1, step.history.cube.dimension))
        origin = f"{FALLBACK} random, because the method failed: {cause[:300]}"
        self._commit(step, Proposal(point, step.state, origin), ())
