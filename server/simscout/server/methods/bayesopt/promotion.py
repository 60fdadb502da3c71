"""Which designs go on to a higher fidelity, and with which runs.

A design's *gain* is by how much it improves on the *rivals*: the designs that are feasible at the
last fidelity, or that have passed their deciding runs there. Expected gains are means over samples
of the co-kriging posterior. With several objectives the gain is the additive epsilon indicator.
"""

from functools import cached_property

import moocore
import numpy as np
from scipy.special import ndtri

from simscout.server.methods.bayesopt.corrected_results import NOT_ASKED, RESULTS, CorrectedResults
from simscout.server.methods.history import Status
from simscout.server.methods.method import RunRequest
from simscout.server.models.cube import Flags, Floats, Indices

_SAMPLES = 64
_MAX_CANDIDATES = 48
_MIN_GAIN, _MIN_GAIN_ON_FRONT = 1e-3, 1e-2
"""The expected gain that is worth a promotion, in cost scales."""
_MAX_LEAD = 0.03
"""With one objective, a gain is measured from at most so many cost scales above the best cost."""
_BACK_OFF = 0.5  # in standard deviations
# Progress is a fall by this fraction: of the cost scale and of the predicted gain or, while no
# design is feasible, of the violation.
_COST_PROGRESS, _GAP_PROGRESS, _VIOLATION_PROGRESS = 3e-3, 0.1, 0.1
_DECIDING_RISK = 0.1
"""A run is deciding if it has this chance of missing a limit, or is an objective's worst corner."""
_PROMISING = 0.2
"""The chance of a gain with which a promoted design gets further runs."""


class Promotions:
    """The choices of one proposal. It needs a trial that has a result."""

    def __init__(self, results: CorrectedResults, screened: list[int]) -> None:
        """The search has `screened` some trials, which are feasible without all their corners."""
        self._results, self._history = results, results.history
        self._violations, self._costs = results.violations(), results.costs(results.medians)
        self.has_result: Flags = np.asarray(np.isin(results.run_status, RESULTS).any(axis=(1, 2)))
        self._is_eligible = ~results.is_unknown.any(axis=1) | (results.reached > results.lowest)
        self._is_eligible[screened] = True
        self._is_eligible &= self.has_result
        self._waits = (results.status[results.lowest + 1 :] == Status.PENDING).any(axis=(0, 2, 3))

        trials = np.flatnonzero(self.has_result)
        is_good = self._is_eligible & (self._violations == 0)
        scores = np.where(is_good, 0, self._violations + results.is_unknown.mean(axis=1))
        self._ranked = trials[np.lexsort((*self._costs[trials].T[::-1], scores[trials]))]
        self._front = self._nondominated(is_good)

    @cached_property
    def back_offs(self) -> Floats:
        """How far inside each limit the search aims, by the uncertainty at its best design."""
        limits = self._history.problem.limits
        std = self._results.samples(self._ranked[:1], self._deviates)[:, 0, : len(limits)].std(0)
        widths = np.array([limit.high - limit.low for limit in limits])
        return np.asarray(np.minimum(_BACK_OFF * np.nan_to_num(std), widths / 4))

    def last_progress(self) -> int | None:
        """The first trial that came close to the best; None if the search has met its goal."""
        if not self._is_feasible.any():
            violations = self._search_violations + self._results.is_unknown.mean(axis=1)
            return int(np.argmax(violations <= (1 + _VIOLATION_PROGRESS) * violations.min()))
        return int(np.argmax(self._is_feasible & self.is_near_best)) if self._costs.size else None

    @cached_property
    def is_near_best(self) -> Flags:
        """The trials, feasible or not, whose first cost is about that of the search's best."""
        if not self._costs.size or not self._is_feasible.any():
            return np.zeros_like(self.has_result)
        best = self._costs[self._is_feasible, 0].min()
        # Far from the best verified design, a rough optimum is enough for the next promotion.
        verified = self._costs[self._history.feasible, 0]
        gap = verified.min() - best if len(verified) else 0
        tolerance = np.fmax(_COST_PROGRESS * self._scales[0], _GAP_PROGRESS * gap)
        return np.asarray(self.has_result & (np.abs(self._costs[:, 0] - best) <= tolerance))

    def is_best_at_last(self, trial: int) -> bool:
        """Whether it is the best of the designs that have a result at the last fidelity."""
        has_result = np.isin(self._results.status[-1, self._ranked], RESULTS).any(axis=(1, 2))
        return bool(self._ranked[has_result][:1].tolist() == [trial])

    def continued(self) -> list[RunRequest]:
        """The next runs of the most promising design that is part of the way up."""
        results = self._results
        trials = np.flatnonzero((results.reached > results.lowest) & self._lacks_final_runs)
        trials = trials[self.has_result[trials]][-_MAX_CANDIDATES:]
        chances = (self._gains(trials, self._is_rival) > self._min_gain).mean(axis=0)
        for index in np.argsort(-chances, kind="stable")[: np.sum(chances >= _PROMISING)]:
            trial, fidelity = int(trials[index]), int(results.reached[trials[index]])
            needs_all = fidelity == results.last and not self._costs.size
            if runs := self._runs(trial, fidelity, needs_all):
                return runs
            if fidelity < results.last and not self._waits[trial]:
                return self.next_runs(trial)
        return []

    def most_promising(self) -> int | None:
        """The design with the highest expected gain, if that is worth its runs."""
        trials = self._candidates[self._is_eligible[self._candidates]]
        if len(trials) > _MAX_CANDIDATES:
            at_median = self._gains(trials, self._is_rival, self._results.medians[None])[0]
            features = self._results.features
            distances = np.abs(features[trials] - features[self._ranked[0]]).sum(axis=1)
            trials = trials[np.lexsort((distances, -at_median))[:_MAX_CANDIDATES]]
        gains = self._gains(trials, self._is_rival | self._waits).mean(axis=0)
        return int(trials[gains.argmax()]) if gains.max(initial=0) > self._min_gain else None

    def least_infeasible(self) -> int | None:
        """While no design has passed at the last fidelity, the best, if it should miss by less."""
        if self._is_rival.any() or not len(self._candidates):
            return None
        trial, is_final = int(self._candidates[0]), self._results.reached == self._results.last
        least = self._violations[is_final & self.has_result].min(initial=np.inf)
        return trial if self._violations[trial] < (1 - _VIOLATION_PROGRESS) * least else None

    def most_informative(self) -> int | None:
        """Of the better half of the designs, the farthest from those that were promoted."""
        features, trials = self._results.features, self._candidates
        trials = trials[: (len(trials) + 1) // 2]
        promoted = features[self._results.reached > self._results.lowest]
        distances = np.square(features[trials, None] - promoted).sum(axis=2)
        return int(trials[distances.min(axis=1, initial=np.inf).argmax()]) if len(trials) else None

    def next_runs(self, trial: int) -> list[RunRequest]:
        """Its deciding runs at its next fidelity, or else the one likeliest to rule it out."""
        fidelity = int(self._results.reached[trial]) + 1
        return self._runs(trial, fidelity, False) or self._runs(trial, fidelity, True)[:1]

    def verification(self) -> list[RunRequest]:
        """The runs that one of the best rivals lacks at the last fidelity."""
        trials = self._nondominated(self._is_rival)
        trials = trials[self._lacks_final_runs[trials]]
        asked = (self._results.status[-1, trials] != NOT_ASKED).sum(axis=(1, 2))
        return (
            self._runs(int(trials[asked.argmax()]), self._results.last, True) if len(trials) else []
        )

    @cached_property
    def _search_violations(self) -> Floats:
        """Of the limits that the search aims at."""
        return np.where(self.has_result, self._results.violations(self.back_offs), np.inf)

    @cached_property
    def _is_feasible(self) -> Flags:
        return np.asarray(self._is_eligible & (self._search_violations == 0))

    @cached_property
    def _candidates(self) -> Indices:
        """The designs that can be promoted, the best first."""
        trials, results = self._ranked, self._results
        return np.asarray(trials[(results.reached[trials] < results.last) & ~self._waits[trials]])

    @cached_property
    def _lacks_final_runs(self) -> Flags:
        results = self._results
        return np.asarray((results.status[-1][:, results.is_needed] == NOT_ASKED).any(axis=1))

    @cached_property
    def _is_rival(self) -> Flags:
        results, is_rival = self._results, self._history.feasible.copy()
        if self._costs.size:
            is_open = (results.reached == results.last) & self._lacks_final_runs
            for trial in np.flatnonzero(
                is_open & (self._violations == 0) & self.has_result
            ).tolist():
                is_rival[trial] = not self._runs(trial, results.last, False)
        return is_rival

    @cached_property
    def _scales(self) -> Floats:
        """For each objective, the lesser of the best cost's size and the costs' range."""
        best = self._costs[self._front if len(self._front) else self._ranked[:1]].min(axis=0)
        ranges = np.fmax.reduce(self._costs[self.has_result], axis=0) - best
        if len(best) > 1:
            return np.asarray(np.fmax(ranges, 1e-300))
        return np.asarray(np.fmax(np.fmin(np.abs(best), ranges), 1e-3 * np.fmax(ranges, 1e-300)))

    @property
    def _min_gain(self) -> float:
        return _MIN_GAIN_ON_FRONT if self._costs.shape[1] > 1 else _MIN_GAIN

    @cached_property
    def _deviates(self) -> Floats:
        """A Latin hypercube. All designs share it, since those that compete are close together."""
        quantiles = ndtri((np.arange(_SAMPLES) + 0.5) / _SAMPLES)
        columns = np.tile(quantiles[:, None], self._results.values.shape[2])
        return np.random.default_rng(0).permuted(columns, axis=0)

    def _nondominated(self, is_included: Flags) -> Indices:
        trials = np.flatnonzero(is_included & ~np.isnan(self._costs).any(axis=1))
        if not len(trials) or not self._costs.size:
            return trials
        return np.asarray(trials[moocore.is_nondominated(self._costs[trials])])

    def _gains(self, trials: Indices, is_rival: Flags, terms: Floats | None = None) -> Floats:
        """In cost scales, for each sample (row) and trial (column). With no objective, 0 or 1."""
        results = self._results
        # A pending rival may yet prove infeasible, so it hides none of the others.
        pending = np.flatnonzero(is_rival & self._waits)
        rivals = np.append(self._nondominated(is_rival & ~self._waits), pending)
        both = np.append(trials, rivals)
        terms = results.samples(both, self._deviates) if terms is None else terms[:, both]
        is_feasible = ~(results.margins(terms) < 0).any(axis=2)
        is_feasible &= ~(np.isnan(terms) & ~results.is_unknown[both]).any(axis=2)
        is_feasible, competes = np.hsplit(is_feasible, [len(trials)])
        competes = competes[:, None] & (trials[:, None] != rivals)
        if not self._costs.size:
            return np.asarray(is_feasible & ~competes.any(axis=2), dtype=float)
        costs, of_rivals = np.split(results.costs(terms) / self._scales, [len(trials)], axis=1)
        leads = (of_rivals[:, None] - costs[:, :, None]).max(axis=3)
        gains = np.where(competes, leads, np.inf).min(axis=2, initial=1)
        if costs.shape[2] == 1 and len(self._front):
            # Otherwise a poor rival, or none, would favour safe designs far from the optimum.
            best = self._costs[self._front[0], 0] / self._scales[0]
            gains = np.minimum(gains, best + _MAX_LEAD - costs[..., 0])
        return np.asarray(np.where(is_feasible, np.nan_to_num(gains).clip(0), 0))

    def _runs(self, trial: int, fidelity: int, needs_all: bool) -> list[RunRequest]:
        """Those that it lacks at a fidelity, the likeliest to rule it out for their cost first."""
        results, problem = self._results, self._history.problem
        is_lacking = results.is_needed & (results.status[fidelity, trial] == NOT_ASKED)
        samples = results.samples(np.array([trial]), self._deviates)[:, 0]
        margins = results.margins(results.medians[trial])
        risks = np.zeros(samples.shape[1])
        risks[: len(margins)] = (results.margins(samples) < 0).mean(axis=0)
        # Samples resolve no small risks, so those are ordered by the margin.
        risks[: len(margins)] += np.nan_to_num(1e-3 / (1 + 100 * margins.clip(0)))
        groups = [(own, results.medians[trial, own]) for own in results.objective_terms]
        if not np.isin(np.delete(results.status[fidelity], trial, axis=0), RESULTS).any():
            # With no pair to give an uncertainty, each requirement's worst corner is deciding.
            ends = np.cumsum([len(requirement.limits) for requirement in problem.requirements])
            groups += [(own, -margins[own]) for own in np.split(np.arange(len(margins)), ends)[:-1]]
        for own, values in groups:
            worst = own[np.nan_to_num(values, nan=-np.inf).argmax()]
            risks[worst] += _DECIDING_RISK
        run_risks = (results.reads * risks[:, None, None]).max(axis=0)
        benches, corners = np.nonzero(is_lacking & (needs_all | (run_risks >= _DECIDING_RISK)))
        bench_costs = np.array([bench.cost for bench in problem.plan.benches.values()])
        order = np.argsort(-run_risks[benches, corners] / bench_costs[benches], kind="stable")
        return [RunRequest(trial, int(benches[i]), int(corners[i]), fidelity) for i in order]
