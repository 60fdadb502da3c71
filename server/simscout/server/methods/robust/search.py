"""One step of `RobustOptimization`: a reference, a test, or new designs with their samples."""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property

import msgspec
import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from simscout.problem.sample_sizes import (
    LEAST_SAMPLES,
    highest_share,
    least_samples,
    surrogate_samples,
)
from simscout.server.methods.bayesopt.method import BayesianOptimization
from simscout.server.methods.history import History, Status, Testing
from simscout.server.methods.method import Proposal, SampleRequest, State, no_points
from simscout.server.methods.optimizing import best_row
from simscout.server.methods.robust.equivalent import CLEAR, Caution, Equivalent
from simscout.server.methods.robust.moments import (
    EXTRA_FOR_LINEAR_FIT,
    RANDOM_FOR_REFERENCE,
    Moments,
)
from simscout.server.models.cube import Flags, Floats, Indices
from simscout.server.models.normal_approximation import reliability_indices
from simscout.server.models.run_quantities import RunQuantities

Sample = tuple[int, tuple[float, ...]]
"""A random sample's number and no scores, or 0 and the scores of a chosen one."""

_STEP = 2.0
"""In deviations, of one random input at a time."""
_COMMON_SAMPLES, _BEFORE_A_PLAIN_TEST = 6, 64
_MAX_DIRECTIONS, _ALIKE = 4, 0.9
"""Two directions with a larger cosine share a sample."""
_NEAR = 0.03
"""In the unit cube. A design so near a reference need not become one before its test."""
_STALL, _PROGRESS, _CLOSED_IN = 8, 0.005, 0.1
_SURFACE_ERROR, _PLAIN_ERROR, _MAX_ERROR = 0.02, 0.05, 1.0
_AIM_INSIDE = 0.01
_PLAIN_FAILURE_SHARE = 0.2
"""A binomial test of reasonable size passes a design that fails so much less than it may."""
_NEGLIGIBLE, _AFFORDABLE = 0.003, 0.05
"""Shares of a bound that are given up to keep a linear, or any other, part `CLEAR`."""
_DESIGNS_BETWEEN_REFERENCES = 10
_LAST_CHANCE = 4
"""With runs for so few of the shortest tests, one that fails may leave the study with no claim."""
_LEAST_GAIN = 2e-3
"""The share by which a design must beat one that has passed, to be worth a test."""


class _State(msgspec.Struct, frozen=True):
    search: State = {}
    """That of the optimiser."""
    references: list[int] = []
    """The rows that were asked to become references."""
    rows_at_reference: int = 0
    offered: list[int] = []
    """The rows whose test was asked for."""


class Search:
    def __init__(self, history: History, state: State) -> None:
        self._history, self._problem = history, history.problem
        self._state = msgspec.convert(state, _State)
        self._quantities = RunQuantities(history.problem)
        one_test = surrogate_samples(history.problem) * len(history.problem.plan.keys)
        is_last_chance = history.runs_left < _LAST_CHANCE * one_test or history.remaining < 2
        self._moments = Moments(history, self._quantities, is_last_chance and not self._passed)
        self._width = len(history.problem.variation)
        self._all_corners = set().union(*self._quantities.corners) or {0}
        self._benches = len(history.problem.plan.benches)

    def propose(self, count: int, rng: Generator) -> Proposal:
        history = self._history
        if any(row in history.busy for row in self._state.offered):
            return self._proposal()
        if not self._moments.references:
            return self._first_reference(count, rng)
        if history.busy and (self._is_late or self._state.references[-1] in history.busy):
            return self._proposal() if self._is_late else self._new_designs(count, rng)
        is_due = self._is_late or self._problem.ends_when_feasible or self._is_first_test_due
        candidate = self._candidate() if is_due else None
        if candidate is not None and (proposal := self._test(candidate)):
            return proposal
        best = best_row(self._inner, self._finished)
        if not self._is_late and self._needs_reference(best):
            return self._reference(best) or self._new_designs(count, rng)
        proposal = self._new_designs(count, rng)
        if len(proposal.points) or self._passed or history.busy or proposal.state != self._stored():
            return proposal
        # Nothing passed, so the nearest miss gets the random samples that show its statistics.
        samples = self._random(LEAST_SAMPLES // 2)
        return self._further(best, samples, self._all_corners) or proposal

    def equivalent(self) -> tuple[Equivalent, History, Moments]:
        """What the search sees: the deterministic problem, its history and its moments."""
        return self._equivalent(self._error), self._history_at(self._error), self._moments

    # Choosing samples

    def _first_reference(self, count: int, rng: Generator) -> Proposal:
        """Designs are tried at one sample until one gives every quantity."""
        history, asked = self._history, self._state.references
        if any(row in history.busy for row in asked):
            return self._proposal()
        for row, trial in history.sampled.items():
            works = (~np.isnan(trial.samples.values)).all(axis=1).any()
            if works and row not in asked and (proposal := self._reference(row)):
                return proposal
        if history.busy and len(history) == 1:
            return self._proposal()
        return self._new_designs(count, rng)

    def _reference(self, row: int) -> Proposal | None:
        """In the corners that the search runs, and at its few samples in all the others."""
        references, rows = [*self._state.references, row], len(self._history)
        corners = self._corners if self._moments.references else {min(self._all_corners)}
        corners = corners | {min(own) for own in self._first_corners}
        proposal = self._further(row, self._reference_samples, corners)
        if not proposal:
            return None
        others = self._requests(row, self._search_samples, self._all_corners - corners)
        state = self._stored(references=references, rows_at_reference=rows)
        return replace(proposal, state=state, samples=[*proposal.samples, *others])

    def _needs_reference(self, best: int) -> bool:
        """References take at most a third of the runs, and grow rarer."""
        state = self._state
        if best in state.references or best in self._moments.references:
            return False
        cost = len(self._reference_samples) / len(self._search_samples)
        cost += len(self._all_corners) / len(self._corners) - 1
        wait = max(_DESIGNS_BETWEEN_REFERENCES, 2 * cost) * (1 + len(state.references) / 4)
        return len(self._history) - state.rows_at_reference >= wait

    @property
    def _reference_samples(self) -> list[Sample]:
        if self._is_plain:
            return self._random(RANDOM_FOR_REFERENCE)
        steps = _STEP * np.eye(self._width) * (-1) ** np.arange(self._width)
        chosen = [(0, tuple(step)) for step in steps.tolist()]
        extra = max(EXTRA_FOR_LINEAR_FIT + 2 - len(self._search_samples), 2)
        return self._search_samples + chosen + self._random(extra)

    @cached_property
    def _search_samples(self) -> list[Sample]:
        """The nominal point, and a step towards failure for each part that the others miss."""
        if self._is_plain:
            return self._random(_COMMON_SAMPLES if self._moments.references else 1)
        directions = np.empty((0, self._width))
        for index, column, sign in self._parts_by_risk if self._moments.references else ():
            fit = self._moments.fit_for(self._latest, column)
            if index < CLEAR and fit.slopes.any() and not self._is_clear[column]:
                direction = sign * fit.slopes / np.linalg.norm(fit.slopes)
                if np.abs(directions @ direction).max(initial=0) < _ALIKE:
                    directions = np.vstack([directions, direction])
        steps = max(ndtri(highest_share(self._problem)), _STEP) * directions[:_MAX_DIRECTIONS]
        return [(0, tuple(scores)) for scores in [[0.0] * self._width, *steps.tolist()]]

    @cached_property
    def _parts_by_risk(self) -> list[tuple[float, int, int]]:
        """The reliability index, column and sign of each part that matters, at the last reference.

        A part of a mean never does, and one of a deviation or a quantile always.
        """
        problem, quantities = self._problem, self._quantities
        means, sds = self._moments.means[self._latest], self._moments.sds[self._latest]
        used = [x.quantity for x in problem.limits] + [x.cost for x in problem.objectives]
        statistics = [problem.statistics[x] for x in problem.scope.statistics_behind(*used)]
        parts: list[tuple[float, int, int]] = []
        for statistic in (*statistics, *quantities.bare.values()):
            columns = quantities.columns_of(statistic)
            indices = reliability_indices(quantities.parts(statistic, means), sds[columns])
            if statistic.kind != "probability":
                indices = np.full(len(columns), math.inf if statistic.kind == "mean" else 0)
            signs = [part.sign for part in statistic.parts]
            parts += zip(np.nan_to_num(indices).tolist(), columns, signs, strict=True)
        return sorted(part for part in parts if part[0] < 1e6)

    @cached_property
    def _is_clear(self) -> Flags:
        """The parts whose spread is so small that a wide margin costs less than their samples."""
        quantities, is_clear = self._quantities, np.zeros(len(self._quantities.columns), dtype=bool)
        for statistic in (*self._problem.statistics.values(), *quantities.bare.values()):
            for part, column in zip(statistic.parts, quantities.columns_of(statistic), strict=True):
                fit = self._moments.fit_for(self._latest, column)
                share = _NEGLIGIBLE if fit.is_linear or not self._width else _AFFORDABLE
                is_clear[column] |= CLEAR * fit.sd < share * abs(part.bound)
        return is_clear

    @cached_property
    def _is_plain(self) -> bool:
        """Whether a response surface cannot serve, so that random samples must."""
        if not self._width or not self._moments.references:
            return not self._width
        tests = (x for x in self._history.sampled.values() if x.testing is not Testing.NONE)
        if any(not test.has_surfaces for test in tests):
            return True
        linear = [
            all(
                self._moments.fit_for(reference, column).is_linear
                for index, column, _ in self._parts_by_risk
                if index < CLEAR and not self._is_clear[column]
            )
            for reference in self._moments.references
        ]
        return not any(linear) and len(linear) > 1

    @cached_property
    def _latest(self) -> int:
        """The reference that was asked for last, among those that have their samples."""
        state, known = self._state, self._moments.references
        return next((row for row in reversed(state.references) if row in known), max(known))

    @cached_property
    def _first_corners(self) -> list[frozenset[int]]:
        series, corners = self._quantities.series, self._quantities.corners
        return [corners[column] for column in np.unique(series) if corners[column]]

    @cached_property
    def _corners(self) -> set[int]:
        """Those that the search runs: the worst of each design that has run them all."""
        if self._problem.table.get("every_run") or not self._moments.references:
            return self._all_corners
        corners: set[int] = set()
        moments, equivalent = self._moments, self._equivalent(_SURFACE_ERROR)
        for row, trial in self._history.sampled.items():
            if len(self._all_corners) > 1 and trial.samples.is_run.any(axis=0).all():
                point = self._history.cube.to_point(self._history.points[row])
                corners |= equivalent.worst_corners(point, moments.means[row], moments.sds[row])
        return corners or self._all_corners

    @staticmethod
    def _random(count: int) -> list[Sample]:
        return [(draw, ()) for draw in range(1, count + 1)]

    def _requests(
        self, row: int, samples: Iterable[Sample], corners: Collection[int]
    ) -> list[SampleRequest]:
        return [SampleRequest(row, sorted(corners), *sample) for sample in samples if corners]

    def _further(self, row: int, samples: list[Sample], corners: set[int]) -> Proposal | None:
        """Those of the samples that a design lacks, if it lacks any and the runs allow them."""
        own, of_corners = self._history.sampled[row].samples, self._quantities.corners
        columns = [n for n, behind in enumerate(of_corners) if behind <= corners]
        own = own[own.is_run[:, columns].all(axis=1) & ~own.is_fresh]
        pairs = zip(own.draws.tolist(), own.scores.tolist(), strict=True)
        made = {(draw, () if draw else tuple(scores)) for draw, scores in pairs}
        lacking = [sample for sample in samples if sample not in made]
        if not 0 < self._runs_of(len(lacking), corners) <= self._history.runs_left:
            return None
        return replace(self._proposal(), samples=self._requests(row, lacking, corners))

    def _runs_of(self, samples: float, corners: Collection[int]) -> float:
        return samples * len(corners) * self._benches

    # The search

    def _new_designs(self, count: int, rng: Generator) -> Proposal:
        history, samples = self._history, self._search_samples
        size = self._runs_of(len(samples), self._corners)
        spare = history.runs_left - (self._test_runs if self._moments.references else 0)
        count = int(min(math.ceil(count / size), history.remaining, max(spare, 0) / size))
        if not count:
            return self._proposal()
        inner = self._inner
        remaining = int(min(inner.remaining, spare / size))
        found = BayesianOptimization().propose(
            replace(inner, remaining=remaining), self._state.search, count, rng
        )
        rows = range(len(history), len(history) + len(found.points))
        requests = [x for row in rows for x in self._requests(row, samples, self._corners)]
        return Proposal(found.points, self._stored(search=found.state), samples=requests)

    @cached_property
    def _finished(self) -> Indices:
        return np.flatnonzero(self._inner.measured | self._inner.failed)

    @cached_property
    def _error(self) -> float:
        """So much caution that no design whose test failed would be a candidate again."""
        error = _PLAIN_ERROR if self._is_plain else _SURFACE_ERROR
        trials = self._history.sampled.items()
        failed = [row for row, x in trials if x.testing in (Testing.OPEN, Testing.FAILED)]
        while self._moments.references and error < _MAX_ERROR:
            equivalent = self._equivalent(0.8 * error)
            values = (self._values(equivalent, row) for row in failed)
            if all((np.isnan(x) | (x > equivalent.bounds)).any() for x in values):
                break
            error *= 1.25
        return error

    @cached_property
    def _inner(self) -> History:
        """The optimiser nears a bound from both sides, so it aims inside the candidates' bound."""
        return self._history_at(self._error + _AIM_INSIDE)

    def _history_at(self, error: float) -> History:
        history, equivalent = self._history, self._equivalent(error)
        values = np.full((len(history), len(equivalent.bounds)), np.nan)
        status = history.status.copy()
        for row in np.flatnonzero(history.measured).tolist():
            if len(history.sampled[row].samples):
                values[row] = self._values(equivalent, row)
            else:
                status[row] = Status.VOID  # it was imported
        return equivalent.history(replace(history, status=status), values)

    def _values(self, equivalent: Equivalent, row: int) -> Floats:
        point = self._history.cube.to_point(self._history.points[row])
        return equivalent.values(point, *self._moments_of(row), self._corners)

    def _moments_of(self, row: int) -> tuple[Floats, Floats]:
        if self._moments.references:
            return self._moments.means[row], self._moments.sds[row]
        first = self._history.sampled[row].samples.values[0]
        return first, 0 * first

    def _equivalent(self, error: float) -> Equivalent:
        is_clear = np.zeros(len(self._quantities.columns), dtype=bool)
        if self._moments.references and self._width:
            is_clear = self._is_clear
        share = _PLAIN_FAILURE_SHARE if self._is_plain else 1.0
        return Equivalent(self._quantities, Caution(error, share, self._test_samples, is_clear))

    # Tests

    @cached_property
    def _test_samples(self) -> int:
        """What a test should be expected to take."""
        problem = self._problem
        if not self._is_plain:
            return math.ceil(1.25 * surrogate_samples(problem))
        least = least_samples(problem, has_surface=False)
        most = problem.max_runs / self._runs_of(2.5, self._all_corners)
        return int(max(min(2.6 * least, most), least))

    @property
    def _test_runs(self) -> float:
        before = _BEFORE_A_PLAIN_TEST if self._is_plain else self._width
        runs = self._runs_of(self._test_samples, self._all_corners)
        return runs + self._runs_of(before, self._corners)

    @cached_property
    def _tested(self) -> list[int]:
        return [row for row, x in self._history.sampled.items() if x.testing is not Testing.NONE]

    @cached_property
    def _passed(self) -> list[int]:
        return [row for row, x in self._history.sampled.items() if x.testing is Testing.PASSED]

    @cached_property
    def _is_late(self) -> bool:
        """Whether the best design must be tested now, for the budgets to allow what may follow."""
        history, problem = self._history, self._problem
        size = self._runs_of(len(self._search_samples), self._corners)
        if len(problem.objectives) > 1:
            tests = min(problem.budget // 4, problem.max_runs / 2 / self._test_runs)
            return history.remaining < tests or history.runs_left < (tests + 1) * self._test_runs
        if self._passed:
            return not history.remaining or history.runs_left < self._test_runs + size
        has_second = not self._is_plain and 4 * self._test_runs < problem.max_runs
        runs = self._test_runs + size + has_second * (self._test_runs + 6 * size)
        return history.remaining <= max(problem.budget // 8, 3) or history.runs_left < runs

    @property
    def _is_first_test_due(self) -> bool:
        """A stalled search learns more from a surface's test than from further designs."""
        inner = self._inner
        if self._state.offered or self._is_plain or inner.costs.shape[1] != 1:
            return False
        costs = np.where(inner.violation < _PROGRESS, inner.costs[:, 0], np.inf)
        before, best = costs[:-_STALL].min(initial=np.inf), costs.min()
        gaps = np.linalg.norm(inner.points[-_STALL:] - inner.points[costs.argmin()], axis=1)
        has_closed_in = np.median(gaps) < _CLOSED_IN
        return bool(has_closed_in and before <= best + _PROGRESS * abs(best) < np.inf)

    def _candidate(self) -> int | None:
        """The best untested design that meets every term and beats those that have passed.

        Of a Pareto front, it is the farthest from those that were tested.
        """
        inner, skipped = self._history_at(self._error), {*self._tested, *self._state.offered}
        is_open = np.array([row not in skipped or row in self._passed for row in range(len(inner))])
        inner = replace(inner, violation=np.where(is_open, inner.violation, np.inf))
        rows = [row for row in inner.front(keep_ties=False).tolist() if row not in skipped]
        for passed in inner.costs[self._passed]:
            rows = [x for x in rows if (inner.costs[x] < passed - _LEAST_GAIN * abs(passed)).any()]
        if not rows:
            return None
        if len(self._problem.objectives) < 2 or not self._passed:
            return best_row(inner, np.array(rows))
        scaled = inner.costs / (np.ptp(inner.costs[rows + self._passed], axis=0) + 1e-300)
        gaps = np.linalg.norm(scaled[rows][:, None] - scaled[self._passed], axis=2).min(axis=1)
        return int(rows[gaps.argmax()])

    def _test(self, row: int) -> Proposal | None:
        """Cheaper checks come first, since each test makes the next one stricter."""
        history, least = self._history, least_samples(self._problem, not self._is_plain)
        spare = history.runs_left - self._runs_of(least, self._all_corners)
        if spare < 0:
            return None
        checks = [(self._search_samples, self._all_corners - self._corners)]
        checks += [(self._random(_BEFORE_A_PLAIN_TEST), self._corners)] * self._is_plain
        gap = history.points[self._moments.nearest_reference(row)] - history.points[row]
        is_far = (
            not self._is_plain and np.linalg.norm(gap) > _NEAR and row not in self._state.references
        )
        has_runs = self._runs_of(len(self._reference_samples), self._corners) <= spare
        if is_far and has_runs and (proposal := self._reference(row)):
            return proposal
        for samples, corners in checks:
            is_affordable = self._runs_of(len(samples), corners) <= spare
            if is_affordable and (proposal := self._further(row, samples, corners)):
                return proposal
        return Proposal(
            no_points(history), self._stored(offered=[*self._state.offered, row]), test=row
        )

    def _stored(self, **changes: object) -> State:
        return msgspec.structs.asdict(msgspec.structs.replace(self._state, **changes))

    def _proposal(self) -> Proposal:
        """One that waits."""
        return Proposal(no_points(self._history), self._stored())
