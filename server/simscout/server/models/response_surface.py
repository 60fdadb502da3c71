"""A polynomial response surface over one design's random inputs, and statistics sampled from it.

Each part of a statistic is regressed on the inputs. Leave-one-out errors choose its terms, and
decide whether it is good enough to use at all. A statistic is computed on importance samples
around the parts' most probable failure points, once for each of many draws from the posterior:

    coefficients    normal around their least-squares values
    error variance  scaled inverse chi-squared around the leave-one-out error, or around that of
                    the samples in the part's tail, if that is larger
    bias            half of that error, in common for all points, since a misfit is not noise

The spread of those values, with the error of the sampling itself, gives the interval.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from scipy.special import logsumexp, ndtr, ndtri, stdtrit

from simscout.problem.goals.operations import MEAN, PROBABILITY, QUANTILE
from simscout.problem.goals.statistics import Estimate, SobolIndices, Statistic
from simscout.problem.trial import Point
from simscout.problem.variation import Variation
from simscout.server.models.cube import Flags, Floats
from simscout.server.models.normal_approximation import reliability_indices
from simscout.server.models.sobol_indices import sobol_indices

MAX_ERROR_SHARE = 0.25
"""Of a part's deviation. With more, the shape of the unexplained rest would decide the tail."""
FAR = 7.0
"""A part so many deviations inside its bound needs no surface."""
_POINTS, _DRAWS = 4096, 64
_LEAST_DEGREES = 8
_EXTRAPOLATION = 0.5
"""In deviations beyond the farthest sample, past which nothing is claimed."""
_OUTLIER = 3.0
"""In a part's deviations from its linear fit."""
_TAIL, _USUAL_INDEX = 1.0, 3.0
_WIDENING, _BY_CHANCE = 5.0, 0.15
"""An input's variance rises by less than the second in a tail that does not depend on it."""


@dataclass(frozen=True)
class _Fit:
    terms: Callable[[Floats], Floats]
    coefficients: Floats
    covariance_factor: Floats
    """Times the error's deviation, it gives that of the coefficients."""
    residuals: Floats
    """Leaving each sample out."""
    share: float
    """Their size over that of the targets."""
    to_values: Callable[[Floats], Floats]

    @property
    def degrees(self) -> int:
        return len(self.residuals) - len(self.coefficients)


class ResponseSurface:
    """For the parts of one statistic. `parts` has a row for each row of `scores`."""

    def __init__(
        self,
        statistic: Statistic,
        scores: Floats,
        parts: Floats,
        variation: Variation,
        point: Point,
    ) -> None:
        self._statistic, self._scores, self._parts = statistic, scores, parts
        self._variation, self._point = variation, point
        is_known = ~np.isnan(parts).any(axis=1)
        self.means, gradients, errors = linear_fit(scores[is_known], parts[is_known])
        self._gradients = gradients
        lengths = np.linalg.norm(gradients, axis=1)
        self.sds = np.hypot(lengths, errors)
        self.directions = gradients / np.maximum(lengths, 1e-300)[:, None]
        """For each part, the unit vector of scores along which it rises fastest."""

    @cached_property
    def distances(self) -> Floats:
        """For each part, how far along its direction the statistic is decided."""
        if self._statistic.kind == PROBABILITY:
            return reliability_indices(self.means, self.sds)
        is_quantile = self._statistic.kind == QUANTILE
        return np.full(len(self.sds), ndtri(self._statistic.level) if is_quantile else 0.0)

    @cached_property
    def tails(self) -> list[int]:
        """The parts that need samples near their bounds: those that matter, or the nearest."""
        varying = np.flatnonzero(np.ptp(self._parts, axis=0) > 0).tolist()
        near = [n for n in varying if abs(self.distances[n]) < FAR]
        return near or sorted(varying, key=lambda n: self.distances[n])[:1]

    def reach(self, part: int, sign: float = 1) -> float:
        """How far along the part's direction, or against it, the samples support a claim."""
        return float(np.max(sign * self._scores @ self.directions[part])) + _EXTRAPOLATION

    @property
    def least_reach(self) -> float:
        """A quantile is known only from samples that lie as far out as it does."""
        return float(np.abs(self.distances).max()) if self._statistic.kind == QUANTILE else 0.0

    def is_contradicted_by(self, scores: Floats, parts: Floats) -> bool:
        """Whether one of these other samples failed, or jumped as none of its own did."""
        errors = np.abs(parts - self.means - scores @ self._gradients.T)
        harmless = np.abs(self.means) * (0.5 if self._statistic.kind == PROBABILITY else 1e-6)
        return not (errors <= np.maximum(_OUTLIER * self.sds, harmless)).all()

    @cached_property
    def has_margins(self) -> bool:
        """A failed run, a flag, a count or a constant does not say how near a failure is."""
        parts, kind = self._parts, self._statistic.kind
        if np.isnan(parts).any():
            return False
        raw = (parts + [part.bound for part in self._statistic.parts]).T
        if kind not in (PROBABILITY, QUANTILE):
            return kind != MEAN or not np.isin(raw, (0, 1)).all()
        is_stepped = any(
            np.allclose(x, x.round(), rtol=0, atol=1e-12 * np.abs(x).max())
            and 2 * len(set(x)) < len(x)
            for x in raw
        )
        return bool(np.ptp(parts, axis=0).any()) and not is_stepped

    @cached_property
    def is_adequate(self) -> bool:
        if len(self._parts) < self._scores.shape[1] + 1 + _LEAST_DEGREES or not self.has_margins:
            return False
        if any(self.reach(n, np.sign(self.distances[n])) < self.least_reach for n in self.tails):
            return False
        return all(fit.share <= MAX_ERROR_SHARE for fit in self._fits.values())

    def estimate(self, risk: float) -> Estimate:
        """Each end is a one-sided bound, which is wrong with a chance of `risk`."""
        statistic, rng = self._statistic, np.random.default_rng(0)
        scores, weights = self._importance_samples()
        inputs = self._standardised(scores)
        is_probability = statistic.kind == PROBABILITY
        others = [x for n, x in enumerate(self.means) if n not in self._fits]
        maxima = np.full((_DRAWS + 1, _POINTS), max(others, default=-np.inf))
        for part in self._fits:
            np.maximum(maxima, self._drawn(part, inputs, rng), out=maxima)
        degrees = min((fit.degrees for fit in self._fits.values()), default=len(self._parts))
        factor = float(stdtrit(degrees, 1 - risk))
        if is_probability:
            return self._probability(maxima > 0, weights, factor)
        values = _weighted(statistic, maxima, weights)
        fourths = [_weighted(statistic, maxima[:1, i::4], weights[i::4])[0] for i in range(4)]
        error = factor * math.hypot(values[1:].std(), np.std(fourths, ddof=1) / 2)
        return Estimate(float(values[0]), float(values[0] - error), float(values[0] + error))

    def part_quantiles(self, level: float) -> dict[int, float]:
        """Of each part that varies and matters."""
        rng = np.random.default_rng(0)
        scores, weights = self._importance_samples()
        inputs, quantile = (
            self._standardised(scores),
            replace(self._statistic, kind=QUANTILE, level=level),
        )
        drawn = {part: self._drawn(part, inputs, rng)[:1] for part in self._fits}
        return {part: float(_weighted(quantile, x, weights)[0]) for part, x in drawn.items()}

    def sobol_indices(self, names: list[str]) -> SobolIndices:
        """On the surface."""

        def response(scores: Floats) -> Floats:
            inputs = self._standardised(scores)
            fits = self._fits.values()
            flat = np.full(len(scores), self.means.max() if not fits else -np.inf)
            parts = [flat, *(x.to_values(x.terms(inputs) @ x.coefficients) for x in fits)]
            return np.asarray(np.max(parts, axis=0))

        indices = sobol_indices(response, self._variation, _even_scores(2 * len(names)))
        return SobolIndices(*(dict(zip(names, x, strict=True)) for x in indices.tolist()))

    @cached_property
    def _fits(self) -> dict[int, _Fit]:
        """Of the parts that vary and matter."""
        inputs, parts = self._standardised(self._scores), self._parts
        matters = np.ptp(parts, axis=0) > 0
        if self._statistic.kind == PROBABILITY:
            seen = reliability_indices(self.means, np.abs(parts - self.means).max(axis=0))
            matters &= (self.distances < FAR) | (seen < 2)
        return {
            int(n): _best_fit(inputs, parts[:, n], self._statistic.parts[n].bound)
            for n in np.flatnonzero(matters)
        }

    def _to_inputs(self, scores: Floats) -> Floats:
        return np.column_stack(list(self._variation.values(list(scores.T), self._point).values()))

    @cached_property
    def _input_moments(self) -> tuple[Floats, Floats]:
        inputs = self._to_inputs(self._scores)
        return inputs.mean(axis=0), inputs.std(axis=0)

    def _standardised(self, scores: Floats) -> Floats:
        means, sds = self._input_moments
        return np.asarray((self._to_inputs(scores) - means) / np.where(sds, sds, 1))

    def _importance_samples(self) -> tuple[Floats, Floats]:
        """From an even mixture: the distribution, its shift to each part's tail, and a wide one."""
        parts = [n for n in self._fits if abs(self.distances[n]) > _TAIL]
        shifts = (np.clip(self.distances, -FAR, FAR)[:, None] * self.directions)[parts]
        origin, wide = np.zeros(self._scores.shape[1]), self._tail_scales()
        centres = np.vstack([origin, shifts, *(origin for _ in wide)])
        scales = np.vstack([np.ones((1 + len(parts), len(origin))), *wide])
        own = np.arange(_POINTS) * len(centres) // _POINTS
        scores = _even_scores(len(origin)) * scales[own] + centres[own]
        squares = scores**2 @ (scales**-2.0 - 1).T - 2 * scores @ centres.T + (centres**2).sum(1)
        weights = np.exp(-logsumexp(-squares / 2 - np.log(scales).sum(axis=1), axis=1))
        return scores, np.asarray(weights / weights.sum())

    def _tail_scales(self) -> list[Floats]:
        """A curved part also fails where no shift leads: all around, or on both sides.

        So each input is widened by as much as its variance rises in the surface's outer tenth.
        """
        width, kind = self._scores.shape[1], self._statistic.kind
        curved = [n for n, fit in self._fits.items() if len(fit.coefficients) > width + 1]
        if not curved or kind not in (PROBABILITY, QUANTILE):
            return []
        scores, sign = _even_scores(width), np.sign(self.distances.min()) or 1
        inputs = self._standardised(scores)
        fits = (self._fits[n] for n in curved)
        values = [sign * fit.to_values(fit.terms(inputs) @ fit.coefficients) for fit in fits]
        variances = [np.mean(scores[x >= np.quantile(x, 0.9)] ** 2, axis=0) for x in values]
        return [np.sqrt(1 + _WIDENING * np.maximum(np.max(variances, axis=0) - 1 - _BY_CHANCE, 0))]

    def _drawn(self, part: int, inputs: Floats, rng: np.random.Generator) -> Floats:
        """The part at each point (column): by the fit itself, and then by each posterior draw."""
        fit = self._fits[part]
        along = self._scores @ self.directions[part] * (np.sign(self.distances[part]) or 1)
        # A misfit grows with the square of the radius, and wide samples lie farther out than the
        # failures that count.
        usual = len(self._variation) + max(self.distances[part] ** 2, _USUAL_INDEX**2)
        residuals = fit.residuals / np.maximum(np.square(self._scores).sum(axis=1) / usual, 1)
        in_tail = residuals[along >= min(_TAIL, np.median(along))]
        error = math.sqrt(max(np.mean(residuals**2), np.mean(in_tail**2)))
        is_drawn = np.arange(_DRAWS + 1)[:, None] > 0
        ratios = fit.degrees / rng.chisquare(fit.degrees, (_DRAWS + 1, 1))
        errors = error * np.where(is_drawn, np.sqrt(ratios), 1)
        moves = rng.normal(size=(_DRAWS + 1, len(fit.coefficients))) @ fit.covariance_factor.T
        biases = is_drawn * rng.normal(size=(_DRAWS + 1, 1)) / 2
        coefficients = fit.coefficients + is_drawn * errors * moves
        noise = errors * (biases + rng.normal(size=len(inputs)))
        return fit.to_values(coefficients @ fit.terms(inputs).T + noise)

    def _probability(self, fails: Flags, weights: Floats, factor: float) -> Estimate:
        """The interval is taken on the reliability index, whose error is nearer to normal."""
        tiny = float(ndtr(-FAR))
        failures = np.clip(fails @ weights, tiny, 1 - tiny)
        indices = -ndtri(failures)
        sampling = np.linalg.norm(weights * (fails[0] - failures[0])) * fails[0].any()
        density = math.exp(-(indices[0] ** 2) / 2) / math.sqrt(2 * math.pi)
        error = factor * math.hypot(indices[1:].std(), sampling / density)
        highest = min(self.reach(part) for part in self.tails)
        lowest = -max(self.reach(part, -1) for part in self.tails)
        low, high = min(indices[0] - error, highest), max(indices[0] + error, lowest)
        if self._statistic.is_complement:
            return Estimate(float(failures[0]), float(ndtr(-high)), float(ndtr(-low)))
        return Estimate(float(1 - failures[0]), float(ndtr(low)), float(ndtr(high)))


@cache
def _even_scores(width: int) -> Floats:
    """Four scrambled Sobol sequences in turn, so that their spread shows the sampling's error."""
    from scipy.stats import qmc  # slow to import, and needed only with [variation]

    sequences = [qmc.Sobol(width, rng=seed).random(_POINTS // 4) for seed in range(4)]
    return np.asarray(ndtri(np.stack(sequences, axis=1).reshape(_POINTS, width).clip(1e-12)))


def linear_fit(scores: Floats, values: Floats) -> tuple[Floats, Floats, Floats]:
    """For each column of `values`: its intercept, a row of its slopes, and its residual error."""
    terms = np.column_stack([np.ones(len(scores)), scores])
    offsets = values[0] if len(values) else 0  # so that a constant gets slopes of exactly 0
    coefficients = np.linalg.lstsq(terms, values - offsets)[0]
    squares = np.square(values - offsets - terms @ coefficients).sum(axis=0)
    errors = np.sqrt(squares / max(len(terms) - terms.shape[1], 1))
    return coefficients[0] + offsets, coefficients[1:].T, errors


def _best_fit(inputs: Floats, values: Floats, bound: float) -> _Fit:
    """The quantity itself or its logarithm, with the terms that predict it best."""
    fits = list(_fits_to(inputs, values, lambda targets: targets))
    quantities = values + bound
    sizes, sign = np.abs(quantities), np.sign(quantities[0])
    if (sign * quantities > 0).all() and sizes.max() > 1.5 * sizes.min():
        fits += _fits_to(inputs, np.log(sizes), lambda x: sign * np.exp(x.clip(max=700)) - bound)
    return min(fits, key=lambda fit: fit.share)


def _fits_to(
    inputs: Floats, targets: Floats, to_values: Callable[[Floats], Floats]
) -> Iterator[_Fit]:
    """Linear; cubic along the gradient; and that with squares, or products, of the inputs."""
    slopes = linear_fit(inputs, targets[:, None])[1][0]
    direction, width = slopes / (np.linalg.norm(slopes) or 1), inputs.shape[1]
    pairs = np.array(list(itertools.combinations_with_replacement(range(min(width, 20)), 2))).T

    def cubic(x: Floats) -> Floats:
        return np.asarray((x @ direction)[:, None] ** [2, 3])

    extras: list[Callable[[Floats], list[Floats]]] = [
        lambda x: [],
        lambda x: [cubic(x)],
        lambda x: [cubic(x), x**2],
        lambda x: [cubic(x), x * (x @ direction)[:, None]],
        lambda x: [cubic(x), x[:, pairs[0]] * x[:, pairs[1]]],
    ]
    for place, extra in enumerate(extras):

        def terms(x: Floats, extra: Callable[[Floats], list[Floats]] = extra) -> Floats:
            return np.column_stack([np.ones(len(x)), x, *extra(x)])

        matrix = terms(inputs)
        if place and len(matrix) < 1.25 * matrix.shape[1] + _LEAST_DEGREES:
            continue
        inverse = np.linalg.pinv(matrix, rcond=1e-10)
        coefficients, leverages = inverse @ targets, np.einsum("ij,ji->i", matrix, inverse)
        residuals = (targets - matrix @ coefficients) / np.maximum(1 - leverages, 1e-9)
        share = float(np.sqrt(np.mean(residuals**2)) / targets.std())
        factor = np.linalg.qr(inverse.T).R.T
        yield _Fit(terms, coefficients, factor, residuals, share, to_values)


def _weighted(statistic: Statistic, values: Floats, weights: Floats) -> Floats:
    """The statistic of each row."""
    weights = weights / weights.sum()
    if statistic.kind == QUANTILE:
        repeated = np.broadcast_to(weights, values.shape)
        found = np.quantile(values, statistic.level, 1, weights=repeated, method="inverted_cdf")
        return np.asarray(found)
    means = values @ weights
    deviations = np.sqrt((values - means[:, None]) ** 2 @ weights)
    return np.asarray(means if statistic.kind == MEAN else deviations)
