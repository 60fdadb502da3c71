"""Weighted samples of a standard normal space that reach into rare regions of a cheap function.

Subset simulation (Au and Beck) finds the regions, however many and however rare they are. Its own
estimate is too noisy, so its particles only place the centres of an importance density.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.cluster.vq import kmeans2
from scipy.special import logsumexp, ndtri, stdtrit

from simscout.server.methods.space_filling import sobol_points
from simscout.server.models.cube import Floats

Margin = Callable[[Floats], Floats]
"""For rows of independent standard normal numbers. It is positive in the region sought."""

PARTICLES = 1024
RAREST = 1e-12
_KEPT_SHARE = 0.125
_MOVES = 4
_CLUSTERED = 256
_BLOCKS = 16
_DEFENSIVE_SHARE = 0.125


@dataclass(frozen=True)
class Population:
    points: Floats
    weights: Floats
    """The sum of `weights * f(points)` estimates the mean of f."""

    def error(self, values: Floats, risk: float) -> float:
        """A bound on that sum's error. Each block of a Sobol sequence is an even sample itself."""
        sums = (self.weights * values).reshape(_BLOCKS, -1).sum(axis=1)
        return float(sums.std(ddof=1) * np.sqrt(_BLOCKS) * stdtrit(_BLOCKS - 1, 1 - risk))


def normal_points(dimension: int, size: int, rng: Generator) -> Floats:
    shares = sobol_points(dimension, int(rng.integers(2**63)), 0, size)
    return np.asarray(ndtri(shares.clip(1e-10, 1 - 1e-10)))


def plain_population(dimension: int, size: int, rng: Generator) -> Population:
    return Population(normal_points(dimension, size, rng), np.full(size, 1 / size))


def subset_simulation(
    margin: Margin, particles: Floats, rng: Generator, least_mass: float = RAREST
) -> tuple[Floats, float]:
    """Move the particles until their margins are positive, or their region has `least_mass`.

    Returns those that got there, and the margin that they all reach.
    """
    margins, mass, step = margin(particles), 1.0, 0.6
    while True:
        share = max(_KEPT_SHARE, least_mass / mass)
        level = min(float(np.quantile(margins, 1 - share)), 0)
        kept = np.flatnonzero(margins >= level)
        if not level or share > _KEPT_SHARE or len(kept) > len(margins) / 2:  # the last: it is flat
            return particles[kept], level
        mass, kept = mass * len(kept) / len(margins), np.resize(kept, PARTICLES)
        particles, margins, step = _move(margin, particles[kept], margins[kept], level, step, rng)


def spread_from(margin: Margin, points: Floats, level: float, rng: Generator) -> Floats:
    """Particles around these points, whose margins reach the level as the points' do."""
    particles = points[np.resize(np.arange(len(points)), _CLUSTERED)]
    return _move(margin, particles, margin(particles), level, 0.3, rng)[0]


def _move(
    margin: Margin, particles: Floats, margins: Floats, level: float, step: float, rng: Generator
) -> tuple[Floats, Floats, float]:
    """Preconditioned Crank-Nicolson steps, which keep the normal density in any dimension."""
    for _ in range(_MOVES):
        moved = np.sqrt(1 - step**2) * particles + step * rng.normal(size=particles.shape)
        is_inside = (new := margin(moved)) >= level
        particles = np.where(is_inside[:, None], moved, particles)
        margins = np.where(is_inside, new, margins)
        step = min(step * np.exp(is_inside.mean() - 0.4), 0.95)
    return particles, margins, step


def mixture_centres(particles: Floats, rng: Generator) -> tuple[Floats, Floats]:
    """The centres and shares of a mixture of unit normals that covers the particles.

    It has more centres only while they lower the variance of the importance weights.
    """
    particles, fits = particles[:: len(particles) // _CLUSTERED or 1], []
    for count in 1, 2, 4, 8, 16:
        if count > 1 and count > len(np.unique(particles[:, 0])) / 4:
            break
        with warnings.catch_warnings(action="ignore"):  # of empty clusters, which get no share
            centres, labels = kmeans2(particles, count, iter=4, minit="++", rng=rng)
        shares = np.sqrt(np.bincount(labels, minlength=count))  # small regions need points too
        centres, shares = centres[shares > 0], shares[shares > 0] / shares.sum()
        variance = logsumexp(-_log_density_ratios(particles, centres, shares))
        fits.append((variance + 0.15 * np.log2(count), centres, shares))
        if len(fits) > 2 and fits[-1][0] > fits[-2][0] > fits[-3][0]:
            break
    return min(fits, key=lambda fit: fit[0])[1:]


def mixture_population(
    mixtures: Sequence[tuple[Floats, Floats]], size: int, rng: Generator
) -> Population:
    """From these mixtures in equal parts, and from the normal itself, which bounds the weights."""
    dimension = mixtures[0][0].shape[1]
    centres = np.vstack([np.zeros(dimension), *(centres for centres, _ in mixtures)])
    part = (1 - _DEFENSIVE_SHARE) / len(mixtures)
    shares = np.concatenate([[_DEFENSIVE_SHARE], *(part * shares for _, shares in mixtures)])
    uniform = sobol_points(dimension + 1, int(rng.integers(2**63)), 0, size)
    components = np.searchsorted(np.cumsum(shares)[:-1], uniform[:, 0])
    points = centres[components] + ndtri(uniform[:, 1:].clip(1e-10, 1 - 1e-10))
    return Population(points, np.exp(-_log_density_ratios(points, centres, shares)) / size)


def _log_density_ratios(points: Floats, centres: Floats, shares: Floats) -> Floats:
    """Of the mixture to the standard normal."""
    exponents = points @ centres.T - np.square(centres).sum(axis=1) / 2 + np.log(shares)
    return np.asarray(logsumexp(exponents, axis=1))
