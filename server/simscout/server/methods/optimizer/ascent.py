"""Climbing the acquisition from several starts at once.

Near an optimum the model is so sure that the acquisition is a ridge between cliffs, where
first-order methods stall. So, as an interior-point method does, the climb starts on a blurred
version and sharpens it, with damped Gauss-Newton steps.
"""

import numpy as np

from simscout.server.methods.optimizer.acquisition import Acquisition
from simscout.server.models.cube import Floats
from simscout.server.models.metric_model import Beliefs

_MOST_STEPS = 18
_FIRST_DAMPING = 16.0
_SETTLED = 3.0
"""The gain that a step must promise for the blur to linger."""
_TOLERANCE = 0.05


def ascend(
    acquisition: Acquisition, starts: Floats, lows: Floats, highs: Floats, blurs: Floats
) -> tuple[Floats, Floats]:
    """The summits and their worth. `blurs` are distances in the features, one for each start."""
    points = starts
    margins = acquisition.margins(points, with_slopes=True)
    blur = blurs * margins.steepness
    damping = np.full(len(points), _FIRST_DAMPING)
    for step in range(_MOST_STEPS):
        worth = acquisition.worth(points, margins, blur)
        gradients, hessians = worth.derivatives()
        moves = _newton(gradients, hessians, damping, lows - points, highs - points)
        promised = np.abs(np.vecdot(moves, gradients - _times(hessians, moves) / 2))
        is_sharp = not (blur > 0.3 * margins.deviations).any()
        hopes = worth.values + 5 * promised
        if step > 2 and is_sharp and hopes.max() < worth.values.max() + _TOLERANCE:
            break
        reached = acquisition.margins(points + moves, with_slopes=True)
        values = acquisition.worth(points + moves, reached, blur).values
        is_up = values > worth.values
        points = np.where(is_up[:, None], points + moves, points)
        margins = Beliefs(
            *(
                np.where(is_up if new.ndim == 2 else is_up[:, None], new, old)
                for new, old in zip(reached.parts, margins.parts, strict=True)
            )
        )
        eased = np.where(values > worth.values + promised / 2, damping / 4, damping)
        stiffened = np.maximum(3 * damping, promised / (2 * (moves**2).sum(axis=1) + 1e-30))
        damping = np.where(is_up, eased, stiffened)
        blur = blur * np.where(promised < _SETTLED, 0.2, 0.6)
    return points, acquisition.worth(points, margins).values


def _newton(
    gradients: Floats, hessians: Floats, damping: Floats, least: Floats, most: Floats
) -> Floats:
    """A step within the box: an axis that meets a side stays there, and the rest solve again."""
    identity = np.eye(gradients.shape[1])
    floor = damping + 1e-13 * np.trace(hessians, axis1=1, axis2=2)
    hessians = hessians + floor[:, None, None] * identity
    is_held = np.where(gradients > 0, most <= 0, least >= 0)
    moves = np.zeros_like(gradients)
    for _ in range(2):
        held = moves * is_held
        system = np.where(is_held[:, :, None] | is_held[:, None, :], identity, hessians)
        pulls = np.where(is_held, held, gradients - _times(hessians, held))
        wanted = np.linalg.solve(system, pulls[..., None])[..., 0]
        moves = np.clip(wanted, least, most)
        if np.array_equal(moves, wanted):
            break
        is_held |= moves != wanted
    return moves


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.vecdot(matrices, vectors[:, None]))
