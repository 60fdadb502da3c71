"""The input and output transforms under which a simulator's metrics are nearly linear."""

from dataclasses import dataclass

import numpy as np

from simscout.problem.goals.goals import number
from simscout.problem.space.parameters import Choice, Continuous, Scalar, Stepped, is_categorical
from simscout.problem.space.random_axis import RandomAxis
from simscout.server.models.cube import Cube, Floats, Indices

LOG_PRIORS = np.array([0.0, -2.0, -2.0])
"""The log prior, up to a constant, of the `candidate_transforms`. Power laws are most common."""


class InputTransform:
    """From points of the unit cube to features: ordered axes from 0 to 1, then one-hot categories.

    Levels are placed by value, and not evenly as in the cube. Physical quantities follow power
    laws, so most positive ranges are logarithmic even if not declared so (see `_Axis.is_log`).
    """

    def __init__(self, cube: Cube) -> None:
        self.cube = cube
        self._axes = [_Axis.of(axis) for axis in cube.axes if not is_categorical(axis)]
        self.names = [axis.scalar.name for axis in self._axes]
        self.width = len(self._axes) + sum(map(len, cube.one_hot))
        self._is_log = np.array([axis.is_log for axis in self._axes], dtype=bool)
        ends = np.array([(axis.low, axis.high) for axis in self._axes]).reshape(-1, 2)
        self._lows, highs = self._log(ends.T)
        self._spans = np.where(highs > self._lows, highs - self._lows, 1)
        self.is_ordered = np.arange(self.width) < len(self._axes)
        self.level_gaps = np.ones(self.width)
        """The mean distance from one level to the next; 0 along a continuous axis."""
        self.level_gaps[self.is_ordered] = [axis.level_gap for axis in self._axes]
        self.relative_decades = np.ones(self.width)
        """Each log axis's decades, over the geometric mean of all log axes'. Other axes have 1."""
        if self._is_log.any():
            spans = self._spans[self._is_log]
            self.relative_decades[np.flatnonzero(self._is_log)] = spans / np.exp(
                np.log(spans).mean()
            )

    def features(self, points: Floats) -> Floats:
        values = points[:, ~self.cube.categorical]
        for axis, column in zip(self._axes, values.T, strict=True):
            column[:] = axis.values_at(column)
        ordered = self._normalize(values)
        if not self.cube.one_hot:
            return ordered
        return np.hstack([ordered, self.cube.features(points)[:, ~self.is_ordered]])

    def to_cube(self, features: Floats) -> Floats:
        """The inverse of `features`, for one point."""
        units = features.copy()
        pairs = zip(self._axes, self.values(features).tolist(), strict=True)
        units[self.is_ordered] = [axis.scalar.to_unit(value) for axis, value in pairs]
        return self.cube.from_features(units)

    def values(self, features: Floats) -> Floats:
        """The values of the ordered parameters in `names`. They may lie between levels."""
        logs = self._lows + self._spans * features[..., : len(self._axes)]
        return np.asarray(np.exp(logs, where=self._is_log, out=logs))

    def typical_sizes(self, features: Floats) -> Floats:
        """Each ordered parameter's value if its axis is logarithmic, and else its range."""
        return np.where(self._is_log, self.values(features), self._spans)

    def snap(self, features: Floats, shifts: Floats | float = 0.0) -> Floats:
        """Move the features by `shifts` levels, and round them to the nearest level."""
        values = self.values(features)
        shifts = np.broadcast_to(shifts, features.shape)
        for index, axis in enumerate(self._axes):
            if axis.level_gap:
                values[:, index] = axis.nearest(values[:, index], shifts[:, index])
        snapped = features.copy()
        snapped[:, self.is_ordered] = self._normalize(values)
        return np.where(self.level_gaps > 0, snapped, features)

    def _normalize(self, values: Floats) -> Floats:
        return np.asarray((self._log(values) - self._lows) / self._spans)

    def _log(self, values: Floats) -> Floats:
        return np.log(values, where=self._is_log, out=values.astype(float))


@dataclass(frozen=True)
class _Axis:
    scalar: Scalar
    low: float
    high: float

    @classmethod
    def of(cls, scalar: Scalar) -> "_Axis":
        return cls(scalar, number(scalar.from_unit(0)), number(scalar.from_unit(1)))

    @property
    def is_log(self) -> bool:
        # Any positive list is logarithmic. A linear range from near 0 is not meant as many decades.
        is_declared = getattr(self.scalar, "log", False) or isinstance(self.scalar, Choice)
        return self.low > 0 and (is_declared or self.high <= 200 * self.low)

    @property
    def level_gap(self) -> float:
        return 1 / max(self.scalar.size - 1, 1) if self.scalar.size else 0.0

    def values_at(self, units: Floats) -> Floats:
        if not isinstance(self.scalar, Continuous):
            distinct, inverse = np.unique(units, return_inverse=True)
            return np.array([self.scalar.from_unit(unit) for unit in distinct.tolist()])[inverse]
        if isinstance(self.scalar, RandomAxis):
            return np.asarray(self.scalar.input.value(self.scalar.score_at(units)))
        if self.scalar.log:
            return np.asarray(self.low * (self.high / self.low) ** units)
        return self.low + units * (self.high - self.low)

    def nearest(self, values: Floats, shifts: Floats) -> Floats:
        scalar = self.scalar
        if isinstance(scalar, Stepped):
            steps = np.round((values - self.low) / scalar.step + shifts)
            return np.clip(self.low + scalar.step * steps, self.low, self.high)
        assert isinstance(scalar, Choice)
        places = np.round(np.interp(values, scalar.levels, range(scalar.size)) + shifts)
        return np.array(scalar.levels, dtype=float).take(places.astype(int), mode="clip")


@dataclass(frozen=True)
class OutputTransform:
    """asinh(value / scale): logarithmic well above the scale, and linear through 0 below it."""

    scales: Floats  # a column, with a row for each metric

    def __call__(self, values: Floats) -> Floats:
        return np.arcsinh(values / self.scales)

    def __getitem__(self, rows: Indices | list[int]) -> "OutputTransform":
        return OutputTransform(self.scales[rows])

    def inverse(self, scaled: Floats) -> Floats:
        return self.scales * np.sinh(np.clip(scaled, -300, 300))

    def derivatives(self, values: Floats) -> Floats:
        return 1 / np.hypot(values, self.scales)


def candidate_transforms(values: Floats, bounds: Floats) -> OutputTransform:
    """Three transforms for each row of values, along a new first axis. NaN stands for none.

    The first is logarithmic if the values and bounds keep one sign, and else linear. The second
    is linear, and the third is between the two.
    """
    every = np.hstack([values, bounds])
    sizes = np.abs(every)
    largest = np.fmax.reduce(sizes, axis=1, initial=0.0)
    largest[largest == 0] = 1
    least = np.fmin(np.fmin.reduce(sizes, axis=1), largest)
    keeps_sign = ~((every <= 0).any(axis=1) & (every >= 0).any(axis=1))
    # A value within rounding of 0 counts as 0, unless a bound is that small too.
    keeps_sign &= (least > 1e-14 * largest) | (np.abs(bounds) < 1e-6 * largest[:, None]).any(axis=1)
    linear = 1000 * largest
    first = np.where(keeps_sign, np.maximum(least, 1e-12 * largest) / 1000, linear)
    return OutputTransform(np.array([first, linear, 0.2 * largest])[:, :, None])


def project(features: Floats, origin: Floats, basis: Floats) -> Floats:
    """A process's inputs: the features about `origin`, along the rows of `basis`."""
    return 0.5 + (padded(features, len(origin)) - origin) @ basis.T


def padded(rows: Floats, width: int) -> Floats:
    return np.concatenate([rows, np.zeros((*rows.shape[:-1], width - rows.shape[-1]))], axis=-1)
