"""The requirements of a study that only estimates, judged by the intervals of its statistics."""

import math
from collections.abc import Mapping

from simscout.problem.goals.expression import Name
from simscout.problem.goals.goals import Limit
from simscout.problem.goals.statistics import Estimate, SobolIndices, estimate_of
from simscout.problem.problem import Problem
from simscout.problem.spec_results import SpecResult, Status

Statistics = Mapping[str, Mapping[str, Estimate | SobolIndices]]
"""As `Progress.statistics`."""


def limit_status(problem: Problem, limit: Limit, estimates: Mapping[str, Estimate]) -> Status:
    """Met or missed only if the whole interval is. `estimates` are by flat name."""
    return _judged(problem, limit, estimates)[0]


def by_flat_name(problem: Problem, statistics: Statistics) -> dict[str, Estimate]:
    """The estimates of single statistics."""
    return {
        expression.name: result
        for estimand in problem.estimates
        for corner, expression in estimand.expressions.items()
        if isinstance(expression, Name)
        and isinstance(result := statistics.get(estimand.text, {}).get(corner), Estimate)
    }


def sign_off(problem: Problem, statistics: Statistics) -> list[SpecResult]:
    """For each requirement, its worst limit in any corner."""
    estimates = by_flat_name(problem, statistics)

    def worst(results: list[SpecResult]) -> SpecResult:
        return min(results, key=lambda x: (list(Status).index(x.status), x.margin))

    results = []
    for spec in problem.requirements:
        corners: dict[str, list[SpecResult]] = {}
        for limit in spec.limits:
            status, value = _judged(problem, limit, estimates)
            corners.setdefault(limit.corner, []).append(SpecResult(spec, status, limit, value))
        each = {corner: worst(own) for corner, own in corners.items()}
        x = worst(list(each.values()))
        results.append(SpecResult(spec, x.status, x.limit, x.quantity, {} if "" in each else each))
    return results


def _judged(
    problem: Problem, limit: Limit, estimates: Mapping[str, Estimate]
) -> tuple[Status, float | None]:
    if not estimates.keys() >= set(problem.scope.statistics_behind(limit.quantity)):
        return Status.NO_VALUE, None
    found = estimate_of(limit.quantity, problem.scope, {}, estimates)
    if math.isnan(found.value):
        return Status.NO_VALUE, None
    if found.high < limit.low or found.low > limit.high:
        return Status.MISSED, found.value
    is_inside = limit.low <= found.low and found.high <= limit.high
    return Status.MET if is_inside else Status.UNCONFIRMED, found.value
