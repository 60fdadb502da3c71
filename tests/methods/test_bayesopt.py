"""What `auto` does with specs and one objective, beyond the contract of every method."""

import math
import statistics

import numpy as np
import pytest

from harness.driver import Driver
from simscout.problem.problem_table import read_problem
from simscout.server.case_bases.earlier_results import translate
from simscout.server.methods.bayesopt.prediction import fit_predictor
from simscout.server.methods.bayesopt.terms import GoalTerms
from simscout.server.methods.history import Earlier

STAGE = {
    "current": {"low": "1u", "high": "1m", "log": True},
    "width": {"low": "1u", "high": "300u", "log": True},
    "length": {"low": "0.2u", "high": "4u", "step": "0.2u"},
    "load": {"low": "1k", "high": "1meg", "log": True},
}
STAGE_SPECS = ["gain >= 30", "bandwidth >= 4meg", "0.78 <= vout <= 0.82"]


def stage(current, width, length, load, capacitance=1e-12):
    """A common-source stage. It gives no gain or bandwidth once its output has collapsed."""
    vout = 1.8 - current * load
    if vout < 0.1:
        return {"vout": 0.1 * math.exp(vout - 0.1), "gain": None, "bandwidth": None}
    transconductance = 1 / (0.03 / current + 1 / math.sqrt(6e-4 * width / length * current))
    resistance = 1 / (1 / load + current * 2e-8 / length)
    total = capacitance + 2e-9 * width
    return {
        "vout": vout,
        "gain": 3 * transconductance * resistance,
        "bandwidth": 1 / (2 * math.pi * resistance * total),
    }


def cube(count, low=0):
    return {f"x{index}": {"low": low, "high": 1} for index in range(count)}


def spent(driver):
    assert driver.best.feasible
    return len(driver.points)


def test_tight_specs_take_tens_of_trials_although_most_designs_lack_metrics():
    table = {"parameters": STAGE, "require": STAGE_SPECS, "budget": 60}
    counts = [spent(Driver(table | {"seed": seed}).run(stage)) for seed in range(3)]
    assert statistics.median(counts) <= 25
    assert not Driver(table | {"method": "sobol", "budget": 200}).run(stage).best.feasible


def test_a_metric_that_goes_missing_does_not_draw_the_search_to_where_it_does():
    def simulate(x0, x1, x2, x3):
        delay = 1 / (x0 + 0.05) + 4 * (x1 - 0.7) ** 2 + math.sin(5 * x2) ** 2 + x3
        return {"delay": delay if delay < 4 else None, "kick": x0 * (1 + x3)}

    table = {"parameters": cube(4), "require": ["delay <= 1.8", "kick <= 0.6"], "budget": 30}
    runs = [Driver(table | {"seed": seed}).run(simulate) for seed in range(4)]
    points = [point for run in runs for point in run.points]
    assert all(run.best.feasible for run in runs)
    assert sum(simulate(**point)["delay"] is None for point in points) < len(points) / 3


def test_the_start_is_the_first_trial_and_a_start_that_fails_is_left_behind():
    def simulate(x0, x1, x2):
        return None if x0 < 0.5 else {"y": x0 + x1 + x2}

    start = {"x0": 0.02, "x1": 0.9, "x2": 0.9}
    driver = Driver({"parameters": cube(3), "minimize": "y", "budget": 45}, start).run(simulate)
    assert driver.points[0] == start
    assert driver.origins == ["start"] + ["optimizer"] * 44
    assert driver.best.costs[0] < 0.56


def test_an_optimum_on_a_curved_bound_is_found_to_four_digits():
    table = {"parameters": cube(4, low=-1), "require": "r <= 1", "maximize": "y", "budget": 45}
    driver = Driver(table).run(
        lambda **x: {"r": sum(v * v for v in x.values()), "y": sum(x.values())}
    )
    assert driver.best.feasible
    assert -driver.best.costs[0] == pytest.approx(2, abs=5e-4)


def test_a_formula_on_parameters_is_computed_and_not_learnt():
    table = {
        "parameters": cube(8),
        "metrics": {"ripple": " + ".join(f"(x{i} - {0.3 + i / 20})**2" for i in range(8))},
        "minimize": "ripple",
        "budget": 7,
    }
    assert Driver(table).run(lambda **_: {}).best.costs[0] < 1e-6


def test_a_sum_of_squared_errors_is_fitted_through_its_measured_parts():
    mixing = np.random.default_rng(0).normal(size=(6, 5))
    wanted = np.tanh(mixing @ np.linspace(0.3, 0.6, 5) / 3)
    error = " + ".join(f"(y{index} - {value:.9f})**2" for index, value in enumerate(wanted))

    def simulate(**x):
        outputs = np.tanh(mixing @ list(x.values()) / 3)
        parts = {f"y{index}": value for index, value in enumerate(outputs.tolist())}
        return parts | {"error": float(np.square(outputs - wanted).sum())}

    table = {"parameters": cube(5), "budget": 18}
    in_parts = Driver(table | {"minimize": error}).run(simulate).best.costs[0]
    whole = Driver(table | {"minimize": "error"}).run(simulate).best.costs[0]
    assert in_parts < whole / 30


def test_the_worst_corner_is_optimised_where_two_corners_cross():
    def simulate(x0, x1):
        return {"hot.y": 1 + x0 + (x1 - 0.4) ** 2, "cold.y": 2 - 2 * x0 + (x1 - 0.4) ** 2}

    corners = {"hot": {"t": 1}, "cold": {"t": 0}}
    driver = Driver({"parameters": cube(2), "corners": corners, "minimize": "y", "budget": 20})
    assert driver.run(simulate).best.costs[0] == pytest.approx(4 / 3, abs=1e-3)


def test_categories_steps_bits_and_conditions_on_text_are_all_searched():
    parameters = cube(2) | {
        "kind": {"categories": ["a", "b", "c", "d"]},
        "count": {"low": 1, "high": 30, "step": 1},
        "trim": {"bits": 3},
    }

    def simulate(x0, x1, kind, count, trim):
        wrong_bits = sum(a != b for a, b in zip(trim, "101", strict=True))
        y = 1 + (x0 - 0.7) ** 2 + (x1 - 0.2) ** 2 + math.log(count / 11) ** 2 + 0.2 * wrong_bits
        return {"y": y + {"c": 0}.get(kind, 0.4), "mode": "on" if x0 > 0.3 else "off"}

    table = {"parameters": parameters, "require": "mode == 'on'", "minimize": "y", "budget": 70}
    best = Driver(table).run(simulate).best
    assert (best.values["kind"], best.values["count"], best.values["trim"]) == ("c", 11, "101")
    assert best.costs[0] < 1.01


def test_noise_is_averaged_out():
    rng = np.random.default_rng(0)

    def truth(point):
        return sum((value - 0.25) ** 2 for value in point.values())

    table = {"parameters": cube(3), "minimize": "y", "budget": 50}
    for seed in range(3):
        driver = Driver(table | {"seed": seed})
        driver.run(lambda **x: {"y": 1 + truth(x) + 0.02 * rng.normal()})
        assert truth({name: driver.best.values[name] for name in cube(3)}) < 0.02


@pytest.mark.parametrize("penalty", [1e30, 1e9, 999])
def test_a_scripts_penalty_for_a_bad_run_does_not_spoil_the_model(penalty):
    def simulate(**x):
        if x["x0"] > 0.55:
            return {"y": penalty, "r": penalty}
        return {"y": sum(x.values()), "r": sum(v * v for v in x.values()) - 0.5}

    table = {"parameters": cube(4, low=-1), "require": "r <= 0.5", "minimize": "y", "budget": 45}
    driver = Driver(table, {"x0": 0.6, "x1": 0.1, "x2": 0.1, "x3": 0.1}).run(simulate)
    assert driver.best.costs[0] == pytest.approx(-2, abs=5e-3)


def test_a_huge_value_that_meets_its_bound_is_not_avoided():
    def simulate(x0, x1):
        return {"life": 1e9 if x0 > 0.6 else 1 + x0, "cost": 1 + (x0 - 0.8) ** 2 + (x1 - 0.3) ** 2}

    table = {"parameters": cube(2), "require": "life >= 5", "minimize": "cost", "budget": 35}
    best = Driver(table).run(simulate).best
    assert best.feasible
    assert best.costs[0] < 1.002


def test_a_local_optimum_is_left_for_a_better_one():
    def simulate(x0, x1):
        near = math.exp(-40 * ((x0 - 0.15) ** 2 + (x1 - 0.15) ** 2))
        return {"y": -near - 2 * math.exp(-40 * ((x0 - 0.7) ** 2 + (x1 - 0.8) ** 2))}

    driver = Driver({"parameters": cube(2), "minimize": "y", "budget": 90}, {"x0": 0.1, "x1": 0.1})
    assert driver.run(simulate).best.costs[0] < -1.99


def test_a_plateau_is_left_although_no_slope_leads_off_it():
    table = {"parameters": cube(2), "require": "y >= 1", "budget": 40}

    def simulate(x0, x1):
        return {"y": max(0.1, 2 - 5 * math.hypot(x0 - 0.1, x1 - 0.9))}

    assert all(Driver(table | {"seed": seed}).run(simulate).best.feasible for seed in range(3))


def test_eight_workers_need_far_fewer_rounds():
    table = {"parameters": STAGE, "require": STAGE_SPECS, "budget": 120}
    alone, together = (spent(Driver(table).run(stage, workers)) for workers in (1, 8))
    assert together / 8 <= alone / 2


def test_it_goes_on_improving_with_a_hundred_parameters_and_ten_thousand_trials():
    def simulate(**x):
        return {"y": 1 + sum((value - 0.3) ** 2 for value in x.values())}

    driver = Driver({"parameters": cube(100), "minimize": "y", "budget": 10_004})
    for row in np.random.default_rng(0).random((10_000, 100)).tolist():
        point = dict(zip(cube(100), row, strict=True))
        driver.tell(driver.add(point), simulate(**point))
    before = driver.best.costs[0]
    assert driver.run(simulate).best.costs[0] < 0.9 * before


def after(earlier, table, simulate):
    studies = [translate(read_problem(table), "earlier", earlier.kept())]
    return Driver(table, earlier=studies).run(simulate)


def test_an_earlier_study_shortens_a_like_one_and_its_results_do_not_count():
    table = {"parameters": STAGE, "require": STAGE_SPECS, "budget": 60}
    earlier = Driver(table | {"minimize": "current", "budget": 40}).run(stage)
    table["require"] = ["gain >= 28", "bandwidth >= 5meg", "0.88 <= vout <= 0.92"]

    def loaded(**point):
        return stage(**point, capacitance=1.5e-12)

    assert 1 < spent(after(earlier, table, loaded)) <= spent(Driver(table).run(loaded)) / 2


def test_a_misleading_study_is_outgrown():
    def bowl(centre):
        return lambda **x: {"y": 1 + sum((value - centre) ** 2 for value in x.values())}

    table = {"parameters": cube(4), "minimize": "y", "budget": 40}
    earlier = Driver(table).run(bowl(0.15))
    assert after(earlier, table, bowl(0.8)).best.costs[0] < 1.002


@pytest.mark.parametrize("outside", [-0.5, -1 / 99, 40.0])
def test_a_result_far_outside_the_ranges_does_no_harm(outside):
    """The first two lie at x <= 0, where the range's logarithm has no value."""
    points, results = np.array([[outside], [0.8], [0.9]]), np.array([[900.0], [2500], [3600]])
    earlier = [Earlier("wider", points, results, np.zeros(3, dtype=bool))]
    table = {"parameters": {"x": {"low": 1, "high": 100}}, "minimize": "y", "budget": 20}
    driver = Driver(table, earlier=earlier).run(lambda x: {"y": 1 + (x - 30) ** 2})
    assert driver.best.costs[0] < 1.1


def test_metrics_are_perturbed_together_unless_they_share_a_formula():
    corners = {f"c{index}": {"t": index} for index in range(27)}
    require = ["a / b >= 1", "b * c + a <= 2", "d * x0 <= 1"]
    history = Driver({"parameters": cube(1), "corners": corners, "require": require}).history
    terms = GoalTerms(history)
    assert terms.perturbation_groups.shape == (4 * 27, 3)
    assert (terms.perturbation_groups.sum(axis=1) == 1).all()
    assert (terms.dependencies @ terms.perturbation_groups).max() == 1


def test_a_thousand_bits_go_to_the_genetic_algorithm():
    driver = Driver({"parameters": {"word": {"bits": 1000}}, "maximize": "y", "budget": 8})
    assert set(driver.run(lambda word: {"y": word.count("1")}).origins) == {"nsga2"}


def test_a_point_that_breaks_a_requirement_on_parameters_has_no_chance():
    parameters = cube(1) | {"kind": {"categories": ["a", "b"]}}
    table = {"parameters": parameters, "require": "kind == 'a' or x0 > 0.5", "minimize": "y"}
    driver = Driver(table | {"method": "sobol", "budget": 10}).run(lambda x0, kind: {"y": x0})
    history, points = driver.history, np.array([[0.2, 0.25], [0.2, 0.75]])
    predictions = fit_predictor(history, np.arange(10), {"y": history.costs[:, 0]}).predict(points)
    assert [prediction.feasibility for prediction in predictions] == [1, 0]
