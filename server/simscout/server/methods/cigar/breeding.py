"""Children of parents that are paired at random, as in CHC, where selection is all in survival."""

import numpy as np
from numpy.random import Generator

from simscout.server.methods.nsga2.variation import cross, mutate
from simscout.server.models.cube import Cube, Floats


def breed(
    cube: Cube, parents: Floats, count: int, crossover: float, mutation: float, rng: Generator
) -> Floats:
    """Two-point crossover, which keeps neighbouring genes together, and then mutation."""
    mothers, fathers = parents[rng.integers(len(parents), size=(2, count))]
    first, last = np.sort(rng.integers(cube.dimension, size=(2, count, 1)), axis=0)
    genes = np.arange(cube.dimension)
    crossed = (rng.random((count, 1)) < crossover) & (first <= genes) & (genes <= last)
    is_binary = cube.cells == 0.5
    children = cross(mothers, fathers, crossed, ~cube.categorical & ~is_binary, rng)

    mutated = rng.random(children.shape) < mutation
    # A copy of a parent would waste a simulation, so one of its genes always mutates.
    copies = (children == mothers).all(axis=1) | (children == fathers).all(axis=1)
    copies &= ~mutated.any(axis=1)
    mutated[copies, rng.integers(cube.dimension, size=copies.sum())] = True
    return np.where(mutated & is_binary, 1 - children, mutate(cube, children, mutated, rng))
