"""The deterministic equivalent of a sampled problem, which an ordinary optimiser can search.

Each of its metrics is a *term*: a function of one design's means and deviations, in the worst
corner. A bound on a probability gives a term for each part of the condition, its mean plus so many
deviations that all parts together fail seldom enough. Any other bound, and an objective, is
computed by the normal approximation. Terms are pessimistic, so that a design which meets them also
passes its test.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simscout.problem.assessment import assess
from simscout.problem.goals.expression import Call, Expression, Name
from simscout.problem.goals.goals import Limit, Objective
from simscout.problem.goals.operations import PROBABILITY
from simscout.problem.goals.statistics import Estimate, Statistic, estimate_of
from simscout.problem.problem import Problem
from simscout.problem.problem_table import read_problem
from simscout.problem.trial import Point, TrialState
from simscout.server.methods.history import History, Status
from simscout.server.methods.recorder import Recorder
from simscout.server.models.cube import Flags, Floats
from simscout.server.models.normal_approximation import (
    common_index,
    normal_estimate,
    reliability_indices,
    system_index,
)
from simscout.server.models.response_surface import FAR
from simscout.server.models.run_quantities import RunQuantities

CLEAR = FAR + 2
"""A part that stays so many deviations inside its bound passes a test with no surface."""
_BARE_FAILURES = 0.2
"""How many of a test's samples may be expected to miss a bare requirement."""
_KEPT_KEYS = "parameters budget seed"


@dataclass(frozen=True)
class Caution:
    """How far inside its requirements the search aims."""

    error: float
    """In deviations, by which means and deviations may be off."""
    failure_share: float
    """Of the failures that a requirement allows, how many to aim for."""
    test_samples: int
    is_clear: Flags
    """For each column, whether to keep it `CLEAR`."""


@dataclass(frozen=True)
class _Group:
    """Some terms, with a function for each corner that gives their values there."""

    bounds: list[float]
    """Upper ones. NaN for an objective."""
    in_corners: list[Callable[[Point, Floats, Floats], Sequence[float] | Floats]]
    corners: list[frozenset[int]]
    spec: str = ""
    """The text of the requirement that they stand for."""


class Equivalent:
    def __init__(self, quantities: RunQuantities, caution: Caution) -> None:
        self._quantities, self._caution = quantities, caution
        self._sampled = quantities.problem
        self._groups = [*self._of_requirements(), *self._of_objectives()]
        self.bounds = np.array([bound for group in self._groups for bound in group.bounds])
        self.specs = [group.spec for group in self._groups for _ in group.bounds]

    def values(self, point: Point, means: Floats, sds: Floats, corners: set[int]) -> Floats:
        """Each term's worst value among these corners."""
        worst: list[float] = []
        for group in self._groups:
            pairs = zip(group.in_corners, group.corners, strict=True)
            values = [each(point, means, sds) for each, own in pairs if own <= corners]
            worst += (
                np.array(values).max(axis=0).tolist() if values else [math.nan] * len(group.bounds)
            )
        return np.array(worst)

    def worst_corners(self, point: Point, means: Floats, sds: Floats) -> set[int]:
        """For each term, the corner of its worst value, or of a run that failed."""
        worst: set[int] = set()
        for group in self._groups:
            values = np.array([each(point, means, sds) for each in group.in_corners])
            worst = worst.union(*(group.corners[place] for place in values.argmax(axis=0)))
        return worst

    def history(self, sampled: History, values: Floats) -> History:
        """`values` has a row of terms for each trial."""
        recorder, states = Recorder(self.problem), list(map(_state, sampled.status))
        for row, (state, own) in enumerate(zip(states, values.tolist(), strict=True)):
            point, assessment = sampled.cube.to_point(sampled.points[row]), None
            if state is TrialState.MEASURED:
                metrics = {n: x for n, x in zip(self._names, own, strict=True) if math.isfinite(x)}
                assessment = assess(self.problem, point, metrics)
            recorder.record(row, state, point, assessment)
        return replace(recorder.history(sampled.remaining), start=sampled.start)

    @cached_property
    def problem(self) -> Problem:
        sampled, table = self._sampled, self._sampled.table
        terms = list(zip(self._names, self.bounds.tolist(), strict=True))
        costs = (name for name, bound in terms if math.isnan(bound))
        formulas = {
            name: text
            for name, text in table["metrics"].items()
            if name in sampled.scope.derived and not sampled.scope.needs_simulation(Name(name))
        }
        return read_problem(
            {key: table[key] for key in _KEPT_KEYS.split()}
            | {
                "metrics": formulas,
                "require": [
                    x.text for x in sampled.parameter_requirements if self._is_plain(x.text)
                ]
                + [f"{name} <= {bound!r}" for name, bound in terms if not math.isnan(bound)],
                "minimize": [
                    next(costs)
                    if self._is_modelled(x)
                    else x.text
                    if x.sign > 0
                    else f"-({x.text})"
                    for x in sampled.objectives
                ],
            }
        )

    @cached_property
    def _names(self) -> list[str]:
        taken = [*self._sampled.table["parameters"], *self._sampled.table["metrics"]]
        stem = "term" + "_" * max(map(len, taken))
        return [f"{stem[:90]}{place}" for place in range(len(self.bounds))]

    def _is_plain(self, text: str) -> bool:
        """Whether a formula of parameters reads no corner's input, which the equivalent lacks."""
        scope = self._sampled.scope
        return not self._sampled.corners or "" in scope.bind(scope.parse(text, ""), "")

    def _is_modelled(self, objective: Objective) -> bool:
        return objective.needs_simulation or not self._is_plain(objective.text)

    def _of_requirements(self) -> Iterator[_Group]:
        problem, bare = self._sampled, defaultdict(list)
        for (spec, _), condition in self._quantities.bare.items():
            bare[spec].append(condition)
        for spec, conditions in bare.items():
            failure = _BARE_FAILURES / self._caution.test_samples
            yield replace(self._of_condition(conditions, failure), spec=spec.text)
        groups: dict[tuple[int, int], list[Limit]] = defaultdict(list)
        for limit, group in zip(problem.limits, problem.limit_groups, strict=True):
            if problem.scope.statistics_behind(limit.quantity):
                groups[group].append(limit)
        for (number, _), limits in groups.items():
            first, statistics = limits[0], [self._probability(x.quantity) for x in limits]
            own = statistics[0]
            allowed = 0.0 if own is None else first.high if own.is_complement else 1 - first.low
            if 0 < allowed < 1 and math.inf in (first.high, -first.low):
                conditions = [statistic for statistic in statistics if statistic]
                found = [self._of_condition(conditions, allowed * self._caution.failure_share)]
            else:
                found = list(self._of_limits(limits))
            yield from (replace(x, spec=problem.requirements[number].text) for x in found)

    def _of_condition(self, conditions: Sequence[Statistic], failure: float) -> _Group:
        quantities, caution = self._quantities, self._caution
        bounds = [part.bound for part in conditions[0].parts]

        def terms_of(condition: Statistic) -> Callable[[Point, Floats, Floats], Floats]:
            columns = quantities.columns_of(condition)
            signs, own = np.transpose([(part.sign, part.bound) for part in condition.parts])
            least = np.where(caution.is_clear[columns], CLEAR, -np.inf)

            def terms(_: Point, means: Floats, sds: Floats) -> Floats:
                parts = signs * means[columns] - own + caution.error * sds[columns]
                spreads = (1 + caution.error) * sds[columns]
                known = np.nan_to_num(reliability_indices(parts, spreads))
                index = np.maximum(common_index(known, failure), least)
                return np.asarray(parts + index * spreads + bounds)

            return terms

        corners = [quantities.corners_behind([x.argument]) for x in conditions]
        return _Group(bounds, list(map(terms_of, conditions)), corners)

    def _of_limits(self, limits: Sequence[Limit]) -> Iterator[_Group]:
        corners = [self._quantities.corners_behind([limit.quantity]) for limit in limits]

        def term_of(limit: Limit, sign: int) -> Callable[[Point, Floats, Floats], list[float]]:
            def term(point: Point, means: Floats, sds: Floats) -> list[float]:
                found = self._estimate(limit.quantity, point, means, sds, self._caution.error)
                if sign > 0:
                    return [found.high - limit.high + limits[0].high]
                return [limit.low - found.low - limits[0].low]

            return term

        for sign, bound in (1, limits[0].high), (-1, -limits[0].low):
            if math.isfinite(bound):
                yield _Group([bound], [term_of(limit, sign) for limit in limits], corners)

    def _of_objectives(self) -> Iterator[_Group]:
        def term_of(cost: Expression, sign: int) -> Callable[[Point, Floats, Floats], list[float]]:
            is_negated = sign < 0 and isinstance(cost, Call)
            own = self._probability(cost.arguments[0] if is_negated else cost)  # type: ignore[union-attr]

            def term(point: Point, means: Floats, sds: Floats) -> list[float]:
                if not own:
                    return [self._estimate(cost, point, means, sds, 0).value]
                # A probability is flat near 0 and 1, and its reliability index is not.
                parts = self._quantities.parts(own, means), sds[self._quantities.columns_of(own)]
                if np.isnan(parts).any():
                    return [math.nan]
                return [
                    sign * (-1) ** own.is_complement * system_index(reliability_indices(*parts))
                ]

            return term

        for objective in filter(self._is_modelled, self._sampled.objectives):
            cost = objective.cost
            is_worst = self._sampled.corners and isinstance(cost, Call) and cost.operation == "max"
            costs = cost.arguments if is_worst else (cost,)  # type: ignore[union-attr]
            corners = [self._quantities.corners_behind([each]) for each in costs]
            yield _Group([math.nan], [term_of(each, objective.sign) for each in costs], corners)

    def _probability(self, expression: Expression) -> Statistic | None:
        """The statistic, if the expression is just a probability."""
        while isinstance(expression, Name) and expression.name in self._sampled.scope.derived:
            expression = self._sampled.scope.derived[expression.name]
        own = (
            self._sampled.statistics.get(expression.name) if isinstance(expression, Name) else None
        )
        return own if own and own.kind == PROBABILITY else None

    def _estimate(
        self, expression: Expression, point: Point, means: Floats, sds: Floats, error: float
    ) -> Estimate:
        scope, quantities, estimates = self._sampled.scope, self._quantities, {}
        for name in scope.statistics_behind(expression):
            own = self._sampled.statistics[name]
            moments = quantities.parts(own, means), sds[quantities.columns_of(own)]
            estimates[name] = normal_estimate(own, *moments, error)
        return estimate_of(expression, scope, point, estimates)


def _state(status: float) -> TrialState:
    states = TrialState.RUNNING, TrialState.MEASURED, TrialState.FAILED, TrialState.LOST
    return dict(zip(Status, states, strict=True))[Status(int(status))]
