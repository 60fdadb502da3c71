import numpy as np
import pytest
from scipy import stats

from simscout.problem.goals.expression import Name
from simscout.problem.goals.statistics import Statistic
from simscout.server.models.sampling import binomial_interval, sample_estimate, samples_to_prove


def estimate(kind, values, level=0.0):
    return sample_estimate(Statistic(kind, Name("y"), level, ()), np.array(values, float), 0.025)


@pytest.mark.parametrize(("successes", "count"), [(0, 5), (3, 10), (299, 299), (970, 1000)])
def test_the_binomial_interval_is_the_exact_one(successes, count):
    found = binomial_interval(successes, count, 0.025)
    exact = stats.binomtest(successes, count).proportion_ci(0.95, "exact")
    assert (found.low, found.high) == pytest.approx(tuple(exact))


@pytest.mark.parametrize("wanted", [0.5, 0.95, 0.99, 0.9987])
@pytest.mark.parametrize("failures", [0, 1, 4])
def test_no_fewer_samples_prove_a_yield(wanted, failures):
    count = samples_to_prove(wanted, 0.05, failures)
    assert binomial_interval(count - failures, count, 0.05).low >= wanted
    assert binomial_interval(count - 1 - failures, count - 1, 0.05).low < wanted


@pytest.mark.parametrize("distribution", [stats.norm(), stats.lognorm(0.4), stats.uniform()])
def test_intervals_hold_the_truth(distribution):
    truths = {"mean": distribution.mean(), "std": distribution.std()}
    truths["quantile"] = distribution.ppf(0.9)
    samples = distribution.rvs((400, 80), random_state=1)
    for kind, truth in truths.items():
        found = [estimate(kind, values, 0.9) for values in samples]
        assert np.mean([x.low <= truth <= x.high for x in found]) >= 0.9, kind


@pytest.mark.parametrize("distribution", [stats.norm(), stats.lognorm(0.4), stats.expon()])
def test_a_deviation_seldom_exceeds_its_upper_bound_though_the_tail_is_heavy(distribution):
    samples = distribution.rvs((500, 60), random_state=2)
    assert np.mean([estimate("std", x).high < distribution.std() for x in samples]) <= 0.05


def test_the_mean_of_a_flag_is_as_uncertain_as_its_probability():
    assert estimate("mean", [1] * 40) == estimate("probability", [1] * 40)


def test_a_failed_run_flatters_no_estimate():
    values = [1.0] * 98 + [np.nan] * 2
    assert estimate("probability", values).value == 0.98
    assert estimate("probability", np.subtract(values, 1)).high > 0.06
    assert np.isnan(estimate("mean", values).value)
    assert estimate("quantile", values, 0.97).high == np.inf
