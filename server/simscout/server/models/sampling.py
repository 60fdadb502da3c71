"""Intervals from independent random samples, which need no model, and samples that test a model.

Each end of an interval is a one-sided bound, which is wrong with a chance of at most `risk`.
"""

import math

import numpy as np
from scipy.special import bdtr, betaincinv, chdtri, ndtri, stdtrit

from simscout.problem.goals.statistics import Estimate, Statistic
from simscout.problem.problem import Problem
from simscout.problem.sample_sizes import highest_share
from simscout.server.models.cube import Floats

UNKNOWN = Estimate(math.nan, -math.inf, math.inf)
_UNSEEN = 32
"""Over the root of the count, it is how much of the kurtosis a sample may fail to show."""
LEAST_WIDE, _MOST_WIDE = 2.0, 3.1
"""The scale of the samples that look for failures in directions which a surface would not show."""
WIDE_PAIRS = 7
"""Each crosses a plane at their scale with a chance of 0.32, so that all miss it in under 7%."""


def sample_estimate(statistic: Statistic, values: Floats, risk: float) -> Estimate:
    """From the argument's value in each sample.

    NaN is a run that failed. It counts as not meeting a condition, but may have met it, so it
    widens the interval. A mean or a deviation of only the other runs would be biased, and so is
    unknown.
    """
    count, missing = len(values), int(np.isnan(values).sum())
    if not count:
        return UNKNOWN
    if statistic.kind == "probability":
        met = int(np.count_nonzero(values[~np.isnan(values)]))
        high = binomial_interval(met + missing, count, risk).high
        return Estimate(met / count, binomial_interval(met, count, risk).low, high)
    if statistic.kind == "quantile":
        return quantile_interval(values, statistic.level, risk)
    if missing:
        return UNKNOWN
    if statistic.kind == "mean" and np.isin(values, (0, 1)).all():  # a flag's is a probability
        return binomial_interval(int(values.sum()), count, risk)
    return (mean_interval if statistic.kind == "mean" else deviation_interval)(values, risk)


def binomial_interval(successes: int, count: int, risk: float) -> Estimate:
    """The exact interval of Clopper and Pearson."""
    failures = count - successes
    low = betaincinv(successes, failures + 1, risk) if successes else 0
    high = betaincinv(successes + 1, failures, 1 - risk) if failures else 1
    return Estimate(successes / count, float(low), float(high))


def samples_to_prove(probability: float, risk: float, failures: int = 0) -> int:
    """The fewest samples whose exact lower bound reaches `probability` despite some failures.

    >>> samples_to_prove(0.99, 0.05)
    299
    """
    # The Poisson limit is a little too high, so count down from it.
    count = math.ceil(float(chdtri(2 * failures + 2, risk)) / 2 / (1 - probability))
    while count > failures + 1 and bdtr(failures, count - 1, 1 - probability) <= risk:
        count -= 1
    return count


def mean_interval(values: Floats, risk: float) -> Estimate:
    """Student's interval, widened on the side of the skew by its Cornish-Fisher term."""
    count, mean = len(values), float(values.mean())
    if count < 2:
        return Estimate(mean, -math.inf, math.inf)
    t, error = float(stdtrit(count - 1, 1 - risk)), float(values.std(ddof=1)) / math.sqrt(count)
    shift = _standard_moment(values, 3) * (2 * t * t + 1) / (6 * math.sqrt(count))
    return Estimate(mean, mean - (t - min(shift, 0)) * error, mean + (t + max(shift, 0)) * error)


def prediction_interval(values: Floats, risk: float) -> Estimate:
    """For the next sample, if the values are normal."""
    count, mean = len(values), float(values.mean())
    spread = float(stdtrit(count - 1, 1 - risk) * (values - values[0]).std(ddof=1))
    mean = mean if spread else float(values[0])
    return Estimate(mean, *(mean + x * spread * math.sqrt(1 + 1 / count) for x in (-1, 1)))


def deviation_interval(values: Floats, risk: float) -> Estimate:
    """The chi-squared interval, with fewer degrees of freedom where the tails are heavy.

    A sample that lacks the tail looks both narrow and nearly normal. So the upper end allows for
    more kurtosis than it shows, or than a gamma distribution of its skew has.
    """
    if (count := len(values)) < 2:
        return Estimate(math.nan, 0, math.inf)
    deviation, excess = float(values.std(ddof=1)), max(_standard_moment(values, 4) - 3, 0)
    unseen = max(excess, 1.5 * _standard_moment(values, 3) ** 2) * _UNSEEN / math.sqrt(count)

    def end(excess: float, chance: float) -> float:
        degrees = max(2 / (2 / (count - 1) + excess / count), 1)
        return deviation * math.sqrt(degrees / chdtri(degrees, chance))

    return Estimate(deviation, end(excess, risk), end(excess + unseen, 1 - risk))


def quantile_interval(values: Floats, level: float, risk: float) -> Estimate:
    """Between order statistics, for any distribution. A missing value may lie at either end."""
    count, known = len(values), np.sort(values[~np.isnan(values)])
    if not len(known):
        return UNKNOWN
    unknown = np.full(count - len(known) + 1, np.inf)
    at_most = bdtr(np.arange(count), count, level)  # that k values or fewer lie below the quantile
    low = np.concatenate([-unknown, known])[np.count_nonzero(at_most <= risk)]
    high = np.concatenate([known, unknown])[np.count_nonzero(at_most < 1 - risk)]
    value = float(np.quantile(known, level))
    return Estimate(value, min(float(low), value), max(float(high), value))


def wide_scores(problem: Problem, rng: np.random.Generator) -> Floats:
    """Orthogonal rows, which a test runs with both signs.

    Along any direction, the root mean square of a full set is the requirements' reliability index.
    So one of them crosses any plane beyond which too many samples lie. The first is that far out in
    every input.
    """
    width = len(problem.variation)
    vectors = rng.normal(size=(width, min(width, max(WIDE_PAIRS, width // 4))))
    vectors[:, :1] = np.sign(vectors[:, :1])
    scale = np.clip(ndtri(highest_share(problem)), LEAST_WIDE, _MOST_WIDE)
    return np.asarray(scale * math.sqrt(width) * np.linalg.qr(vectors).Q.T)


def lacking_wide_scores(wide: Floats, scores: Floats) -> Floats:
    """Those of the rows and their opposites that no row of `scores` reaches, in their direction."""
    both = np.vstack([wide, -wide])
    radii, lengths = np.linalg.norm(both, axis=1)[:, None], np.linalg.norm(scores, axis=1)
    is_reached = both @ scores.T >= (1 - 1e-9) * radii * np.maximum(radii, lengths)
    return np.asarray(both[~is_reached.any(axis=1)])


def _standard_moment(values: Floats, order: int) -> float:
    deviation = values.std()
    return float(np.mean(((values - values.mean()) / deviation) ** order)) if deviation else 0.0
