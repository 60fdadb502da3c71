"""One proposal of `fidelity`: to drop a fidelity, to promote a design, or to go on searching."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from simscout.server.methods.bayesopt.corrected_results import RESULTS, CorrectedResults
from simscout.server.methods.bayesopt.fidelity import FidelityState
from simscout.server.methods.bayesopt.promotion import Promotions
from simscout.server.methods.history import History, Runs, Status
from simscout.server.methods.method import Method, Proposal, RunRequest, no_points

_MAX_COST_RATIO = 40
"""A cheaper model gets no more trials than one of this ratio, since `budget` counts them."""
# These are counts of trials, as multiples of the cost ratio.
_FIRST_PATIENCE, _PATIENCE = 0.4, 0.2
"""Without progress, after which the first round and a later one are over."""
_PROBE_WAIT = 0.5
"""Without a promotion, after which there is a probe. Each probe that fails doubles it."""
_VALUE_WAIT = 2.0
"""Without any value of some metric, after which a fidelity is dropped."""

_MIN_CORRELATION = 0.7  # on average over the metrics
_DOUBTFUL_RATIO, _DOUBTFUL_SHARE = 2.5, 0.4
"""The first design is run again if that share of the metrics is wrong by such a factor."""
_MAX_IGNORED = 3
_FIRST_RETURNS, _RETURNS = 3, 1
"""The first round and a later one have converged once so many trials return to the best cost."""
_ROUND_SHARE = 0.5
"""A round has at most this many trials for each that the budgets have left."""
_RESERVE = 1.25
"""Of the runs that verify one design: what the search leaves of `max_runs`."""


class Round:
    """The present round of the search, which began at the last promotion."""

    def __init__(self, history: History, runs: Runs, state: FidelityState, count: int) -> None:
        self._history, self._runs, self._state = history, runs, state
        results = self._results = CorrectedResults(history, runs, state.lowest, state.ignored)
        problem = history.problem
        costs = [fidelity.cost for fidelity in problem.plan.fidelities.values()]
        self._cost_ratio = min(costs[-1] / costs[state.lowest], _MAX_COST_RATIO)
        runs_left = float(np.floor(history.runs_left / problem.replicates))
        self._count = int(min(count, runs_left))
        reserve = _RESERVE * results.is_needed.sum() + results.last - state.lowest - 1
        self._search_runs = runs_left - reserve
        self._trials = len(history) - state.round_start
        self._is_short = self._trials >= _ROUND_SHARE * min(history.remaining, self._search_runs)
        self._is_promoting = bool((results.status[state.lowest + 1 :] == Status.PENDING).any())

    def propose(self, optimizer: Method, rng: Generator) -> Proposal:
        history, results = self._history, self._results
        designs = self._state.initial if self._state.ignored else 1
        if runs := self._runs_of_start(results.lowest, designs):
            return self._request(runs)
        if results.lowest == results.last or not np.isin(results.run_status, RESULTS).any():
            return self._search(optimizer, results.as_history(), rng)
        if proposal := self._test_trust():
            return proposal

        promotions = Promotions(results, self._state.search.get("screened", []))
        if runs := promotions.continued() or self._verification(promotions):
            return self._request(runs)
        if history.remaining and (proposal := self._end_round(optimizer, promotions, rng)).runs:
            return proposal
        if self._search_runs >= 1:
            view = results.as_history(promotions.back_offs)
            view = replace(view, runs_left=self._search_runs * history.problem.replicates)
            proposal = self._search(optimizer, view, rng)
            if len(proposal.points) or proposal.runs or proposal.state != self._state.stored():
                return proposal
        if (results.status == Status.PENDING).any():
            return Proposal(no_points(history), self._state.stored())
        return self._promote(promotions, is_ending=True)

    def _end_round(self, optimizer: Method, promotions: Promotions, rng: Generator) -> Proposal:
        """A promotion or a probe, if one is due. Otherwise the proposal has no runs."""
        state, newest = self._state, len(self._history) - 1
        if state.probe == newest and promotions.is_best_at_last(newest):
            return self._probe(optimizer, 0, rng)
        if not self._is_over(promotions):
            return self._request([])
        proposal = self._promote(promotions, is_ending=False)
        if proposal.runs or self._trials < _PROBE_WAIT * self._cost_ratio * 2**state.probes:
            return proposal
        return self._probe(optimizer, state.probes + 1, rng)

    def _search(self, optimizer: Method, view: History, rng: Generator) -> Proposal:
        """The optimiser's proposal, with its runs at the lowest fidelity."""
        most = view.runs_left if view.runs else min(view.runs_left, view.remaining)
        if (count := int(min(self._count, most))) < 1:
            return Proposal(no_points(view), self._state.stored())
        proposal = optimizer.propose(view, self._state.search, count, rng)
        return replace(
            proposal,
            runs=[run._replace(fidelity=self._state.lowest) for run in _runs_of(proposal, view)],
            state=self._state.stored(search=proposal.state),
        )

    def _probe(self, optimizer: Method, probes: int, rng: Generator) -> Proposal:
        """A design that the optimiser chooses from the last fidelity's results alone."""
        history, results = self._history, self._results
        levels = range(results.lowest, results.last + 1)
        if self._is_promoting or self._search_runs < len(levels):
            return self._request([])
        view = CorrectedResults(history, self._runs, results.last).as_history()
        proposal = optimizer.propose(view, {}, 1, rng)
        if not len(proposal.points):
            proposal = optimizer.propose(view, proposal.state, 1, rng)
        runs = _runs_of(proposal, view)
        runs = [
            x._replace(fidelity=level) for level in levels for x in runs if x.trial == len(view)
        ]
        state = self._state.stored(round_start=len(view) + 1, probe=len(view), probes=probes)
        return Proposal(proposal.points, state, runs=runs)

    def _request(self, runs: list[RunRequest], **changes: int) -> Proposal:
        """Runs of designs that exist. They start a new round."""
        runs = runs[: self._count]
        changes = changes | {"round_start": len(self._history)} if runs else {}
        return Proposal(no_points(self._history), self._state.stored(**changes), runs=runs)

    def _is_over(self, promotions: Promotions) -> bool:
        """Whether the search has met its goal, converged or stalled, or used its trials."""
        progress = promotions.last_progress()
        if progress is None or (self._is_short and self._trials > 0):
            return True
        is_first = not (self._results.reached > self._results.lowest).any()
        patience = max(self._cost_ratio * (_FIRST_PATIENCE if is_first else _PATIENCE), 2)
        if self._is_promoting:  # further coarse trials would not profit from the pending runs
            return self._trials >= patience
        since = max(progress + 1, self._state.round_start)
        if promotions.is_near_best[since:].sum() >= (_FIRST_RETURNS if is_first else _RETURNS):
            return True
        return bool(promotions.has_result[since:].sum() >= patience)

    def _promote(self, promotions: Promotions, is_ending: bool) -> Proposal:
        trial = promotions.most_promising()
        may_verify = trial is None and (is_ending or not self._history.feasible.any())
        if may_verify and (runs := promotions.verification()):
            return self._request(runs, verifying=runs[0].trial)
        if trial is None:
            trial = promotions.least_infeasible()
        if trial is None and self._is_promoting:
            # A free worker would otherwise spend the budget of trials while the dear run lasts.
            trial = promotions.most_informative()
        return self._request([] if trial is None else promotions.next_runs(trial))

    def _verification(self, promotions: Promotions) -> list[RunRequest]:
        """One that has begun, or for which `max_runs` leaves only enough."""
        runs = promotions.verification()
        if not runs or self._search_runs < 1:
            return runs
        return runs if self._state.verifying == runs[0].trial else []

    def _test_trust(self) -> Proposal | None:
        """Drop a fidelity that misleads, or first ask for the runs that would show it."""
        results = self._results
        if self._lacks_a_metric():
            return self._drop(results.lowest)
        for fidelity in range(results.last - 1, results.lowest - 1, -1):
            if not (metrics := results.pairs(fidelity)):
                continue
            correlations = np.array([pairs.correlation() for pairs in metrics])
            correlations = correlations[~np.isnan(correlations)]
            is_low = len(correlations) and correlations.mean() < _MIN_CORRELATION
            errors = np.array([pairs.log_ratio() for pairs in metrics]) / np.log(_DOUBTFUL_RATIO)
            if not len(correlations):
                errors = np.maximum(errors, [pairs.relative_error() for pairs in metrics])
            is_doubtful = np.mean(errors > 1) >= _DOUBTFUL_SHARE
            if (is_low or is_doubtful) and (runs := self._runs_of_start(fidelity + 1)):
                return self._request(runs)
            if is_low:
                return self._drop(fidelity)
        return None

    def _lacks_a_metric(self) -> bool:
        """Whether the lowest fidelity has no value of one, though a higher has or time is up."""
        results = self._results
        has_values = ~np.isnan(results.observed).all(axis=(1, 2))
        has_waited = self._is_short and not (results.status == Status.PENDING).any()
        has_waited |= len(self._history) >= _VALUE_WAIT * self._cost_ratio
        return bool((~has_values[results.lowest] & (has_values.any(axis=0) | has_waited)).any())

    def _drop(self, fidelity: int) -> Proposal:
        """After an early drop, the search begins from the initial design, as with one fidelity."""
        results = self._results
        initial, is_final = self._state.initial, fidelity + 1 == results.last
        ignored = [x for x in _designs_to_ignore(results) if x >= initial and is_final]
        state = FidelityState(fidelity + 1, len(self._history), initial=initial, ignored=ignored)
        return Proposal(no_points(self._history), state.stored())

    def _runs_of_start(self, fidelity: int, designs: int = 1) -> list[RunRequest]:
        """The first designs' first runs again, for each that has none at this fidelity or above.

        The very first lies far from the promoted designs, so it tests the correlation well. And a
        search without the coarse model needs it, as it is the user's own design.
        """
        runs, requests = self._runs, []
        for trial in np.unique(runs.trials[np.isin(runs.status, RESULTS)])[:designs].tolist():
            rows = np.flatnonzero(runs.trials == trial)
            if (runs.fidelities[rows] < fidelity).all():
                rows = rows[runs.corners[rows] == runs.corners[rows].min()]
                corner = max(int(runs.corners[rows[0]]), 0)
                benches = np.unique(runs.benches[rows]).tolist()
                requests += [RunRequest(trial, bench, corner, fidelity) for bench in benches]
        return requests


def _designs_to_ignore(results: CorrectedResults) -> list[int]:
    """Those that were promoted, unless they are many or one met the specs and the first did not."""
    trials = np.flatnonzero(np.isin(results.status[-1], RESULTS).any(axis=(1, 2)))
    passes = results.violations()[trials] == 0
    is_gain = len(trials) - 1 > _MAX_IGNORED or (passes.any() and not passes[0])
    was_promoted = np.isin(results.status[results.lowest, trials], RESULTS).any(axis=(1, 2))
    return [] if is_gain else trials[was_promoted].tolist()


def _runs_of(proposal: Proposal, view: History) -> Sequence[RunRequest]:
    """With one bench and corner, the optimiser is given no runs and asks for none."""
    new = range(len(view), len(view) + len(proposal.points))
    return proposal.runs if view.runs else [RunRequest(trial, 0, 0, 0) for trial in new]
