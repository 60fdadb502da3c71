"""Autoregressive co-kriging: one metric at a fidelity, given its value at the fidelity below.

With c and f the coarse and the fine value after an output transform, the model is

    f = r c + b + δ(x, corner)                                                              (1)

as in Kennedy and O'Hagan (2000). Every fine run has a coarse one at the same design, so (1) is
fitted to those pairs alone, as in Le Gratiet and Garnier's recursive form (2014). The factor r has
a normal prior around 1, and the discrepancy δ is a Gaussian process with a linear trend. Its
variance has a conjugate prior, so it can be estimated from the first pair on.

A discrepancy often depends on few parameters, and a handful of pairs cannot tell which. So the
other hyperparameters are not fitted. They are drawn from their prior and resampled by likelihood.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from simscout.server.models.cube import Floats, Indices
from simscout.server.models.subsets import even_subset
from simscout.server.models.transforms import OutputTransform, candidate_transforms

_PRIOR_AMPLITUDE = 0.1
"""The discrepancy's prior deviation, as a fraction of the coarse values', unless it is less."""
_PRIOR_PAIRS = 1.0
"""How many pairs that prior is worth."""
_BIAS_VARIANCE = 10.0  # of b, relative to the discrepancy's
_CORNER_SHARE = 0.2
"""The share of the discrepancy's variance that each corner has to itself."""
_MAX_DRAWS, _MIN_DRAWS, _MAX_ENTRIES = 192, 24, 150_000
"""Of the hyperparameters. With many pairs there are fewer, to bound their matrices' entries."""
_KEPT_DRAWS = 16
"""How many are resampled by their likelihood, to predict with."""

_MAX_COARSE_RUNS, _NUGGET = 120, 1e-3
_PRIOR_CONTRASTS = 2
"""In the correlation, the coarse runs' variance counts as so many differences between pairs."""


@dataclass(frozen=True)
class CoarseRuns:
    """The inputs of (1), with a row for each run."""

    features: Floats
    corners: Indices
    values: Floats

    def __getitem__(self, rows: Indices) -> "CoarseRuns":
        return CoarseRuns(self.features[rows], self.corners[rows], self.values[rows])


@dataclass(frozen=True)
class Pairs:
    """One metric's coarse runs, and the fine values of the rows `paired`."""

    coarse: CoarseRuns
    paired: Indices
    fine: Floats

    def predict(self) -> tuple[Floats, Floats]:
        """The median of each run's fine value, and its standard deviation."""
        scaled, differences = self._scaled.values, self._differences
        largest = float(np.abs(differences).max())
        spread = max(float(scaled.std()), largest * 1e-3, 1e-12)
        runs = CoarseRuns(
            self.coarse.features - self.coarse.features[self.paired].mean(axis=0),
            self.coarse.corners,
            (scaled - scaled[self.paired].mean()) / spread,
        )
        # A metric that both fidelities give alike, such as a mass, then has no uncertainty.
        amplitude = max(min(_PRIOR_AMPLITUDE * spread, largest), 1e-12)
        means, variances = _posterior(runs, self.paired, differences / amplitude)
        medians = self._transform.inverse(scaled + amplitude * means)
        return medians, amplitude * np.sqrt(variances) / self._transform.derivatives(medians)

    def correlation(self) -> float:
        """1 - v(f - c) / (v(f) + v(c)), where v is the variance of a fitted Gaussian process.

        This is Lin's concordance, which unlike Pearson's correlation can be estimated from two
        designs; NaN with fewer. Few pairs may differ little by chance, so the denominator is shrunk
        towards the 2 v(c) of all coarse runs.
        """
        pairs = self._scaled[self.paired]
        of_pairs = _process_variance(pairs, pairs.values + self._differences)
        of_pairs += _process_variance(pairs, pairs.values)
        runs = self._scaled[even_subset(len(self.coarse.values), _MAX_COARSE_RUNS)]
        contrasts = len(pairs.corners) - len(np.unique(pairs.corners))
        weight = contrasts / (contrasts + _PRIOR_CONTRASTS)
        total = of_pairs**weight * (2 * _process_variance(runs, runs.values)) ** (1 - weight)
        unexplained = _process_variance(pairs, self._differences) / (total + 1e-24)
        return float(np.maximum(1 - unexplained, 0))

    def relative_error(self) -> float:
        """The first pair's discrepancy, over the change since the first run or else the spread."""
        values = self._scaled.values
        change = max(abs(values[self.paired[0]] - values[0]), values.std(), 1e-12)
        return float(abs(self._differences[0]) / change)

    def log_ratio(self) -> float:
        """Of the last pair's values, in size. It is 0 for a metric whose values change sign."""
        coarse, fine = self.coarse.values[self.paired[-1]], self.fine[-1]
        values = np.append(self.coarse.values, self.fine)
        return abs(np.log(fine / coarse)) if (values * fine > 0).all() else 0.0

    @cached_property
    def _transform(self) -> OutputTransform:
        """Logarithmic if the values keep one sign, and else linear."""
        values = np.append(self.coarse.values, self.fine)[None]
        return OutputTransform(candidate_transforms(values, np.empty((1, 0))).scales[0, 0])

    @cached_property
    def _scaled(self) -> CoarseRuns:
        return replace(self.coarse, values=self._transform(self.coarse.values))

    @cached_property
    def _differences(self) -> Floats:
        return self._transform(self.fine) - self._scaled[self.paired].values


def _process_variance(runs: CoarseRuns, values: Floats) -> float:
    """The restricted maximum likelihood estimate, with an unknown mean in each corner."""
    _, firsts, groups = np.unique(runs.corners, return_index=True, return_inverse=True)
    identity = np.eye(len(values))
    contrasts = np.delete(identity - identity[firsts[groups]], firsts, axis=0)
    if not len(contrasts):
        return np.nan
    width = runs.features.shape[1]
    kernel = _matern(runs, runs, np.full((1, width), 1 / width))[0]
    covariance = contrasts @ (kernel + _NUGGET * identity) @ contrasts.T
    changes = contrasts @ values
    return float(changes @ np.linalg.solve(covariance, changes) / len(changes))


@dataclass(frozen=True)
class _Draws:
    """Hyperparameters from their prior, a row for each draw. Variances are relative to δ's."""

    relevances: Floats
    """Each feature's share of the squared distance. In half of the draws a few have most of it."""
    lengthscales: Floats
    trend_variances: Floats
    factor_variances: Floats
    noise_variances: Floats

    def __getitem__(self, rows: Indices) -> "_Draws":
        return _Draws(*(field[rows] for field in vars(self).values()))

    def covariance(self, left: CoarseRuns, right: CoarseRuns) -> Floats:
        """Of f - c in (1), without the noise."""
        rough = _matern(left, right, self.relevances / self.lengthscales[:, None] ** 2)
        slopes = self.relevances * self.trend_variances[:, None]
        trend = (left.features * slopes[:, None]) @ right.features.T
        factor = self.factor_variances[:, None, None] * np.outer(left.values, right.values)
        return np.asarray(rough + trend + factor + _BIAS_VARIANCE)

    def variance(self, runs: CoarseRuns) -> Floats:
        slopes = self.relevances * self.trend_variances[:, None]
        factor = np.outer(self.factor_variances, runs.values**2)
        constant = 1 + _BIAS_VARIANCE + self.noise_variances[:, None]
        return np.asarray(slopes @ runs.features.T**2 + factor + constant)


@cache
def _prior_draws(width: int) -> _Draws:
    rng, count = np.random.default_rng(0), _MAX_DRAWS
    relevances = rng.gamma(np.resize([0.25, 2.0], (count, 1)), size=(count, width)) + 1e-4
    return _Draws(
        relevances / relevances.sum(axis=1, keepdims=True),
        rng.lognormal(0.0, 0.9, count),
        rng.lognormal(2.0, 2.0, count),
        rng.lognormal(-1.5, 2.0, count),
        rng.choice([1e-8, 1e-4, 1e-2, 1.0], count, p=[0.65, 0.2, 0.1, 0.05]),
    )


def _posterior(runs: CoarseRuns, paired: Indices, targets: Floats) -> tuple[Floats, Floats]:
    """Each run's mean and variance, averaged over the hyperparameters by importance sampling."""
    pairs, size = runs[paired], len(paired)
    count = np.clip(_MAX_ENTRIES // size**2, _MIN_DRAWS, _MAX_DRAWS)
    draws = _prior_draws(runs.features.shape[1])[np.arange(count)]
    noise = draws.noise_variances[:, None, None] * np.eye(size)
    factors = np.linalg.cholesky(draws.covariance(pairs, pairs) + noise)
    residuals = np.linalg.solve(factors, targets[None, :, None])
    # The marginal likelihood, with δ's variance integrated out.
    degrees = size + _PRIOR_PAIRS
    variances = (np.square(residuals).sum(axis=(1, 2)) + _PRIOR_PAIRS) / degrees
    evidence = -np.log(factors.diagonal(0, 1, 2)).sum(axis=1) - degrees * np.log(variances) / 2

    totals = np.cumsum(np.exp(evidence - evidence.max()))
    quantiles = (np.arange(_KEPT_DRAWS) + 0.5) / _KEPT_DRAWS
    kept, repeats = np.unique(np.searchsorted(totals, quantiles * totals[-1]), return_counts=True)
    whitened = np.linalg.inv(factors[kept]) @ draws[kept].covariance(pairs, runs)
    means = (whitened * residuals[kept]).sum(axis=1)
    left = (draws[kept].variance(runs) - np.square(whitened).sum(axis=1)).clip(0)
    mean = repeats @ means / _KEPT_DRAWS
    return mean, repeats @ (variances[kept, None] * left + (means - mean) ** 2) / _KEPT_DRAWS


def _matern(left: CoarseRuns, right: CoarseRuns, weights: Floats) -> Floats:
    """Matérn 5/2, for each row of the features' weights in the squared distance."""
    squares = np.square(left.features[:, None] - right.features) @ weights.T
    r = np.sqrt(10 * np.moveaxis(squares, -1, 0))
    shares = np.where(left.corners[:, None] == right.corners, 1, 1 - _CORNER_SHARE)
    return np.asarray(shares * (1 + r + r**2 / 3) * np.exp(-r))
