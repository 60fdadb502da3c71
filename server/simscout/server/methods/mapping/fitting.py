"""Fits the classifiers to a map's trials. This imports TensorFlow, so import it lazily."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simscout.server.methods.mapping.candidates import Candidates
from simscout.server.models.classifiers import Classifier
from simscout.server.models.classifiers.chain import reach_probabilities
from simscout.server.models.classifiers.gp import (
    FitState,
    GpClassifier,
    fit_labels,
    fit_threshold,
)
from simscout.server.models.classifiers.scikit import fit_logistic, fit_svm
from simscout.server.models.cube import Floats
from simscout.server.models.gp.prior import Prior

_FEWEST_VALUES = 5
_REGRESSION_PENALTY = 2.0
"""By how much regression must beat classification in total log loss, to rule out luck."""


@dataclass(frozen=True)
class FittedMap:
    candidates: Candidates
    gp: GpClassifier
    name: str
    """The name of the classifier that draws the map."""

    @cached_property
    def classifier(self) -> Classifier:
        if self.name == "logistic":
            return fit_logistic(*self.candidates.training_data)
        return self.svm if self.name == "svm" else self.gp

    @cached_property
    def svm(self) -> Classifier:
        return fit_svm(*self.candidates.training_data)

    @cached_property
    def z_scores(self) -> Floats:
        """Each Gaussian process's latent mean over its standard deviation, at the candidates."""
        return self.gp.z_scores(self.candidates.features)

    @cached_property
    def reach_probabilities(self) -> Floats:
        """For each process, the probability at each candidate that no earlier one is positive."""
        return reach_probabilities(self.z_scores)[:-1]

    @property
    def error(self) -> float:
        """The estimated error rate that users see and that ends a study. It is conservative."""
        return min(self.boundary_error + self.candidates.unseen, 1)

    @cached_property
    def boundary_error(self) -> float:
        """The classifier's expected error rate over the candidates, under the GP's posterior."""
        posterior = drawn = self.gp.probabilities_from(self.z_scores)
        if self.classifier is not self.gp:
            drawn = self.classifier.probabilities(self.candidates.features)
        right = posterior[np.arange(len(posterior)), drawn.argmax(axis=1)]
        return float(np.clip(1 - right.mean(), 0, 1))


def fit_map(
    candidates: Candidates,
    classifier: str,
    label_prior: Prior,
    value_prior: Prior | None,
    warm: FitState,
) -> FittedMap | None:
    """None while there is nothing to learn from.

    With a `value_prior`, a threshold's values are fitted too. They replace the
    labels if they predict those better, as a smooth value does and one that jumps does not.
    """
    fits = []
    if candidates.history.has_boundary:
        fits.append(fit_labels(label_prior, *candidates.training_data, candidates.labelled, warm))
    if value_prior and (fit := _fit_values(candidates, value_prior, warm)):
        penalty = _REGRESSION_PENALTY / len(candidates.labelled)
        fits.append(replace(fit, loo_loss=fit.loo_loss + penalty))
    if not fits:
        return None
    kept = {name: array for fit in fits for name, array in fit.fit_state.items()}
    best = min(fits, key=lambda fit: fit.loo_loss)
    return FittedMap(candidates, replace(best, fit_state=kept), classifier)


def _fit_values(candidates: Candidates, prior: Prior, warm: FitState) -> GpClassifier | None:
    history = candidates.history
    limit = history.problem.map and history.problem.map.threshold
    known = np.isfinite(history.thresholded) & ~np.isnan(history.labels)
    if not limit or known.sum() < _FEWEST_VALUES or np.ptp(history.thresholded[known]) == 0:
        return None
    inside = history.classes.index(True) if True in history.classes else 1
    features, values = candidates.trials[known], history.thresholded[known]
    return fit_threshold(prior, features, values, (limit.low, limit.high), inside, warm)
