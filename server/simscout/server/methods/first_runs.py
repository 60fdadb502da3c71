"""The runs of the designs that are proposed before there is a model to choose them."""

import numpy as np

from simscout.problem.problem import Problem
from simscout.server.methods.history import History
from simscout.server.methods.method import RunRequest


def first_runs(history: History, count: int) -> list[RunRequest]:
    """For `count` new points, in the first corner that the goal reads, at the cheapest fidelity.

    Each gets the cheapest of the benches that the goal may need. The first also gets every bench
    that has not been asked for, since only a run shows what a bench reports. Likewise, it gets a
    corner for each metric that the goal reads only in other corners.
    """
    if (runs := history.runs) is None:
        return []
    plan = history.problem.plan
    costs = np.array([bench.cost for bench in plan.benches.values()])
    is_needed = runs.sources.any(axis=1)
    is_cheapest = is_needed & (costs == costs.min(where=is_needed, initial=np.inf))
    is_cheapest[0] |= not is_needed.any()
    is_new = ~np.isin(np.arange(len(costs)), runs.benches)
    first, *others = _first_corners(history.problem)
    corners = [first, *(corner for corner in others if corner not in runs.corners)]
    return [
        RunRequest(len(history) + point, bench, corner, 0)
        for point in range(count)
        for corner in (corners if point == 0 else [first])
        for bench in np.flatnonzero(is_cheapest | (is_new & (point == 0))).tolist()
    ]


def affordable_designs(history: History, count: int) -> int:
    """Of `count` such designs, as many as leave `max_runs` enough to verify the first design.

    Nothing is kept for one that has missed a limit or failed, or that `max_runs` cannot verify.
    """
    problem, runs = history.problem, history.runs
    if runs is None or not len(history) or np.isinf(history.runs_left) or history.failed[0]:
        return count
    is_needed = np.asarray(runs.sources.any(axis=1))
    is_final = (runs.trials == 0) & (runs.fidelities == len(problem.plan.fidelities) - 1)
    lacking = is_needed.sum() * len(problem.plan.corners) - is_needed[runs.benches[is_final]].sum()
    spare = history.runs_left // problem.replicates - lacking
    pairs = zip(problem.limits, history.quantities[0], strict=True)
    if spare < 0 or any(limit.margin(quantity) < 0 for limit, quantity in pairs):
        return count
    spare = max(spare - is_needed.sum(), 0)  # for the repeat that confirms it
    return max(n for n in range(count + 1) if len(first_runs(history, n)) <= spare)


def _first_corners(problem: Problem) -> list[int]:
    """The first corner in which each metric is read. For bare names that is the nominal one."""
    numbers = {name: number for number, name in enumerate(problem.plan.corners)}
    firsts: dict[str, int] = {}
    for corner, name in problem.scope.places.values():
        number = numbers.get(corner, 0)
        firsts[name] = min(firsts.get(name, number), number)
    return sorted(set(firsts.values())) or [0]
