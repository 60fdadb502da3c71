"""A Gaussian process for each of a simulator's metrics, fitted together in one batch."""

from dataclasses import dataclass, replace

import numpy as np

from simscout.server.models.cube import Floats
from simscout.server.models.gp import GaussianProcess
from simscout.server.models.prior import Prior
from simscout.server.models.scales import LOG_ODDS, Scales, candidate_scales
from simscout.server.models.tuning import sound, tuned

PRIOR = Prior(noise=(-8, 3), length=(-0.4, 0.7), stretch=0.6, smooth_share=(0, 2), trend=(-0.3, 1))

_MISSING = 1e12
"""The variance of a value that was not obtained."""
_COLD_STEPS = 12
_WARM_STEPS = 3
_LATE_STEPS = 2
_LATE = 50
"""From this many points on, one more hardly moves the settings."""
_MOST_DIRECTIONS = 16
_RANGE_EFFECT = 0.4
"""A parameter that spans more decades is expected to matter more, by this power."""
_LEAST_VARIATION = 0.05
"""Of the distance to a bound. A metric that has never varied may still do so elsewhere."""


@dataclass(frozen=True)
class Beliefs:
    """Normal distributions: a row for each quantity, and a column for each point."""

    means: Floats
    deviations: Floats
    mean_slopes: Floats
    """With a last axis for the features, which is empty unless slopes were asked for."""
    deviation_slopes: Floats

    @property
    def parts(self) -> tuple[Floats, Floats, Floats, Floats]:
        return self.means, self.deviations, self.mean_slopes, self.deviation_slopes

    @property
    def steepness(self) -> Floats:
        return np.asarray(np.nan_to_num(np.linalg.norm(self.mean_slopes, axis=-1)))


@dataclass(frozen=True)
class MetricModel:
    process: GaussianProcess
    scales: Scales
    origin: Floats
    """The features at which the trend pivots. Those that a point leaves off the end are 0."""
    basis: Floats
    """Its rows are the directions in the features that the process sees."""
    offsets: Floats
    units: Floats
    """The process's targets are the scaled values, less `offsets`, in these units."""
    amplitudes: Floats

    def beliefs(self, features: Floats, with_slopes: bool = False) -> Beliefs:
        """On each metric's own scale."""
        placed = _place(features, self.origin, self.basis)
        if with_slopes:
            means, variances, *slopes = self.process.predict_with_slopes(placed)
            slopes = [slope @ self.basis[:, : features.shape[1]] for slope in slopes]
        else:
            means, variances = self.process.predict(placed)
            slopes = [np.empty((*means.shape, 0))] * 2
        deviations = self.amplitudes * np.sqrt(variances)
        return Beliefs(
            self.offsets + self.units * means,
            deviations,
            self.units[..., None] * slopes[0],
            (deviations / variances / 2)[..., None] * slopes[1],
        )

    def steepest(self, features: Floats) -> Floats:
        """For each of the first metrics, the direction in which it changes most at these points."""
        slopes = self.beliefs(features, with_slopes=True).mean_slopes[:_MOST_DIRECTIONS]
        return np.asarray(np.linalg.svd(np.nan_to_num(slopes), full_matrices=False).Vh[:, 0])

    def surprises(self) -> Floats:
        """By how many deviations each of its values would be missed, were it left out."""
        means, variances = self.process.left_out()
        misses = self.units * (self.process.targets - means)
        return np.asarray(misses / (self.amplitudes * np.sqrt(variances)))

    def without(self, count: int) -> "MetricModel":
        """The same model, had its first points never come in."""
        variances = self.process.variances.copy()
        variances[:, :count] = _MISSING
        return replace(self, process=replace(self.process, variances=variances))

    def resigned(self, count: int) -> "MetricModel":
        """The same means, but with no doubt left where its first points lack a value."""
        old = self.process
        is_missing = (old.variances == _MISSING) & (np.arange(len(old.features)) < count)
        if not is_missing.any():
            return self
        targets = np.where(is_missing, old.predict(old.features)[0], old.targets)
        variances = np.where(is_missing, 0, old.variances)
        return replace(self, process=sound(replace(old, targets=targets, variances=variances)))

    def told(self, features: Floats, scaled: Floats) -> "MetricModel":
        """The same model, had these results come in too."""
        old = self.process
        process = replace(
            old,
            features=np.vstack([old.features, _place(features, self.origin, self.basis)]),
            targets=np.hstack([old.targets, (scaled - self.offsets) / self.units]),
            variances=np.hstack([old.variances, np.zeros_like(scaled)]),
        )
        return replace(self, process=process)


def fit_metrics(
    features: Floats,
    values: Floats,
    bounds: Floats,
    origin: Floats,
    ranges: Floats,
    settings: Floats | None = None,
    directions: Floats | None = None,
) -> MetricModel:
    """`values` and `bounds` have a row for each metric, and NaN where there is none.

    `ranges` are those of Coordinates. A similar fit's `settings` make this one faster. Each of
    the `directions` becomes one more feature, for ridges that run across the axes.
    """
    known = ~np.isnan(values)
    distances = np.where(known, np.square(features - origin).sum(axis=1), np.inf)
    nearest = np.nan_to_num(np.take_along_axis(values, distances.argmin(axis=1)[:, None], 1))
    candidates = candidate_scales(values, bounds)
    values = np.where(known, values, nearest)
    offsets = candidates(nearest)
    changes = candidates(values) - offsets
    misses = np.fmin.reduce(np.abs(candidates(bounds) - offsets), axis=-1, keepdims=True)
    floors = _LEAST_VARIATION * np.nan_to_num(misses) + 1e-11
    units = np.maximum(np.abs(changes).max(axis=-1, keepdims=True), floors)
    targets = changes / units

    basis = np.diag(ranges**_RANGE_EFFECT)
    if directions is not None:
        basis = np.vstack([basis, _padded(directions, len(origin))])
    steps, cold = (
        _WARM_STEPS if len(features) < _LATE else _LATE_STEPS,
        np.tile(PRIOR.settings(len(basis)), (len(values), 1)),
    )
    if settings is None or settings.shape != cold.shape:
        steps, settings = _COLD_STEPS, cold
    placed = _place(features, origin, basis)
    variances = np.where(known, 0, _MISSING)
    process = sound(GaussianProcess(PRIOR, settings, placed, targets[0], variances))
    freedoms = np.maximum(known.sum(axis=1, keepdims=True) - 1, 1)

    # The evidence for each scale, with the amplitude that suits it, and its Jacobian.
    squares = process.misfit(targets)[..., None] * units**2 + floors**2
    jacobians = np.log(candidates.slopes(values)) * known
    jacobians = jacobians.sum(axis=-1, keepdims=True) - np.log(candidates.slopes(nearest))
    evidence = (jacobians - freedoms / 2 * np.log(squares))[..., 0]
    chosen = (evidence + LOG_ODDS[:, None]).argmax(axis=0), np.arange(len(values))
    if chosen[0].any():
        process = replace(process, targets=targets[chosen])

    process = tuned(process, steps)
    squares = process.misfit(process.targets)[:, None] * units[chosen] ** 2 + floors[chosen] ** 2
    scales, amplitudes = Scales(candidates.knees[chosen]), np.sqrt(squares / freedoms)
    return MetricModel(process, scales, origin, basis, offsets[chosen], units[chosen], amplitudes)


def _place(features: Floats, origin: Floats, basis: Floats) -> Floats:
    return 0.5 + (_padded(features, len(origin)) - origin) @ basis.T


def _padded(rows: Floats, width: int) -> Floats:
    return np.hstack([rows, np.zeros((len(rows), width - rows.shape[1]))])
