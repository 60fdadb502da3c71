"""Crossover and mutation of rows of the unit cube."""

import numpy as np
from numpy.random import Generator

from simscout.server.models.cube import Cube, Flags, Floats

# Distribution indices: the higher, the closer a child stays to its parents.
_CROSSOVER_INDEX = 15
_MUTATION_INDEX = 20


def cross(mothers: Floats, fathers: Floats, genes: Flags, blend: Flags, rng: Generator) -> Floats:
    """A child for each pair, with the mother's values except at `genes`.

    There it takes the father's value or, on the `blend` axes, one near either parent's
    (simulated binary crossover).
    """
    chance = rng.random(mothers.shape)
    spread = np.where(chance < 0.5, 2 * chance, 0.5 / (1 - chance)) ** (1 / (_CROSSOVER_INDEX + 1))
    spread *= rng.choice([-1, 1], size=mothers.shape)
    blended = np.clip((mothers + fathers + spread * (fathers - mothers)) / 2, 0, 1)
    return np.where(genes, np.where(blend, blended, fathers), mothers)


def choose_mutations(
    cube: Cube,
    children: Floats,
    mothers: Floats,
    fathers: Floats,
    chance: float | None,
    rng: Generator,
) -> Flags:
    """Each gene by `chance`: by default one gene a child, with a network as one gene."""
    genes = cube.dimension - sum(len(network.axes) - 1 for network in cube.problem.networks)
    mutated = rng.random(children.shape) < (min(1 / genes, 0.5) if chance is None else chance)
    # A copy of a parent would waste a simulation, so one of its genes always mutates.
    copies = (children == mothers).all(axis=1) | (children == fathers).all(axis=1)
    copies &= ~mutated.any(axis=1)
    mutated[copies, rng.integers(cube.dimension, size=copies.sum())] = True
    return mutated


def mutate(cube: Cube, rows: Floats, genes: Flags, rng: Generator) -> Floats:
    """Polynomial mutation of `genes`. A category is drawn afresh, having no neighbours."""
    chance = rng.random(rows.shape)
    step = 1 - chance ** (1 / (_MUTATION_INDEX + 1))
    # A step within a level's own cell would change nothing.
    step = np.maximum(step, cube.cells) * rng.choice([-1, 1], size=rows.shape)
    return np.where(genes, np.where(cube.categorical, chance, np.clip(rows + step, 0, 1)), rows)


def draw_from(pool: Floats, count: int, rng: Generator) -> Floats:
    """Rows in which each gene is that of a random row of `pool`."""
    return np.take_along_axis(pool, rng.integers(len(pool), size=(count, pool.shape[1])), axis=0)
