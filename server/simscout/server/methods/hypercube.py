"""Latin hypercubes: each axis is cut into as many slices as there are points, one in each."""

from functools import lru_cache

import numpy as np

from simscout.server.methods.sobol import sobol_points
from simscout.server.models.cube import Floats

_MOST_AXES = 1000
"""Beyond these the discrepancy would overflow."""
_MOST_COMPARED = 256
_MOST_WORK = 1_000_000
"""Pairs of points, times axes, times designs compared."""


@lru_cache(maxsize=16)
def latin_hypercube(dimension: int, size: int, seed: int, optimize: bool) -> Floats:
    """An optimised one has the order of Sobol points along each axis, and is the best of many."""
    rng = np.random.default_rng(seed)
    optimize = optimize and dimension <= _MOST_AXES
    count = int(np.clip(_MOST_WORK // (size**2 * dimension), 1, _MOST_COMPARED)) if optimize else 1
    run = 1 << (size - 1).bit_length()  # Sobol points are even only from a power of 2 on
    orders = (
        sobol_points(dimension, seed, 0, count * run) if optimize else rng.random((run, dimension))
    )
    slices = orders.reshape(count, run, dimension)[:, :size].argsort(axis=1).argsort(axis=1)
    designs = (slices + rng.random(slices.shape)) / size
    return np.array(designs[_discrepancies(designs).argmin() if count > 1 else 0])


def _discrepancies(designs: Floats) -> Floats:
    """Each design's squared centred discrepancy (Hickernell, 1998), less a constant."""
    centred = designs - 0.5
    away = np.abs(centred)
    apart = np.abs(centred[:, :, None] - centred[:, None])
    pairs = 1 + (away[:, :, None] + away[:, None] - apart) / 2
    singles = 1 + (away - away**2) / 2
    return np.asarray(pairs.prod(axis=3).mean(axis=(1, 2)) - 2 * singles.prod(axis=2).mean(axis=1))
