"""How a design stands against its goal, in words that the terminal and the report share."""

import math

from simscout.problem.assessment import Assessment
from simscout.problem.goals import Requirement
from simscout.problem.problem import Problem
from simscout.problem.units import show


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def blocking(problem: Problem, assessment: Assessment) -> list[str]:
    return [spec.text for spec in problem.requirements if not spec.is_met(assessment.values)]


def objective_values(problem: Problem, assessment: Assessment) -> list[tuple[str, str]]:
    return [
        (objective.text, show(None if math.isnan(cost) else objective.sign * cost, 5))
        for objective, cost in zip(problem.objectives, assessment.costs, strict=True)
    ]


def spec_figures(requirement: Requirement, assessment: Assessment) -> tuple[str, str, str]:
    """Its value, margin and corner where it is tightest. Any of them may be empty."""
    limit, quantity = requirement.tightest(assessment.values)
    corner = f"in {limit.corner}" if limit.corner else ""
    if quantity is None:
        return "not measured", "", corner
    margin = limit.margin(quantity)
    if limit.is_slack:
        return "", "" if abs(margin) == 1 else f"{margin:+.1%}", corner
    bound = limit.low if quantity - limit.low < limit.high - quantity else limit.high
    room = margin * limit.scale
    share = f" ({room / abs(bound):+.2%})" if bound else ""
    return show(quantity, 5), show(room, 3) + share, corner
