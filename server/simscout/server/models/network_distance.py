"""How unlike two networks are, whatever the names of their nodes and the order of their parts."""

import numpy as np
from numpy.typing import NDArray

from simscout.problem.network import Network

_Floats = NDArray[np.float64]
_Part = tuple[str, tuple[tuple[str, int], ...], float]


def network_distances(network: Network, rows: _Floats, row: _Floats) -> _Floats:
    """The mean cost, from 0 to 1, of the best matching of each row's parts to those of `row`.

    A part with no partner of its type costs 1. A pair costs half the share of terminals that
    differ, plus half the gap between its values. A free node is known by its number of terminals.
    """
    from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

    distances = np.full(len(rows), np.nan)
    if np.isnan(row).any():
        return distances
    ours = _described(network, row)
    for index in np.flatnonzero(~np.isnan(rows).any(axis=1)):
        theirs = _described(network, rows[index])
        costs = np.array([[_cost(network, a, b) for b in theirs] for a in ours], ndmin=2)
        matched = costs[linear_sum_assignment(costs)]
        distances[index] = 1 - (1 - matched).sum() / max(len(ours), len(theirs), 1)
    return distances


def _described(network: Network, units: _Floats) -> list[_Part]:
    parts = network.parts_at(units.tolist())
    ends = [node for part in parts for node in part.nodes]
    marks = {node: (node, 0) if node in network.fixed else ("", ends.count(node)) for node in ends}
    return [
        (p.type, tuple(marks[node] for node in p.nodes), network.types[p.type].unit_of(p.value))
        for p in parts
    ]


def _cost(network: Network, first: _Part, second: _Part) -> float:
    (kind, ends, value), (other_kind, other_ends, other_value) = first, second
    if kind != other_kind:
        return 1
    ways = [other_ends, other_ends[::-1]] if kind in network.unordered else [other_ends]
    moved = min(sum(a != b for a, b in zip(ends, way, strict=True)) for way in ways)
    return (moved / len(ends) + abs(value - other_value)) / 2
