"""Refilling a study's queue from its method, one proposal at a time.

A proposal is made on the event loop only if it should be short. All others go to a proposer.
"""

import asyncio
import contextlib
import importlib
import logging
import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec

from simscout.problem.errors import UnavailableError
from simscout.problem.trial import Point
from simscout.server.logs import log
from simscout.server.methods.history import History
from simscout.server.methods.method import Proposal, Step
from simscout.server.methods.recorder import Recorder
from simscout.server.methods.repair import LongSearchError, key_of
from simscout.server.methods.space_filling import LatinHypercube, Sobol
from simscout.server.models.region.region import is_thin
from simscout.server.scheduling.pool import JobError, Pool
from simscout.server.scheduling.queue import Queue
from simscout.server.studies.study import BUDGET_SPENT, Study
from simscout.server.time_slicing import yield_to_loop

_MAX_EMPTY_STEPS = 1000
_MAX_QUICK_TRIES = 1000
_FEW_PER_TURN = 400
"""Where requirements on parameters limit the space, a method may draw many more points in vain."""
_SLOW_SECONDS = 0.1
_MAX_SLOW_STEPS = 3
"""After these, a study's steps all go to a proposer. The first may only have imported a module."""
_WIDE = 4096
"""With more dimensions, merely to start a Sobol sequence is long work."""
_MAX_SENT_VALUES = 2_000_000
_CLAIM_SECONDS = 10

_imported: set[str] = set()
"""The `server_libraries` that are fully loaded. `sys.modules` also lists those that are loading."""

Situation = tuple[int, ...]


class _Turn(msgspec.Struct, frozen=True):
    """A step, with how the study stood when it began."""

    step: Step
    queue: Queue
    situation: Situation
    had_pending: bool


class ProposalScheduler:
    def __init__(self, study: Study, pool: Pool) -> None:
        self._study = study
        self._pool = pool
        self._task: asyncio.Task[None] | None = None
        self._waits_at: Situation = ()
        self._idle_at: Situation = ()
        """Where a method that chooses runs had nothing left that the budgets allow."""
        self._keeps_reserve = True
        self._empty_steps = 0
        self._slow_steps = 0
        self._failed_searches = 0
        self._server_libraries = study.method.server_libraries(study.problem)
        self._server_libraries += ("scipy.stats",) * bool(study.problem.variation)
        self._per_turn = study.trials_per_turn

    @property
    def is_busy(self) -> bool:
        """Whether a proposal is under way, here or on another server."""
        return bool(self._task) or self._study.claimed_until > time.time()

    @property
    def needs_import(self) -> bool:
        return not _imported.issuperset(self._server_libraries) and bool(
            self._study.index.budget_left
        )

    async def import_libraries(self) -> None:
        """Import in a thread what would hold up the event loop in the first light proposal."""
        self._pool.warm(self._study.method.libraries(self._study.problem))
        for library in self._server_libraries:
            with contextlib.suppress(Exception):  # the step then fails too, and reports the cause
                await asyncio.to_thread(importlib.import_module, library)
            _imported.add(library)

    def refill(self, queue: Queue, own: int, demand: int) -> None:
        """Queue work for the waiting asks, unless the present one has its `own` count already.

        Call it within a transaction of the study.
        """
        study, made = self._study, 0
        while True:
            designs, runs_left = queue.allowance(self._keeps_reserve)
            if study.memory.done:  # a method that chooses runs still finishes its designs
                designs = 0
            situation = self._situation(queue)
            is_idle = self._idle_at == situation if queue.is_chosen else not designs
            is_over = is_idle or runs_left <= 0
            if queue.add_follow_up(is_over):
                continue
            ready = len(queue.ready(demand))
            wanted = int(min(demand, study.slots_under_cap)) - ready
            if (not made and ready >= own) or wanted <= 0 or self.is_busy:
                return
            is_closing = is_over and self._idle_at != situation and self._is_closing(queue)
            if is_over and not is_closing:
                if queue.has_pending or not self._release_reserve_or_end(queue):
                    return
                continue
            if self._waits_at == situation:
                return
            if made >= self._per_turn:
                self._task = asyncio.create_task(self._after_other_calls())
                return
            if not queue.is_chosen:
                size = study.problem.plan.size if queue.is_by_runs else 1
                wanted = min(math.ceil(wanted / size), designs)
            history, last_id = self._history(), study.index.last_id
            if queue.is_chosen:
                history = study.index.with_choices(history, designs, runs_left)
            count = 0 if is_closing else min(wanted, self._per_turn)
            step = Step(study.method, history, study.memory, count, study.proposals_made)
            turn = _Turn(step, queue, situation, bool(ready or study.index.leased))
            libraries = study.method.libraries(study.problem)
            if self._is_long(step, libraries):
                then, otherwise = partial(self._commit, turn), partial(self._fall_back, turn)
                self._send(step, libraries, then, otherwise)
                return
            self._pool.warm(libraries)
            try:
                self._commit(turn, self._timed(step))
            except Exception as error:
                logging.getLogger(__name__).debug("a method failed", exc_info=True)
                self._fall_back(turn, f"{type(error).__name__}: {error}")
            made += study.index.last_id - last_id

    def _is_closing(self, queue: Queue) -> bool:
        """Whether all that is left is for the method to take in the last results."""
        return not queue.has_pending and self._study.has_stale_estimates

    def _release_reserve_or_end(self, queue: Queue) -> bool:
        """With nothing to confirm, the search gets the reserve. Returns whether it did."""
        study = self._study
        if self._keeps_reserve and not study.memory.done:
            self._keeps_reserve = False
            if queue.allowance(False) > queue.allowance(True):
                self._idle_at = ()
                return True
        if not study.end_reason:
            problem = study.problem
            if queue.is_by_runs:
                queue.drop_unfinished_runs()
            is_spent = study.index.spent >= problem.budget or math.isinf(problem.max_runs)
            reason = study.memory.done or (BUDGET_SPENT if is_spent else "max_runs allows no more")
            study.end(reason, for_runs_too=queue.is_by_runs)
        return False

    def _history(self) -> History:
        study = self._study
        history = study.history(study.earlier())
        if history.cube.dimension > _WIDE and isinstance(study.method, Sobol | LatinHypercube):
            return Recorder(study.problem).history(history.remaining)  # they read no results
        return history

    def _is_long(self, step: Step, libraries: tuple[str, ...]) -> bool:
        history = step.history
        if step.method.is_heavy(step.state) or self._slow_steps >= _MAX_SLOW_STEPS:
            return True
        if history.problem.parameter_requirements and self._per_turn < _FEW_PER_TURN:
            return True
        if is_thin(history.problem):  # it takes solvers
            return True
        # A large history is slow to send, but a method that fits models will send it anyway.
        is_sendable = history.points.size <= _MAX_SENT_VALUES or bool(libraries)
        return history.cube.dimension > _WIDE and is_sendable

    def _timed(self, step: Step) -> Proposal:
        start = time.thread_time()
        proposal = step()
        self._slow_steps += time.thread_time() - start > _SLOW_SECONDS
        return proposal

    async def _after_other_calls(self) -> None:
        await yield_to_loop()
        self._task = None
        self._study.notify()

    def _situation(self, queue: Queue) -> Situation:
        """Changes whenever a method that was waiting may have something new to go on."""
        index = self._study.index
        results = index.spent, index.run_counts.total(), len(index.leased)
        return *results, index.last_id, self._study.proposals_made, queue.is_chosen

    def _send(
        self,
        job: Callable[[], Any],
        libraries: tuple[str, ...],
        then: Callable[[Any], None],
        otherwise: Callable[[str], None],
    ) -> None:
        future = self._pool.submit(job, libraries, self._study.name)
        self._claim(time.time() + _CLAIM_SECONDS)
        step = self._study.proposals_made
        self._task = asyncio.create_task(self._await(future, step, then, otherwise))

    async def _await(
        self,
        future: "asyncio.Future[Any]",
        step: int,
        then: Callable[[Any], None],
        otherwise: Callable[[str], None],
    ) -> None:
        study = self._study

        def extend_claim() -> None:
            if study.proposals_made == step:
                self._claim(time.time() + _CLAIM_SECONDS)

        def finish() -> None:
            if study.proposals_made == step:  # or else another server was quicker
                self._claim(0)
                if isinstance(failure := future.exception(), JobError):
                    otherwise(str(failure))
                else:
                    then(future.result())

        # A stale study needs no proposal, and the asks that wake will report any other error.
        try:
            while not (await asyncio.wait([future], timeout=_CLAIM_SECONDS / 4))[0]:
                with contextlib.suppress(UnavailableError):
                    study.transact(extend_claim)
            future.exception()  # or asyncio would log it, if the study is stale
            self._task = None
            with contextlib.suppress(UnavailableError):
                study.transact(finish)
        finally:
            if self._task is asyncio.current_task():
                self._task = None
            study.notify()

    def _claim(self, until: float) -> None:
        """Without it, servers would fit the same model side by side, and keep only one result."""
        if self._study.is_shared:
            self._study.claim_proposal(until)

    def _commit(self, turn: _Turn, proposal: Proposal) -> None:
        step, index = turn.step, self._study.index
        self._empty_steps = 0 if len(proposal.points) or proposal.done else self._empty_steps + 1
        is_waiting = step.waits(proposal)
        if is_waiting and turn.had_pending:
            self._waits_at, self._empty_steps = turn.situation, 0
            return
        if is_waiting and turn.situation != self._situation(turn.queue):
            return
        if is_waiting and (not step.history.remaining or math.isfinite(step.history.runs_left)):
            self._idle_at = turn.situation
            return
        if is_waiting or self._empty_steps > _MAX_EMPTY_STEPS:
            self._fall_back(turn, "it proposed nothing, with nothing to wait for")
            return
        queue = partial(self._queue, turn, proposal)
        tries = len(proposal.points) + min(_MAX_QUICK_TRIES, self._per_turn)
        try:
            queue(step.repair_job(proposal, index.taken)(tries))
        except LongSearchError:  # as in a space that is nearly full; it may take seconds
            self._send(step.repair_job(proposal, index.taken), (), queue, self._search_failed)

    def _search_failed(self, cause: str) -> None:
        """It is tried once more, in case only its process died. Then the study pauses."""
        study, self._failed_searches = self._study, self._failed_searches + 1
        if self._failed_searches > 1:
            study.outages.pause_for(
                f"the search for an untried point failed: {cause}. Loosen the requirements on "
                "parameters, or raise --proposal-timeout"
            )

    def _queue(self, turn: _Turn, proposal: Proposal, points: list[Point]) -> None:
        study, step, self._failed_searches = self._study, turn.step, 0
        memory = step.memory_after(proposal, points)
        origin = proposal.origin or study.problem.table["method"]["name"]
        rows = len(step.history)
        ids, new = study.index.recorder.ids, {}
        for row, point in enumerate(points, rows):
            is_taken = key_of(study.problem, point) in study.index.taken  # by a user, meanwhile
            if not is_taken or study.problem.only_estimates:
                study.add(study.draft(point, origin))
                new[row] = study.index.last_id
        if turn.queue.add_requested(proposal, lambda row: ids[row] if row < rows else new.get(row)):
            self._empty_steps = 0
        study.finish_proposal(memory)

    def _fall_back(self, turn: _Turn, cause: str) -> None:
        name, history = self._study.name, turn.step.history
        if (
            not (history.remaining and turn.step.count)
            or history.runs_left < history.problem.plan.size
        ):
            log(f'The study "{name}" got no further runs: {cause}', logging.WARNING, study=name)
            self._idle_at = turn.situation
            return
        log(f'The study "{name}" takes a random point: {cause}', logging.WARNING, study=name)
        self._commit(turn, turn.step.fallback(cause))
