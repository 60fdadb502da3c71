"""Class probabilities from a fitted chain of Gaussian processes, which `gp` describes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np
from scipy.special import ndtr

from simscout.server.models.cube import Floats


class _Process(Protocol):
    def predict(self, features: Floats) -> tuple[Floats, Floats]: ...


Process = TypeVar("Process", bound=_Process)


@dataclass(frozen=True)
class Chain(Generic[Process]):
    processes: Sequence[Process]
    outcomes: tuple[int, ...]
    """The class of each process, and then the class that remains."""

    def z_scores(self, features: Floats) -> Floats:
        """A row for each process: its latent mean divided by its standard deviation."""
        predictions = (process.predict(features) for process in self.processes)
        z_scores = [means / np.sqrt(variances) for means, variances in predictions]
        return np.reshape(z_scores, (len(z_scores), len(features)))

    def probabilities(self, features: Floats) -> Floats:
        return self.probabilities_from(self.z_scores(features))

    def probabilities_from(self, z_scores: Floats) -> Floats:
        probabilities = reach_probabilities(z_scores)
        probabilities[:-1] *= ndtr(z_scores)
        return np.asarray(probabilities.T @ np.eye(max(self.outcomes) + 1)[list(self.outcomes)])


def reach_probabilities(z_scores: Floats) -> Floats:
    """For each process and then the remainder, the probability that no earlier one is positive."""
    return np.vstack([np.ones(z_scores.shape[1]), np.cumprod(ndtr(-z_scores), axis=0)])
