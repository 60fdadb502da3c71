"""Each design's means and deviations, from a few samples and from the nearest reference design.

A reference has enough samples for a fit of its own: a linear one over the random inputs, or else
the moments of its random samples. Another design's distribution is taken to be the reference's,
shifted and scaled so as to match their values at the same samples. The reference thus serves as a
control variate. Where a tail is heavier or lighter than a normal one, the nearest design that has
had its test gives a factor on the deviation.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from simscout.problem.goals.operations import PROBABILITY
from simscout.problem.sample_sizes import highest_share
from simscout.server.methods.history import History, SampledTrial
from simscout.server.models.cube import Flags, Floats
from simscout.server.models.response_surface import ResponseSurface, linear_fit
from simscout.server.models.run_quantities import RunQuantities, Samples

RANDOM_FOR_REFERENCE = 32
EXTRA_FOR_LINEAR_FIT = 3
"""Samples beyond the fit's coefficients, which show its error."""
_LEAST_RANDOM = 24
_LEAST_SIGNAL = 0.8
"""In deviations. Samples along which the reference moves less say nothing of the scale."""
_MAX_LINEAR_ERROR = 0.3
_ERROR_WEIGHT, _WARY_ERROR_WEIGHT = 2.5, 6.0
"""What a linear fit misses grows in the tail, where the yield is decided."""
_TAIL_FACTORS, _TAIL_TOLERANCE = (0.5, 5.0), 0.04


@dataclass(frozen=True)
class ColumnFit:
    mean: float
    sd: float
    slopes: Floats
    error: float
    """What the slopes leave unexplained."""
    seen: dict[bytes, float]
    """The value at each sample, by `sample_keys`."""

    @property
    def is_linear(self) -> bool:
        return bool(self.error <= _MAX_LINEAR_ERROR * np.linalg.norm(self.slopes))

    def at(self, scores: Floats, keys: list[bytes]) -> Floats:
        linear = self.mean + scores @ self.slopes
        return np.array([self.seen.get(key, x) for key, x in zip(keys, linear, strict=True)])


def _has_surfaces(trial: SampledTrial) -> bool:
    is_tested = bool(trial.samples.is_fresh.any())
    return trial.samples.scores.shape[1] > 0 and is_tested and trial.has_surfaces


def sample_keys(samples: Samples) -> list[bytes]:
    return [row.tobytes() for row in np.column_stack([samples.draws, samples.scores])]


def fit_column(samples: Samples, column: int, error_weight: float) -> ColumnFit | None:
    """None with too few samples."""
    samples = samples[~np.isnan(samples.values[:, column])]
    values, width = samples.values[:, column], samples.scores.shape[1]
    seen, random = dict(zip(sample_keys(samples), values, strict=True)), values[samples.is_random]
    fit = None
    is_enough = width and len(samples) >= width + 1 + EXTRA_FOR_LINEAR_FIT
    if is_enough and np.linalg.matrix_rank(samples.scores - samples.scores[0]) == width:
        (mean,), (slopes,), (error,) = linear_fit(samples.scores, values[:, None])
        sd = float(np.hypot(np.linalg.norm(slopes), error_weight * error))
        fit = ColumnFit(mean, sd, slopes, error, seen)
    if len(random) < _LEAST_RANDOM or (fit and fit.is_linear):
        return fit
    sd = float((random - random[0]).std(ddof=1))
    return ColumnFit(float(random.mean()), sd, fit.slopes if fit else np.zeros(width), sd, seen)


class Moments:
    """`means` and `sds` have a row for each of the history's, and a column for each quantity."""

    def __init__(self, history: History, quantities: RunQuantities, is_wary: bool) -> None:
        """`is_wary` overstates the deviation of whatever is not linear."""
        weight = _WARY_ERROR_WEIGHT if is_wary else _ERROR_WEIGHT
        self._history, self._series = history, quantities.series
        self._quantities = quantities
        self._samples = {
            row: x.samples[~x.samples.is_fresh] if _has_surfaces(x) else x.samples
            for row, x in history.sampled.items()
        }
        least = min(len(history.problem.variation) + EXTRA_FOR_LINEAR_FIT, _LEAST_RANDOM - 1)
        self.references: dict[int, dict[int, ColumnFit]] = {}
        """By row and column. Each has a fit for some column of every series."""
        for row, samples in self._samples.items():
            columns = np.flatnonzero(samples.is_run.sum(axis=0) > least).tolist()
            fits = {n: fit for n in columns if (fit := fit_column(samples, n, weight))}
            if set(self._series) <= {self._series[column] for column in fits}:
                self.references[row] = fits
        shape = len(history), len(quantities.columns)
        self.means, self.sds = np.full(shape, np.nan), np.full(shape, np.nan)
        for row in sorted(self._samples, key=lambda row: row not in self.references):
            if self.references:
                self._estimate(row)
        self.is_measured: Flags = ~np.isnan(self.means)
        """Where the moments rest on runs of the design itself."""
        for row in self._samples if self.references else ():
            self._fill_in_other_corners(row)
        tested = [row for row, x in history.sampled.items() if _has_surfaces(x)]
        factors = {row: self._tail_factors(row) for row in tested if self.references}
        for row in self._samples if factors else ():
            nearest = factors[tested[int(self._distances(row, tested).argmin())]]
            self.sds[row] *= np.maximum(nearest, 1) if is_wary else nearest

    def nearest_reference(self, row: int) -> int:
        return int(self._reference_rows[self._distances(row, self._reference_rows).argmin()])

    def fit_for(self, reference: int, column: int) -> ColumnFit:
        """The reference's fit for this column, or else for the same quantity in another corner."""
        fits, series = self.references[reference], self._series
        return fits.get(column) or next(x for n, x in fits.items() if series[n] == series[column])

    @cached_property
    def _reference_rows(self) -> list[int]:
        return list(self.references)

    def _distances(self, row: int, rows: list[int]) -> Floats:
        points = self._history.points
        return np.asarray(np.square(points[rows] - points[row]).sum(axis=1))

    def _tail_factors(self, row: int) -> Floats:
        """For each column, what makes a normal quantile equal to that of the design's test."""
        quantities, problem = self._quantities, self._history.problem
        samples, factors = self._history.sampled[row].samples, np.zeros(len(self._series))
        point = self._history.cube.to_point(self._history.points[row])
        level = 1 - (1 - highest_share(problem)) / 2
        for statistic in (x for x in problem.statistics.values() if x.kind == PROBABILITY):
            own = quantities.with_runs_for(statistic, samples)
            parts = quantities.parts(statistic, own.values)
            surface = ResponseSurface(statistic, own.scores, parts, problem.variation, point)
            means, columns = (
                quantities.parts(statistic, self.means[row]),
                quantities.columns_of(statistic),
            )
            quantiles = surface.part_quantiles(level) if len(own) and surface.is_adequate else {}
            for part, quantile in quantiles.items():
                normal = ndtri(level) * self.sds[row, columns[part]]
                factor = np.clip((quantile - means[part]) / (normal or np.inf), *_TAIL_FACTORS)
                factors[columns[part]] = np.fmax(factors[columns[part]], factor)
        return np.where((factors > 0) & (np.abs(factors - 1) > _TAIL_TOLERANCE), factors, 1)

    def _estimate(self, row: int) -> None:
        samples, reference = self._samples[row], self.nearest_reference(row)
        keys, is_nominal = sample_keys(samples), samples.is_nominal
        for column in np.flatnonzero(samples.is_run.any(axis=0)).tolist():
            if own := self.references.get(row, {}).get(column):
                self.means[row, column], self.sds[row, column] = own.mean, own.sd
                continue
            fit, is_run = self.fit_for(reference, column), samples.is_run[:, column]
            both = np.array([samples.values[:, column], fit.at(samples.scores, keys)])[:, is_run]
            centres = both[:, is_nominal[is_run]] if is_nominal[is_run].any() else both
            own_centre, centre = centres = centres.mean(axis=1)
            own_size, size = np.linalg.norm(both - centres[:, None], axis=1)
            scale = own_size / size if size > _LEAST_SIGNAL * fit.sd else 1.0
            self.means[row, column] = own_centre + scale * (fit.mean - centre)
            self.sds[row, column] = scale * fit.sd + 0 * own_size  # NaN if a run failed

    def _fill_in_other_corners(self, row: int) -> None:
        """A corner that was not run differs from the others as in the nearest design with both."""
        lacking = ~self._samples[row].is_run.any(axis=0)
        complete = self._complete_rows
        if not lacking.any() or not complete:
            return
        other = complete[int(self._distances(row, complete).argmin())]
        membership = self._series[:, None] == np.unique(self._series)
        weights = membership * self.is_measured[row, :, None]
        with np.errstate(all="ignore"):
            shifts = np.nan_to_num(self.means[row] - self.means[other]) @ weights / weights.sum(0)
            own, others = np.nan_to_num(self.sds[[row, other]]) @ weights
            scales = np.where(others > 0, own / others, 1)
        place = membership.argmax(axis=1)
        self.means[row, lacking] = (self.means[other] + shifts[place])[lacking]
        self.sds[row, lacking] = (self.sds[other] * scales[place])[lacking]

    @cached_property
    def _complete_rows(self) -> list[int]:
        return np.flatnonzero(self.is_measured.all(axis=1)).tolist()
