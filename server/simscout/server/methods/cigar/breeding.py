"""The first generation, and children of parents that are paired at random, as in CHC."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from simscout.server.methods.history import History
from simscout.server.methods.nsga2.structures import Nursery, seed_rows
from simscout.server.methods.nsga2.variation import choose_mutations, cross, mutate
from simscout.server.methods.space_filling import Random
from simscout.server.models.cube import Floats


@dataclass(frozen=True)
class Breeding:
    history: History
    crossover: float
    mutation: float | None

    def seeds(self) -> Floats:
        """The user's own design, and any networks' seed designs."""
        seeds = seed_rows(self._nursery().history)
        return seeds[self.history.cube.allows(seeds)]

    def founders(self, count: int, rng: Generator) -> Floats:
        """Random points, whose networks are mostly mutants of the seed designs."""
        points = Random().propose(self.history, {}, count, rng).points
        return self._nursery().founders(points, rng) if self.history.problem.networks else points

    def children(self, parents: Floats, count: int, rng: Generator) -> Floats:
        """Two-point crossover, which keeps neighbouring genes together, and then mutation."""
        cube, networks = self.history.cube, self.history.problem.networks
        mothers, fathers = parents[rng.integers(len(parents), size=(2, count))]
        first, last = np.sort(rng.integers(cube.dimension, size=(2, count, 1)), axis=0)
        axes = np.arange(cube.dimension)
        crossed = (rng.random((count, 1)) < self.crossover) & (first <= axes) & (axes <= last)
        is_binary = cube.cells == 0.5
        children = cross(mothers, fathers, crossed, ~cube.categorical & ~is_binary, rng)

        mutated = choose_mutations(cube, children, mothers, fathers, self.mutation, rng)
        children = np.where(mutated & is_binary, 1 - children, mutate(cube, children, mutated, rng))
        if not networks:
            return children
        return self._nursery().children(children, list(np.stack([mothers, fathers], axis=1)), rng)

    def _nursery(self) -> Nursery:
        """It is shown no cases, which enter by injection alone."""
        return Nursery(replace(self.history, earlier=()), self.crossover, self.mutation, ())
