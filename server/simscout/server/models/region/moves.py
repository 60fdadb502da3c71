"""Random moves that keep equalities, and the Metropolis walk that is made of them.

The walk's target is the uniform distribution given that the rules hold. On an equality g = 0 that
is the limit of |g| < ε, whose density along the free axes is 1 / |det ∂g/∂(dependent axes)|.
"""

import numpy as np
from numpy.random import Generator

from simscout.server.models.cube import Floats, Indices
from simscout.server.models.region.rules import Comparison, Rules

_NEWTON_STEPS = 10


class Dependents:
    """A random choice of one continuous axis for each independent equality, to solve it for."""

    def __init__(self, rules: Rules, rng: Generator) -> None:
        self._rules, columns = rules, []
        self._equalities: list[Comparison] = []
        slopes = rules.equality_slopes.copy() if rules.equalities else np.empty((0, 0))
        sizes = np.abs(slopes).max(axis=1, initial=0)
        for equality, row, size in zip(rules.equalities, slopes, sizes, strict=True):
            if np.abs(row).max() > 1e-5 * size:  # Gaussian elimination, with random pivots
                pivot = (np.abs(row) * rng.random(len(row)) ** 4).argmax()
                slopes -= np.outer(slopes[:, pivot], row / row[pivot])
                self._equalities.append(equality)
                columns.append(rules.continuous[pivot])
        self.columns: Indices = np.array(columns, dtype=np.intp)
        self.free = np.delete(np.arange(len(rules.axes)), self.columns)

    def solved(self, units: Floats) -> Floats:
        """By Newton's method. A row with no solution in the cube breaks the rules."""
        units, rows = units.copy(), np.arange(len(units) if self._equalities else 0)
        for _ in range(_NEWTON_STEPS):
            if not len(rows):
                break
            gaps, jacobians = self._rules.linearized(self._equalities, units[rows], self.columns)
            is_open = (np.abs(gaps).max(axis=1) > 1e-14) & (self._volumes(jacobians) > 0)
            rows, place = rows[is_open], np.ix_(rows[is_open], self.columns)
            steps = np.linalg.solve(jacobians[is_open], gaps[is_open, :, None])[..., 0]
            old = units[place]
            units[place] = np.clip(old - np.nan_to_num(steps), 0, 1)
            rows = rows[np.abs(units[place] - old).max(axis=1) > 1e-13]
        return units

    def densities(self, units: Floats) -> Floats:
        if not self._equalities:
            return np.ones(len(units))
        jacobians = self._rules.linearized(self._equalities, units, self.columns)[1]
        return np.asarray(1 / self._volumes(jacobians).clip(1e-200))

    @staticmethod
    def _volumes(jacobians: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(np.nan_to_num(np.abs(np.linalg.det(jacobians)), posinf=0))


def moved(rules: Rules, units: Floats, free: Indices, others: Floats, rng: Generator) -> Floats:
    """A symmetric proposal for each row, of one of four kinds, along the `free` axes.

    One axis moves; two move in any directions, which can keep a sum; two swap; or all move by the
    difference of two `others` (ter Braak, 2006), which follows a thin region or a lattice.
    """
    new, rows, count = units.copy(), np.arange(len(units)), len(units)
    if not len(free):
        return new
    kinds, (first, second) = rng.integers(4, size=count), rng.choice(free, (2, count))
    lengths = 10 ** rng.uniform(-3, 0, count)
    levels = np.where(rng.random(count) < 0.5, 1, np.ceil(lengths * rules.sizes[first]).clip(1))
    for axes, is_moved in (first, kinds < 2), (second, kinds == 1):
        sizes = rules.sizes[axes]
        steps = np.where(sizes > 0, levels / sizes.clip(1), lengths) * rng.choice([-1, 1], count)
        new[rows, axes] += steps * is_moved
    swaps = np.flatnonzero(kinds == 2)
    new[swaps, first[swaps]] = units[swaps, second[swaps]]
    new[swaps, second[swaps]] = units[swaps, first[swaps]]
    jumps = np.flatnonzero(kinds == 3)
    ends = rules.snap(others[rng.integers(len(others), size=(2, len(jumps)))])
    shares = np.where(rng.random(len(jumps)) < 0.3, 1, np.sqrt(lengths[jumps]))
    new[np.ix_(jumps, free)] += shares[:, None] * (ends[0] - ends[1])[:, free]
    return new


def walk(
    rules: Rules, units: Floats, steps: int, rng: Generator, others: Floats | None = None
) -> Floats:
    """Allowed rows, each some steps from its start. Without `others`, they guide one another."""
    for _ in range(steps):
        dependents = Dependents(rules, rng)
        new = moved(rules, units, dependents.free, units if others is None else others, rng)
        new = dependents.solved(new)
        before, after = np.split(dependents.densities(np.vstack([units, new])), 2)
        is_accepted = rules.holds(new) & (rng.random(len(units)) * before < after)
        units = np.where(is_accepted[:, None], new, units)
    return units
