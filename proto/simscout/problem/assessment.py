"""Whether a trial is feasible and how it ranks. Every method and view takes it from here."""

import contextlib
import math
import statistics
import sys
from collections.abc import Container, Sequence
from dataclasses import asdict, dataclass, replace

from simscout.problem.errors import SpecError
from simscout.problem.goals.expression import Name, Values
from simscout.problem.goals.goals import Limit, Requirement, number
from simscout.problem.problem import Problem
from simscout.problem.trial import Metrics, Point, Trial, Value

# One missing limit outweighs any number of limits that were merely missed.
_WORST_MISS = 1e6
_MISSING = 1e9
_ALL_LEFT_OUT = 1e3
"""The violation of a design with no run at the last fidelity. With some it gains less than 1."""


@dataclass(frozen=True, slots=True)
class Assessment:
    values: dict[str, Value | None]
    """The parameters, the measured metrics that expressions use, and the derived metrics."""
    quantities: tuple[float, ...]
    """For each of the problem's limits; NaN if missing."""
    costs: tuple[float, ...]
    """For each objective; less is better; NaN if missing."""
    violation: float
    """The summed share by which limits are missed. It is 0 exactly when all requirements hold."""
    label: Value | None
    met: tuple[bool, ...]
    """For each requirement."""

    @property
    def feasible(self) -> bool:
        return self.violation == 0

    @property
    def rank(self) -> tuple[float, ...]:
        """Sorts the best trial first: by violation, then by each objective in turn."""
        return self.violation, *(math.inf if math.isnan(cost) else cost for cost in self.costs)


def assess(problem: Problem, parameters: Point, metrics: Metrics) -> Assessment:
    """For one value of each metric."""
    values = problem.scope.values(parameters, metrics)
    quantities = tuple(number(limit.quantity.evaluate(values)) for limit in problem.limits)
    met = tuple([requirement.is_met(values) for requirement in problem.requirements])
    costs = tuple(number(objective.cost.evaluate(values)) for objective in problem.objectives)
    violation = 0.0 if all(met) else total_violation(problem, quantities)
    return Assessment(values, quantities, costs, violation, label_of(problem, values), met)


def assess_trial(problem: Problem, trial: Trial) -> Assessment:
    """For a trial from the server, which has seen each of its runs."""
    assessment = assess(problem, trial.parameters, trial.metrics)
    if not (verdict := trial.verdict):
        return assessment
    violation = 0.0 if all(verdict.met) else total_violation(problem, verdict.quantities)
    return replace(assessment, violation=violation, **asdict(verdict))


def total_violation(
    problem: Problem,
    quantities: Sequence[float],
    left_out: Container[int] = (),
    share_left_out: float = 0,
) -> float:
    """For a design that is not feasible. The limits `left_out` are not missing, but not yet run."""
    violation = sys.float_info.min + (_ALL_LEFT_OUT if share_left_out == 1 else share_left_out)
    for index, (limit, quantity) in enumerate(zip(problem.limits, quantities, strict=True)):
        if not math.isnan(quantity):
            violation += min(limit.violation(quantity), _WORST_MISS)
        elif index not in left_out:
            violation += _MISSING
    return violation


def label_of(problem: Problem, values: Values) -> Value | None:
    if problem.map:
        with contextlib.suppress(SpecError):  # the study reports it; the trial gets no label
            return problem.map.label(values)
    return None


def quantities_of(
    problem: Problem, requirement: Requirement, assessment: Assessment
) -> list[tuple[Limit, float]]:
    """The requirement's limits, each with its quantity, which is NaN if missing."""
    before = problem.requirements[: problem.requirements.index(requirement)]
    own = assessment.quantities[sum(len(other.limits) for other in before) :]
    return list(zip(requirement.limits, own, strict=False))


def tightest(
    problem: Problem, requirement: Requirement, assessment: Assessment
) -> tuple[Limit, float | None]:
    """The limit that is missed most, or else one with no value, or else that of least margin."""

    def room(pair: tuple[Limit, float]) -> tuple[float, bool]:
        return (0, False) if math.isnan(pair[1]) else (pair[0].margin(pair[1]), True)

    limit, quantity = min(quantities_of(problem, requirement, assessment), key=room)
    return limit, None if math.isnan(quantity) else quantity


def combined(problem: Problem, runs: Sequence[Metrics]) -> Metrics:
    """The mean of numbers, and the commonest of labels.

    A metric that one run lacks is missing: the mean of the others would flatter the design.
    """
    bound = problem.map.labels if problem.map else ()
    labels = {expression.name.lower() for expression in bound if isinstance(expression, Name)}
    return {
        name: _average([run.get(name) for run in runs], name.lower() in labels)
        for name in dict.fromkeys(name for run in runs for name in run)
    }


def agree(first: Value | None, second: Value | None, tolerance: float) -> bool:
    """Whether two results differ by no more than that share: for lists, of the largest entry."""
    if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
        room = tolerance * max(map(abs, filter(None, first)), default=0)
        pairs = zip(first, second, strict=True)
        return all(a == b if a is None or b is None else abs(a - b) <= room for a, b in pairs)
    if isinstance(first, int | float) and isinstance(second, int | float):
        return math.isclose(first, second, rel_tol=tolerance)
    return first == second


def _mean_of_entries(entries: Sequence[float | None]) -> float | None:
    known = [x for x in entries if x is not None]
    return math.fsum(x / len(known) for x in known) if len(known) == len(entries) else None


def _average(values: Sequence[Value | None], is_label: bool) -> Value | None:
    if None in values:
        return None
    if lists := [x for x in values if isinstance(x, tuple)]:
        if len(lists) < len(values) or len(set(map(len, lists))) > 1:
            return None
        return tuple(map(_mean_of_entries, zip(*lists, strict=True)))
    numbers = [x for x in values if isinstance(x, int | float) and not isinstance(x, bool)]
    if is_label or len(numbers) < len(values) or len(set(numbers)) == 1:
        return statistics.mode(values)
    return float(statistics.mean(numbers))
