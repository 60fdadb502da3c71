"""Which designs get the next runs: those to verify, then those to screen, then new ones."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, takewhile

import numpy as np
from numpy.random import Generator

from simscout.server.methods.bayesopt.joint_surrogate import JointSurrogate
from simscout.server.methods.bayesopt.observations import NOT_ASKED
from simscout.server.methods.bayesopt.run_selection import SCREENING_RISK, PlannedRun, RunSelection
from simscout.server.methods.bayesopt.standings import Standings
from simscout.server.methods.bayesopt.state import SearchState
from simscout.server.methods.history import Status
from simscout.server.methods.method import RunRequest
from simscout.server.models.cube import Flags, Floats, Indices

_MAX_DESIGNS = 16
"""How many open designs one proposal looks at."""
_PARALLEL_SURVIVAL = 0.3
"""A free worker takes a design's next run if the design has this chance to outlast those before."""
_QUEUED_SURVIVAL = 0.98
"""With this chance, runs are queued beyond the free workers, which saves fitting for each."""
_PROMISING = 0.05
"""The chance of being feasible from which an older design, or one with only cheap runs, goes on."""
_RECHECK_RISK = 0.4
"""A screened incumbent gets a further run if the model has come to give it this risk."""
_SEARCH_RUNS, _RUNS_PER_AXIS, _ROUNDS = 20, 4, 16
"""A search is taken to need so many runs, or so many from each worker if that is more."""
_MAX_LEAST_RUNS = 8
_VERIFICATION_SHARE = 0.2
"""Before the end, the best design is verified once that costs this share of the search since."""
_RESERVE = 1.25
"""Of the runs that verification needs. The excess lets the second best follow if the best fails."""


class RunAllocation:
    """The runs of one proposal."""

    def __init__(
        self,
        joint: JointSurrogate,
        standings: Standings,
        state: SearchState,
        count: int,
        rng: Generator,
    ) -> None:
        self.standings = standings
        self.requests: list[RunRequest] = []
        self._joint, self._state, self._count, self._rng = joint, state, count, rng
        self._seen, self._history = standings.seen, standings.seen.history
        self._runs_left = float(
            np.floor(self._history.runs_left / self._history.problem.replicates)
        )
        self._new_designs = 0

    @property
    def new_designs_wanted(self) -> int:
        if self._is_short_of_runs():
            return 0
        return max(min(self._free, self._history.remaining - self._new_designs), 0)

    def continue_designs(self, ranked: Indices) -> None:
        """`ranked` holds trials near the focus, the likeliest to be feasible first."""
        has_objective = bool(self._history.problem.objectives)
        if has_objective and self._history.remaining:
            self._verify()
        if self._is_short_of_runs() and self.requests:
            return
        trials = self._contenders(ranked)
        is_undecided = False
        for trial, risks in self._by_chance(trials):
            plan = self._selection().plan(risks, trial)
            if has_objective:
                plan = takewhile(lambda run: run.risk >= SCREENING_RISK, plan)
                if risks.max(initial=0) < SCREENING_RISK and not self.standings.waits[trial]:
                    screened = self.standings.screened | {trial}
                    self.standings = replace(self.standings, screened=screened)
                    continue
            if trial in self.standings.contenders(self._state.region.first_trial):
                is_undecided = True
                self._take(trial, plan, may_queue=not has_objective)
        if has_objective and not self.requests and (self._history.remaining or not is_undecided):
            self._verify()
        if has_objective and not self.requests:
            self._recheck()

    def start_design(self, features: Floats) -> bool:
        """Add a new design's first runs, and say whether another design is wanted."""
        trial, selection = len(self._history) + self._new_designs, self._selection()
        margins = self._joint.margins(features[None])
        risks, least = selection.risks(margins, 0, trial), self._least_runs()
        order = selection.plan(selection.worst_cases(margins, risks) if least > 1 else risks, trial)
        firsts = list(islice(order, least)) or [PlannedRun(0, 0, 0, 1)]
        costs = [bench.cost for bench in self._history.problem.plan.benches.values()]
        firsts = [run for run in firsts if costs[run.bench] <= costs[firsts[0].bench]]
        self._new_designs += 1
        for run in firsts:
            self._request(trial, run)
        plan = selection.plan(risks, trial, firsts)
        if self._history.problem.objectives:
            plan = takewhile(lambda run: run.risk >= SCREENING_RISK, plan)
        self._take(trial, plan, may_queue=False)
        return self.new_designs_wanted > 0

    def _least_runs(self) -> int:
        """Where trials are scarcer than runs, a design gets several, even if one rules it out."""
        history = self._history
        workers = self._count + int(np.count_nonzero(self._seen.runs.status == Status.PENDING))
        wanted = max(_SEARCH_RUNS + _RUNS_PER_AXIS * history.cube.dimension, _ROUNDS * workers)
        affordable = (self._runs_left - len(self.requests)) / history.remaining / 2
        return max(int(min(wanted / history.problem.budget + 0.75, affordable, _MAX_LEAST_RUNS)), 1)

    @property
    def _free(self) -> int:
        return int(min(self._count, self._runs_left)) - len(self.requests)

    def _selection(self) -> RunSelection:
        standings = self.standings
        best = standings.best(standings.is_presumed, self._state.region.first_trial)
        return RunSelection(self._joint, standings.costs[best], self._rng)

    def _take(self, trial: int, plan: Iterable[PlannedRun], may_queue: bool) -> None:
        """A queue is no longer than the runs that the design has passed, in case the model errs."""
        is_new = trial >= len(self._history)
        passed = 0 if is_new else int((self._seen.status[:, trial] == Status.MEASURED).sum())
        for index, run in enumerate(plan):
            is_queued = may_queue and run.survival >= _QUEUED_SURVIVAL and 0 < index < passed
            is_queued &= len(self.requests) < self._runs_left
            if not is_queued and (self._free <= 0 or run.survival < _PARALLEL_SURVIVAL):
                return
            self._request(trial, run)

    def _request(self, trial: int, run: PlannedRun) -> None:
        self.requests.append(RunRequest(trial, run.bench, run.corner, self._seen.last_fidelity))

    def _contenders(self, ranked: Indices) -> Indices:
        """All that are under test, and the newest and the best of the others."""
        standings = self.standings
        trials = standings.contenders(self._state.region.first_trial)
        trials = trials[~np.isin(trials, [run.trial for run in self.requests])]
        can_finish = standings.is_unasked[:, trials].sum(axis=0) <= self._runs_left
        if can_finish.any() or self._history.feasible.any():
            trials = trials[can_finish]
        is_tentative = self._is_tentative(trials)
        others = trials[is_tentative & ~standings.waits[trials]]
        others = np.union1d(others[-self._count :], ranked[np.isin(ranked, others)][:2])
        return np.append(trials[~is_tentative][-_MAX_DESIGNS:], others[-_MAX_DESIGNS:])

    def _is_tentative(self, trials: Indices) -> Flags:
        has_final_run = (self._seen.status[:, trials] != NOT_ASKED).any(axis=0)
        return np.asarray((trials < (self._state.first_own_trial or 0)) | ~has_final_run)

    def _by_chance(self, trials: Indices) -> list[tuple[int, Floats]]:
        """Each with its risks, the likeliest to pass first. A tentative one must be promising."""
        if not len(trials):
            return []
        selection, margins = self._selection(), self._joint.margins(self._seen.features[trials])
        risks = [selection.risks(margins, *pair) for pair in enumerate(trials.tolist())]
        chances = np.array([selection.survival(each) for each in risks])
        is_kept = ~self._is_tentative(trials) | (chances >= _PROMISING)
        order = np.argsort(-chances, kind="stable")
        return [(int(trials[index]), risks[index]) for index in order if is_kept[index]]

    def _unverified(self) -> Indices:
        """The best of the screened and verified designs, if they lack runs that can be afforded."""
        standings = self.standings
        can_finish = standings.is_unasked.sum(axis=0) <= self._runs_left
        trials = standings.best(standings.is_presumed & can_finish)
        return trials[standings.is_unasked[:, trials].any(axis=0)]

    def _is_short_of_runs(self) -> bool:
        """Whether `max_runs` leaves only enough to verify. A front may take up to half of them."""
        history, standings = self._history, self.standings
        if np.isinf(self._runs_left):
            return False
        size, lacking = standings.is_needed.sum(), standings.is_unasked[:, self._unverified()].sum()
        if not lacking and not history.feasible.any():  # the design under test needs its runs
            trials = standings.contenders(self._state.region.first_trial)
            counts = standings.is_unasked[:, trials].sum(axis=0)
            can_finish = (counts > 0) & (counts <= self._runs_left)
            if not can_finish.any():
                return False
            if not (is_tested := can_finish & ~self._is_tentative(trials)).any():
                # An initial design has missed nothing, and a new one could not be verified.
                repeat = len(self._seen.sources)
                left = self._runs_left - len(self.requests) - repeat
                return bool(left < counts[can_finish].min() + self._count)
            lacking = counts[is_tested].min()
        elif not history.problem.objectives:
            return False
        most = max(size, history.problem.max_runs / history.problem.replicates / 2)
        reserve = _RESERVE * min(lacking, most) if lacking else size
        return bool(self._runs_left - len(self.requests) < reserve + self._count)

    def _verify(self) -> None:
        """Ask for the runs that the best designs lack, if that is due."""
        standings, history = self.standings, self._history
        trials = self._unverified()
        if len(trials) and history.remaining and not self._is_short_of_runs():
            trials = trials[[self._is_due(trial) for trial in trials.tolist()]]
        # One that is nearly verified is finished first. On a front, the most isolated is next.
        gaps = np.zeros(len(trials))
        if len(trials) > 1 and history.feasible.any():
            costs, verified = standings.costs[trials], history.costs[history.feasible]
            differences = np.abs(costs[:, None] - verified) / (np.ptp(costs, axis=0) + 1e-300)
            gaps = np.nan_to_num(differences).sum(axis=2).min(axis=1)
        lacking = standings.is_unasked[:, trials].sum(axis=0)
        is_begun = 2 * lacking < standings.is_needed.sum()
        for trial in trials[np.lexsort((-gaps, ~is_begun))].tolist():
            if self._free <= 0 or (self.requests and history.remaining):
                return
            selection, risks = self._risks_as_incumbent(trial)
            self._take(trial, selection.plan(risks, trial), may_queue=True)

    def _is_due(self, trial: int) -> bool:
        """The first is verified at once, as it shows every corner and gives the user a result."""
        history, runs, plan = self._history, self._seen.runs, self._history.problem.plan
        lacking = self.standings.is_unasked[:, trial]
        if not history.feasible.any():
            return bool(self._runs_left >= 2 * self.standings.is_needed.sum() + lacking.sum())
        benches = np.array([bench.cost for bench in plan.benches.values()])
        fidelities = np.array([fidelity.cost for fidelity in plan.fidelities.values()])
        cost = benches[np.flatnonzero(lacking) // self._seen.corner_count].sum() * fidelities[-1]
        spent = benches[runs.benches] * fidelities[runs.fidelities]
        if len(history.problem.objectives) > 1:  # the members of a front are verified in any order
            is_verified = history.feasible[runs.trials]
            return bool(cost + spent[is_verified].sum() <= _VERIFICATION_SHARE * spent.sum())
        since = spent[runs.trials > np.flatnonzero(history.feasible)[-1]].sum()
        return bool(cost <= _VERIFICATION_SHARE * since)

    def _recheck(self) -> None:
        """What later runs have shown of a corner may put a screened incumbent in doubt."""
        standings = self.standings
        trials = standings.best(standings.is_presumed, self._state.region.first_trial)
        trials = trials[standings.is_unasked[:, trials].any(axis=0) & ~standings.waits[trials]]
        if len(trials):
            focus = self._joint.model.origin[: self._seen.features.shape[1]]
            trial = int(trials[np.square(self._seen.features[trials] - focus).sum(axis=1).argmin()])
            selection, risks = self._risks_as_incumbent(trial)
            plan = takewhile(lambda run: run.risk >= _RECHECK_RISK, selection.plan(risks, trial))
            self._take(trial, plan, may_queue=False)

    def _risks_as_incumbent(self, trial: int) -> tuple[RunSelection, Floats]:
        """It has to beat only the verified designs."""
        standings = self.standings
        rivals = standings.costs[standings.best(self._history.feasible)]
        rivals = rivals[~(rivals <= standings.costs[trial]).all(axis=1)]
        selection = RunSelection(self._joint, rivals, self._rng)
        margins = self._joint.margins(self._seen.features[[trial]])
        return selection, selection.risks(margins, 0, trial)
