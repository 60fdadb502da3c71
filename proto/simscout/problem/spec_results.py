"""Each spec's result for a design, in each corner and overall, and why it is not met if so."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from enum import StrEnum

from simscout.problem.assessment import Assessment, assess_trial, quantities_of
from simscout.problem.goals.expression import Expression
from simscout.problem.goals.goals import Limit, Requirement
from simscout.problem.problem import Problem
from simscout.problem.trial import RunKey, Trial


class Status(StrEnum):
    """The worst comes first."""

    MISSED = "missed"
    NO_VALUE = "no value"
    """A run that it needs failed, or did not give the metric."""
    NOT_RUN = "not run"
    UNCONFIRMED = "unconfirmed"
    """Every run passed, but the simulator is noisy and they are too few."""
    MET = "met"


@dataclass(frozen=True)
class SpecResult:
    requirement: Requirement
    status: Status
    limit: Limit
    """The tightest. One that was not run counts only if none has a value."""
    quantity: float | None
    corners: dict[str, "SpecResult"] = field(default_factory=dict)
    """Empty if the spec is the same in every corner."""

    @property
    def margin(self) -> float:
        """As `Limit.margin`; infinite without a value."""
        return math.inf if self.quantity is None else self.limit.margin(self.quantity)


def spec_results(problem: Problem, trial: Trial) -> list[SpecResult]:
    """One for each of the problem's requirements."""
    assessment = assess_trial(problem, trial)
    gaps, results = Gaps(problem, trial, assessment), []
    for spec, is_met in zip(problem.requirements, assessment.met, strict=True):
        limits = defaultdict(list)
        for limit, quantity in quantities_of(problem, spec, assessment):
            limits[limit.corner].append((limit, None if math.isnan(quantity) else quantity))
        corners = {}
        for corner, own in limits.items():
            status = Status.MET if is_met else _status(spec, corner, own, assessment, gaps)
            corners[corner] = _tightest([SpecResult(spec, status, *pair) for pair in own])
        if not is_met and all(x.status is Status.MET for x in corners.values()):
            corners = {name: replace(x, status=Status.UNCONFIRMED) for name, x in corners.items()}
        worst = min((x.status for x in corners.values()), key=list(Status).index)
        tightest = _tightest(list(corners.values()))
        results.append(replace(tightest, status=worst, corners={} if "" in corners else corners))
    return results


def with_status(results: list[SpecResult], *statuses: Status) -> list[str]:
    """The texts of the specs that have one of these."""
    return [result.requirement.text for result in results if result.status in statuses]


def blocking(results: list[SpecResult]) -> list[str]:
    """The specs that a design does not meet, unless it is only for want of runs."""
    return with_status(results, Status.MISSED, Status.NO_VALUE)


def is_unconfirmed(results: list[SpecResult]) -> bool:
    """Whether repeats are all that the design's specs lack."""
    return {result.status for result in results} - {Status.MET} == {Status.UNCONFIRMED}


class Gaps:
    """Tells the metrics that a trial lacks for runs left out from those that its runs lack."""

    def __init__(self, problem: Problem, trial: Trial, assessment: Assessment) -> None:
        self._problem, self._values = problem, assessment.values
        self._left_out, self._has_faults = set(trial.left_out), bool(trial.reason)

    def are_not_run(self, expression: Expression) -> bool:
        """Whether it lacks only runs that were left out, or more samples for a statistic."""
        scope = self._problem.scope
        if not self._left_out and not scope.statistics:
            return False
        lacking = [name for name in scope.measured_behind(expression) if self._values[name] is None]
        if not lacking and scope.statistics_behind(expression):
            return not self._has_faults
        return bool(lacking) and all(self._is_not_run(*scope.places[name]) for name in lacking)

    def _is_not_run(self, corner: str, metric: str) -> bool:
        plan = self._problem.plan
        benches = self._problem.metric_benches.get(metric) or plan.benches
        return any(RunKey(x, corner, plan.last_fidelity).label in self._left_out for x in benches)


def _status(
    spec: Requirement,
    corner: str,
    limits: list[tuple[Limit, float | None]],
    assessment: Assessment,
    gaps: Gaps,
) -> Status:
    condition = spec.condition_in(corner)
    if condition.evaluate(assessment.values) is None:
        return Status.NOT_RUN if gaps.are_not_run(condition) else Status.NO_VALUE
    is_outside = any(x is not None and limit.margin(x) < 0 for limit, x in limits)
    if is_outside or not spec.is_met_in(corner, assessment.values):
        return Status.MISSED
    return Status.NO_VALUE if any(x is None for _, x in limits) else Status.MET


def _tightest(results: list[SpecResult]) -> SpecResult:
    """As `assessment.tightest`, but what was not run comes last."""

    def room(result: SpecResult) -> tuple[float, bool]:
        is_lacking = result.quantity is None and result.status is not Status.NOT_RUN
        return (0, False) if is_lacking else (result.margin, True)

    return min(results, key=room)
