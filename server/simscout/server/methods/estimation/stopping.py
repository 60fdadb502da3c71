"""What is known of each statistic, and whether that is enough to end the study."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from simscout.problem.goals.expression import Name
from simscout.problem.goals.statistics import Estimate, SobolIndices, Statistic, estimate_of
from simscout.problem.problem import Problem
from simscout.problem.sign_off import limit_status
from simscout.problem.spec_results import Status
from simscout.server.methods.method import State, pack, unpack

TOLERANCE, INDEX_TOLERANCE = 0.05, 0.02
_NEGLIGIBLE = 2e-9
"""A probability below this needs no digits of its own."""
_OPEN = 1.01
"""The least looseness of a statistic that a requirement still waits for."""


@dataclass(frozen=True)
class Finding:
    estimate: Estimate
    looseness: float
    """The interval's reach over the tolerance, so that 1 is tight enough."""
    results: int
    """How many results the study had then."""
    indices: tuple[float, ...] = ()
    """For `sobol`: the first-order indices, and then the total ones."""
    is_hopeless: bool = False
    """No samples that the budget has left could prove its requirement, or give it a value."""

    def packed(self) -> State:
        """JSON has no infinity."""
        own = *vars(self.estimate).values(), self.looseness, self.results, self.is_hopeless
        return pack(np.array([*own, *self.indices], dtype=float))

    @classmethod
    def unpacked(cls, packed: State) -> "Finding":
        value, low, high, looseness, results, is_hopeless, *indices = unpack(packed).tolist()
        estimate = Estimate(value, low, high)
        return cls(estimate, looseness, int(results), tuple(indices), bool(is_hopeless))


def reach(estimate: Estimate) -> float:
    far = max(estimate.high - estimate.value, estimate.value - estimate.low)
    return math.inf if math.isnan(far) else far


def looseness(statistic: Statistic, estimate: Estimate, spread: float, is_sampled: bool) -> float:
    """A value near 0 is measured against `spread`, its argument's standard deviation.

    Within 5% says little of a yield near 1, so the share that fails must be known too: as well as
    that on a surrogate, and to a half from plain samples, where it takes about 20 failures.
    """
    size = max(abs(estimate.value), spread / 2)
    if statistic.kind == "probability":
        size = max(
            min(estimate.value, (1 - estimate.value) * (10 if is_sampled else 1)), _NEGLIGIBLE
        )
    return _ratio(reach(estimate), TOLERANCE * size)


def risk_of(problem: Problem, name: str) -> float:
    """Statistics that one expression combines share the risk."""
    quantities = [limit.quantity for limit in problem.limits]
    quantities += [x for estimand in problem.estimates for x in estimand.expressions.values()]
    groups = (problem.scope.statistics_behind(x) for x in quantities if x != Name(name))
    return problem.risk / max((len(group) for group in groups if name in group), default=1)


@dataclass(frozen=True)
class Standing:
    needs: dict[str, float]
    """The statistics that want more runs, each with its looseness."""
    reason: str
    """Why the study can end, once there are none."""


def standing(
    problem: Problem, findings: Mapping[str, Finding], only_requirements: bool = False
) -> Standing:
    scope, estimates = problem.scope, {name: x.estimate for name, x in findings.items()}
    needs = {name: math.inf for name in problem.statistics if name not in findings}
    if needs:
        return Standing(needs, "")

    def want(name: str, looseness: float) -> None:
        if looseness > 1 and not findings[name].is_hopeless:
            needs[name] = max(needs.get(name, 0), looseness)

    reasons, listed = [], () if only_requirements else problem.table.get("estimate", ())
    limits = [(x, limit_status(problem, x, estimates)) for x in problem.limits]
    unproved = [
        n for x, s in limits if s is not Status.MET for n in scope.statistics_behind(x.quantity)
    ]
    if any(status is Status.MISSED for _, status in limits):
        reasons.append("a requirement is missed")
    elif any(findings[name].is_hopeless for name in unproved):
        reasons.append("the samples that are left cannot prove a requirement")
    elif limits:
        reasons.append("every requirement is met")
        for name in unproved:
            want(name, max(findings[name].looseness, _OPEN))

    for estimand in (x for x in problem.estimates if x.text in listed):
        for expression in estimand.expressions.values():
            names = scope.statistics_behind(expression)
            whole = estimate_of(expression, scope, {}, estimates)
            joint = _ratio(reach(whole), TOLERANCE * abs(whole.value))
            for name in names:
                own = findings[name].looseness
                # A combination that is near 0 settles for parts that are five times as tight.
                want(name, own if expression == Name(name) else min(joint, 5 * own))
    if lacking := [name for name, x in findings.items() if math.isnan(x.estimate.value)]:
        reasons.append(f"{lacking[0]} has no value, as some runs gave none")
    elif listed:
        reasons.append("every estimate is tight enough")
    return Standing(needs, ", and ".join(reasons))


def reported(
    problem: Problem, findings: Mapping[str, Finding]
) -> dict[str, dict[str, Estimate | SobolIndices]]:
    """As `Progress.statistics`."""
    estimates = {name: x.estimate for name, x in findings.items()}
    inputs = [each.name for each in problem.variation.inputs]
    shown: dict[str, dict[str, Estimate | SobolIndices]] = {}
    for estimand in problem.estimates:
        for corner, expression in estimand.expressions.items():
            names = problem.scope.statistics_behind(expression)
            if not findings.keys() >= set(names):
                continue
            result: Estimate | SobolIndices = estimate_of(expression, problem.scope, {}, estimates)
            if indices := findings[names[0]].indices:
                halves = indices[: len(inputs)], indices[len(inputs) :]
                result = SobolIndices(*(dict(zip(inputs, x, strict=True)) for x in halves))
            if isinstance(result, SobolIndices) or not math.isnan(result.value):
                shown.setdefault(estimand.text, {})[corner] = result
    return shown


def _ratio(reach: float, tolerance: float) -> float:
    return reach / tolerance if tolerance > 0 else math.inf if reach else 0
