"""The in-memory index of a study's trials and runs: the queue, the counts and the best trial.

It holds for one revision. Only trials with something queued or running are kept as records.
Finished ones are rows of the History.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np

from simscout.problem.assessment import Assessment
from simscout.problem.fits import FitErrors
from simscout.problem.goals.statistics import Estimate, SobolIndices
from simscout.problem.problem import Problem
from simscout.problem.trial import (
    BY_HAND,
    EARLY_REPEAT,
    FALLBACK,
    IMPORTED,
    VERIFIED,
    Metrics,
    RunKey,
    Trial,
    TrialState,
    Value,
)
from simscout.server.methods.calibration.errors import fit_errors
from simscout.server.methods.history import Curves, History, Runs
from simscout.server.methods.recorder import Recorder
from simscout.server.methods.repair import Key, key_of
from simscout.server.store.records import (
    Attempt,
    RunRecord,
    StudyRecord,
    TrialRecord,
    run_id,
    trial_of,
)
from simscout.server.studies import user_view
from simscout.server.studies.claims import Claims
from simscout.server.studies.designs import (
    PENDING_STATES,
    RESULT_STATES,
    Design,
    Designs,
    TrialRuns,
    state_of,
)
from simscout.server.studies.startup_check import StartupCheck, setup_of


@dataclass
class ActiveTrial:
    """A trial with runs that are queued or running."""

    trial: TrialRecord
    runs: list[RunRecord]
    queued: dict[int, RunRecord] = field(default_factory=dict)
    running: set[int] = field(default_factory=set)
    pending: Counter[RunKey] = field(default_factory=Counter)

    def implied_state(self) -> TrialState | None:
        """The state to move the trial to, if only to assess it again. A result is never undone."""
        trial, has_result = self.trial, self.trial.state in RESULT_STATES
        if self.queued or self.running:
            state = TrialState.RUNNING if self.running else TrialState.QUEUED
            return state if trial.is_split and not has_result and state is not trial.state else None
        if not trial.is_split or trial.state is TrialState.MEASURED:
            return trial.state if has_result else None
        state = state_of(self.runs)
        return trial.state if has_result and state not in RESULT_STATES else state

    @cached_property
    def by_key(self) -> dict[RunKey, list[RunRecord]]:
        runs = defaultdict(list)
        for run in self.runs:
            runs[run.key].append(run)
        return runs


class TrialIndex:
    def __init__(
        self,
        problem: Problem,
        study: StudyRecord,
        read: Callable[[int], TrialRuns],
        replicates_of: Callable[[int], int] = lambda revision: 1,
    ) -> None:
        """`read` gives a stored trial with its runs."""
        self._replicates_of = cache(replicates_of)
        self.problem = problem
        self.read = read
        self.recorder = Recorder(problem)
        self.designs = _designs_class(problem)(problem, study.reporters, study.added_corners)
        self.claims = Claims(problem, self.recorder)
        self.startup = StartupCheck(problem, study.trusted, study.resumes)
        self.queued: dict[int, TrialRecord] = {}
        self.running: dict[int, TrialRecord] = {}
        self.active: dict[int, ActiveTrial] = {}
        self.leased: dict[int, Attempt] = {}
        """The runs and the whole trials that workers hold."""
        self.lost: set[int] = set()
        self.taken: dict[Key, int] = {}
        """The id of the trial at each point."""
        self.repeats: dict[int, list[int]] = defaultdict(list)
        """The ids of each trial's repeats."""
        self.pending_repeats: set[int] = set()
        self.open: dict[int, tuple[float, ...]] = {}
        """The designs that lack runs and may be feasible, each with the costs that it promises."""
        self.counts: Counter[TrialState] = Counter()
        self.run_counts: Counter[tuple[str, str]] = Counter()
        self.classes: Counter[Value] = Counter()
        self.best: Trial | None = None
        self.best_statistics: dict[str, dict[str, Estimate | SobolIndices]] = {}
        self.last_id = 0
        self.fallbacks = 0
        self.imported = 0
        self.verifications: dict[str, int] = {}
        """The id of each verification's trial, by its name."""
        self._verified: set[int] = set()
        """Those of them that have a result."""
        self.out_of_range: set[int] = set()
        """The trials that do not lie within the present ranges."""
        self.incomplete: set[int] = set()
        self.untrusted_spent = 0
        """Budget spent after trial `trusted`. A failed startup check refunds it."""
        self.known_good: dict[str, Attempt] = {}
        """By `setup_of`: the latest result at an allowed point with most of the study's metrics."""
        self.max_metric_counts: Counter[str] = Counter()
        self.trusted = study.trusted
        self._revision = study.revision
        self._good_after = study.outage.get("good_after", 0)
        self._fit_errors: tuple[Curves | None, int, FitErrors] = None, 0, FitErrors()
        self._best_rank: tuple[float, ...] = ()
        self._known_runs: dict[int, int] = {}
        """How many of each trial's runs have been entered."""
        self._failed: set[int] = set()
        """The split trials that have failed, which further runs may make measured."""
        self._labels: dict[int, Value] = {}
        """The classes of the trials with runs, which further runs may change."""
        self._run_metrics = {problem.unit_key(name) for name in problem.scope.run_metrics}

    @property
    def spent(self) -> int:
        results = self.counts[TrialState.MEASURED] + self.counts[TrialState.FAILED]
        return results - self.imported - len(self._verified)

    @property
    def has_measured(self) -> bool:
        """Whether the simulator itself has given any result."""
        return self.startup.has_measured

    @property
    def has_runs(self) -> bool:
        return bool(self._known_runs)

    @property
    def budget_left(self) -> int:
        return max(self.problem.budget - self.spent - len(self.running), 0)

    @property
    def runs_left(self) -> float:
        """How many more runs may start within `max_runs`."""
        if math.isinf(most := self.problem.max_runs):
            return most
        return most - self.run_counts.total() - sum(map(self.size_of, self.leased.values()))

    @property
    def best_costs(self) -> tuple[float, ...]:
        """Infinite where one is missing."""
        return self._best_rank[2:-1]

    def run_count(self, trial: int) -> int:
        return self._known_runs.get(trial, 0)

    def size_of(self, attempt: Attempt) -> int:
        return self.problem.plan.size if isinstance(attempt, TrialRecord) else 1

    def has_budget_for(self, attempt: Attempt) -> bool:
        """Whether one that is not running may start, or have a late result stored."""
        trial = trial_of(attempt.id)
        if isinstance(attempt, RunRecord) and not self.queued_attempt(attempt.id):
            return False
        is_counted = trial in self.running or (trial != attempt.id and trial not in self.queued)
        return (is_counted or self.budget_left > 0) and self.runs_left >= self.size_of(attempt)

    @property
    def open_design(self) -> int:
        """The id of the most promising design that lacks runs, if it may beat the best, or 0."""
        best = self.best
        if not self.open:
            return 0
        number = min(self.open, key=lambda number: (self.open[number], number))
        is_beaten = best and best.feasible and self.best_costs <= self.open[number]
        return 0 if is_beaten else number

    def design_to_repeat(self, is_last_chance: bool) -> int:
        """The id of the design that the study would claim, if that needs a repeat, or 0."""
        claims, best = self.claims, self.best
        if not claims.are_checked or best is None:
            return 0
        number = best.id if best.feasible and math.inf not in self.best_costs else 0
        if claims.is_noisy:
            number = claims.best_on_noise(is_last_chance) or 0
        return 0 if not number or claims.is_settled(number) else number

    def pending_by_hand(self) -> list[int]:
        """The ids of the points that users have queued, as far as the budgets let them run."""
        ids = []
        for number, trial in (self.running | self.queued).items():
            active = self.active.get(number)
            size = len(active.queued) if active else self.problem.plan.size
            has_room = self.budget_left and self.runs_left >= size
            if trial.origin == BY_HAND and (has_room or number in self.running):
                ids.append(number)
        return sorted(ids)

    def queued_attempt(self, number: int) -> Attempt | None:
        if active := self.active.get(trial_of(number)):
            return active.queued.get(number)
        return self.queued.get(number)

    def attempt(self, number: int) -> Attempt:
        trial, runs = self.with_runs(trial_of(number))
        return trial if number == trial.id else runs[number - run_id(trial.id, 1)]

    def with_runs(self, number: int) -> TrialRuns:
        if active := self.active.get(number):
            return active.trial, active.runs
        if trial := self.queued.get(number) or self.running.get(number):
            return trial, self.read(number)[1] if trial.run_count else ()
        return self.read(number)

    # Changes

    def add(
        self, trial: TrialRecord, is_in_range: bool = False, runs: Sequence[RunRecord] = ()
    ) -> Design | None:
        """Add the next trial. `is_in_range` skips the range check."""
        self.last_id = trial.id
        self.fallbacks += trial.origin.startswith(FALLBACK)
        if not is_in_range and not self.problem.contains(trial.parameters):
            self.out_of_range.add(trial.id)
        if trial.state is TrialState.WITHDRAWN:
            self._known_runs |= {trial.id: len(runs)} if runs else {}
            runs = ()
        elif trial.repeats:
            self.repeats[trial.repeats].append(trial.id)
        else:
            self.taken[key_of(self.problem, trial.parameters)] = trial.id
        if runs:
            self.enter_runs(trial, runs)
        return self._insert(trial, runs, None)

    def move(
        self, trial: TrialRecord, state: TrialState, runs: Sequence[RunRecord] = ()
    ) -> Design | None:
        """Change a trial's state, or with the same state assess it again after further runs."""
        old = trial.state
        self.counts[old] -= 1
        for trials in self.queued, self.running, self.leased:
            trials.pop(trial.id, None)
        self.lost.discard(trial.id)
        self.pending_repeats.discard(trial.id)
        trial.state = state
        return self._insert(trial, runs, old)

    def enter_runs(self, trial: TrialRecord, runs: Sequence[RunRecord]) -> None:
        """Enter all of a trial's runs, of which some may be new or changed."""
        old, known = self.active.pop(trial.id, None), self._known_runs.get(trial.id, 0)
        was_pending = {*old.queued, *old.running} if old else set()
        for number in was_pending:
            self.leased.pop(number, None)
        active = ActiveTrial(trial, list(runs))
        for position, run in enumerate(runs):
            if position >= known or run.id in was_pending:
                self._insert_run(active, run)
        self._known_runs[trial.id] = len(runs)
        if active.pending:
            self.active[trial.id] = active
            self.open.pop(trial.id, None)

    def move_run(self, run: RunRecord, state: TrialState) -> ActiveTrial:
        """Change the state of a queued or running run."""
        active = self.active[trial_of(run.id)]
        active.queued.pop(run.id, None)
        active.running.discard(run.id)
        self.leased.pop(run.id, None)
        active.pending[run.key] -= 1
        run.state = state
        self._insert_run(active, run)
        if not active.queued and not active.running:
            del self.active[active.trial.id]
        return active

    def update(self, trial: TrialRecord, runs: Sequence[RunRecord]) -> None:
        """Apply another server's writes of a trial and its runs. A result here stays."""
        if trial.id > self.last_id:
            self.add(trial, runs=runs)
            return
        if trial.state is TrialState.WITHDRAWN:
            return
        if runs:
            self.enter_runs(trial, runs)
        if known := self.queued.get(trial.id) or self.running.get(trial.id):
            old = known.state
        elif trial.id in self.lost:
            old = TrialState.LOST
        elif runs:
            old = TrialState.FAILED if trial.id in self._failed else TrialState.MEASURED
        else:
            return
        state, trial.state = trial.state, old
        self.move(trial, state, runs)

    # Reading

    def design_of(self, own: TrialRuns) -> Design:
        return self.designs.design(own, self._repeats_of(own[0]))

    def verified(self, own: TrialRuns) -> Design | None:
        return self.designs.verified(own, self._repeats_of(own[0]))

    def to_trial(self, trial: TrialRecord, runs: Sequence[RunRecord] = ()) -> Trial:
        problem = self.problem
        is_derived = problem.scope.derived or problem.map or problem.corners or runs
        has_result = trial.state is TrialState.MEASURED or any(run.metrics for run in runs)
        needs_design = has_result and (
            is_derived or trial.id in self.repeats or self.claims.is_noisy
        )
        return user_view.to_trial(
            self.problem,
            self.claims,
            trial,
            runs,
            self.design_of((trial, runs)) if needs_design else None,
        )

    def fit_errors(self) -> FitErrors | None:
        """Computed again only once a curve or the best trial has changed."""
        if not (self.problem.fits and self.best):
            return None
        history = self.recorder.history(0)
        curves, best, errors = self._fit_errors
        if curves is not history.curves or best != self.best.id:
            errors = fit_errors(history, self.recorder.ids.index(self.best.id))
            self._fit_errors = history.curves, self.best.id, errors
        return errors

    def front(self) -> list[int]:
        """The ids of the feasible trials that no other beats in every objective."""
        history, ids = self.recorder.history(0), self.recorder.ids
        if self.claims.is_noisy or self.problem.is_sampled:
            holds = np.array(list(map(self.claims.is_feasible, ids)), dtype=bool)
            history = replace(history, violation=np.where(holds, 0, np.inf))
        return [ids[row] for row in history.front(keep_ties=True)]

    def runs(self) -> Runs:
        for active in self.active.values():
            self._record_runs(active.trial, active.runs)
        return self.recorder.runs(self.designs.sources)

    def with_choices(self, history: History, designs: int, runs_left: float) -> History:
        """The history for a method that chooses the runs."""
        history = replace(history, remaining=designs, runs_left=runs_left)
        if not self.problem.is_sampled:
            return replace(history, runs=self.runs())
        busy = [x.trial.repeats or number for number, x in self.active.items()]
        rows = np.flatnonzero(np.isin(self.recorder.ids, [*busy, *self.queued]))
        return replace(history, sampled=dict(self.recorder.samples), busy=frozenset(rows.tolist()))

    def metric_count(self, attempt: Attempt, metrics: Metrics) -> int:
        """How many of the metrics that the study uses have a value."""
        if isinstance(attempt, TrialRecord):
            return self.problem.scope.obtained(metrics)
        return sum(
            x is not None and name.lower() in self._run_metrics for name, x in metrics.items()
        )

    def _insert(
        self, trial: TrialRecord, runs: Sequence[RunRecord], old: TrialState | None
    ) -> Design | None:
        state, number = trial.state, trial.id
        self.counts[state] += 1
        if trial.origin == VERIFIED:
            self.verifications[trial.lease] = number
        if state in PENDING_STATES:
            (self.queued if state is TrialState.QUEUED else self.running)[number] = trial
            if state is TrialState.RUNNING and not trial.is_split:
                self.leased[number] = trial
            if trial.repeats:
                self.pending_repeats.add(number)
            if old in PENDING_STATES:
                return None
        elif state is TrialState.LOST:
            self.lost.add(number)
        is_design = state is TrialState.MEASURED and not trial.repeats
        design = self.design_of((trial, runs)) if is_design else None
        if state not in PENDING_STATES and state is not TrialState.WITHDRAWN:
            self._count_result(trial, runs, design, is_new=old not in RESULT_STATES)
        if not trial.repeats:
            self._record(trial, runs, design)
        elif state not in PENDING_STATES:
            self._record_repeated(trial)
        return design

    def _record_repeated(self, repeat: TrialRecord) -> None:
        original, runs = self.with_runs(repeat.repeats)
        if original.state is not TrialState.MEASURED:
            return
        design = self.design_of((original, runs))
        if repeat.origin == EARLY_REPEAT and repeat.revision == self._revision:
            self.claims.observe_early_repeat(design.assessment, design.evidence)
        self._record(original, runs, design)
        if self.best:  # another may have become the best meanwhile
            self.best = replace(self.best, confirmed=self.claims.is_confirmed(self.best.id))

    def _count_result(
        self, trial: TrialRecord, runs: Sequence[RunRecord], design: Design | None, is_new: bool
    ) -> None:
        has_result = trial.state in RESULT_STATES
        if trial.origin == IMPORTED:  # it says nothing of whether the simulator works
            self.imported += has_result and is_new
            return
        if trial.origin == VERIFIED:
            self._verified |= {trial.id} if has_result else set()
        elif is_new:
            self.untrusted_spent += trial.id > self.trusted and has_result
            if design:
                self.startup.observe_design(trial.id, design)
        if is_new and not trial.is_split:
            self.startup.observe(trial, trial.metrics)
            for key in self.designs.keys_of(trial) if has_result else ():
                self.run_counts[key.bench, key.fidelity] += self._replicates_of(trial.revision)
            if trial.state is TrialState.MEASURED:
                obtained = self._track_metrics(trial, trial)
                lacks_metrics = obtained < len(self.problem.scope.measured)
                if trial.reason or (lacks_metrics and not (design and design.left_out)):
                    self.incomplete.add(trial.id)
        if trial.is_split and trial.state is TrialState.FAILED:
            self._failed.add(trial.id)
        elif runs and has_result:
            self._failed.discard(trial.id)
            if any(map(_is_faulty, runs)):
                self.incomplete.add(trial.id)

    def _insert_run(self, active: ActiveTrial, run: RunRecord) -> None:
        if run.state is TrialState.QUEUED:
            active.queued[run.id] = run
        elif run.state is TrialState.RUNNING:
            active.running.add(run.id)
            self.leased[run.id] = run
        if run.state in PENDING_STATES:
            active.pending[run.key] += 1
        elif run.state is not TrialState.WITHDRAWN and not active.trial.is_verified_by(run):
            self.startup.observe(run, self.designs.flat_metrics(run))
            if run.state in RESULT_STATES:
                self.startup.spread.observe(active.trial, run)
            if active.trial.state is TrialState.MEASURED and _is_faulty(run):
                self.incomplete.add(active.trial.id)
            self.run_counts[run.bench, run.fidelity] += run.state in RESULT_STATES
            if run.state is TrialState.MEASURED and run.corner in self.problem.plan.corners:
                self._track_metrics(active.trial, run)

    def _track_metrics(self, trial: TrialRecord, attempt: Attempt) -> int:
        setup, obtained = setup_of(attempt), self.metric_count(attempt, attempt.metrics)
        is_good = obtained >= max(self.max_metric_counts[setup], bool(self.problem.scope.measured))
        is_current = trial.id > self._good_after and trial.id not in self.out_of_range
        if is_good and is_current and self.problem.allows(trial.parameters):
            self.known_good[setup], self.max_metric_counts[setup] = attempt, obtained
        return obtained

    def _record(self, trial: TrialRecord, runs: Sequence[RunRecord], design: Design | None) -> None:
        """Write the trial's row of the History, and update the best."""
        number, point = trial.id, design.parameters if design else trial.simulated
        if number in self.out_of_range:
            if design:
                self.recorder.record_outside(number, point, design.assessment)
            return
        assessment = design.assessment if design else None
        self.recorder.record(number, trial.state, point, assessment, trial.origin)
        if trial.state in RESULT_STATES or runs:
            self._record_runs(trial, runs)
        if not design:
            return
        if design.sampled:
            self.recorder.record_samples(number, design.sampled)
        self.open.pop(number, None)
        if design.promise is not None and number not in self.active:
            self.open[number] = design.promise
        if self.problem.map:
            self._count_class(number, design.assessment.label, may_change=bool(runs))
        is_vouched = (trial.is_vouched or trial.origin == IMPORTED) and not runs
        self.claims.observe(number, design.evidence, is_vouched)
        rank = self._rank(number, design.assessment)
        is_worse = self.best is not None and self.best.id == number and rank > self._best_rank
        if is_worse or design.evidence.is_noisy:  # noise changes which others are feasible
            if (first := self._first_in_rank()) != number:
                trial, runs = self.with_runs(first)
                design = self.design_of((trial, runs))
            rank, self.best = self._rank(first, design.assessment), None
        if self.best is None or rank <= self._best_rank:
            self.best, self._best_rank = (
                user_view.to_trial(self.problem, self.claims, trial, runs, design),
                rank,
            )
            self.best_statistics = design.statistics

    def _record_runs(self, trial: TrialRecord, runs: Sequence[RunRecord]) -> None:
        has_choice = self.problem.plan.has_choice and not self.problem.is_sampled
        if has_choice and not trial.repeats and trial.id not in self.out_of_range:
            table = self.designs.run_table((trial, runs), self._repeats_of(trial))
            self.recorder.record_runs(trial.id, table)

    def _count_class(self, number: int, label: Value | None, may_change: bool) -> None:
        if number in self._labels:
            self.classes -= Counter([self._labels.pop(number)])
        if label is not None:
            self.classes[label] += 1
            if may_change:
                self._labels[number] = label

    def _rank(self, number: int, assessment: Assessment) -> tuple[float, ...]:
        violation, *costs = assessment.rank
        return violation, not self.claims.is_feasible(number), *costs, number

    def _first_in_rank(self) -> int:
        history, ids = self.recorder.history(0), self.recorder.ids
        rows = np.flatnonzero(history.violation == history.violation.min())
        is_doubted = [not self.claims.is_feasible(ids[row]) for row in rows]
        return ids[int(rows[np.lexsort([*history.ranks(rows).T[::-1], is_doubted])[0]])]

    def _repeats_of(self, trial: TrialRecord) -> list[TrialRuns]:
        numbers = self.repeats.get(trial.id, ())
        return [self.with_runs(n) for n in numbers if n not in self.pending_repeats]


def _designs_class(problem: Problem) -> type[Designs]:
    if not problem.is_sampled:
        return Designs
    from simscout.server.studies.sampled_designs import SampledDesigns  # it loads SciPy

    return SampledDesigns


def _is_faulty(run: RunRecord) -> bool:
    return run.state is TrialState.FAILED or (run.state is TrialState.MEASURED and bool(run.reason))
