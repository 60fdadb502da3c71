"""Which designs a study may call feasible, and which it should simulate again first."""

from collections import defaultdict

import numpy as np

from simscout.problem.assessment import Assessment
from simscout.problem.goals.expression import Values
from simscout.problem.problem import Problem
from simscout.server.methods.history import History
from simscout.server.methods.recorder import Recorder
from simscout.server.methods.registry import METHODS
from simscout.server.methods.space_filling import LatinHypercube, Random, Sobol
from simscout.server.models.cube import Floats
from simscout.server.studies.noise import ENOUGH_RUNS, Evidence, wide_margin

_SAFETY = 3.0
"""Deviations of margin to aim for. The 95% prediction bound of five runs needs 2.3."""
_LEAST_SAFETY = 2.0
"""A design with less is never tested, since of many such designs one would pass by luck."""
_MIN_NOISY_RESERVE, _NOISY_RESERVE_SHARE = 2 * ENOUGH_RUNS + 2, 0.15
"""The least reserve is in runs of one corner, and lets two designs be tested."""
_MAX_WINDOW_SHARE = 0.4
"""Of a two-sided limit's width: the most margin on each side, so that a target is left."""
_NOISE_TEST_LEAD = 1.5
"""Of the reserve that noise would need. The excess lets the search aim inside the specs."""
_MAX_SMALL_COUNT = 100
"""Two Poisson counts of a larger mean agree in under 3% of cases."""
_NO_EVIDENCE = Evidence()


class Claims:
    def __init__(self, problem: Problem, recorder: Recorder) -> None:
        self._problem = problem
        self._recorder = recorder
        self._evidence: dict[int, Evidence] = {}
        """Of the trials that have any."""
        self._vouched: set[int] = set()
        """The trials that were imported, or stored by a release that repeated nothing."""
        self._wide_margins: list[float] | None = None
        self.is_noisy = False
        self._has_specs = any(limit.needs_simulation for limit in problem.limits)
        is_survey = METHODS.get(problem.table["method"]["name"]) in (Random, Sobol, LatinHypercube)
        has_objective = not is_survey and any(x.needs_simulation for x in problem.objectives)
        self._needs_repeats = problem.has_goal and (self._has_specs or has_objective)
        self._needs_repeats &= not problem.table.get("deterministic")
        self._needs_repeats |= problem.is_sampled
        self._has_agreed_early = False

    @property
    def are_checked(self) -> bool:
        """Whether the study repeats a design before it ends. Without noise it pays only once."""
        return self._needs_repeats and not self._is_shown_deterministic

    @property
    def _is_shown_deterministic(self) -> bool:
        return self._has_agreed_early and not self.is_noisy

    def observe_early_repeat(self, assessment: Assessment, evidence: Evidence) -> None:
        """Of the design that was repeated to test for noise."""
        has_passed = assessment.feasible and not evidence.failed_repeats
        self._has_agreed_early |= has_passed and not self.may_agree_by_chance(assessment.values)

    def may_agree_by_chance(self, values: Values) -> bool:
        """Whether a spec reads a flag, a label or a small count, whose noise a repeat may miss."""
        names = self._problem.scope.measured_behind(*(x.quantity for x in self._problem.limits))
        return any(
            isinstance(x, str)
            or (isinstance(x, int | float) and x % 1 == 0 and abs(x) <= _MAX_SMALL_COUNT)
            for x in map(values.get, names)
        )

    def observe(self, trial: int, evidence: Evidence, is_vouched: bool) -> None:
        if evidence.is_tested or evidence.repeats or evidence.undecided:
            self._evidence[trial] = evidence
        else:
            self._evidence.pop(trial, None)
        if is_vouched:
            self._vouched.add(trial)
        else:
            self._vouched.discard(trial)
        if evidence.is_noisy:
            self.is_noisy, self._wide_margins = True, None

    def is_feasible(self, trial: int) -> bool:
        """Once noise has been seen, one run that passed is not enough."""
        evidence = self._evidence.get(trial, _NO_EVIDENCE)
        if evidence.undecided or not self._recorder.is_feasible(trial):
            return False
        is_doubted = self.is_noisy and self._has_specs
        is_doubted &= not evidence.is_tested and trial not in self._vouched
        return not is_doubted or (len(self._problem.objectives) > 1 and self._is_far_inside(trial))

    def _is_far_inside(self, trial: int) -> bool:
        """A front has too many members to repeat, so one holds if the noise cannot matter."""
        limits = self._problem.limits
        if self._wide_margins is None:
            seen = self._by_group()
            self._wide_margins = [
                wide_margin(seen[group]) if limit.needs_simulation else 0
                for limit, group in zip(limits, self._problem.limit_groups, strict=True)
            ]
        triples = zip(limits, self._recorder.quantities(trial), self._wide_margins, strict=True)
        return all(limit.margin(x) * limit.scale >= margin for limit, x, margin in triples)

    def _by_group(self) -> dict[tuple[int, int], list[float]]:
        """For each group of limits, the largest deviation in each noisy design."""
        groups, seen = self._problem.limit_groups, defaultdict(list)
        for deviations in (x.deviations for x in self._evidence.values() if x.is_noisy):
            own: dict[tuple[int, int], float] = {}
            for limit, deviation in deviations.items():
                own[groups[limit]] = max(own.get(groups[limit], 0), deviation)
            for group, deviation in own.items():
                seen[group].append(deviation)
        return seen

    def is_confirmed(self, trial: int) -> bool:
        evidence = self._evidence.get(trial, _NO_EVIDENCE)
        has_passed = bool(evidence.repeats) and not evidence.failed_repeats
        would_pass = self._is_shown_deterministic and trial not in self._vouched
        return (has_passed or would_pass) and self.is_feasible(trial)

    def is_settled(self, trial: int) -> bool:
        """Whether it is feasible, and needs no repeat."""
        is_exempt = not self.are_checked or trial in self._vouched
        is_repeated = bool(self._evidence.get(trial, _NO_EVIDENCE).repeats)
        return (is_exempt or is_repeated) and self.is_feasible(trial)

    @property
    def reserve(self) -> int:
        """How many trials of the budget to keep for repeats."""
        if not self.is_noisy or self._problem.ends_when_feasible:
            return int(self.are_checked)
        return self.are_checked * self._noisy_reserve

    def is_noise_test_due(self, trials_left: float) -> bool:
        """Whether a later repeat would leave too few trials to confirm specs, if it shows noise."""
        budget = self._problem.budget
        if not self._has_specs or budget < 2 * ENOUGH_RUNS:
            return False
        return trials_left <= min(_NOISE_TEST_LEAD * self._noisy_reserve, budget // 2 + 1)

    @property
    def _noisy_reserve(self) -> int:
        budget = self._problem.budget
        wanted = max(
            _MIN_NOISY_RESERVE // self._problem.replicates, 3, int(_NOISY_RESERVE_SHARE * budget)
        )
        return max(min(wanted, budget // 2), 1)

    def safety_margins(self) -> Floats | None:
        """For each limit, from the median deviation among designs, in any of its corners."""
        if not self.is_noisy:
            return None
        limits, groups, seen = self._problem.limits, self._problem.limit_groups, self._by_group()
        medians = {group: np.median(deviations) for group, deviations in seen.items()}
        margins = _SAFETY * np.nan_to_num([medians.get(group, 0) for group in groups])
        return np.minimum(margins, [_MAX_WINDOW_SHARE * (x.high - x.low) for x in limits])

    def shortfalls(self, history: History, safety: Floats) -> Floats:
        """For each row, by how much its means lack the safety margins, unless it is confirmed."""
        limits, quantities, ids = self._problem.limits, history.quantities, self._recorder.ids
        lows, highs, scales = np.reshape([(x.low, x.high, x.scale) for x in limits], (-1, 3)).T
        margins = np.minimum(quantities - lows, highs - quantities)
        is_exempt = np.isin(ids, list(self._vouched))
        for row, trial in enumerate(ids):
            if evidence := self._evidence.get(trial):
                is_exempt[row] |= bool(evidence.repeats) and not evidence.undecided
                if evidence.is_noisy:
                    margins[row] = list(evidence.margins.values())
        return np.where(is_exempt, 0, np.nansum(np.maximum(safety - margins, 0) / scales, axis=1))

    def best_on_noise(self, is_last_chance: bool) -> int | None:
        """The best design that may yet hold. One with thin margins counts only at the last."""
        history, margins = self._recorder.history(0), self.safety_margins()
        rows = np.flatnonzero(history.feasible & ~np.isnan(history.costs).any(axis=1))
        if not len(rows) or margins is None:
            return None
        shortfalls = self.shortfalls(history, margins)[rows]
        first = np.lexsort([*history.costs[rows].T[::-1], shortfalls])[0]
        if is_last_chance and shortfalls[first]:
            shortfalls = self.shortfalls(history, margins * _LEAST_SAFETY / _SAFETY)[rows]
        return None if shortfalls[first] else self._recorder.ids[rows[first]]
