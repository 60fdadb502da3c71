"""The regression model of a simulator's metrics: an independent Gaussian process for each.

All metrics are fitted in one batch. `unfitted_model` chooses each output transform by its marginal
likelihood and prior. `fit` takes a fixed, small number of steps towards the MAP hyperparameters.
Features have a row for each point. With a further first axis, each metric has its own points.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simscout.server.models.cube import Flags, Floats, Indices
from simscout.server.models.gp.outliers import loo_outliers
from simscout.server.models.gp.prior import Hyperparameters, Prior
from simscout.server.models.gp.process import GaussianProcess
from simscout.server.models.predictor import ScaledProcess
from simscout.server.models.transforms import (
    LOG_PRIORS,
    OutputTransform,
    candidate_transforms,
    padded,
    project,
)

PRIOR = Prior(noise=(-8, 3), lengthscale=(-0.4, 0.7), se_odds=(0, 2), ard=0.6, trend=(-0.3, 1))
_MISSING_VARIANCE = 1e12
"""The noise variance of a value that was not obtained, which takes it out of the fit."""

_FIRST_FIT_STEPS, _REFIT_STEPS, _LARGE_REFIT_STEPS = 12, 3, 2
_LARGE_SIZE = 50
"""From this many points on, one more hardly moves the hyperparameters."""
_DECADES_EXPONENT = 0.4
"""An input is stretched by its `relative_decades` to this power, as wider ranges matter more."""
_MIN_VARIATION = 0.05
"""A metric is taken to vary by at least this fraction of its distance to its nearest bound."""
_MAX_DIRECTIONS = 16
_NOISY_Z_SCORE = 1.2
"""A process counts as noisy if its log noise lies this many prior deviations above the mean."""
_LOG_ODDS_AGAINST_NOISE = 3.0  # most simulators have no noise


@dataclass(frozen=True)
class Posterior:
    """Normal marginals, with a row for each output and a column for each point."""

    means: Floats
    std: Floats
    mean_gradients: Floats
    """Gradients have a last axis for the features, which is empty unless they were asked for."""
    std_gradients: Floats

    @property
    def parts(self) -> tuple[Floats, Floats, Floats, Floats]:
        return self.means, self.std, self.mean_gradients, self.std_gradients

    @property
    def gradient_norms(self) -> Floats:
        return np.asarray(np.nan_to_num(np.linalg.norm(self.mean_gradients, axis=-1)))


@dataclass(frozen=True)
class _TransformedProcess:
    """A batch of processes, with the transforms of its inputs and outputs."""

    process: GaussianProcess
    transform: OutputTransform
    origin: Floats
    """The features at which the linear kernel is 0. Queries without task features get 0 there."""
    basis: Floats
    """The process's inputs are the projections of the features onto these rows."""
    offsets: Floats
    y_scales: Floats
    """The process's targets are (transformed values - offsets) / y_scales."""


@dataclass(frozen=True)
class MetricModel(_TransformedProcess):
    """The fitted model. It takes and gives values in each metric's transformed scale."""

    amplitudes: Floats

    def posterior(self, features: Floats, with_gradients: bool = False) -> Posterior:
        inputs = project(features, self.origin, self.basis)
        if with_gradients:
            means, variances, *gradients = self.process.predict_with_gradients(inputs)
            gradients = [gradient @ self.basis[:, : features.shape[-1]] for gradient in gradients]
        else:
            means, variances = self.process.predict(inputs)
            gradients = [np.empty((*means.shape, 0))] * 2
        mean_gradients, variance_gradients = gradients
        std = self.amplitudes * np.sqrt(variances)
        return Posterior(
            self.offsets + self.y_scales * means,
            std,
            self.y_scales[..., None] * mean_gradients,
            (std / variances / 2)[..., None] * variance_gradients,
        )

    def active_directions(self, features: Floats) -> Floats:
        """Each metric's direction of steepest change over these points: its active subspace."""
        gradients = self.posterior(features, with_gradients=True).mean_gradients[:_MAX_DIRECTIONS]
        return np.asarray(np.linalg.svd(np.nan_to_num(gradients), full_matrices=False).Vh[:, 0])

    def noise_shares(self) -> Floats:
        """Each metric's noise as a fraction of its values' deviation; 0 unless it is noisy."""
        z_scores = Hyperparameters.from_vector(self.process.hyperparameters).noise
        noise = self.amplitudes * np.exp(PRIOR.noise[0] + PRIOR.noise[1] * z_scores)
        spreads = self.y_scales * self.process.targets.std(axis=1, keepdims=True)
        is_noisy = (z_scores > _NOISY_Z_SCORE) & (spreads > 0)
        shares = np.divide(noise, spreads, out=np.zeros_like(noise), where=is_noisy)
        return np.asarray(shares[:, 0])

    def loo_residuals(self, metric: int, groups: Indices) -> Floats:
        """The standardised residuals of a metric's first points, each group left out in turn."""
        process = self._processes[metric]
        precision = process.precision
        alpha, residuals = precision @ process.targets, np.empty(len(groups))
        for group in np.unique(groups):
            own = np.flatnonzero(groups == group)
            covariance = np.linalg.inv(precision[np.ix_(own, own)])
            residuals[own] = covariance @ alpha[own] / np.sqrt(covariance.diagonal())
        return np.asarray(self.y_scales[metric] * residuals / self.amplitudes[metric])

    def scaled_process(self, metric: int) -> ScaledProcess:
        """One metric's posterior, which needs only NumPy."""
        scales = (x[metric].item() for x in (self.offsets, self.y_scales, self.amplitudes))
        process, transform = self._processes[metric].solved(), self.transform[[metric]]
        return ScaledProcess(process, transform, self.origin, self.basis, *scales)

    @cached_property
    def _processes(self) -> list[GaussianProcess]:
        return [self.process[metric] for metric in range(len(self.offsets))]

    def without_first(self, count: int) -> "MetricModel":
        """The model without its first `count` training points, with the same hyperparameters."""
        variances = self.process.variances.copy()
        variances[:, :count] = _MISSING_VARIANCE
        return replace(self, process=replace(self.process, variances=variances))

    def impute_missing(self, where: Flags) -> "MetricModel":
        """Observe the posterior mean wherever one of these training points lacks a value."""
        old = self.process
        is_missing = (old.variances == _MISSING_VARIANCE) & where
        if not is_missing.any():
            return self
        targets = np.where(is_missing, old.predict(old.features)[0], old.targets)
        process = replace(old, targets=targets, variances=np.where(is_missing, 0, old.variances))
        return replace(self, process=_raise_noise_until_stable(process))

    def condition_on(self, features: Floats, values: Floats) -> "MetricModel":
        """The model with further observations, and the same hyperparameters. NaN is none."""
        old, inputs = self.process, project(features, self.origin, self.basis)
        process = replace(
            old,
            features=np.concatenate([old.features, inputs], axis=-2),
            targets=np.hstack(
                [old.targets, np.nan_to_num((values - self.offsets) / self.y_scales)]
            ),
            variances=np.hstack([old.variances, np.where(np.isnan(values), _MISSING_VARIANCE, 0)]),
        )
        return replace(self, process=process)


@dataclass(frozen=True)
class UnfittedModel(_TransformedProcess):
    """A model with its transforms chosen, whose hyperparameters are still the initial ones."""

    min_variations: Floats  # in each metric's transformed scale
    steps: int

    def loo_outliers(self) -> Flags:
        """Outliers are sought before the fit, since fitted hyperparameters would explain them."""
        process, floors = self.process, np.square(self.min_variations / self.y_scales)[:, 0]
        per_metric = process.precision, process.targets, process.variances == 0, floors
        return np.array(list(map(loo_outliers, *per_metric)))

    def fit(self) -> MetricModel:
        process = _optimize_hyperparameters(_try_noise_mode(self.process), self.steps)
        quadratic_forms = process.quadratic_form(process.targets)[:, None] * self.y_scales**2
        quadratic_forms += self.min_variations**2
        amplitudes = np.sqrt(quadratic_forms / _degrees_of_freedom(process))
        parts = self.transform, self.origin, self.basis, self.offsets, self.y_scales
        return MetricModel(process, *parts, amplitudes)


def unfitted_model(
    features: Floats,
    values: Floats,
    bounds: Floats,
    origin: Floats,
    relative_decades: Floats,
    hyperparameters: Floats | None = None,
    directions: Floats | None = None,
) -> UnfittedModel:
    """`values` and `bounds` have a row for each metric, and NaN where there is none.

    The fit starts from `hyperparameters`, if their shape fits. The projection of the features on
    each of the `directions` is one more input, so the kernel can vary fast obliquely to the axes.
    """
    # Under each candidate transform, centre a metric on its value nearest to the origin.
    is_observed = ~np.isnan(values)
    distances = np.where(is_observed, np.square(features - origin).sum(axis=-1), np.inf)
    nearest = np.nan_to_num(np.take_along_axis(values, distances.argmin(axis=1)[:, None], 1))
    candidates = candidate_transforms(values, bounds)
    values = np.where(is_observed, values, nearest)
    offsets = candidates(nearest)
    centred = candidates(values) - offsets
    to_bounds = np.fmin.reduce(np.abs(candidates(bounds) - offsets), axis=-1, keepdims=True)
    min_variations = _MIN_VARIATION * np.nan_to_num(to_bounds) + 1e-11
    y_scales = np.maximum(np.abs(centred).max(axis=-1, keepdims=True), min_variations)
    targets = centred / y_scales

    basis = np.diag(relative_decades**_DECADES_EXPONENT)
    if directions is not None:
        basis = np.vstack([basis, padded(directions, len(origin))])
    steps = _REFIT_STEPS if values.shape[1] < _LARGE_SIZE else _LARGE_REFIT_STEPS
    initial = np.tile(PRIOR.initial(len(basis)), (len(values), 1))
    if hyperparameters is None or hyperparameters.shape != initial.shape:
        steps, hyperparameters = _FIRST_FIT_STEPS, initial
    inputs = project(features, origin, basis)
    variances = np.where(is_observed, 0, _MISSING_VARIANCE)
    process = GaussianProcess(PRIOR, hyperparameters, inputs, targets[0], variances)
    process = _raise_noise_until_stable(process)

    # With the amplitude profiled out, the log marginal likelihood of a transform g is, up to a
    # constant, Σ log g'(y) - (n - 1) / 2 log(rᵀK⁻¹r + min_variation²), where r = g(y) - g(nearest).
    # Centring uses up the nearest value, so the sum (the Jacobian) leaves it out.
    forms = process.quadratic_form(targets)[..., None] * y_scales**2 + min_variations**2
    jacobians = np.log(candidates.derivatives(values)) * is_observed
    jacobians = jacobians.sum(axis=-1, keepdims=True) - np.log(candidates.derivatives(nearest))
    likelihoods = (jacobians - _degrees_of_freedom(process) / 2 * np.log(forms))[..., 0]
    choices = (likelihoods + LOG_PRIORS[:, None]).argmax(axis=0)
    chosen = choices, np.arange(len(values))
    if choices.any():
        process = replace(process, targets=targets[chosen])
    transform = OutputTransform(candidates.scales[chosen])
    parts = offsets[chosen], y_scales[chosen], min_variations[chosen]
    return UnfittedModel(process, transform, origin, basis, *parts, steps)


def _optimize_hyperparameters(process: GaussianProcess, count: int) -> GaussianProcess:
    """Rprop's step sizes, with no backtracking, and with g / √(1 + g²) for the gradient's sign."""
    steps = np.full_like(process.hyperparameters, 0.3)
    previous = np.zeros_like(steps)
    for _ in range(count):
        gradient = process.gradient
        steps *= np.select([gradient * previous > 0, gradient * previous < 0], [1.5, 0.4], 1)
        process = replace(process, hyperparameters=process.ascent_step(np.minimum(steps, 1)))
        process, previous = _raise_noise_until_stable(process), gradient
    return process


def _try_noise_mode(process: GaussianProcess) -> GaussianProcess:
    """Exchange short length scales for noise, or the reverse, where that is more probable.

    The hyperparameters' posterior has a mode for each explanation, and gradient steps never
    lead from one to the other. The size of the jump changes with every new training point.
    """
    old, jump = Hyperparameters.from_vector(process.hyperparameters), process.targets.shape[1] % 3
    is_noisy = old.noise > _NOISY_Z_SCORE
    new = replace(
        old,
        noise=np.where(is_noisy, _NOISY_Z_SCORE / 2, 1.4 + 0.3 * jump),
        lengthscale=np.where(is_noisy, old.lengthscale - 1 - jump, np.maximum(old.lengthscale, 0)),
        se_odds=np.maximum(old.se_odds, 0),
    )
    other = replace(process, hyperparameters=new.vector)
    gains = other.profile_log_posteriors - process.profile_log_posteriors
    is_better = gains[:, None] > np.where(is_noisy, 0, _LOG_ODDS_AGAINST_NOISE)
    if not is_better.any():
        return process
    return replace(process, hyperparameters=np.where(is_better, new.vector, old.vector))


def _raise_noise_until_stable(process: GaussianProcess) -> GaussianProcess:
    """Raise the noise of each process whose Cholesky factorisation has failed."""
    for _ in range(5):
        has_failed = ~np.isfinite(process.gradient).all(axis=1, keepdims=True)
        if not has_failed.any():
            return process
        old = Hyperparameters.from_vector(process.hyperparameters)
        noise = np.where(has_failed, np.maximum(old.noise, -1) + 0.7, old.noise)
        process = replace(process, hyperparameters=replace(old, noise=noise).vector)
    raise FloatingPointError("the model could not be fitted")


def _degrees_of_freedom(process: GaussianProcess) -> Floats:
    return np.asarray(np.maximum((process.variances == 0).sum(axis=1, keepdims=True) - 1, 1))
