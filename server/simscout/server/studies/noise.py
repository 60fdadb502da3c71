"""Whether a design that was simulated several times meets its requirements.

If all observations of the goal's metrics agree to a millionth, they count as one. Otherwise each
must pass, and so must a one-sided 95% bound on each limit's quantity. With n observations of mean m
and standard deviation s, and t the quantile of Student's distribution, the bound is

    m ± t s √(1 + 1/n)   for a bare metric: a prediction bound, which the next run should meet
    m ± t s √(1/n)       for a quantity of means: a confidence bound, with s from the jackknife

A corner with few observations takes s from all corners of the same limit.

A search picks the luckiest of many designs, so the runs that chose a design flatter it. The bound
must therefore also hold for its repeats alone, with at least four degrees of freedom. That is
waived if the bound of all its runs holds even at 1 - 0.05 / budget, as by Bonferroni's inequality,
and at 99.9% or more where they are few.
"""

import itertools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from simscout.problem.assessment import Assessment, agree, assess, label_of, total_violation
from simscout.problem.goals.expression import Call, Expression, Name
from simscout.problem.goals.goals import Limit, number
from simscout.problem.goals.operations import MEAN
from simscout.problem.problem import Problem
from simscout.problem.trial import Metrics, Point, Value

Observation = dict[str, Value | None]
"""The goal's metrics from one sample of some runs. None stands for a value that was missing."""

AGREEMENT = 1e-6
CONFIDENCE = 0.95
_CONFIDENCE_OF_FEW = 0.999
_ENOUGH_DEGREES = 4
ENOUGH_RUNS = _ENOUGH_DEGREES + 1
_MAX_OBSERVATIONS, _MAX_TRIALS = 12, 4
"""A design is given up after that many observations, or that many trials' replicates if more."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """What replicates and repeats have shown of a design."""

    is_tested: bool = False
    """Whether any run was made more than once."""
    is_noisy: bool = False
    undecided: tuple[int, ...] = ()
    """The limits that every run met, but whose bounds need more runs; the tightest first."""
    deviations: dict[int, float] = field(default_factory=dict)
    """For each limit, the deviation of the next run, or of the mean once it has enough runs."""
    margins: dict[int, float] = field(default_factory=dict)
    """For each limit, how far inside it the mean lies."""
    repeats: int = 0
    failed_repeats: tuple[int, ...] = ()
    """The ids of the repeats that failed or were lost."""


@dataclass(frozen=True)
class _Spread:
    """One limit's quantity over the observations."""

    values: Sequence[float]
    """Each observation's, or just one if it is a quantity of means."""
    count: int
    squares: float
    """The sum of squared deviations of single observations."""
    is_of_means: bool
    has_noisy_inputs: bool
    deviation: float = 0.0
    degrees: int = 0
    """Of `deviation`, which may be from other corners too."""

    def bound(self, limit: Limit, factor: float) -> float:
        """The tighter of the worst value and the mean, moved by that many standard errors."""
        mean = statistics.fmean(self.values)
        error = factor * self.deviation * math.sqrt((not self.is_of_means) + 1 / self.count)
        return min(*self.values, mean - error, mean + error, key=limit.margin)

    def bound_at(self, limit: Limit, confidence: float) -> float:
        return self.bound(limit, _t_quantile(self.degrees, confidence))

    def hopeful_bound(self, limit: Limit) -> float:
        """What many more runs of the same mean and spread would give."""
        factor = 0 if self.is_of_means else statistics.NormalDist().inv_cdf(CONFIDENCE)
        return self.bound(limit, factor)


class NoiseTest:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    @cached_property
    def goal_metrics(self) -> list[str]:
        problem = self._problem
        used = [x.quantity for x in problem.limits] + [x.cost for x in problem.objectives]
        used += problem.map.labels if problem.map else ()
        return problem.scope.measured_behind(*used)

    def differ(self, observations: Sequence[Observation]) -> set[str]:
        """The goal's metrics whose values disagree."""
        first: Observation = {}
        return {
            name
            for observation in observations
            for name, value in observation.items()
            if value is not None and not agree(first.setdefault(name, value), value, AGREEMENT)
        }

    def judge(
        self,
        point: Point,
        means: Metrics,
        observations: Sequence[Observation],
        repeats: Sequence[Observation],
    ) -> tuple[Assessment, Evidence]:
        """`repeats` are those of the observations that did not choose the design.

        An undecided design has no violation, although some requirements are not yet `met`.
        """
        problem, noisy = self._problem, self.differ(observations)
        if not noisy and not any(None in each.values() for each in observations):
            return assess(problem, point, means), Evidence(is_tested=True)
        table = _Table(problem, problem.scope.values(point, means), observations, noisy)
        later = _Table(problem, problem.scope.values(point, means), repeats, noisy)
        spreads = zip(problem.limits, self._spreads(table), self._spreads(later), strict=True)
        quantities, undecided, deviations, margins = [], {}, {}, {}
        for index, (limit, spread, repeated) in enumerate(spreads):
            quantity, is_decided = self._bounded(limit, spread, repeated, bool(noisy))
            quantities.append(quantity)
            margins[index] = limit.margin(statistics.fmean(spread.values)) * limit.scale
            if spread.degrees:
                runs = max(ENOUGH_RUNS, problem.replicates) if spread.is_of_means else 1
                deviations[index] = spread.deviation / math.sqrt(runs)
            if not is_decided:
                undecided[index] = margins[index] / (spread.deviation or math.inf)

        holds, met, indices = [], [], itertools.count()
        for requirement in problem.requirements:
            own = list(itertools.islice(indices, len(requirement.limits)))
            is_inside = all(problem.limits[i].margin(quantities[i]) >= 0 for i in own)
            holds.append(is_inside and all(map(table.always, requirement.conditions.values())))
            met.append(holds[-1] and undecided.keys().isdisjoint(own))
        costs = tuple(number(table.of_means(x.cost)) for x in problem.objectives)
        violation = 0.0 if all(holds) else total_violation(problem, quantities)
        label = label_of(problem, table.pooled)
        if problem.map and isinstance(label, bool):  # as for a requirement
            label = all(map(table.always, problem.map.labels))
        assessment = Assessment(
            table.pooled, tuple(quantities), costs, violation, label, tuple(met)
        )
        order = tuple(sorted(undecided, key=undecided.__getitem__))
        return assessment, Evidence(True, bool(noisy), order, deviations, margins)

    def _spreads(self, table: "_Table") -> list[_Spread]:
        """Each limit's, with its own deviation if it has enough runs, or else all corners'."""
        groups = self._problem.limit_groups
        spreads = [table.spread(limit.quantity) for limit in self._problem.limits]
        totals = dict.fromkeys(groups, (0.0, 0))
        for group, spread in zip(groups, spreads, strict=True):
            if spread.count > 1 and not math.isnan(spread.squares):
                squares, degrees = totals[group]
                totals[group] = squares + spread.squares, degrees + spread.count - 1
        pooled = []
        for group, spread in zip(groups, spreads, strict=True):
            has_enough = spread.count >= ENOUGH_RUNS
            squares, degrees = (spread.squares, spread.count - 1) if has_enough else totals[group]
            deviation = math.sqrt(squares / degrees) if degrees else 0.0
            pooled.append(replace(spread, deviation=deviation, degrees=degrees))
        return pooled

    def _bounded(
        self, limit: Limit, spread: _Spread, repeated: _Spread, is_noisy: bool
    ) -> tuple[float, bool]:
        """The tighter of the worst observation and the bound, and whether that settles it."""
        if any(map(math.isnan, spread.values)):
            return math.nan, True
        worst = min(spread.values, key=limit.margin)
        if not is_noisy or not spread.count or (spread.degrees and not spread.deviation):
            # A flag that passed twice says little, if the values behind it differ.
            is_thin = spread.has_noisy_inputs and spread.count < ENOUGH_RUNS
            return worst, not is_thin or limit.margin(worst) < 0
        if not spread.degrees:
            return worst, limit.margin(worst) < 0

        problem, is_few = self._problem, spread.degrees < _ENOUGH_DEGREES
        hopeful = spread.hopeful_bound(limit)
        shown = hopeful if is_few else spread.bound_at(limit, CONFIDENCE)
        level = max(1 - (1 - CONFIDENCE) / problem.budget, _CONFIDENCE_OF_FEW * is_few)
        strict = spread.bound_at(limit, level)
        if limit.margin(strict) >= 0 or limit.margin(hopeful) < 0:
            return shown, True
        if repeated.degrees >= _ENOUGH_DEGREES:
            if not repeated.count:  # a corner that was not repeated
                repeated = replace(spread, deviation=repeated.deviation, degrees=repeated.degrees)
            strict = min(shown, repeated.bound_at(limit, CONFIDENCE), key=limit.margin)
            if limit.margin(strict) >= 0 or limit.margin(repeated.hopeful_bound(limit)) < 0:
                return strict, True
        is_last = spread.count >= max(_MAX_OBSERVATIONS, _MAX_TRIALS * problem.replicates)
        return (strict, True) if is_last else (hopeful, False)


class _Table:
    """Expressions' values in each observation, with `mean(...)` taken over all of them."""

    def __init__(
        self,
        problem: Problem,
        pooled: dict[str, Value | None],
        observations: Sequence[Observation],
        noisy: set[str],
    ) -> None:
        self.pooled = pooled
        """The values from the mean metrics. It gains a name for each `mean(...)`."""
        self._scope, self._noisy = problem.scope, noisy
        self._own = [dict(observation) for observation in observations]
        """For each observation, the values that differ from run to run."""
        self._without: list[Observation] = [{} for _ in observations]
        """For each observation, the means and what follows from them, had it not been made."""
        self._means: dict[Expression, Name] = {}
        for name, expression in problem.scope.derived.items():
            expression = self._with_means(expression)
            pooled[name] = expression.evaluate(pooled)
            for changed in *self._own, *self._without:
                if not changed.keys().isdisjoint(expression.names):
                    changed[name] = self._evaluate(expression, changed)

    def of_means(self, expression: Expression) -> Value | None:
        return self._with_means(expression).evaluate(self.pooled)

    def always(self, condition: Expression) -> bool:
        condition = self._with_means(condition)
        values = self._in_each(condition, self._own) or [condition.evaluate(self.pooled)]
        return all(bool(value) and not isinstance(value, str) for value in values)

    def spread(self, quantity: Expression) -> _Spread:
        is_noisy = not self._noisy.isdisjoint(self._scope.measured_behind(quantity))
        quantity = self._with_means(quantity)
        if values := list(map(number, self._in_each(quantity, self._own))):
            return _Spread(values, len(values), _squares(values), False, is_noisy)
        # Leaving one of n out moves a mean by 1 / (n - 1) of that observation's deviation.
        others = list(map(number, self._in_each(quantity, self._without)))
        squares = _squares(others) * (len(others) - 1) ** 2 if others else 0.0
        value = number(quantity.evaluate(self.pooled))
        return _Spread([value], len(others), squares, True, is_noisy)

    def _in_each(
        self, expression: Expression, changes: Sequence[Observation]
    ) -> list[Value | None]:
        names = expression.names
        return [self._evaluate(expression, x) for x in changes if not x.keys().isdisjoint(names)]

    def _evaluate(self, expression: Expression, changed: Observation) -> Value | None:
        return expression.evaluate(
            {n: changed.get(n, self.pooled.get(n)) for n in expression.names}
        )

    def _with_means(self, expression: Expression) -> Expression:
        """The expression with a name in place of each `mean(...)`."""
        if not isinstance(expression, Call) or not self._scope.takes_means:
            return expression
        inner = replace(expression, arguments=tuple(map(self._with_means, expression.arguments)))
        if inner.operation != MEAN:
            return inner
        if inner not in self._means:
            self._means[inner] = Name(f"{MEAN} {len(self._means)}")
            self._take_mean(self._means[inner].name, inner.arguments[0])
        return self._means[inner]

    def _take_mean(self, name: str, argument: Expression) -> None:
        rows = [i for i, own in enumerate(self._own) if not own.keys().isdisjoint(argument.names)]
        values = [number(self._evaluate(argument, self._own[row])) for row in rows]
        total = sum(values)
        if not rows or not math.isfinite(total):
            self.pooled[name] = None if rows else Call(MEAN, (argument,)).evaluate(self.pooled)
            return
        self.pooled[name] = total / len(rows)
        for row, value in zip(rows, values, strict=True):
            self._without[row][name] = (total - value) / (len(rows) - 1) if len(rows) > 1 else value


def wide_margin(deviations: Sequence[float]) -> float:
    """The margin that one run needs, given other designs' deviations: a 99.9% prediction bound."""
    if not deviations:
        return math.inf
    return _t_quantile(len(deviations), _CONFIDENCE_OF_FEW) * max(deviations) * math.sqrt(2)


def _squares(values: Sequence[float]) -> float:
    mean = sum(values) / len(values)
    return sum((value - mean) * (value - mean) for value in values)


def _t_quantile(degrees: int, confidence: float) -> float:
    from scipy.special import stdtrit  # only a noisy study needs it

    return float(stdtrit(degrees, confidence))
