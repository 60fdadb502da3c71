"""A local model of a whole curve: one Gaussian process, shared by all of the curve's points.

It models the change of the curve over a step s from a centre, where the curve is known. The kernel
is that of a Taylor series with random coefficients,

    k(s, s') = (Σ a_j s_j s'_j) (1 + t/2 + t²/6 + t³/24),   t = Σ b_j s_j s'_j,

where a_j scales the slope along axis j, and b_j how fast slopes change along it. The next term
counts as noise, so distant trials weigh little. With few trials the model is the linear one of
derivative-free Gauss-Newton methods (Cartis and Roberts, 2019), and with more it gains curvature.

All points of the curve share the kernel, so a prediction is a weighted sum of the trials' curves,
and the likelihood needs only their inner products. A curve's length costs only matrix products.
It uses NumPy alone, since the server also takes standard errors from it.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simscout.server.models.cube import Flags, Floats

_JITTER = 1e-13
_ITERATIONS = 20
_OUTPUTS = 3
"""As how many independent outputs a curve counts, against the priors."""
_TYPICAL_CURVATURE = 1.0
_PRIOR_WIDTHS = 3.0, 2.0
"""Of log a and log b."""
_ROUGH_CURVATURE = 30
_CLOSE = 2e-3
_POLE = 10
_LARGEST_EXPONENT = 50
_MAX_COMPARED = 512


@dataclass(frozen=True)
class _Kernel:
    slopes: Floats
    curvatures: Floats
    noise: float

    def parts(self, first: Floats, second: Floats) -> tuple[Floats, Floats, Floats]:
        """The linear kernel, the series in t, and the series' derivative."""
        t = (first * self.curvatures) @ second.T
        series = 1 + t * (1 / 2 + t * (1 / 6 + t / 24))
        return (first * self.slopes) @ second.T, series, 1 / 2 + t * (1 / 3 + t / 8)

    def remainder(self, steps: Floats) -> tuple[Floats, Floats]:
        """The linear kernel's diagonal, and that of t."""
        return np.square(steps) @ self.slopes, np.square(steps) @ self.curvatures

    def covariance(self, steps: Floats, extra: Floats) -> Floats:
        linear, series, _ = self.parts(steps, steps)
        own, t = self.remainder(steps)
        # The centre's own noise is in every difference from it.
        return np.asarray(
            linear * series + self.noise + np.diag(own * (t**4 / 120 + extra) + self.noise)
        )


@dataclass(frozen=True)
class CurveSurrogate:
    steps: Floats
    """From the centre to each trial, after `_warped`."""
    rates: Floats
    """Those of `_warped`."""
    centre: Floats
    """The curve there."""
    changes: Floats
    """A row for each trial: its curve less the centre's, or the logarithm of their ratio."""
    is_logarithmic: Flags
    """For each point of the curve."""
    kernel: _Kernel
    whitening: Floats
    """The inverse of the Cholesky factor of the trials' covariance."""
    variance: float
    """The kernel's factor, for the weighted curve's whole length."""

    def weights(self, step: Floats) -> tuple[Floats, Floats]:
        """Each trial's weight in a prediction, and its derivative along each axis (columns)."""
        linear, series, derivative = self.kernel.parts(self.steps, _warped(step, self.rates)[None])
        factors = series * self.kernel.slopes + linear * derivative * self.kernel.curvatures
        covariances = np.hstack([linear * series, self.steps * factors])
        solved = self.whitening.T @ (self.whitening @ covariances)
        return solved[:, 0], solved[:, 1:] / (1 + self.rates * step)

    def curve(self, step: Floats) -> Floats:
        return self._curves(self.weights(step)[0] @ self.changes)

    def jacobian(self, step: Floats) -> Floats:
        """A row for each point of the curve."""
        weights, derivatives = self.weights(step)
        factors = np.where(self.is_logarithmic, self._curves(weights @ self.changes), 1)
        return np.asarray((derivatives.T @ self.changes * factors).T)

    @property
    def noise(self) -> float:
        """The length of the simulator's own noise in the weighted curve."""
        return float(np.sqrt(self.variance * self.kernel.noise))

    @cached_property
    def slope_covariance(self) -> Floats:
        """Of the error of the Jacobian at the centre, summed over the weighted curve."""
        shared = self.whitening @ (self.steps * self.kernel.slopes)
        known = shared.T @ shared
        return np.asarray(self.variance * (np.diag(self.kernel.slopes) - known))

    def at_points(self, points: slice) -> "CurveSurrogate":
        """The model of only some of the curve's points."""
        return replace(
            self,
            centre=self.centre[points],
            changes=self.changes[:, points].copy(),
            is_logarithmic=self.is_logarithmic[points],
        )

    def _curves(self, changes: Floats) -> Floats:
        if not self.is_logarithmic.any():
            return self.centre + changes
        ratios = np.exp(np.minimum(changes, _LARGEST_EXPONENT))
        return np.where(self.is_logarithmic, self.centre * ratios, self.centre + changes)


def fit_curves(
    steps: Floats, curves: Floats, centre: Floats, weights: Floats, rates: Floats
) -> CurveSurrogate:
    """Model the curve or its logarithm, whichever predicts left-out trials better.

    `weights` turn a change of the curve into one of the residuals. The logarithm is modelled over
    those of the parameters that have `rates`, so that a power law is linear. A long curve's
    hyperparameters come from an even sample of its points.
    """
    sample = slice(None, None, -(-len(centre) // _MAX_COMPARED))
    few = curves[:, sample], centre[sample], weights[sample]
    best = logarithmic = _fit(steps, rates, *few, is_logarithmic=True)
    if len(steps) > steps.shape[1]:
        linear = _fit(steps, 0 * rates, *few, is_logarithmic=False)
        best = min(linear, logarithmic, key=lambda model: _left_out_error(model, few[0], few[2]))
    if len(best.centre) == len(centre):
        return best
    changes, flags = _changes(curves, centre, best is logarithmic)
    variance = best.variance * len(centre) / len(best.centre)
    return replace(best, centre=centre, changes=changes, is_logarithmic=flags, variance=variance)


def _warped(steps: Floats, rates: Floats) -> Floats:
    """Steps in the parameters' logarithms, scaled so that a short one keeps its length.

    A rate is the relative change of a parameter over a unit step. One of 0 leaves its axis linear.
    """
    logarithms = np.log1p(rates * steps)
    return np.asarray(np.divide(logarithms, rates, out=steps.astype(float), where=rates != 0))


def _changes(curves: Floats, centre: Floats, is_logarithmic: bool) -> tuple[Floats, Flags]:
    """A point of the curve has a logarithm only if it keeps its sign."""
    if not is_logarithmic:
        return curves - centre, np.zeros(len(centre), dtype=bool)
    with np.errstate(all="ignore"):
        changes = np.log(curves / centre)
    flags = np.isfinite(changes.sum(axis=0))
    changes[:, ~flags] = curves[:, ~flags] - centre[~flags]
    return changes, flags


def _left_out_error(model: CurveSurrogate, curves: Floats, weights: Floats) -> float:
    """Over the nearest trials, by equation 5.12 of Rasmussen and Williams (2006)."""
    near = slice(2 * model.steps.shape[1] + 2)
    columns = model.whitening[:, near]
    errors = columns.T @ (model.whitening @ model.changes) / np.square(columns).sum(axis=0)[:, None]
    misses = (model._curves(model.changes[near] - errors) - curves[near]) * weights
    return float(np.log(np.linalg.norm(misses, axis=1) + 1e-300).sum())


def _fit(
    steps: Floats,
    rates: Floats,
    curves: Floats,
    centre: Floats,
    weights: Floats,
    is_logarithmic: bool,
) -> CurveSurrogate:
    steps = _warped(steps, rates)
    changes, flags = _changes(curves, centre, is_logarithmic)
    weighted = changes * (weights * np.where(flags, centre, 1))
    size = np.abs(weighted).max() or 1.0
    # It has the curves' inner products, in no more columns than there are trials.
    factor = np.asarray(np.linalg.qr(weighted.T / size, mode="r")).T + 1e-100
    # A trial whose curve changed by far more than its size lies near a pole, and counts as noisy.
    changed = np.square(factor).sum(axis=1)
    usual = max(np.square(centre * weights / size).sum(), np.median(changed))
    excess = np.minimum(changed / (_POLE * usual), 1e6)
    extra = np.square(excess) * (excess > 1)
    kernel = _fit_kernel(steps, factor, extra)
    whitening = _whitening(kernel.covariance(steps, extra))
    variance = float(np.square(whitening @ factor).sum() / len(steps) * size**2)
    return CurveSurrogate(steps, rates, centre, changes, flags, kernel, whitening, variance)


def _whitening(covariance: Floats) -> Floats:
    """The inverse of the Cholesky factor. The covariance's own inverse would lose all digits."""
    scales = np.sqrt(np.diag(covariance))  # steps differ by many decades
    scaled = covariance / np.outer(scales, scales)
    for jitter in _JITTER * 100.0 ** np.arange(6):
        with suppress(np.linalg.LinAlgError):
            factor = np.linalg.cholesky(scaled + jitter * np.eye(len(scales)))
            return np.asarray(np.linalg.inv(factor) / scales)
    return np.diag(1 / scales)


def _fit_kernel(steps: Floats, factor: Floats, extra: Floats) -> _Kernel:
    """The most probable hyperparameters, which are searched by their logarithms."""
    count, dimension = steps.shape
    prior = np.repeat([0, np.log(_TYPICAL_CURVATURE)], dimension)
    squares = np.square(steps)

    def deviance(logs: Floats) -> float:
        whitening = _whitening(_kernel_at(logs).covariance(steps, extra))
        volume = -2 * np.log(np.diag(whitening)).sum()
        return float(count * np.log(np.square(whitening @ factor).sum()) + volume)

    nearest = np.log(squares.sum(axis=1).min())
    logs = _climb(steps, factor, extra, np.append(prior, nearest - 30), has_noise=False)
    # Noise shows as curvature beyond belief. It has to earn its place: most simulators have none.
    # Only trials close together tell it from a sharp feature.
    is_close = (squares.sum(axis=1) < _CLOSE**2).sum() >= 2
    if count > 2 * dimension and is_close and logs[dimension:-1].max() > np.log(_ROUGH_CURVATURE):
        start = min((np.append(prior, nearest + power) for power in (-9, -4, 0, 5)), key=deviance)
        noisy = _climb(steps, factor, extra, start, has_noise=True)
        logs = noisy if deviance(noisy) + count / 2 < deviance(logs) else logs
    return _kernel_at(logs)


def _kernel_at(logs: Floats) -> _Kernel:
    slopes, curvatures = np.split(np.exp(logs[:-1]), 2)
    return _Kernel(slopes, curvatures, np.exp(logs[-1]))


def _climb(steps: Floats, factor: Floats, extra: Floats, logs: Floats, has_noise: bool) -> Floats:
    """Resilient backpropagation from the prior's mean, which needs only the gradient's signs."""
    count, dimension = steps.shape
    prior, squares = logs[:-1], np.square(steps)
    precisions = np.repeat(np.power(_PRIOR_WIDTHS, -2), dimension)
    rates, last = np.append(np.full(len(prior), 0.5), 0.5 * has_noise), np.zeros(len(logs))
    for _ in range(_ITERATIONS):
        kernel = _kernel_at(logs)
        whitening = _whitening(kernel.covariance(steps, extra))
        whitened = whitening @ factor
        solved = whitening.T @ whitened
        # The log likelihood's derivative by the covariance, with the kernel's factor profiled out.
        outer = solved @ solved.T * (count / np.square(whitened).sum()) - whitening.T @ whitening
        linear, series, derivative = kernel.parts(steps, steps)
        own, t = kernel.remainder(steps)
        diagonal = np.diag(outer)
        by_slope = (steps * (outer * series @ steps)).sum(axis=0)
        by_slope += diagonal * (t**4 / 120 + extra) @ squares
        by_curvature = (steps * (outer * linear * derivative @ steps)).sum(axis=0)
        by_curvature += diagonal * own * t**3 / 30 @ squares
        gradient = np.r_[by_slope, by_curvature, outer.sum() + diagonal.sum()] * np.exp(logs)
        gradient = _OUTPUTS / 2 * gradient - np.append(precisions * (logs[:-1] - prior), 0)
        signs = np.sign(np.nan_to_num(gradient))
        rates = np.minimum(rates * np.where(signs * last < 0, 0.5, 1.2), 1.5)
        logs, last = logs + rates * signs, signs
    return logs
