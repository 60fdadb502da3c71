"""What a study hands out next: a repeat, a queued run or trial, or a new design.

A worker leases either single runs or whole trials. A queued trial gets its runs when a worker of
the first kind reaches it, and goes whole to one of the second.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Collection

import msgspec

from simscout.problem.trial import EARLY_REPEAT, REPEAT, RunKey, TrialState
from simscout.server.methods.method import Proposal
from simscout.server.store.records import Attempt, TrialRecord
from simscout.server.studies import runs
from simscout.server.studies.study import Study


class Asker(msgspec.Struct, frozen=True):
    leases_runs: bool
    would_block_itself: bool
    """It leases whole trials, holds some, and waits for more. So it must not wait for results."""


class Queue:
    """Call its methods within a transaction of the study."""

    def __init__(self, study: Study, asker: Asker) -> None:
        self._study = study
        self._index = study.index
        self._asker = asker
        self.is_by_runs = asker.leases_runs and not study.problem.plan.is_single
        self.is_chosen = self.is_by_runs and study.method_chooses_runs
        """Whether the method chooses the runs."""

    def ready(self, count: int) -> list[Attempt]:
        """Up to `count` runs or trials that the budgets and the cap allow to start now."""
        study, index = self._study, self._index
        if not index.queued and not index.active:
            return []
        count = int(min(count, study.slots_under_cap))
        if not self.is_by_runs:
            count = int(min(count, index.budget_left, self._in_trials(index.runs_left)))
            return [index.queued[number] for number in self._in_order(index.queued, count)]
        count = int(min(count, index.runs_left))
        ready: list[Attempt] = []
        budget_left = index.budget_left
        for number in self._in_order(
            index.active.keys() | index.queued.keys(), len(index.active) + count
        ):
            is_starting = number in index.queued
            if len(ready) >= count or (is_starting and not budget_left):
                continue
            if number not in index.active:
                self._split(index.queued[number])
            if active := index.active.get(number):
                ready += runs.startable(study, active, count - len(ready))
            budget_left -= is_starting
        return ready

    def add_follow_up(self, is_search_over: bool) -> bool:
        """Queue the runs that a promising design lacks, or else a repeat, if either is due."""
        study, index = self._study, self._index
        if index.pending_repeats:
            return False
        if (is_search_over or not self.is_chosen) and (number := study.index.open_design):
            if not self.is_by_runs:
                return self._add_repeat(number)
            if not self._is_completing:
                left_out = index.design_of(index.with_runs(number)).left_out
                if len(left_out) * study.problem.replicates <= self._unqueued_runs:
                    return bool(runs.add_runs(study, number, left_out))
        if not index.claims.are_checked:
            return False
        may_wait = bool(index.leased) and not self._asker.would_block_itself
        is_last = is_search_over and not may_wait and not self.ready(1)
        is_due = is_last or study.problem.ends_when_feasible
        is_test = not (index.repeats or index.claims.is_noisy) and self._is_noise_test_due
        number = index.design_to_repeat(is_last_chance=is_last) if is_due or is_test else 0
        return bool(number) and self._add_repeat(number, REPEAT if is_due else EARLY_REPEAT)

    def allowance(self, keeps_reserve: bool = True) -> tuple[int, float]:
        """How many new designs and how many runs the method may ask for."""
        index = self._index
        if self._is_confirming:
            return 0, 0
        reserve, trials = index.claims.reserve, index.budget_left - len(index.queued)
        if trials > reserve and math.isinf(index.runs_left):  # the usual case, kept quick
            return trials - reserve, math.inf
        reserve = self._reserve(keeps_reserve)
        runs_left = self._unqueued_runs - reserve * self._repeat_size
        fitting = runs_left if self.is_chosen else self._in_trials(runs_left)
        return int(max(min(trials - reserve, fitting), 0)), max(runs_left, 0)

    def add_requested(self, proposal: Proposal, trial_at: Callable[[int], int | None]) -> bool:
        """Queue the runs that a method has asked for, and return whether any was new."""
        if not proposal.runs:
            return False
        plan, by_row = self._study.problem.plan, defaultdict(list)
        benches, corners, fidelities = list(plan.benches), list(plan.corners), list(plan.fidelities)
        for run in proposal.runs:
            key = RunKey(benches[run.bench], corners[run.corner], fidelities[run.fidelity])
            by_row[int(run.trial)].append(key)
        trials = ((trial_at(row), keys) for row, keys in by_row.items())
        return bool(sum(runs.add_runs(self._study, n, keys) for n, keys in trials if n))

    @property
    def has_pending(self) -> bool:
        """Whether more results will come without a further proposal."""
        return bool(self._index.leased or self.ready(1))

    def drop_unfinished_runs(self) -> None:
        """At a study's end, so that a trial with some results counts as measured."""
        for active in list(self._index.active.values()):
            has_started = any(run.finished_at for run in active.runs)
            if has_started or active.trial.state is not TrialState.QUEUED:
                self._study.drop_runs(list(active.queued.values()))

    def _split(self, trial: TrialRecord) -> None:
        runs.split(self._study, trial)

    def _reserve(self, keeps_reserve: bool) -> int:
        """How many trials to keep for repeats."""
        index, problem = self._index, self._study.problem
        may_have_claim = self._asker.leases_runs and bool(index.leased or index.queued)
        may_have_claim |= self.is_chosen and keeps_reserve and not problem.ends_when_feasible
        return index.claims.reserve * (may_have_claim or bool(index.design_to_repeat(True)))

    @property
    def _is_noise_test_due(self) -> bool:
        """A repeat that may agree by chance is kept for the design that the study claims."""
        index, best = self._index, self._index.best
        if self._study.memory.suspects_noise:
            return True
        affordable = self._unqueued_runs / max(self._repeat_size, 1)
        left = min(index.budget_left - len(index.queued), affordable)
        if not best or not index.claims.is_noise_test_due(left):
            return False
        values = index.problem.scope.values(best.parameters, best.metrics)
        return not index.claims.may_agree_by_chance(values)

    @property
    def _is_confirming(self) -> bool:
        """Whether the pending repeat should end the study, so that other runs would be wasted."""
        if not self._pending_repeats or self._asker.would_block_itself:
            return False
        return self._study.problem.ends_when_feasible and not self._index.claims.is_noisy

    @property
    def _pending_repeats(self) -> Collection[int]:
        return self._index.pending_repeats

    def _in_order(self, numbers: Collection[int], count: int) -> list[int]:
        if self._study.goal_is_met:
            return [number for number in self._index.pending_by_hand() if number in numbers][:count]
        repeats = [number for number in self._pending_repeats if number in numbers]
        others = [] if self._is_confirming else heapq.nsmallest(count, numbers)
        return list(dict.fromkeys(repeats + others))[:count]

    def _add_repeat(self, number: int, origin: str = REPEAT) -> bool:
        study, index = self._study, self._index
        if not index.budget_left or index.runs_left < self._repeat_size:
            return False
        repeat = study.draft(index.with_runs(number)[0].parameters, origin)
        repeat.repeats = number
        study.add(repeat)
        return True

    @property
    def _repeat_size(self) -> int:
        return runs.repeat_size(self._study) if self.is_by_runs else self._study.problem.plan.size

    @property
    def _is_completing(self) -> bool:
        """Whether a measured design is getting further runs."""
        return any(x.trial.state is TrialState.MEASURED for x in self._index.active.values())

    @property
    def _unqueued_runs(self) -> float:
        index, size = self._index, self._study.problem.plan.size
        if math.isinf(index.runs_left):
            return math.inf
        whole = sum(number not in index.active for number in index.queued)
        return index.runs_left - whole * size - sum(len(x.queued) for x in index.active.values())

    def _in_trials(self, runs_left: float) -> float:
        size = self._study.problem.plan.size
        return runs_left if math.isinf(runs_left) else max(runs_left, 0) // size
