"""The part of the unit cube in which the next point is sought."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from simscout.problem.space import Scalar
from simscout.server.models.cube import Cube, Floats


@dataclass(frozen=True)
class Box:
    """Its faces lie on levels along discrete axes. A category is either fixed or free."""

    cube: Cube
    low: Floats
    high: Floats

    def place(self, shares: Floats) -> Floats:
        """Rows of the unit cube, shrunk into the box so that each level gets an equal share."""
        low, high = self.low - self.cube.cells / 2, self.high + self.cube.cells / 2
        return np.clip(self.cube.snap(low + shares * (high - low)), self.low, self.high)

    def sample(self, count: int, rng: Generator) -> Floats:
        return self.place(rng.random((count, self.cube.dimension)))


def box_around(cube: Cube, centre: Floats, radius: float, rng: Generator) -> Box:
    """A box whose every face is at a random distance from `centre`, of at most `radius`.

    A MILP's solution tends to lie on faces, so random ones give distinct points for parallel
    asks, and data that vary in all directions.
    """
    reach = radius * rng.random((2, cube.dimension))
    # Rounding at random gives even a small box an occasional step to the next level.
    cells = np.where(cube.cells > 0, cube.cells, 1)
    levels = np.floor(reach / cells + rng.random(reach.shape))
    below, above = np.where(cube.cells > 0, levels * cells, reach)
    free = cube.categorical & (rng.random(cube.dimension) < 2 * radius)
    below, above = (np.where(cube.categorical, free, side) for side in (below, above))
    return Box(cube, *cube.snap(np.array([centre - below, centre + above])))


def box_by_value(cube: Cube, centre: Floats, share: float) -> Box:
    """The paper's box: each parameter within `share` of its own value at `centre`."""
    faces = np.array([np.zeros(cube.dimension), np.ones(cube.dimension)])
    values = cube.to_point(centre)
    for parameter in cube.problem.parameters:
        value, axis = values[parameter.name], cube.columns[parameter.name].start
        # 0 has no neighbourhood by share.
        if isinstance(parameter, Scalar) and not isinstance(value, str) and value:
            reach = share * abs(value)
            faces[:, axis] = parameter.to_unit(value - reach), parameter.to_unit(value + reach)
    return Box(cube, *cube.snap(faces))
