"""Statistics if each part were normal, from its mean and deviation.

They are smooth in the design, so they guide a search. No claim rests on them.
"""

import math
from functools import cache

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri, ndtri_exp

from simscout.problem.goals.operations import MEAN, PROBABILITY, QUANTILE, SOBOL
from simscout.problem.goals.statistics import Estimate, Statistic
from simscout.server.models.cube import Floats
from simscout.server.models.sampling import UNKNOWN

_MAX_INDEX = 1e3


def normal_estimate(statistic: Statistic, means: Floats, sds: Floats, error: float) -> Estimate:
    """The interval is for means that are off by `error` deviations, and deviations by as much."""
    if statistic.kind == SOBOL or np.isnan(means + sds).any():
        return UNKNOWN
    cases = [(0, 0), (-error, -error), (-error, error), (error, -error), (error, error)]
    values = [_value(statistic, means + a * sds, sds * (1 + error) ** np.sign(b)) for a, b in cases]
    return Estimate(values[0], min(values), max(values))


def reliability_indices(means: Floats, sds: Floats) -> Floats:
    """By how many deviations each part stays below 0."""
    floors = np.maximum(np.abs(means) / _MAX_INDEX, 1e-300)
    return np.where(means == 0, _MAX_INDEX * (sds == 0), -means / np.maximum(sds, floors))


def system_index(indices: Floats) -> float:
    """The index of all parts together, if they were independent."""
    failure = np.logaddexp.reduce(log_ndtr(-indices))
    is_rare = failure < math.log(1e-6)  # the sum is then as good, and keeps its digits
    return float(-ndtri_exp(failure) if is_rare else ndtri_exp(log_ndtr(indices).sum()))


def common_index(indices: Floats, failure: float) -> float:
    """The least index that each part needs, if all together may fail so often.

    Parts that are safer than that leave the rest of their share to the others.
    """
    shares = np.sort(ndtr(-indices))
    spent = np.cumsum(shares) - shares
    return -float(ndtri(np.max((failure - spent) / np.arange(len(shares), 0, -1))))


def _value(statistic: Statistic, means: Floats, sds: Floats) -> float:
    if statistic.kind == PROBABILITY:
        index = system_index(reliability_indices(means, sds))
        return float(ndtr(-index if statistic.is_complement else index))
    if len(means) == 1:
        factor = ndtri(statistic.level) if statistic.kind == QUANTILE else 0
        return float(sds[0] if statistic.kind == "std" else means[0] + factor * sds[0])
    if statistic.kind == QUANTILE and statistic.level > 0.9:
        alone = np.max(means + ndtri(statistic.level) * sds)
        index = common_index(reliability_indices(means - alone, sds), 1 - statistic.level)
        return float(np.max(means + index * sds))
    signs = np.array([part.sign for part in statistic.parts])
    values = (means + signs * sds * _scores()[:, None]).max(axis=1)  # exact for abs(x)
    if statistic.kind == QUANTILE:
        return float(np.quantile(values, statistic.level))
    return float(values.mean() if statistic.kind == MEAN else values.std())


@cache
def _scores() -> Floats:
    return np.asarray(ndtri((np.arange(256) + 0.5) / 256))
