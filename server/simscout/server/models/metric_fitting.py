"""Fitting all metrics in one batch: first each one's scale, and then its settings."""

from dataclasses import dataclass, replace

import numpy as np

from simscout.server.models.cube import Flags, Floats
from simscout.server.models.gp import GaussianProcess
from simscout.server.models.metric_model import MISSING, MetricModel, ScaledProcess, padded, place
from simscout.server.models.outliers import strays
from simscout.server.models.prior import Prior
from simscout.server.models.scales import LOG_ODDS, Scales, candidate_scales
from simscout.server.models.tuning import reconsidered, sound, tuned

PRIOR = Prior(noise=(-8, 3), length=(-0.4, 0.7), stretch=0.6, smooth_share=(0, 2), trend=(-0.3, 1))

_COLD_STEPS = 12
_WARM_STEPS = 3
_LATE_STEPS = 2
_LATE = 50
"""From this many points on, one more hardly moves the settings."""
_RANGE_EFFECT = 0.4
"""A parameter that spans more decades is expected to matter more, by this power."""
_LEAST_VARIATION = 0.05
"""Of the distance to a bound. A metric that has never varied may still do so elsewhere."""


@dataclass(frozen=True)
class Draft(ScaledProcess):
    """A model whose settings have yet to be tuned to its values."""

    floors: Floats
    """The least variation to believe of each metric, on its scale."""
    steps: int

    def strays(self) -> Flags:
        """Once the settings have bent to suit such values, they no longer stand out."""
        process, floors = self.process, np.square(self.floors / self.units)[:, 0]
        rows = process.precision, process.targets, process.variances == 0, floors
        return np.array(list(map(strays, *rows)))

    def fit(self) -> MetricModel:
        process = tuned(reconsidered(self.process), self.steps)
        squares = process.misfit(process.targets)[:, None] * self.units**2 + self.floors**2
        amplitudes = np.sqrt(squares / _freedoms(process))
        parts = self.scales, self.origin, self.basis, self.offsets, self.units
        return MetricModel(process, *parts, amplitudes)


def draft_metrics(
    features: Floats,
    values: Floats,
    bounds: Floats,
    origin: Floats,
    ranges: Floats,
    settings: Floats | None = None,
    directions: Floats | None = None,
) -> Draft:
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
        basis = np.vstack([basis, padded(directions, len(origin))])
    steps = _WARM_STEPS if len(features) < _LATE else _LATE_STEPS
    cold = np.tile(PRIOR.settings(len(basis)), (len(values), 1))
    if settings is None or settings.shape != cold.shape:
        steps, settings = _COLD_STEPS, cold
    placed = place(features, origin, basis)
    variances = np.where(known, 0, MISSING)
    process = sound(GaussianProcess(PRIOR, settings, placed, targets[0], variances))

    # The evidence for each scale, with the amplitude that suits it, and its Jacobian.
    squares = process.misfit(targets)[..., None] * units**2 + floors**2
    jacobians = np.log(candidates.slopes(values)) * known
    jacobians = jacobians.sum(axis=-1, keepdims=True) - np.log(candidates.slopes(nearest))
    evidence = (jacobians - _freedoms(process) / 2 * np.log(squares))[..., 0]
    chosen = (evidence + LOG_ODDS[:, None]).argmax(axis=0), np.arange(len(values))
    if chosen[0].any():
        process = replace(process, targets=targets[chosen])
    parts = offsets[chosen], units[chosen], floors[chosen]
    return Draft(process, Scales(candidates.knees[chosen]), origin, basis, *parts, steps)


def _freedoms(process: GaussianProcess) -> Floats:
    return np.asarray(np.maximum((process.variances == 0).sum(axis=1, keepdims=True) - 1, 1))
