"""Studies with no parameters, driven by the server's own steps."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr, ndtri

from harness.driver import Driver
from simscout.problem.errors import SpecError
from simscout.problem.problem_table import read_problem
from simscout.problem.sign_off import sign_off
from simscout.problem.spec_results import Status
from simscout.server.methods.estimation.active_learning import analyse
from simscout.server.methods.estimation.monte_carlo import looks
from simscout.server.methods.estimation.surrogate import fit_surrogate
from simscout.server.models.cube import Cube
from simscout.server.models.sampling import binomial_interval
from simscout.server.models.sobol_indices import index_error

NORMAL = {"normal": {"mean": 0, "sd": 1}}
YIELD = "probability(y < 3)"


def study(inputs="ab", **table):
    return Driver({"budget": 100, "variation": dict.fromkeys(inputs, NORMAL)} | table)


def plane(**inputs):
    return {"y": sum(inputs.values()) / math.sqrt(len(inputs))}


def found(driver, text, corner=""):
    return driver.statistics[text][corner]


def holds(driver, text, truth):
    return found(driver, text).low <= truth <= found(driver, text).high


def verdicts(driver):
    return [result.status for result in sign_off(driver.problem, driver.statistics)]


def seeds_alone(seed, passing, **table):
    rng = np.random.default_rng(seed)
    return study("", **table).run(lambda: {"y": 6.0 * (rng.random() > passing)}, workers=20)


@pytest.mark.parametrize("workers", [1, 6])
def test_a_rare_event_in_two_regions_is_found_within_5_percent(workers):
    text = "probability(abs(y) > 5)"
    driver = study("abcdef", estimate=text).run(plane, workers)
    assert found(driver, text).value == pytest.approx(2 * ndtr(-5), rel=0.05)
    assert holds(driver, text, 2 * ndtr(-5))
    assert driver.memory.done == "every estimate is tight enough"
    assert len(driver.points) < 45


def test_a_region_that_the_first_runs_give_no_sign_of_is_found():
    driver = study(estimate="probability(y > 0)")
    driver.run(lambda a, b: {"y": max(a - 3, 2 * (-b - 3))})
    assert found(driver, "probability(y > 0)").value == pytest.approx(2 * ndtr(-3), rel=0.06)


def test_no_region_that_runs_have_hit_is_lost_in_any_integration():
    text = "probability(y > 12)"
    driver = study(estimate=text)
    for a, b in np.mgrid[-5:5:8j, -5:5:8j].reshape(2, -1).T.tolist():
        driver.tell(driver.add({"a": a, "b": b}), {"y": (a * b) ** 2 / 12})
    surrogate = fit_surrogate(driver.history, text, np.arange(64), {})
    rng = np.random.default_rng(0)
    values = [analyse(surrogate, 0.025, False, rng).estimate.value for _ in range(12)]
    assert min(values) > 0.85 * max(values)


def test_means_deviations_quantiles_and_their_combinations_hold_their_truths():
    truths = {
        "mean(y)": math.exp(0.125),
        "std(y)": math.sqrt(math.exp(0.25) * math.expm1(0.25)),
        "quantile(y, 0.001)": math.exp(0.5 * ndtri(0.001)),
        "quantile(y, 0.999) / mean(y)": math.exp(0.5 * ndtri(0.999) - 0.125),
        "mean(a)": 0,
    }
    driver = study(estimate=list(truths)).run(lambda **x: {"y": math.exp(plane(**x)["y"] / 2)})
    assert len(driver.points) < 40
    for text, truth in truths.items():
        assert holds(driver, text, truth), text
        assert found(driver, text).value == pytest.approx(truth, rel=0.02, abs=0.02)


@pytest.mark.parametrize("method", ["auto", "sobol"])
def test_sobol_indices_part_an_interaction_from_the_main_effects(method):
    driver = study("abc", estimate="sobol(y)", method=method)
    indices = found(driver.run(lambda a, b, c: {"y": a + a * b}), "sobol(y)")
    assert indices.first == pytest.approx({"a": 0.5, "b": 0, "c": 0}, abs=0.02)
    assert indices.total == pytest.approx({"a": 1, "b": 0.5, "c": 0}, abs=0.02)


def test_a_correlated_input_explains_variance_that_it_does_not_cause():
    variation = {"a": NORMAL, "b": NORMAL | {"correlation": {"a": 0.6}}}
    driver = study(variation=variation, estimate=["sobol(y)", "std(a + b)"])
    indices = found(driver.run(lambda a, b: {"y": a}), "sobol(y)")
    assert indices.first == pytest.approx({"a": 1, "b": 0.36}, abs=0.02)
    assert indices.total == pytest.approx({"a": 0.64, "b": 0}, abs=0.02)
    assert holds(driver, "std(a + b)", math.sqrt(3.2))


@given(st.integers(0, 1000), st.floats(0, 0.5))
def test_no_error_of_that_size_moves_an_index_beyond_its_bound(seed, size):
    function, error = np.random.default_rng(seed).normal(size=(2, 4))
    other = function + size * error * np.linalg.norm(function) / np.linalg.norm(error)
    before, after = (x**2 / (x @ x) for x in (function, other))
    assert np.abs(after - before).max() <= index_error(before, size) + 1e-12


@pytest.mark.parametrize("method", ["random", "sobol", "lhs"])
def test_plain_methods_sample_the_distribution(method):
    variation = {"a": {"lognormal": {"mean": 5, "sd": 1}}, "b": NORMAL | {"low": 0}}
    texts = ["mean(a)", "probability(b > 1)"]
    driver = study(variation=variation, estimate=texts, method=method, budget=400)
    driver.run(lambda a, b: {}, workers=50)
    assert set(driver.origins) == {"sample"}
    assert holds(driver, texts[0], 5)
    assert holds(driver, texts[1], 2 * ndtr(-1))


def test_over_seeds_alone_the_interval_is_the_exact_one_of_all_the_samples():
    driver = seeds_alone(1, 0.97, estimate=YIELD, budget=310)
    passes = sum(metrics["y"] < 3 for metrics in driver.metrics.values())
    assert driver.points == [{}] * 310
    assert vars(found(driver, YIELD)) == pytest.approx(vars(binomial_interval(passes, 310, 0.025)))


def test_plain_samples_stop_once_the_interval_is_tight():
    driver = seeds_alone(1, 0.7, estimate=YIELD, budget=5000)
    assert 500 < len(driver.points) < 900
    assert found(driver, YIELD).low >= 0.95 * found(driver, YIELD).value


def test_chosen_and_unfinished_runs_are_no_samples():
    driver = study(estimate=YIELD, method="random")
    driver.tell(driver.add({"a": 3.0, "b": 3.0}), {"y": 9})
    first, slow, *later = driver.ask(6)
    driver.tell(first, {"y": 0})
    for trial in later:
        driver.tell(trial, {"y": 0})
    driver.ask()
    assert found(driver, YIELD) == binomial_interval(1, 1, driver.problem.risk / 2)
    assert driver.history.pending[slow]


def test_a_yield_just_below_its_bound_is_signed_off_at_most_at_the_stated_risk():
    problem = study("", require=f"{YIELD} >= 0.9", budget=600).problem
    counts = looks(problem, YIELD, 600)
    assert len(counts) > 4
    passes = (np.random.default_rng(0).random((2000, 600)) < 0.9).cumsum(axis=1)
    risk = problem.risk / len(counts)
    lows = {n: [binomial_interval(k, n, risk).low for k in range(n + 1)] for n in counts}
    assert np.mean([any(lows[n][x[n - 1]] >= 0.9 for n in counts) for x in passes]) < 0.05
    runs = (seeds_alone(seed, 0.899, require=f"{YIELD} >= 0.9", budget=150) for seed in range(30))
    assert sum(verdicts(driver) == [Status.MET] for driver in runs) <= 3


@pytest.mark.parametrize(
    ("passing", "budget", "verdict", "most"),
    [
        (1, 299, Status.MET, 299),
        (1, 5000, Status.MET, 520),
        (0.8, 5000, Status.MISSED, 60),
    ],
)
def test_a_sign_off_over_seeds_ends_once_it_is_decided(passing, budget, verdict, most):
    driver = seeds_alone(2, passing, require=f"{YIELD} >= 0.99", budget=budget)
    assert verdicts(driver) == [verdict]
    assert len(driver.points) <= most


def test_a_sign_off_that_can_afford_no_failure_ends_at_the_first():
    results = iter([0] * 50 + [9] + [0] * 300)
    driver = study("", require=f"{YIELD} >= 0.99", budget=299).run(lambda: {"y": next(results)})
    assert verdicts(driver) == [Status.UNCONFIRMED]
    assert len(driver.points) < 55


@pytest.mark.parametrize(("bound", "verdict"), [(0.998, Status.MET), (0.999, Status.MISSED)])
def test_a_surrogate_signs_off_only_after_its_checks(bound, verdict):
    driver = study(require=f"{YIELD} >= {bound}")
    while trials := driver.ask():
        assert verdicts(driver) != [Status.MET]
        driver.tell(trials[0], plane(**driver.points[trials[0]]))
    assert verdicts(driver) == [verdict]
    assert len(driver.points) < 40


@pytest.mark.parametrize("sign", [1, -1])
def test_a_sudden_failure_in_one_of_many_inputs_is_not_signed_off(sign):
    driver = study("abcdefghijkl", require=f"{YIELD} >= 0.99", budget=44)
    driver.run(lambda a, **others: {"y": 6 if sign * a > 2.2 else plane(**others)["y"] / 2}, 4)
    assert verdicts(driver) != [Status.MET]
    assert found(driver, YIELD).low < ndtr(2.2)


def test_a_bound_on_a_metric_that_varies_little_for_its_size_is_decided():
    text = "quantile(y, 0.999)"
    driver = study(require=f"{text} <= 1.003").run(lambda a, b: {"y": 1 + 5e-4 * a}, 4)
    assert verdicts(driver) == [Status.MET]
    assert holds(driver, text, 1 + 5e-4 * ndtri(0.999))


def test_a_yield_in_a_formula_takes_the_samples_that_it_takes_alone():
    driver = seeds_alone(2, 1, require=f"100 * {YIELD} >= 99", budget=299)
    assert verdicts(driver) == [Status.MET]
    driver = seeds_alone(2, 1, require=f"100 * {YIELD} >= 99", budget=5000)
    assert len(driver.points) <= 520


def test_a_sign_off_does_not_wait_for_an_estimate_that_stays_loose():
    driver = study(require=f"{YIELD} >= 0.99", estimate="probability(z > 1)", budget=40)
    driver.run(lambda a, b: {"y": a, "z": math.sin(9 * a) + b}, workers=4)
    assert len(driver.points) == 40
    assert verdicts(driver) == [Status.MET]


def noisy(rng, **inputs):
    return {"y": 1.2 * plane(**inputs)["y"] + 0.9 * rng.normal()}


@pytest.mark.parametrize(
    ("condition", "simulate", "truth"),
    [
        ("y < 3", noisy, ndtr(2)),
        ("y", lambda rng, a, b: {"y": a < 1}, ndtr(1)),
        ("y == 'on'", lambda rng, a, b: {"y": "on" if a < 1 else "off"}, ndtr(1)),
        ("y < 3", lambda rng, a, b: {"y": 4 * (a > 1)}, ndtr(1)),
        ("y < 3", lambda rng, a, b: {"y": b / 5 + 5 * (a > 2)}, ndtr(2)),
        ("y < 3", lambda rng, a, b: None if a > 1.5 else {"y": b}, ndtr(1.5) * ndtr(3)),
    ],
    ids=["noise", "flag", "text", "count", "jump", "failed runs"],
)
def test_a_response_that_no_smooth_model_fits_gets_an_honest_interval(condition, simulate, truth):
    text, rng = f"probability({condition})", np.random.default_rng(0)
    driver = study(estimate=text, budget=60 if truth == ndtr(2) else 200)
    driver.run(lambda **inputs: simulate(rng, **inputs), workers=3)
    assert holds(driver, text, truth)
    assert found(driver, text).high - found(driver, text).low < 0.2


def test_failed_runs_prove_no_small_chance_of_failure():
    rng = np.random.default_rng(0)
    driver = study("", require="probability(y > 3) <= 0.05", budget=500)
    driver.run(lambda: None if rng.random() < 0.2 else {"y": 0}, workers=10)
    assert verdicts(driver) == [Status.UNCONFIRMED]
    assert len(driver.points) < 150


def test_a_smooth_statistic_keeps_its_surrogate_beside_a_flag():
    driver = study(estimate=["probability(y > 4)", "probability(ok)"], budget=150)
    driver.run(lambda a, b: {"y": a, "ok": b < 1}, workers=4)
    assert found(driver, "probability(y > 4)").value == pytest.approx(ndtr(-4), rel=0.05)
    assert holds(driver, "probability(ok)", ndtr(1))


def test_a_maps_error_and_its_trials_follow_the_probability():
    parameters = {"x": {"low": 0, "high": 1}}
    driver = study("a", parameters=parameters, map="y > 0", budget=24)
    driver.run(lambda x, a: {"y": a - 2 * x})
    assert np.median([abs(point["a"]) for point in driver.points]) < 1.5
    assert driver.memory.estimates["boundary_error"] < 0.02


@given(st.floats(0.1, 0.9), st.sampled_from(["normal", "lognormal", "gumbel"]))
def test_a_random_axis_finds_its_values_again(unit, kind):
    variation = {"a": {kind: {"mean": 3, "sd": 1}}}
    cube = Cube(read_problem({"estimate": "mean(y)", "variation": variation}))
    assert cube.to_row(cube.to_point(np.array([unit]))) == pytest.approx([unit])


def test_many_samples_are_placed_together_as_each_would_be_alone():
    variation = {"a": {"lognormal": {"mean": 3, "sd": 1}}, "b": {"uniform": {"low": 0, "high": 1}}}
    driver = study(variation=variation, estimate=YIELD, method="random")
    driver.add({"a": 3.0, "b": 1.0})
    driver.ask(40)
    history = driver.history
    assert history.points.tolist() == list(map(history.cube.to_row, driver.points))


@pytest.mark.parametrize(
    ("inputs", "table", "message"),
    [
        ("", {"require": f"{YIELD} >= 0.99"}, "at least 299 samples.*budget to 299"),
        (
            "",
            {"require": "quantile(y, 0.99) < 1", "budget": 999, "max_runs": 99},
            "max_runs to 299",
        ),
        (
            "",
            {"require": f"{YIELD} >= 0.9", "max_runs": 50, "corner_axes": {"t": [1, 2]}},
            r"29 samples \(58 runs\)",
        ),
        ("", {"require": "good >= 0.99", "metrics": {"good": YIELD}}, "at least 299 samples"),
        ("", {"require": [f"{YIELD} >= 0.5", f"1 - {YIELD} <= 0.01"]}, r"require\[1\].* 299"),
        ("a", {"require": f"{YIELD} >= 0.99", "method": "lhs"}, 'the method "auto"'),
        ("a", {"require": "probability(ok) >= 0.99"}, "299 samples"),
        ("a", {"require": f"{YIELD} >= 1"}, "no number of runs"),
        ("a", {"require": "y < 3"}, r"probability\(y < 3\) >= 0.99"),
        ("a", {"minimize": "mean(y)"}, "one fixed design"),
        ("a", {}, "Say what to find"),
        ("a", {"estimate": YIELD, "replicates": 2}, "a seed of its own"),
        ("a", {"estimate": YIELD, "method": "nsga2"}, "does not estimate"),
        ("abcdef", {"estimate": YIELD, "budget": 5}, "at least 8 samples"),
        ("a", {"estimate": YIELD, "map": "y < 3"}, "either maps or estimates"),
    ],
)
def test_what_cannot_be_done_is_refused_before_any_run(inputs, table, message):
    with pytest.raises(SpecError, match=message):
        study(inputs, **table)
