"""First-order and total Sobol indices of a surrogate, by the estimators of Saltelli and Jansen.

With correlated inputs they are Kucherenko's. The first-order index Var E(y | x) / Var y then
includes what an input explains through the others. The total index E Var(y | others) / Var y is
what the others cannot explain, so it may be the smaller of the two.
"""

import math

import numpy as np
from numpy.random import Generator

from simscout.server.methods.estimation.importance_sampling import normal_points
from simscout.server.methods.estimation.surrogate import Surrogate
from simscout.server.models.cube import Floats

_WORK, _PRECISE_WORK = 2e6, 1e8
"""Kernel evaluations."""


def sobol_indices(surrogate: Surrogate, is_precise: bool, rng: Generator) -> Floats:
    """A row of first-order indices, and one of total ones. Noise has a share of the variance."""
    width, cube = surrogate.dimension, surrogate.features.cube
    affordable = (_PRECISE_WORK if is_precise else _WORK) / (len(surrogate.measured) * (width + 2))
    size = 2 ** int(np.clip(math.log2(affordable), 11 if width <= 10 else 9, 14))
    first, second = map(cube.correlated, np.hsplit(normal_points(2 * width, size, rng), 2))
    correlation = cube.correlated(np.eye(width)).T @ cube.correlated(np.eye(width))
    precision = np.linalg.inv(correlation)

    def outputs(scores: Floats) -> Floats:
        return surrogate.model.posterior(surrogate.features.of_scores(scores)).means

    means = outputs(first)
    at_first, at_second = surrogate.arguments(means), surrogate.arguments(outputs(second))
    noisy = surrogate.arguments(means + surrogate.noise * rng.normal(size=means.shape))
    both = np.concatenate([at_first, at_second])
    variance, indices = both.var() + (noisy - at_first).var(), np.zeros((2, width))
    if variance <= (1e-12 * both.mean()) ** 2:
        return indices
    for i, axis in enumerate(np.eye(width)):
        # The first sample with this input redrawn given the others. Then with this input taken
        # from the second sample, and the others following it: without correlation, the same.
        redrawn = first + np.outer((second - first) @ precision[i] / precision[i, i], axis)
        changes = surrogate.arguments(outputs(redrawn)) - at_first
        indices[1, i] = np.square(changes).mean() / 2
        if np.count_nonzero(correlation[i]) > 1:
            swapped = first + np.outer((second - first)[:, i], correlation[i])
            changes = surrogate.arguments(outputs(swapped)) - at_first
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
