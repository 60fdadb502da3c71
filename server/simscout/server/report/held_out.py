"""A quick model of each metric, judged only on trials that it was not fitted to.

It is kernel ridge regression whose inputs are reweighted by the size of its own gradients, so that
it finds the few parameters that matter. The weights and the ridge are chosen inside each fold.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from simscout.server.report.axes import Floats

FOLDS = 4
_ROUNDS = 3
_RIDGES = 1e-5, 1e-3, 1e-1


@dataclass(frozen=True)
class Verdict:
    predicted: Floats
    """For each trial, by the model of the other folds."""
    score: float
    """The share of the variance that those predictions explain, R²."""
    influence: Floats
    """For each parameter, its share of what the held-out error gains when one is shuffled."""
    trend: Floats
    """For each parameter: 1 if the first target only rises with it, -1 if it only falls."""


def cross_validate(parameters: Sequence[Floats], targets: Floats) -> Verdict:
    """Each parameter is one or more columns, and no two rows may be the same point."""
    inputs = np.hstack(parameters)
    edges = np.cumsum([0, *(block.shape[1] for block in parameters)])
    rng = np.random.default_rng(0)
    folds = rng.permutation(len(inputs)) % FOLDS
    predicted = np.empty_like(targets)
    harm, rise, swing = np.zeros((3, len(parameters)))
    for fold in range(FOLDS):
        held = folds == fold
        with threadpool_limits(1):  # on a busy host, threads spend seconds waiting for each other
            model = _Model(inputs[~held], targets[~held])
        predicted[held] = guess = model.predict(inputs[held])
        for index, (start, stop) in enumerate(itertools.pairwise(edges)):
            shuffled = inputs[held]
            shuffled[:, start:stop] = inputs[rng.choice(len(inputs), held.sum()), start:stop]
            other = model.predict(shuffled)
            harm[index] += ((other - targets[held]) ** 2 - (guess - targets[held]) ** 2).sum()
            moves = (other - guess)[:, 0] * np.sign(shuffled[:, start] - inputs[held, start])
            rise[index] += moves.sum()
            swing[index] += np.abs(moves).sum()
    score = 1 - ((predicted - targets) ** 2).sum() / ((targets - targets.mean(axis=0)) ** 2).sum()
    harm = harm.clip(0)
    return Verdict(predicted, float(score), harm / (harm.sum() or 1), rise / swing.clip(1e-300))


class _Model:
    def __init__(self, inputs: Floats, targets: Floats) -> None:
        self._mean = targets.mean(axis=0)
        self._spread = targets.std() or 1.0
        wanted = (targets - self._mean) / self._spread
        identity = np.eye(len(inputs))
        weights = np.ones(inputs.shape[1])
        for remaining in reversed(range(_ROUNDS + 1)):
            # Two trials are then about 1 apart, on average.
            self._weights = weights / (np.sqrt(2 * (inputs * weights).var(axis=0).sum()) or 1)
            self._centres = inputs * self._weights
            kernel, slope = _matern(self._centres, self._centres)
            if remaining:
                steps = np.linalg.solve(kernel + 1e-2 * identity, wanted).T
                gradients = [
                    (slope @ step)[:, None] * self._centres - (slope * step) @ self._centres
                    for step in steps
                ]
                sizes = np.sqrt(np.square(gradients).mean(axis=(0, 1))) * self._weights
                weights = sizes / (sizes.max() or 1) + 0.01
        inverses = [np.linalg.inv(kernel + ridge * identity) for ridge in _RIDGES]
        # Such a quotient is the error in predicting a trial from all the others.
        best = min(inverses, key=lambda m: np.square(m @ wanted / np.diag(m)[:, None]).sum())
        self._steps = best @ wanted

    def predict(self, inputs: Floats) -> Floats:
        kernel, _ = _matern(inputs * self._weights, self._centres)
        return np.asarray(self._mean + self._spread * kernel @ self._steps)


def _matern(these: Floats, those: Floats) -> tuple[Floats, Floats]:
    """The Matérn 3/2 kernel, and the factor by which its gradient is a multiple of the offset."""
    squares = (these**2).sum(axis=1)[:, None] + (those**2).sum(axis=1) - 2 * these @ those.T
    distance = np.sqrt(squares.clip(0))
    decay = np.exp(-distance)
    return (1 + distance) * decay, decay
