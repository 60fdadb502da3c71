"""Checking a result's lists against what its study does with them."""

from dataclasses import replace

from simscout.problem.problem import Problem
from simscout.problem.trial import Outcome


def with_checked_lists(problem: Problem, outcome: Outcome) -> Outcome:
    """A list where an expression needs one value is missing, and the reason says so."""
    lists = {name: x for name, x in outcome.metrics.items() if type(x) is tuple}
    if not lists:
        return outcome
    used = set(map(problem.unit_key, problem.scope.measured))
    faults = {
        name: f"{name} is a list of {len(values):,} values, and the study needs one number"
        for name, values in lists.items()
        if problem.unit_key(name) in used
    }
    reason = "; ".join(filter(None, [*faults.values(), outcome.reason]))
    return replace(outcome, metrics={**outcome.metrics, **dict.fromkeys(faults)}, reason=reason)
