"""First-order and total Sobol indices of a cheap function, by Saltelli's and Jansen's estimators.

With correlated inputs they are Kucherenko's. The first-order index Var E(y | x) / Var y then
includes what an input explains through the others. The total index E Var(y | others) / Var y is
what the others cannot explain, so it may be the smaller of the two.
"""

import math
from collections.abc import Callable

import numpy as np

from simscout.problem.variation import Variation
from simscout.server.models.cube import Floats


def sobol_indices(
    response: Callable[[Floats], Floats], variation: Variation, points: Floats, noise: float = 0
) -> Floats:
    """A row of first-order indices, and one of total ones.

    `response` takes rows of independent normal scores, and each row of `points` holds two such
    samples. `noise` is a further variance, which no input explains.
    """
    first, second = np.hsplit(points, 2)
    at_first, at_second = response(first), response(second)
    both = np.concatenate([at_first, at_second])
    variance, indices = both.var() + noise, np.zeros((2, len(variation)))
    if variance <= (1e-12 * both.mean()) ** 2:
        return indices

    def changes_along(direction: Floats) -> Floats:
        """In the response, as the first sample takes its part in that direction from the second."""
        steps = (second - first) @ direction / (direction @ direction)
        return response(first + np.outer(steps, direction)) - at_first

    # Along a row of the factor, one input moves and the others follow it. Along a column of its
    # inverse, that input moves alone. Without correlation the two are the same.
    factor = np.array(variation.correlated(list(np.eye(len(variation)))))
    for i, (together, alone) in enumerate(zip(factor, np.linalg.inv(factor).T, strict=True)):
        changes = changes_along(alone)
        indices[1, i] = np.square(changes).mean() / 2
        if not np.array_equal(together, alone):
            changes = changes_along(together)
        indices[0, i] = ((at_second - both.mean()) * changes).mean()
    return np.asarray((indices / variance).clip(0, 1))


def index_error(indices: Floats, model_error: float) -> float:
    """The most by which a model's error, as a share of the deviation, can change any index.

    An index is the squared cosine of the angle between the function and a subspace, and an error
    of that size turns the function by at most its arcsine.
    """
    angles, turn = np.arccos(np.sqrt(indices)), math.asin(min(model_error, 1))
    turned = np.clip([angles - turn, angles + turn], 0, math.pi / 2)
    return float(np.abs(np.cos(turned) ** 2 - indices).max())
