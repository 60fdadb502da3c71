"""NSGA-II's order among trials: by shortfall, then by Pareto front, then by crowding."""

import numpy as np
from numpy.random import Generator

from simscout.server.methods.history import History
from simscout.server.models.cube import Floats, Indices


def survivors(history: History, rows: Indices, size: int) -> Indices:
    """The fittest `size` of `rows`, in order."""
    ordered = fittest_first(history, rows)
    # Close neighbours all look crowded, and dropping them at once would tear a hole in the front.
    while len(ordered) > size:
        ordered = fittest_first(history, ordered[: size + (len(ordered) - size) // 2])
    return ordered


def fittest_first(history: History, rows: Indices) -> Indices:
    """`rows` in order. Feasible trials beat the others, which rank by how far they miss."""
    fronts = np.full(len(rows), np.inf)
    room = np.zeros(len(rows))
    costs = history.costs[rows]
    comparable = history.feasible[rows] & ~np.isnan(costs).any(axis=1)
    if costs.shape[1] == 1:
        fronts[comparable] = costs[comparable, 0]
    elif costs.size and comparable.any():
        import moocore  # only here, for a quicker start

        fronts[comparable] = moocore.pareto_rank(costs[comparable])
        for front in np.unique(fronts[comparable]):
            room[fronts == front] = crowding_distance(costs[fronts == front])
    return rows[np.lexsort([-room, fronts, history.shortfall[rows]])]


def crowding_distance(costs: Floats) -> Floats:
    """The room between each member of a front and its neighbours. The ends have infinite room."""
    distance = np.zeros(len(costs))
    for column in costs.T:
        order = np.argsort(column, kind="stable")
        ordered = column[order]
        if ordered[-1] > ordered[0]:
            distance[order[1:-1]] += (ordered[2:] - ordered[:-2]) / (ordered[-1] - ordered[0])
            distance[order[[0, -1]]] = np.inf
    return distance


def tournaments(ordered: Indices, size: int, count: int, rng: Generator) -> Indices:
    """The winners of `count` contests among `size` random members, given fittest first."""
    winners: Indices = ordered[rng.integers(len(ordered), size=(count, size)).min(axis=1)]
    return winners
