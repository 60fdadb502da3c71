"""A Gaussian process for each of a simulator's metrics, and what they expect."""

from dataclasses import dataclass, replace

import numpy as np

from simscout.server.models.cube import Floats
from simscout.server.models.gp import GaussianProcess
from simscout.server.models.scales import Scales
from simscout.server.models.tuning import sound

MISSING = 1e12
"""The variance of a value that was not obtained."""
_MOST_DIRECTIONS = 16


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
class ScaledProcess:
    """A batch of processes, and how the features and the metrics are put to it."""

    process: GaussianProcess
    scales: Scales
    origin: Floats
    """The features at which the trend pivots. Those that a point leaves off the end are 0."""
    basis: Floats
    """Its rows are the directions in the features that the process sees."""
    offsets: Floats
    units: Floats
    """The process's targets are the scaled values, less `offsets`, in these units."""


@dataclass(frozen=True)
class MetricModel(ScaledProcess):
    amplitudes: Floats

    def beliefs(self, features: Floats, with_slopes: bool = False) -> Beliefs:
        """On each metric's own scale."""
        placed = place(features, self.origin, self.basis)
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
        variances[:, :count] = MISSING
        return replace(self, process=replace(self.process, variances=variances))

    def resigned(self, count: int) -> "MetricModel":
        """The same means, but with no doubt left where its first points lack a value."""
        old = self.process
        is_missing = (old.variances == MISSING) & (np.arange(len(old.features)) < count)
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
            features=np.vstack([old.features, place(features, self.origin, self.basis)]),
            targets=np.hstack([old.targets, (scaled - self.offsets) / self.units]),
            variances=np.hstack([old.variances, np.zeros_like(scaled)]),
        )
        return replace(self, process=process)


def place(features: Floats, origin: Floats, basis: Floats) -> Floats:
    """The features as the process sees them."""
    return 0.5 + (padded(features, len(origin)) - origin) @ basis.T


def padded(rows: Floats, width: int) -> Floats:
    return np.hstack([rows, np.zeros((len(rows), width - rows.shape[1]))])
