"""A design's statistics and verdict, in a study that simulates each design at many samples.

The samples that chose a design flatter it, so they only give it point estimates. A claim rests on
its test: a repeat whose samples are fresh. Each statistic is then estimated in one of two ways.

    With [variation]   from a response surface, as long as its leave-one-out errors are small and
                       the random samples do not contradict it
    Otherwise          from the random samples alone, whose number was fixed before the test began

A test may end early with a miss, which cannot make a false claim likelier. The nth design that a
study tests gets a risk of (1 - confidence) / n², so that one of many does not pass by luck.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from simscout.problem.assessment import Assessment, total_violation
from simscout.problem.goals.expression import Expression, Name
from simscout.problem.goals.goals import Limit, Requirement, number
from simscout.problem.goals.operations import PROBABILITY, QUANTILE, SOBOL
from simscout.problem.goals.statistics import Estimate, SobolIndices, Statistic, estimate_of
from simscout.problem.problem import Problem
from simscout.problem.sample_sizes import (
    LEAST_SAMPLES,
    implied_limits,
    share_of_all,
    surrogate_samples,
)
from simscout.problem.trial import Metrics, Point
from simscout.server.models.cube import Floats
from simscout.server.models.normal_approximation import normal_estimate
from simscout.server.models.response_surface import ResponseSurface, linear_fit
from simscout.server.models.run_quantities import RunQuantities, Samples
from simscout.server.models.sampling import (
    UNKNOWN,
    binomial_interval,
    lacking_wide_scores,
    prediction_interval,
    sample_estimate,
    samples_to_prove,
    wide_scores,
)
from simscout.server.store.records import TrialRecord

MAX_SURROGATE_FACTOR = 4
"""Times `surrogate_samples`. A surface that has not decided by then is given up."""
LEAST_FOR_MOMENTS = 5
_CHECK_RISK = 1e-3
"""That random samples contradict a surface which is right."""


class _Outcome(Enum):
    MET = auto()
    MISSED = auto()
    OPEN = auto()


def wide_scores_of(problem: Problem, test: TrialRecord) -> Floats:
    return wide_scores(problem, np.random.default_rng([problem.table["seed"], test.id]))


def _is_refuted(modelled: Estimate, statistic: Statistic, values: Floats) -> bool:
    check = sample_estimate(statistic, values, _CHECK_RISK)
    return modelled.low > check.high or modelled.high < check.low


class Judgement:
    def __init__(
        self,
        quantities: RunQuantities,
        point: Point,
        metrics: Metrics,
        samples: Samples,
        tests: Sequence[TrialRecord],
    ) -> None:
        self._quantities, self._point, self.samples = quantities, point, samples
        self._problem = problem = quantities.problem
        self._tests = tests
        self.planned, self._risk = self._plan(tests)
        self._fresh = samples[samples.is_fresh]
        self._required = set(problem.scope.statistics_behind(*(x.quantity for x in problem.limits)))
        self._surfaces: dict[str, ResponseSurface] = {}
        self._modelled: set[str] = set()
        self._estimates = {name: self._estimate(name, x) for name, x in problem.statistics.items()}
        numbers = {n: None if math.isnan(x.value) else x.value for n, x in self._estimates.items()}
        self.metrics: Metrics = {**metrics, **numbers}
        self._values = problem.scope.values(point, self.metrics)
        self._limits = [
            self._bare(spec, limit) if self._is_bare(spec, limit) else self._bounded(limit)
            for spec in problem.requirements
            for limit in spec.limits
        ]

    def _plan(self, tests: Sequence[TrialRecord]) -> tuple[int, float]:
        """How many random samples the test takes, and its risk.

        If a revision asks for more than those could prove, it takes the fewest that can.
        """
        if not tests:
            return 0, self._problem.risk
        risk = self._problem.risk / tests[0].test_number ** 2
        fewest = samples_to_prove(share, risk) if (share := share_of_all(self._problem)) else 0
        return max(fewest, *(x.planned_samples for x in tests)), risk

    def assessment(self) -> tuple[Assessment, tuple[int, ...]]:
        """With the limits that are undecided. Those alone give no violation."""
        problem, outcomes = self._problem, iter(outcome for _, outcome in self._limits)
        quantities, met, holds = tuple(quantity for quantity, _ in self._limits), [], True
        for spec in problem.requirements:
            own = {next(outcomes) for _ in spec.limits}
            is_bare = self._is_bare(spec, spec.limits[0])
            is_true = is_bare or _Outcome.OPEN in own or spec.is_met(self._values)
            met.append(is_true and own == {_Outcome.MET})
            holds &= is_true and _Outcome.MISSED not in own
        costs = tuple(number(x.cost.evaluate(self._values)) for x in problem.objectives)
        violation = 0.0 if holds else total_violation(problem, quantities)
        undecided = tuple(n for n, (_, x) in enumerate(self._limits) if x is _Outcome.OPEN)
        return Assessment(self._values, quantities, costs, violation, None, tuple(met)), undecided

    @cached_property
    def open_quantities(self) -> list[Expression]:
        """The limits' quantities that are undecided, and any statistic that lacks its samples."""
        pairs = zip(self._problem.limits, self._limits, strict=True)
        least = surrogate_samples(self._problem) if self._problem.variation else LEAST_SAMPLES
        thin = [
            Name(name)
            for name, statistic in self._problem.statistics.items()
            if self._count(statistic, name in self._modelled)
            < (least if name in self._modelled else LEAST_SAMPLES)
        ]
        return [limit.quantity for limit, (_, x) in pairs if x is _Outcome.OPEN] + thin

    @property
    def open_surfaces(self) -> tuple[ResponseSurface, ...]:
        names = self._problem.scope.statistics_behind(*self.open_quantities)
        return tuple(self._surfaces[name] for name in names if name in self._surfaces)

    @property
    def has_surfaces(self) -> bool:
        """False if a requirement's statistic has had the samples for a surface, and none served."""
        statistics, least = self._problem.statistics, surrogate_samples(self._problem)
        plain = self._required - self._modelled
        return all(self._count(statistics[name], with_chosen=True) < least for name in plain)

    @property
    def is_promising(self) -> bool:
        """Whether its own samples meet the limits by about a standard error."""
        count = np.count_nonzero(self.samples.is_random)
        if count < LEAST_FOR_MOMENTS or any(x is _Outcome.MISSED for _, x in self._limits):
            return False
        error = 1 / math.sqrt(count)
        normal = {name: self._normal(x, error) for name, x in self._problem.statistics.items()}
        return all(
            self._holds(limit, self._interval(limit.quantity, normal))
            for limit in self._problem.limits
            if not self._problem.scope.varies_by_run(limit.quantity)
        )

    def shown(self) -> dict[str, dict[str, Estimate | SobolIndices]]:
        problem = self._problem
        shown: dict[str, dict[str, Estimate | SobolIndices]] = {}
        for estimand in problem.estimates:
            corners: dict[str, Estimate | SobolIndices] = {}
            for corner, expression in estimand.expressions.items():
                name = expression.name if isinstance(expression, Name) else ""
                if not estimand.is_sobol(problem.statistics):
                    if not math.isnan((found := self._interval(expression, self._estimates)).value):
                        corners[corner] = found
                elif name in self._modelled:
                    names = [each.name for each in problem.variation.inputs]
                    corners[corner] = self._surfaces[name].sobol_indices(names)
            shown |= {estimand.text: corners} if corners else {}
        return shown

    def _estimate(self, name: str, statistic: Statistic) -> Estimate:
        quantities, problem = self._quantities, self._problem
        samples = quantities.with_runs_for(statistic, self._fresh)
        if not len(samples):
            return replace(self._normal(statistic, 0), low=-math.inf, high=math.inf)
        risk = self._risk if name in self._required else self._risk / 2
        values = samples.values[samples.is_random, quantities.columns[statistic.argument]]
        plain = UNKNOWN if statistic.kind == SOBOL else sample_estimate(statistic, values, risk)
        most = MAX_SURROGATE_FACTOR * surrogate_samples(problem)
        if not problem.variation or len(samples) > most:
            return plain
        parts = quantities.parts(statistic, samples.values)
        surface = ResponseSurface(statistic, samples.scores, parts, problem.variation, self._point)
        is_early = len(samples) < surrogate_samples(problem)
        # The samples that chose the design cannot support a claim, but they can refute one.
        own = quantities.with_runs_for(statistic, self.samples[~self.samples.is_fresh])
        is_refuted = surface.is_contradicted_by(own.scores, quantities.parts(statistic, own.values))
        if not is_early and (is_refuted or not surface.has_margins):
            return plain  # and no further sample can make it serve
        self._surfaces[name] = surface
        lacking = lacking_wide_scores(self._wide_scores, samples.scores)
        if is_early or len(lacking) or not surface.is_adequate:
            return plain
        modelled = plain if statistic.kind == SOBOL else surface.estimate(risk)
        if statistic.kind != SOBOL and _is_refuted(modelled, statistic, values):
            return plain
        self._modelled.add(name)
        return modelled

    @cached_property
    def _wide_scores(self) -> Floats:
        return wide_scores_of(self._problem, self._tests[0])

    def _normal(self, statistic: Statistic, error: float) -> Estimate:
        samples = self._quantities.with_runs_for(statistic, self.samples)
        parts = self._quantities.parts(statistic, samples.values[samples.is_random])
        if len(parts) < LEAST_FOR_MOMENTS:
            return UNKNOWN
        fails_often = statistic.kind == PROBABILITY and (parts > 0).any(axis=1).mean() > 0.5
        if np.isnan(parts).any() or fails_often:
            values = samples.values[samples.is_random, self._quantities.columns[statistic.argument]]
            return sample_estimate(statistic, values, 0.5)
        means, sds = parts.mean(axis=0), parts.std(axis=0, ddof=1)
        if 0 < 2 * len(self._problem.variation) < len(parts) - LEAST_FOR_MOMENTS:
            # A linear fit removes most of the luck of the draw.
            means, slopes, errors = linear_fit(samples.scores[samples.is_random], parts)
            sds = np.hypot(np.linalg.norm(slopes, axis=1), errors)
        return normal_estimate(statistic, means, sds, error)

    def _count(self, statistic: Statistic, with_chosen: bool) -> int:
        samples = self._quantities.with_runs_for(statistic, self._fresh)
        return len(samples) if with_chosen else int(np.count_nonzero(samples.is_random))

    def _interval(self, expression: Expression, estimates: Mapping[str, Estimate]) -> Estimate:
        return estimate_of(expression, self._problem.scope, self._values, estimates)

    @staticmethod
    def _holds(limit: Limit, estimate: Estimate) -> bool:
        return limit.low <= estimate.low and estimate.high <= limit.high

    def _is_bare(self, spec: Requirement, limit: Limit) -> bool:
        return (spec, limit.corner) in self._quantities.bare

    def _bounded(self, limit: Limit) -> tuple[float, _Outcome]:
        """The tighter end of the interval, or the point estimate while that decides nothing."""
        problem, estimate = self._problem, self._interval(limit.quantity, self._estimates)
        value, names = estimate.value, problem.scope.statistics_behind(limit.quantity)
        is_inside = limit.margin(value) >= 0
        if not names or not self._tests:
            inside = _Outcome.OPEN if names else _Outcome.MET
            return value, inside if is_inside else _Outcome.MISSED
        ends = [end for end in (estimate.low, estimate.high) if math.isfinite(end)]
        tighter = min(value, *ends, key=limit.margin) if ends else value
        plain = [problem.statistics[name] for name in names if name not in self._modelled]
        count = min((self._count(statistic, False) for statistic in plain), default=math.inf)
        if count >= self.planned and self._holds(limit, estimate):
            return tighter, _Outcome.MET
        is_over = count >= self.planned
        if not plain:
            taken = min(self._count(problem.statistics[name], True) for name in names)
            is_over = not is_inside or taken >= MAX_SURROGATE_FACTOR * surrogate_samples(problem)
        is_outside = estimate.high < limit.low or estimate.low > limit.high
        has_failed_runs = math.isnan(value) and count > 0
        is_hopeless = any(self._is_out_of_reach(*x) for x in implied_limits(problem, limit).items())
        if is_over or is_outside or has_failed_runs or is_hopeless:
            return tighter, _Outcome.MISSED
        return value, _Outcome.OPEN

    def _is_out_of_reach(self, name: str, limit: Limit) -> bool:
        """Whether a binomial test would miss even if all its further samples passed."""
        statistic = self._problem.statistics[name]
        if statistic.kind != PROBABILITY or name in self._modelled:
            return False
        count = self._count(statistic, False)
        if not count or (name in self._surfaces and count < LEAST_SAMPLES):
            return False
        met, planned = round(self._estimates[name].value * count), max(self.planned, count)
        at_best = binomial_interval(met + planned - count, planned, self._risk).low
        return at_best < limit.low or binomial_interval(met, planned, self._risk).high > limit.high

    def _bare(self, spec: Requirement, limit: Limit) -> tuple[float, _Outcome]:
        """It holds in each nominal and random sample, and so does the test's prediction bound."""
        condition, columns = self._quantities.bare[spec, limit.corner], self._quantities.columns
        samples = self._quantities.with_runs_for(condition, self.samples)
        samples = samples[samples.is_random | samples.is_nominal]
        values = samples.values[:, columns[limit.quantity]]
        if not len(values):
            return math.nan, _Outcome.OPEN if self._tests else _Outcome.MISSED
        if np.isnan(values).any():
            return math.nan, _Outcome.MISSED
        worst = float(min(values.min(), values.max(), key=limit.margin))
        if not (samples.values[:, columns[condition.argument]] > 0).all():
            return worst, _Outcome.MISSED
        if len(fresh := values[samples.is_fresh]) < LEAST_SAMPLES // 2:
            return worst, _Outcome.OPEN
        bounds = prediction_interval(fresh, self._problem.risk)
        worst = min(worst, bounds.low, bounds.high, key=limit.margin)
        return worst, _Outcome.MET if limit.margin(worst) >= 0 else _Outcome.MISSED


class VerifiedJudgement(Judgement):
    """From random samples alone. A further verification takes less risk, as a further test does."""

    def __init__(
        self,
        quantities: RunQuantities,
        point: Point,
        metrics: Metrics,
        samples: Samples,
        tests: Sequence[TrialRecord],
        earlier: int,
    ) -> None:
        """`earlier` counts the whole samples of all verifications but the last."""
        self._earlier = earlier
        super().__init__(quantities, point, metrics, samples, tests)

    def _plan(self, tests: Sequence[TrialRecord]) -> tuple[int, float]:
        """Only the last must be complete, or one that was interrupted would bar every proof."""
        return self._earlier + tests[-1].planned_samples, self._problem.risk / len(tests) ** 2

    @property
    def has_surfaces(self) -> bool:
        return True

    @property
    def is_decisive(self) -> bool:
        """Whether it proves every limit, or contradicts one."""
        pairs = zip(self._problem.limits, self._limits, strict=True)
        if all(outcome is _Outcome.MET for _, outcome in self._limits):
            return all(self._count(x, False) >= self.planned for x in self._every_statistic)
        return any(self._contradicts(limit, outcome) for limit, (_, outcome) in pairs)

    def refutes(self, test: Judgement) -> bool:
        """Whether it contradicts that test's surface, for a limit that it does not prove itself."""
        problem = self._problem
        pairs = zip(problem.limits, self._limits, strict=True)
        unproved = (limit.quantity for limit, (_, x) in pairs if x is not _Outcome.MET)
        names = test._modelled.intersection(problem.scope.statistics_behind(*unproved))
        return any(
            _is_refuted(test._estimates[name], problem.statistics[name], self._filled(name, side))
            for name in names
            for side in (-1, 1)
        )

    def _filled(self, name: str, side: int) -> Floats:
        """With each failed run at that end. Left open, even many would contradict nothing."""
        statistic = self._problem.statistics[name]
        ends = {PROBABILITY: max(side, 0), QUANTILE: side * 1e100}  # infinities would give NaN
        values = self._column(statistic)
        return np.where(np.isnan(values), ends.get(statistic.kind, math.nan), values)

    def _column(self, statistic: Statistic) -> Floats:
        samples = self._quantities.with_runs_for(statistic, self.samples)
        return samples.values[:, self._quantities.columns[statistic.argument]]

    @property
    def _every_statistic(self) -> list[Statistic]:
        return [*self._problem.statistics.values(), *self._quantities.bare.values()]

    def _contradicts(self, limit: Limit, outcome: _Outcome) -> bool:
        problem, quantity = self._problem, limit.quantity
        varies = problem.scope.varies_by_run(quantity)
        if varies or math.isnan(self._interval(quantity, self._estimates).value):
            return outcome is _Outcome.MISSED
        own = {name: problem.statistics[name] for name in problem.scope.statistics_behind(quantity)}
        for side in -1, 1:
            each = {
                n: sample_estimate(x, self._filled(n, side), self._risk) for n, x in own.items()
            }
            found = self._interval(quantity, each)
            if found.high < limit.low or found.low > limit.high:
                return True
        return False

    def _estimate(self, name: str, statistic: Statistic) -> Estimate:
        values = self._column(statistic)
        risk = self._risk if name in self._required else self._problem.risk / 2
        return UNKNOWN if statistic.kind == SOBOL else sample_estimate(statistic, values, risk)

    def _bounded(self, limit: Limit) -> tuple[float, _Outcome]:
        estimate = self._interval(limit.quantity, self._estimates)
        names = self._problem.scope.statistics_behind(limit.quantity)
        counts = (self._count(self._problem.statistics[name], False) for name in names)
        if not (count := min(counts, default=math.inf)):
            return math.nan, _Outcome.OPEN
        if not limit.margin(estimate.value) >= 0:
            return estimate.value, _Outcome.MISSED
        if count >= self.planned and self._holds(limit, estimate):
            return min(estimate.low, estimate.high, key=limit.margin), _Outcome.MET
        return estimate.value, _Outcome.OPEN
