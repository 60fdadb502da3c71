"""Gaussian process classification by expectation propagation (EP), for any number of classes.

K classes use a chain of K - 1 binary classifiers (stick breaking). Process k separates class k from
all later classes, and a point's class is that of the first positive process, or else the last.
Unlike in one-against-the-rest, each boundary is then learnt only once.

EP replaces each label by a Gaussian observation, its site, that has the same effect on the
posterior's mean and variance (Rasmussen and Williams, section 3.6). The process's own noise makes
the likelihood a probit, and its leave-one-out predictions are the cavity distributions.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import log_ndtr, ndtr

from simscout.server.models.classifiers.chain import Chain
from simscout.server.models.cube import Floats, Indices
from simscout.server.models.gp.prior import Prior
from simscout.server.models.gp.process import GaussianProcess
from simscout.server.models.subsets import even_subset

FitState = dict[str, Floats]
"""A fit's hyperparameters and sites. Starting from them makes the next fit ten times faster."""

MAX_ROWS = 500
"""A fit's cost grows with the cube of its rows, so a process keeps those that matter most."""
_MAX_FIRST_FIT_ROWS = 200
"""A fit from scratch takes ninety iterations, so it starts with fewer rows and adds the rest."""
_MAX_CANDIDATE_ROWS = 5000
"""The active set is picked from this many rows, evenly spread, and from the newest."""

# Step sizes for the hyperparameters, one for each iteration. EP's are 0 while its sites converge.
_REGRESSION_STEPS = np.geomspace(0.4, 0.02, 40)
_REGRESSION_REFIT_STEPS = (0.15, 0.1, 0.05, 0.025)
_EP_STEPS = (0,) * 8 + tuple(np.geomspace(0.2, 0.03, 30)) + (0,) * 6
_EP_REFIT_STEPS = (0, 0.12, 0.06, 0, 0)
_DAMPING = 0.7
_INITIAL_LENGTHSCALES = (0.0, 2.0)
"""Two starts, as z-scores: with few labels, a short and a long length scale can both be modes."""

UNINFORMATIVE = 1e4
"""The variance of a site that has not been fitted yet."""


@dataclass(frozen=True)
class GpClassifier(Chain[GaussianProcess]):
    loo_loss: float
    """The leave-one-out log loss of the labels."""
    fit_state: FitState


def fit_labels(
    prior: Prior, features: Floats, labels: Indices, trials: Indices, previous: FitState
) -> GpClassifier:
    """`trials` numbers the rows in ascending order, the same way in every fit."""
    order = _by_boundary_size(features, labels)
    processes, losses, kept = [], [], {}
    for position, label in enumerate(order[:-1]):
        later = sorted(order[position + 1 :])
        rows = np.isin(labels, [label, *later])
        signs = np.where(labels[rows] == label, 1.0, -1.0)
        name = f"{label} against {later}"
        process, used = _fit_binary(prior, features[rows], signs, trials[rows], previous, name)
        processes.append(process)
        losses.append(_loo_loss(process, signs[used]))
        kept[f"{name}: settings"] = process.hyperparameters
        kept[f"{name}: sites"] = np.array([trials[rows][used], process.targets, process.variances])
    return GpClassifier(tuple(processes), tuple(order), sum(losses), kept)


def fit_threshold(
    prior: Prior,
    features: Floats,
    values: Floats,
    limits: tuple[float, float],
    inside: int,
    previous: FitState,
) -> GpClassifier:
    """Two classes by regression on a value. Class `inside` is where it is within the limits."""
    low, high = limits
    excesses = [low - values] * math.isfinite(low) + [values - high] * math.isfinite(high)
    processes, losses, kept = [], [], {}
    for position, excess in enumerate(excesses):
        rows = even_subset(len(excess), MAX_ROWS // 4)
        # Far from the limit only the sign matters, so large values are compressed. The first rows
        # set the scale, because later ones crowd around the limit.
        scale = np.median(np.abs(excess[:20])) or np.abs(excess).max() or 1.0
        rows = np.union1d(rows, np.argsort(np.abs(excess))[: MAX_ROWS // 4])
        name = f"limit {position}"
        targets = np.arcsinh(excess[rows] / scale / 2)
        process = fit_regression(prior, features[rows], targets, previous.get(name))
        processes.append(process)
        losses.append(_loo_loss(process, np.sign(targets)))
        kept[name] = process.hyperparameters
    outcomes = (1 - inside,) * len(processes) + (inside,)
    return GpClassifier(tuple(processes), outcomes, sum(losses), kept)


def _by_boundary_size(features: Floats, labels: Indices) -> list[int]:
    """The classes, by how many nearest pairs of unlike points they are in. The fewest go first."""
    classes = np.unique(labels)
    if len(classes) > 2:
        rows = np.union1d(even_subset(len(labels), 1000), np.unique(labels, return_index=True)[1])
        features, labels = features[rows], labels[rows]
        distances = np.where(labels[:, None] == labels, np.inf, cdist(features, features))
        pairs = np.column_stack([np.arange(len(labels)), distances.argmin(axis=1)])
        boundary_pairs = np.bincount(labels[np.unique(np.sort(pairs), axis=0)].ravel())
        classes = classes[np.argsort(boundary_pairs[classes], kind="stable")]
    return [int(label) for label in classes]


def _fit_binary(
    prior: Prior, features: Floats, signs: Floats, trials: Indices, previous: FitState, name: str
) -> tuple[GaussianProcess, Indices]:
    """One process of the chain, and the rows that it uses."""
    if f"{name}: sites" in previous:
        numbers, targets, variances = previous[f"{name}: sites"]
        _, rows, stored = np.intersect1d(trials, numbers, return_indices=True)
        hyperparameters = previous[f"{name}: settings"]
        process = GaussianProcess(
            prior, hyperparameters, features[rows], targets[stored], variances[stored]
        )
        return _refit_active_set(process, rows, features, signs)
    rows = even_subset(len(signs), _MAX_FIRST_FIT_ROWS)
    process = fit_ep(prior, features[rows], signs[rows])
    for _ in range(4 if len(rows) < len(signs) else 0):
        process, rows = _refit_active_set(process, rows, features, signs)
    return process, rows


def _refit_active_set(
    process: GaussianProcess, rows: Indices, features: Floats, signs: Floats
) -> tuple[GaussianProcess, Indices]:
    """Refit with the new rows. Of too many rows, keep those whose labels are least probable."""
    wanted = np.arange(len(signs))
    if len(signs) > MAX_ROWS:
        candidates = np.union1d(even_subset(len(signs), _MAX_CANDIDATE_ROWS), wanted[-MAX_ROWS:])
        others = np.setdiff1d(candidates, rows)
        means, variances = np.ones((2, len(signs)))
        means[rows], variances[rows] = process.loo_predict()
        means[others], variances[others] = process.predict(features[others])
        z_scores = signs * means / np.sqrt(variances)
        # Rows that are each redundant may not be so together, so only a few change at a time.
        wanted = np.append(rows, others[np.argsort(z_scores[others])[: MAX_ROWS // 5]])
        wanted = np.sort(wanted[np.argsort(z_scores[wanted])[:MAX_ROWS]])
    targets, variances = np.zeros(len(signs)), np.full(len(signs), UNINFORMATIVE)
    targets[rows], variances[rows] = process.targets, process.variances
    process = replace(
        process, features=features[wanted], targets=targets[wanted], variances=variances[wanted]
    )
    return refit_ep(process, signs[wanted]), wanted


def _loo_loss(process: GaussianProcess, signs: Floats) -> float:
    means, variances = process.loo_predict()
    return float(-np.log(1e-3 + ndtr(signs * means / np.sqrt(variances))).mean())


def fit_regression(
    prior: Prior, features: Floats, values: Floats, hyperparameters: Floats | None = None
) -> GaussianProcess:
    """Regression for `fit_threshold`, on values of order 1, starting from any `hyperparameters`."""
    steps = _REGRESSION_STEPS if hyperparameters is None else _REGRESSION_REFIT_STEPS
    if hyperparameters is None:
        hyperparameters = prior.initial(features.shape[1])
    process = GaussianProcess(prior, hyperparameters, features, values, np.zeros(len(values)))
    for step in steps:
        process = replace(process, hyperparameters=process.ascent_step(step))
    return replace(process, amplitude=process.best_amplitude)


def fit_ep(prior: Prior, features: Floats, signs: Floats) -> GaussianProcess:
    """Fit labels of 1 and -1 from scratch."""
    starts = (prior.initial(features.shape[1], length) for length in _INITIAL_LENGTHSCALES)
    fits = (
        refit_ep(GaussianProcess(prior, start, features, signs, np.abs(signs)), signs, _EP_STEPS)
        for start in starts
    )
    return max(fits, key=lambda process: log_posterior(process, signs))


def refit_ep(
    process: GaussianProcess, signs: Floats, steps: Sequence[float] = _EP_REFIT_STEPS
) -> GaussianProcess:
    """Continue EP from a process whose hyperparameters and sites are nearly right."""
    for step in steps:
        targets, variances = _updated_sites(process, signs)
        hyperparameters = process.ascent_step(step)
        process = replace(
            process, hyperparameters=hyperparameters, targets=targets, variances=variances
        )
    return process


def log_posterior(process: GaussianProcess, signs: Floats) -> float:
    """EP's log marginal likelihood (eq. 3.65) plus the log prior, up to a constant."""
    means, variances = process.loo_predict()
    spreads = variances + process.variances
    log_site_terms = -(np.log(spreads) + (process.targets - means) ** 2 / spreads) / 2
    log_likelihoods = log_ndtr(signs * means / np.sqrt(variances))
    return process.log_posterior + float(np.sum(log_likelihoods - log_site_terms))


def _updated_sites(process: GaussianProcess, signs: Floats) -> tuple[Floats, Floats]:
    """Eqs. 3.58 and 3.59 for all sites at once, which overshoots unless it is damped."""
    means, variances = process.loo_predict()
    z_scores = signs * means / np.sqrt(variances)
    inverse_mills = np.exp(-(z_scores**2) / 2 - log_ndtr(z_scores)) / np.sqrt(2 * np.pi)
    shrinkage = np.clip(inverse_mills * (inverse_mills + z_scores), 1e-6, 1 - 1e-6)
    targets = means + signs * np.sqrt(variances) / np.maximum(inverse_mills + z_scores, 1e-6)
    damping = np.where(process.variances == UNINFORMATIVE, 1, _DAMPING)
    new = damping * shrinkage / (1 - shrinkage) / variances
    old = (1 - damping) / process.variances
    return (new * targets + old * process.targets) / (new + old), 1 / (new + old)
