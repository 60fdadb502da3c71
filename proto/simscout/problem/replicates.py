"""Several runs of one point, as the one result by which it is judged."""

import statistics
from collections.abc import Sequence

from simscout.problem.expression import Name
from simscout.problem.problem import Problem
from simscout.problem.trial import Metrics, Value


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


def _average(values: Sequence[Value | None], is_label: bool) -> Value | None:
    if None in values:
        return None
    numbers = [x for x in values if isinstance(x, int | float) and not isinstance(x, bool)]
    if is_label or len(numbers) < len(values) or len(set(numbers)) == 1:
        return statistics.mode(values)
    return float(statistics.mean(numbers))
