"""Where a Pareto front can be improved."""

import numpy as np
from numpy.random import Generator

from simscout.server.models.cube import Floats, Indices

_OF_ALL_TRIALS = 0.3
_LEAST_MARGIN, _MOST_MARGIN = 0.25, 25.0
"""How far beyond its ends a front is worth extending, in extents. Always near, the search would
miss a separate part, and always far it would keep to the ends. So it is drawn, with a long tail."""


def extent(front: Floats, seen: Floats) -> Floats:
    """The front's size in each objective. While it is small, all costs `seen` stand in."""
    spreads = np.subtract(*np.nanquantile(np.vstack([front, seen]), [0.9, 0.1], axis=0))
    least = 1e-3 * np.abs(front).max(axis=0) + 1e-100
    return np.asarray(np.max([np.ptp(front, axis=0), _OF_ALL_TRIALS * spreads, least], axis=0))


def openings(
    front: Floats, extent: Floats, firsts: Indices, rng: Generator
) -> tuple[Floats, Indices, Indices]:
    """Beside each of the points `firsts`, a corner of the region that the front does not beat.

    Costs below a corner in every objective are a gain, and the volume between is its size. Each
    is found by worsening one objective after another until a point of the front is in the way.
    Both points are given too. Some corners repeat, in place of those that no cost could be below.
    """
    margin = _LEAST_MARGIN / max(rng.random() ** 2, _LEAST_MARGIN / _MOST_MARGIN)
    worst = front.max(axis=0) + margin * extent
    corners, neighbours = front[firsts], firsts
    searches = np.arange(len(firsts))
    for objectives in rng.random(corners.shape).argsort(axis=1).T:
        beats = front < corners[:, None]
        beats[searches, :, objectives] = True
        walls = np.where(beats.all(axis=2), front[:, objectives].T, np.inf)
        wall, blockers = walls.min(axis=1), walls.argmin(axis=1)
        corners[searches, objectives] = np.minimum(wall, worst[objectives])
        neighbours = np.where(np.isfinite(wall) & (blockers != firsts), blockers, neighbours)
    is_open = (corners > _floors(front, extent)).all(axis=1)
    kept = np.resize(searches[is_open], len(searches)) if is_open.any() else searches
    return corners[kept], firsts[kept], neighbours[kept]


def _floors(front: Floats, extent: Floats) -> Floats:
    """A cost that several designs bring to exactly 0 goes no lower, whatever a model expects."""
    dust = 1e-9 * extent
    is_floored = ((front < dust).sum(axis=0) > 1) & (front > -dust).all(axis=0)
    return np.where(is_floored & (front > dust).any(axis=0), dust, -np.inf)
