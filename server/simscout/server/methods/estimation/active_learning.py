"""A statistic on a surrogate: its value, an interval that includes the model's error, and the runs
that would narrow it most.

The value is integrated over a large population. The error is drawn jointly on a few hundred
*reference points*, which are resampled to lie where it matters. For a probability that is where the
boundary may pass, weighted by the density. The next runs are the reference points that lower the
weighted variance at all the others most, a form of stepwise uncertainty reduction.
"""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr, ndtri

from simscout.problem.goals.statistics import Estimate
from simscout.server.methods.estimation.importance_sampling import (
    PARTICLES,
    RAREST,
    Population,
    mixture_centres,
    mixture_population,
    normal_points,
    plain_population,
    spread_from,
    subset_simulation,
)
from simscout.server.methods.estimation.surrogate import SAFETY, Surrogate
from simscout.server.methods.mapping.candidates import farthest_points
from simscout.server.models.cube import Floats, Indices
from simscout.server.models.sobol_indices import sobol_indices

_POPULATION, _LARGE_POPULATION = 2**13, 2**16
_INDEX_WORK, _PRECISE_INDEX_WORK = 2e6, 1e8
"""Kernel evaluations, for Sobol indices."""
_REFERENCE = 320
_DRAWS = 200
_MAX_PENDING = 64
_SHARED_ERROR = 0.45
"""A model rounds off a boundary on the same side all along, where its draws' errors would cancel.
So each draw also moves the whole boundary, by this share of the deviation."""
_NEAR = -0.1
"""A run counts as in a region from this margin on, in deviations of its output."""
_OPTIMISM = 2.0
"""A region is searched if the model puts it within so many deviations of the boundary."""


@dataclass(frozen=True)
class Analysis:
    estimate: Estimate
    spread: float
    """The argument's standard deviation."""
    sampling_error: float
    """The part of the interval's half-width that a larger population would remove."""
    reference: Floats
    covariances: Floats
    """At the reference points, and then at the latest pending ones."""
    importance: Floats
    """For each output and reference point, what a unit of variance there costs."""
    rarity: float = 0.5
    """The probability beyond the boundary or the quantile."""
    failing: float = 0.0
    """The probability of the region where runs may fail."""


def analyse(surrogate: Surrogate, risk: float, is_precise: bool, rng: Generator) -> Analysis:
    """Each end of the interval is wrong with the chance `risk`."""
    kind, size = surrogate.statistic.kind, _LARGE_POPULATION if is_precise else _POPULATION
    if kind == "probability":
        return _probability(surrogate, risk, size, rng)
    if kind == "quantile":
        return _quantile(surrogate, risk, size, rng)
    return _moment(surrogate, risk, size, rng)


def surrogate_indices(surrogate: Surrogate, is_precise: bool, rng: Generator) -> Floats:
    """As `sobol_indices`. Noise has a share of the variance."""
    width, work = surrogate.dimension, _PRECISE_INDEX_WORK if is_precise else _INDEX_WORK
    affordable = work / (len(surrogate.measured) * (width + 2))
    size = 2 ** int(np.clip(math.log2(affordable), 11 if width <= 10 else 9, 14))
    points, arguments = normal_points(2 * width, size, rng), surrogate.arguments
    means = surrogate.means(points[:, :width])
    noise = arguments(means + surrogate.noise * rng.normal(size=means.shape)) - arguments(means)
    variation = surrogate.features.cube.problem.variation
    return sobol_indices(lambda x: arguments(surrogate.means(x)), variation, points, noise.var())


def choose_runs(surrogate: Surrogate, analysis: Analysis, count: int) -> Floats:
    """Each is chosen as if the pending runs and those before it had been made."""
    covariances, size = analysis.covariances.copy(), len(analysis.reference)
    floors = np.square(surrogate.noise) + 1e-9 * np.abs(covariances).max(axis=(1, 2))[:, None]

    def observe(point: int) -> None:
        column = covariances[:, point].copy()
        scaled = column / (np.abs(column[:, point, None]) + floors)
        covariances[:] -= column[:, :, None] * scaled[:, None, :]

    for point in range(size, covariances.shape[1]):
        observe(point)
    chances, chosen = 1 - surrogate.failure_chances(analysis.reference), list[int]()
    for _ in range(min(count, size)):
        own = covariances[:, :size, :size]
        falls = np.einsum("or,orc->oc", analysis.importance, own**2)
        gains = chances * (falls / (np.abs(own.diagonal(axis1=1, axis2=2)) + floors)).sum(axis=0)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        observe(chosen[-1])
    return analysis.reference[chosen]


def choose_gaps(surrogate: Surrogate, rarity: float, count: int, rng: Generator) -> Floats:
    """Runs that test the model where it has seen least, as it expects no region without a sign.

    They lie a little farther out than a further region would have to begin, if it is to matter.
    """
    known = np.vstack([surrogate.measured, surrogate.failed, surrogate.pending])
    directions = normal_points(surrogate.dimension, 256, rng)
    directions = np.vstack([directions, -known[-32:] - 1e-3 * directions[: min(len(known), 32)]])
    radius = max(-float(ndtri(max(rarity, RAREST) / 10)), 2.5)
    points = radius * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    return np.asarray(points[farthest_points(points, known, count)])


@dataclass(frozen=True)
class _Tail:
    """The rarer of two events: that some part is above a threshold, or that none is."""

    surrogate: Surrogate
    threshold: float
    is_above: bool
    scales: Floats
    """The outputs' deviations, which make their margins comparable."""

    def margins(self, points: Floats, optimism: float = 0) -> Floats:
        means, std = self.surrogate.predict(points)
        doubt = optimism * np.hypot(std, self.surrogate.noise) * (1 if self.is_above else -1)
        above = ((self.excesses(means) + doubt) / self.scales).max(axis=0)
        return np.asarray(above if self.is_above else -above)

    def excesses(self, outputs: Floats) -> Floats:
        lows, highs = self.surrogate.box(self.threshold)
        return np.asarray(np.maximum(outputs - highs, lows - outputs))

    def chances(self, outputs: Floats, deviations: Floats) -> Floats:
        """That the event happens, if each output is normal about these values."""
        lows, highs = self.surrogate.box(self.threshold)
        outside = ndtr((outputs - highs) / deviations) + ndtr((lows - outputs) / deviations)
        log_inside = np.log1p(-outside.clip(0, 1 - 1e-16)).sum(axis=-2)
        return np.asarray(-np.expm1(log_inside) if self.is_above else np.exp(log_inside))

    def population(self, start: Floats, size: int, rng: Generator) -> Population:
        """It covers where the event is expected, possible or seen, and where runs failed."""
        possible, level = subset_simulation(partial(self.margins, optimism=_OPTIMISM), start, rng)
        expected = possible if level else subset_simulation(self.margins, possible, rng, 1e-6)[0]
        mixtures = [mixture_centres(particles, rng) for particles in (possible, expected)]
        # Subset simulation can lose one of several regions by chance, even one that runs have hit.
        measured = self.surrogate.measured
        hits = measured[self.margins(measured) >= _NEAR]
        if len(hits) > 1:
            mixtures.append(mixture_centres(spread_from(self.margins, hits, _NEAR, rng), rng))
        if len(failed := self.surrogate.failed[-16:]):
            mixtures.append((0.7 * failed, np.full(len(failed), 1 / len(failed))))
        return mixture_population(mixtures, size, rng)


def _probability(surrogate: Surrogate, risk: float, size: int, rng: Generator) -> Analysis:
    start = normal_points(surrogate.dimension, PARTICLES, rng)
    means, _ = surrogate.predict(start)
    is_above = bool((surrogate.arguments(means) > 0).mean() <= 0.5)
    tail = _Tail(surrogate, 0, is_above, _scales(surrogate, means))
    population = tail.population(start, size, rng)
    is_asked = is_above == surrogate.statistic.is_complement
    found = _tail_probability(tail, population, surrogate.predict(population.points), risk, rng)
    own, missed = found.estimate, surrogate.failure_chances(population.points) > 0.5
    value = own.value
    if missed.any():  # a failed run does not meet the condition
        chances = tail.chances(surrogate.predict(population.points[missed])[0], surrogate.noise)
        value += float(population.weights[missed] @ (-chances if is_asked else 1 - chances))
    value = min(max(value, own.low), own.high)
    ends = (value, own.low, own.high) if is_asked else (1 - value, 1 - own.high, 1 - own.low)
    return replace(found, estimate=Estimate(*ends))


def _quantile(surrogate: Surrogate, risk: float, size: int, rng: Generator) -> Analysis:
    level, start = surrogate.statistic.level, normal_points(surrogate.dimension, PARTICLES, rng)
    means, _ = surrogate.predict(start)
    sign, mass, arguments = 1 if level >= 0.5 else -1, min(level, 1 - level), surrogate.arguments

    def margins(points: Floats) -> Floats:  # never positive, so that only the mass ends the search
        signed = sign * arguments(surrogate.predict(points)[0]) - sign * centre
        return np.asarray(np.arctan(signed / (spread or 1)) - 2)

    centre, spread = float(np.median(arguments(means))), float(arguments(means).std())
    rough = (
        sign
        * (
            sign * arguments(surrogate.predict(subset_simulation(margins, start, rng, mass)[0])[0])
        ).min()
    )
    tail = _Tail(surrogate, float(rough), sign > 0, _scales(surrogate, means))
    population = tail.population(start, size, rng)
    means, std = surrogate.predict(population.points)
    values = sign * arguments(means + surrogate.noise * rng.normal(size=means.shape))
    order = np.argsort(-values)
    beyond = np.cumsum(population.weights[order])

    def quantile_at(share: float) -> float:
        return sign * float(np.interp(share, beyond, values[order], left=np.inf, right=-np.inf))

    value = sign * float(np.interp(mass, beyond, values[order]))
    found = _tail_probability(replace(tail, threshold=value), population, (means, std), risk, rng)
    # If the tail beyond the value is really k times as heavy, the quantile lies where the model
    # leaves a k-th of the mass. Failed runs may lie anywhere, so they must fit within the tail.
    own = found.estimate
    ends = [quantile_at(mass * own.value / max(x, 1e-300)) for x in (own.low, own.high)]
    ends += [sign * math.inf] * (found.failing >= mass)
    estimate = Estimate(value, min(value, *ends), max(value, *ends))
    error = (estimate.high - estimate.low) * found.sampling_error / (own.high - own.low or 1)
    return replace(found, estimate=estimate, spread=spread, sampling_error=error)


def _tail_probability(
    tail: _Tail,
    population: Population,
    predicted: tuple[Floats, Floats],
    risk: float,
    rng: Generator,
) -> Analysis:
    surrogate, weights, (means, std) = tail.surrogate, population.weights, predicted
    chances, deviations = tail.chances(means, surrogate.noise), np.hypot(std, surrogate.noise)
    value, doubted = float(weights @ chances), tail.chances(means, 1.5 * deviations)
    picks, factors = _resample(weights * np.sqrt(doubted * (1 - doubted)), rng)
    volumes, reference = weights[picks] * factors, population.points[picks]
    covariances = _covariances(surrogate, reference)
    errors = surrogate.draw_errors(covariances[:, : len(picks), : len(picks)], _DRAWS, rng)
    lows, highs = surrogate.box(tail.threshold)
    outward = np.where(means - highs > lows - means, 1, -1)[:, picks]
    errors += _SHARED_ERROR * rng.normal(size=(_DRAWS, 1, 1)) * outward * std[:, picks]
    noises = surrogate.noise * surrogate.draw_scales(_DRAWS, rng)
    draws = value + (tail.chances(means[:, picks] + errors, noises) - chances[picks]) @ volumes
    sampling_error = population.error(chances, risk)
    low, high = _ends(value, draws, risk, sampling_error)

    failing = weights * np.minimum(2 * surrogate.failure_chances(population.points), 1)
    low, high = low - float(failing @ chances), high + float(failing @ (1 - chances))
    estimate = Estimate(min(value, 1), max(low, 0), min(max(high, RAREST), 1))

    # An output matters at a point as far as the others leave the verdict to it.
    z_scores = (tail.excesses(means) / deviations)[:, picks]
    inside = ndtr(-z_scores).clip(1e-12)
    importance = volumes * np.exp(-(z_scores**2) / 2) / deviations[:, picks] ** 2
    importance *= inside.prod(axis=0) / inside
    parts = reference, covariances, importance
    return Analysis(estimate, 0, sampling_error, *parts, value, float(failing.sum()))


def _moment(surrogate: Surrogate, risk: float, size: int, rng: Generator) -> Analysis:
    """A mean or a deviation. For Sobol indices, the model's error as a share of the deviation."""
    kind, population = surrogate.statistic.kind, plain_population(surrogate.dimension, size, rng)
    means, std = surrogate.predict(population.points)
    noises = surrogate.noise * rng.normal(size=means.shape)
    values = surrogate.arguments(means + noises)
    mean, spread = float(values.mean()), float(values.std())
    # Each output's slope on the argument, from a step of one deviation of its error.
    steps = std * np.eye(len(means))[..., None]
    changes = (surrogate.arguments(means + steps) - surrogate.arguments(means - steps)) / 2
    squared_errors = np.square(changes).sum(axis=0)
    picks, factors = _resample(squared_errors + squared_errors.mean(), rng)
    volumes, reference = factors / size, population.points[picks]
    covariances = _covariances(surrogate, reference)
    parts = reference, covariances, volumes * np.square(changes / std)[:, picks]
    failing = float(surrogate.failure_chances(population.points).mean())
    if kind == "sobol":
        # The bound that follows from it is a worst case, which is safety enough.
        share = float(np.sqrt(squared_errors.mean())) / SAFETY / (spread or 1)
        return Analysis(Estimate(share, share, share), spread, 0, *parts, failing=failing)

    errors = surrogate.draw_errors(covariances[:, : len(picks), : len(picks)], _DRAWS, rng)
    drawn = surrogate.arguments((means + noises)[:, picks] + errors)
    if kind == "mean":
        value, error = mean, population.error(values, risk)
        draws = mean + (drawn - values[picks]) @ volumes
    else:
        value, error = spread, population.error((values - mean) ** 2, risk) / (2 * spread or 1)
        noise = float((values - surrogate.arguments(means)).var())
        gains = (np.square(drawn - mean) - np.square(values[picks] - mean)) @ volumes
        gains += noise * (surrogate.draw_scales(_DRAWS, rng)[:, 0, 0] ** 2 - 1)
        draws = np.sqrt(np.maximum(spread**2 + gains, 0))
    low, high = _ends(value, draws, risk, error)
    estimate = Estimate(value, low if kind == "mean" else max(low, 0), high)
    return Analysis(estimate, spread, error, *parts, failing=failing)


def _ends(value: float, draws: Floats, risk: float, sampling_error: float) -> tuple[float, float]:
    """The draws are too few for a small risk, so their 2.5% quantiles are stretched to it."""
    low, high = np.quantile(draws, [0.025, 0.975])
    stretch = float(ndtri(risk) / ndtri(0.025))
    # A bias of the draws widens one side, and must not narrow the other.
    reaches = (max(x, (high - low) / 4) * stretch for x in (value - low, high - value))
    below, above = (math.hypot(reach, sampling_error) for reach in reaches)
    return value - below, value + above


def _resample(sizes: Floats, rng: Generator) -> tuple[Indices, Floats]:
    """A systematic sample in proportion to the sizes, and how many points each stands for."""
    shares = sizes + 1e-300
    shares /= shares.sum()
    marks = (rng.random() + np.arange(_REFERENCE)) / _REFERENCE
    picks, counts = np.unique(np.searchsorted(np.cumsum(shares)[:-1], marks), return_counts=True)
    return picks, counts / (_REFERENCE * shares[picks])


def _covariances(surrogate: Surrogate, reference: Floats) -> Floats:
    return surrogate.covariances(np.vstack([reference, surrogate.pending[-_MAX_PENDING:]]))


def _scales(surrogate: Surrogate, means: Floats) -> Floats:
    return np.asarray(means.std(axis=1, keepdims=True) + surrogate.noise)
