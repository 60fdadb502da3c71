import numpy as np
import pytest
from scipy.optimize import curve_fit, minimize

from harness.driver import Driver
from simscout.problem.flattening import flatten
from simscout.server.methods.calibration.errors import fit_errors
from simscout.server.methods.optimizing import best_row

T = np.linspace(0, 4, 40)
NOISE = 0.01 * np.random.default_rng(0).normal(size=len(T))
RANGES = {
    "a": {"low": 0.5, "high": 5},
    "k": {"low": 0.1, "high": 10, "log": True},
    "c": {"low": -1, "high": 1},
}


def decay(a, k, c, t=T):
    return a * np.exp(-k * t) + c


DATA = decay(2, 1.3, 0.2) + NOISE
BEST, COVARIANCE = curve_fit(lambda t, *x: decay(*x, t), T, DATA, [2, 1.3, 0.2])
LEAST = np.square(decay(*BEST) - DATA).sum()


def fitted(model=decay, parameters=RANGES, fit=(), workers=1, **table):
    fit = {"y": {"values": list(DATA)} | dict(fit)}
    driver = Driver({"budget": 30, "parameters": parameters, "fit": fit} | table)

    def simulate(**point):
        result = model(**point)
        if result is None:
            return None
        return flatten(result if isinstance(result, dict) else {"y": result})

    return driver.run(simulate, workers)


def errors_of(driver):
    history = driver.history
    return fit_errors(history, best_row(history, np.flatnonzero(history.measured)))


def test_a_fit_finds_scipys_values_errors_and_correlations():
    driver = fitted()
    assert min(driver.history.costs[:14, 0]) <= 1.01 * LEAST
    errors, sd = errors_of(driver), np.sqrt(np.diag(COVARIANCE))
    assert [driver.best.values[name] for name in RANGES] == pytest.approx(BEST, rel=1e-4)
    assert list(errors.sd.values()) == pytest.approx(sd, rel=0.01)
    assert errors.correlation["k"]["c"] == pytest.approx(COVARIANCE[1, 2] / sd[1] / sd[2], abs=0.01)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_power_law_is_fitted_by_the_first_step(sign):
    def model(a, b):
        return a**T * abs(b) ** (1 - T)

    low, high = sorted([sign, 5 * sign])
    ranges = {"a": {"low": 1, "high": 5}, "b": {"low": low, "high": high}}
    driver = fitted(model, ranges, {"values": list(model(2, 4))}, budget=6)
    assert driver.points[3] == pytest.approx({"a": 2, "b": 4 * sign}, rel=0.02)


def test_a_given_sigma_sets_the_errors_whatever_the_residuals_are():
    errors = errors_of(fitted(fit={"sigma": 0.5}))
    expected = np.sqrt(np.diag(COVARIANCE) * 0.25 / (LEAST / (len(T) - 3)))
    assert list(errors.sd.values()) == pytest.approx(expected, rel=0.01)


def test_a_short_budget_keeps_trials_for_the_errors():
    errors = errors_of(fitted(budget=16))
    assert list(errors.sd.values()) == pytest.approx(np.sqrt(np.diag(COVARIANCE)), rel=0.05)


def test_a_long_study_keeps_the_trials_that_measured_the_slopes():
    def model(a, k, c, b):
        return decay(a, k, c) + b * np.exp(-3 * T)

    driver = fitted(model, RANGES | {"b": {"low": -1, "high": 1}}, budget=180)
    assert len(driver.history.curves.rows) < 140
    assert len(errors_of(driver).sd) == 4


def test_trials_far_from_the_best_give_no_errors():
    errors = errors_of(fitted(method="sobol"))
    assert not errors.sd
    assert "too few trials" in errors.reason


@pytest.mark.parametrize("has_noise", [True, False])
@pytest.mark.parametrize(
    ("model", "undetermined"),
    [
        (lambda a, k, c, b: decay(a * b, k, c), ("a", "b")),
        (lambda a, k, c, b: decay(a, k + b - 1, c), ("k", "b")),
        (lambda a, k, c, b: decay(a, k, c), ("b",)),
    ],
)
def test_parameters_that_the_data_cannot_tell_apart_are_named(model, undetermined, has_noise):
    ranges, data = RANGES | {"b": {"low": 0.5, "high": 2}}, DATA - NOISE * (not has_noise)
    errors = errors_of(fitted(model, ranges, {"values": list(data)}, budget=50))
    assert errors.undetermined == undetermined
    assert set(errors.sd) == set(ranges) - set(undetermined)
    if has_noise:
        assert errors.sd["c"] == pytest.approx(np.sqrt(COVARIANCE[2, 2]), rel=0.05)


@pytest.mark.parametrize("spec", ["peak <= 2.1", "a + c <= 2.1", "a + c == 2.1"])
def test_a_requirement_holds_at_the_least_misfit_that_it_allows(spec):
    driver = fitted(lambda a, k, c: {"y": decay(a, k, c), "peak": a + c}, require=spec, budget=40)
    bound = minimize(lambda x: np.square(decay(x[0], x[1], 2.1 - x[0]) - DATA).sum(), [2, 1])
    assert driver.best.feasible
    assert driver.best.costs[0] == pytest.approx(bound.fun, rel=0.01)


def test_failed_runs_beside_the_minimum_do_not_stop_the_fit():
    driver = fitted(lambda a, k, c: None if a > 2.2 or k < 1 else decay(a, k, c), budget=45)
    assert driver.history.failed.any()
    assert driver.best.costs[0] <= 1.01 * LEAST


@pytest.mark.parametrize("workers", [4, 16])
def test_several_workers_all_get_trials_and_need_fewer_rounds(workers):
    driver = fitted(workers=workers, budget=8 * workers)
    assert driver.steps <= 8 + 4
    assert driver.best.costs[0] <= 1.01 * LEAST


def test_whole_numbers_and_categories_are_fitted_too():
    def model(a, k, c, n, shape):
        return decay(a, k, c) + 0.02 * (n - 7) * np.sin(5 * T) + 0.1 * (shape != "b") * T**2

    ranges = {"n": {"low": 0, "high": 20, "step": 1}, "shape": {"categories": ["a", "c", "b"]}}
    driver = fitted(model, RANGES | ranges, budget=90)
    assert (driver.best.values["n"], driver.best.values["shape"]) == (7, "b")
    assert driver.best.costs[0] <= 1.01 * LEAST
    assert set(errors_of(driver).sd) == set(RANGES)


def test_a_parameter_that_is_inactive_is_left_alone():
    ranges = {"kind": {"categories": ["one", "two"]}}
    ranges |= {"b": {"low": 1, "high": 2, "when": "kind == 'two'"}}
    driver = fitted(
        lambda a, k, c, kind, b: decay(a, k, c) + (kind == "two") * b * T**2,
        RANGES | ranges,
        budget=60,
    )
    assert driver.best.costs[0] <= 1.01 * LEAST
    assert set(errors_of(driver).sd) == set(RANGES)


def test_a_restart_leaves_a_local_minimum():
    wave = np.sin(7 * T) + NOISE
    ranges = {"w": {"low": 1, "high": 9}, "a": {"low": 0.5, "high": 2}}
    driver = fitted(lambda w, a: a * np.sin(w * T), ranges, {"values": list(wave)}, budget=80)
    assert driver.best.values["w"] == pytest.approx(7, rel=1e-3)


def test_a_simulator_with_noise_of_its_own_is_fitted():
    rng = np.random.default_rng(1)
    driver = fitted(lambda **x: decay(**x) + 1e-3 * rng.normal(size=len(T)), budget=40)
    assert [driver.best.values[name] for name in RANGES] == pytest.approx(BEST, rel=0.02)
    errors = errors_of(driver)
    assert list(errors.sd.values()) == pytest.approx(np.sqrt(np.diag(COVARIANCE)), rel=0.3)


def test_a_long_curve_takes_no_more_trials():
    t = np.linspace(0, 4, 5000)
    data = decay(2, 1.3, 0.2, t) + 0.01 * np.random.default_rng(0).normal(size=len(t))
    best = curve_fit(lambda t, *x: decay(*x, t), t, data, [2, 1.3, 0.2])[0]
    driver = fitted(lambda **x: decay(**x, t=t), fit={"values": list(data)}, budget=18)
    assert [driver.best.values[name] for name in RANGES] == pytest.approx(best, rel=1e-3)


@pytest.mark.parametrize("objective", ["d", "d ** 2 + 3 * e"])
def test_distances_that_come_with_their_curves_are_fitted(objective):
    def simulate(**point):
        halves = zip("de", np.split(decay(**point), 2), np.split(DATA, 2), strict=True)
        metrics = {}
        for name, curve, target in halves:
            metrics[name] = np.sqrt(np.square(curve - target).mean())
            metrics |= {f"{name}.curve": curve, f"{name}.target": target}
        return flatten(metrics)

    driver = Driver({"budget": 25, "parameters": RANGES, "minimize": objective}).run(simulate)
    least = minimize(lambda x: eval(objective, simulate(a=x[0], k=x[1], c=x[2])), BEST).fun
    assert driver.best.costs[0] <= 1.005 * least


@pytest.mark.parametrize("seed", range(12))
def test_rough_curves_in_any_space_spend_the_budget_with_no_error(seed):
    rng = np.random.default_rng(seed)
    kinds = [
        {"low": -1, "high": 2},
        {"low": 1e-3, "high": 10, "log": True},
        {"low": 1, "high": 60, "step": 1},
        {"low": 1, "high": 100, "series": "E24"},
        {"values": [1, 2, 4]},
    ]
    ranges = {
        f"x{i}": kinds[k] for i, k in enumerate([rng.integers(4), *rng.integers(5, size=seed % 4)])
    }
    rows = rng.choice([1, 2, 30])
    mixing = rng.normal(size=(rows, len(ranges)))
    shape = [np.sin, np.exp, np.round, np.zeros_like, lambda x: 1 / x, lambda x: 1e150 * x][
        seed % 6
    ]

    def model(**point):
        with np.errstate(all="ignore"):
            return None if rng.random() < 0.1 else shape(mixing @ list(point.values()))

    data = {"values": list(rng.normal(size=rows))}
    driver = fitted(model, ranges, data, workers=int(rng.choice([1, 3])), budget=24, seed=seed)
    assert len(driver.points) == 24
    assert all(0 <= sd < np.inf for sd in errors_of(driver).sd.values())


def test_a_second_objective_leaves_the_fit_to_bayesian_optimisation():
    driver = fitted(minimize="a", budget=6)
    assert [objective.text for objective in driver.problem.objectives] == ["misfit", "a"]
    assert set(driver.origins) == {"optimizer"}
