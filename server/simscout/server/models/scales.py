"""The scale on which each metric is modelled: logarithmic, linear, or between the two."""

from dataclasses import dataclass

import numpy as np

from simscout.server.models.cube import Floats, Indices

LOG_ODDS = np.array([0.0, -2.0, -2.0])
"""Of each of `candidate_scales`, before any data. Physical metrics are near power laws."""


@dataclass(frozen=True)
class Scales:
    """asinh(value / knee): logarithmic well above the knee, and linear through 0 below it."""

    knees: Floats
    """A column, with a row for each metric."""

    def __call__(self, values: Floats) -> Floats:
        return np.arcsinh(values / self.knees)

    def __getitem__(self, rows: Indices | list[int]) -> "Scales":
        return Scales(self.knees[rows])

    def inverse(self, scaled: Floats) -> Floats:
        return self.knees * np.sinh(np.clip(scaled, -300, 300))

    def slopes(self, values: Floats) -> Floats:
        return 1 / np.hypot(values, self.knees)


def candidate_scales(values: Floats, bounds: Floats) -> Scales:
    """Three for each row of values, along a new first axis. Values and bounds may be NaN.

    The first is logarithmic if the values and bounds keep one sign, and linear if not.
    """
    every = np.hstack([values, bounds])
    sizes = np.abs(every)
    largest = np.fmax.reduce(sizes, axis=1, initial=0.0)
    largest[largest == 0] = 1
    least = np.fmin(np.fmin.reduce(sizes, axis=1), largest)
    keeps_sign = ~((every <= 0).any(axis=1) & (every >= 0).any(axis=1))
    # What rounding leaves of a 0 is no order of magnitude, unless a bound cares about such sizes.
    keeps_sign &= (least > 1e-14 * largest) | (np.abs(bounds) < 1e-6 * largest[:, None]).any(axis=1)
    linear = 1000 * largest
    first = np.where(keeps_sign, np.maximum(least, 1e-12 * largest) / 1000, linear)
    return Scales(np.array([first, linear, 0.2 * largest])[:, :, None])
