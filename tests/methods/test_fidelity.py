"""`auto` with several fidelities: what it saves, and what it does when a model misleads."""

import math
import random
from collections import Counter

import msgspec
import numpy as np
import pytest

from harness.driver import Driver, RunDriver
from simscout.server.methods.method import Memory
from simscout.server.models.cokriging import CoarseRuns, Pairs

CUBE = {name: {"low": 0, "high": 1} for name in "xyz"}
START = {"x": 0.1, "y": 0.1, "z": 0.9}
TWO = {"coarse": {"inputs": {"mesh": 1}}, "fine": {"cost": 20, "inputs": {"mesh": 1e9}}}
THREE = {"coarse": TWO["coarse"], "medium": {"cost": 4, "inputs": {"mesh": 5}}, "fine": TWO["fine"]}
SPECS = ["stress <= 2", "sag <= 1.5"]
AXES = {"load": [1, 0.9, 1.05], "temp": [27, -40, 125]}


def bracket(x, y, z, mesh=1e9, load=1, temp=27):
    """A coarse mesh is too stiff, by a share that depends on the design."""
    error = 1 - (0.15 + 0.05 * x - 0.03 * z) / mesh
    return {
        "stress": error * load * 3 / (0.5 + x + 0.5 * y + 0.3 * x * y),
        "sag": error**2 * load * (1 + temp / 2000) * (1.8 + (z - 0.3) ** 2) / (0.7 + y),
        "mass": 1 + x**2 + y**2 + (z - 0.5) ** 2,
    }


def mirrored(x, y, z, mesh):
    return bracket(x, y, z) if mesh > 1 else bracket(1 - y, 1 - x, 1 - z)


def least_mass(**corner):
    results = bracket(*np.meshgrid(*[np.linspace(0, 1, 161)] * 3, sparse=True), **corner)
    return results["mass"][(results["stress"] <= 2) & (results["sag"] <= 1.5)].min()


def study(driver=RunDriver, **keys):
    table = {"parameters": CUBE, "fidelities": TWO, "require": SPECS, "budget": 50}
    return driver(table | keys, START)


def counts(driver):
    return Counter(run.fidelity for run in driver.finished)


def assert_met_at_the_last_fidelity(driver):
    assert driver.best.feasible
    for trial in np.flatnonzero(driver.history.feasible):
        for corner in driver.problem.plan.corners.values():
            metrics = bracket(**driver.points[trial], **corner)
            assert metrics["stress"] <= 2 and metrics["sag"] <= 1.5


@pytest.mark.parametrize("seed", range(3))
def test_specs_are_met_with_few_fine_runs_after_the_coarse_ones(seed):
    driver = study(seed=seed).run(bracket)
    assert_met_at_the_last_fidelity(driver)
    assert [run.fidelity for run in driver.finished[:3]] == ["coarse"] * 3
    assert counts(driver)["fine"] <= 3


@pytest.mark.parametrize("fidelities", [TWO, THREE])
def test_the_fine_optimum_is_found_and_most_trials_stay_coarse(fidelities):
    driver = study(fidelities=fidelities, minimize="mass", budget=60).run(bracket)
    assert_met_at_the_last_fidelity(driver)
    assert driver.best.costs[0] < 1.01 * least_mass()
    assert counts(driver).keys() == fidelities.keys()
    assert counts(driver)["fine"] <= 8


def test_a_misleading_model_is_dropped_and_the_start_is_run_at_the_last_fidelity():
    driver = study(minimize="mass", budget=45).run(mirrored)
    assert driver.best.costs[0] < 1.01 * least_mass()
    assert counts(driver)["coarse"] <= 25
    assert [run.fidelity for run in driver.records[0]] == ["coarse", "fine"]


def test_after_an_early_drop_the_search_begins_as_it_would_have_without_the_coarse_model():
    alone = Driver({"parameters": CUBE, "require": SPECS, "minimize": "mass", "budget": 2}, START)
    driver = study(minimize="mass", budget=30).run(mirrored)
    fine = [trial for trial, runs in driver.records.items() if runs[-1].fidelity == "fine"]
    assert [driver.points[trial] for trial in fine[:2]] == alone.run(bracket).points
    assert driver.memory.state["inner"]["ignored"][0] == fine[2]


@pytest.mark.parametrize("result", [None, {"stress": 1.0}])
def test_a_coarse_model_that_fails_or_lacks_a_metric_is_dropped(result):
    driver = study().run(lambda mesh, **point: bracket(**point) if mesh > 1 else result)
    assert_met_at_the_last_fidelity(driver)
    assert counts(driver)["coarse"] <= 20


def test_the_search_leaves_a_region_where_only_the_fine_model_fails():
    def simulate(x, y, z, mesh):
        return None if mesh > 1 and x < 0.8 else bracket(x, y, z, mesh)

    assert_met_at_the_last_fidelity(study(budget=80).run(simulate))


def test_with_corners_a_design_is_verified_for_little_more_than_one_fine_pass():
    driver = study(corner_axes=AXES).run(bracket)
    assert_met_at_the_last_fidelity(driver)
    assert counts(driver)["fine"] <= 9 + 6


def test_workers_share_the_corners_of_both_fidelities():
    alone, shared = (study(corner_axes=AXES).run(bracket, workers) for workers in (1, 6))
    assert_met_at_the_last_fidelity(shared)
    assert shared.rounds <= alone.rounds / 2


def test_with_corners_and_an_objective_not_every_promoted_design_is_verified():
    driver = study(corner_axes=AXES, minimize="mass", budget=40).run(bracket)
    assert_met_at_the_last_fidelity(driver)
    assert driver.best.costs[0] < 1.01 * least_mass(load=1.05, temp=125)
    assert counts(driver)["fine"] <= 4 * 9


def test_benches_and_only_if_are_served():
    def reporting(name):
        return lambda **inputs: {name: bracket(**inputs)[name]}

    driver = study(benches={"static": {}, "creep": {"cost": 5, "only_if": "stress <= 2.2"}})
    driver.run({"static": reporting("stress"), "creep": reporting("sag")})
    assert_met_at_the_last_fidelity(driver)


@pytest.mark.parametrize("limits", [{"budget": 12}, {"max_runs": 20}])
def test_a_small_budget_still_ends_with_a_verified_design(limits):
    assert_met_at_the_last_fidelity(study(minimize="mass", **limits).run(bracket))


def test_a_front_is_made_of_fine_results():
    driver = study(require=SPECS[:1], minimize=["mass", "sag"], budget=30).run(bracket)
    assert len(driver.history.front(keep_ties=False)) >= 4
    assert counts(driver)["fine"] <= 15


@pytest.mark.parametrize("spec", ["floor(10 * sag) <= 14", "mode == 'elastic'"])
def test_steps_and_text_are_served(spec):
    def simulate(**inputs):
        return bracket(**inputs) | {"mode": "elastic" if inputs["y"] > 0.3 else "plastic"}

    assert_met_at_the_last_fidelity(study(require=[*SPECS, spec]).run(simulate))


def test_whole_trials_are_run_at_the_last_fidelity():
    assert study(Driver).run(bracket).best.feasible


def test_workers_stay_busy_and_leave_trials_for_the_corrected_model_while_fine_runs_last():
    def runs(restarts):
        driver, jitter = study(minimize="mass", budget=70), random.Random(1)
        now, running = 0.0, []
        while True:
            for run in driver.ask_runs(4 - len(running)):
                duration = driver.problem.plan.cost(run.key) * jitter.uniform(0.8, 1.2)
                running.append((now + duration, run))
            if not running:
                break
            assert len(running) == 4 or not driver.history.remaining
            running.sort(key=lambda pair: pair[0])
            now, run = running.pop(0)
            driver.tell_run(run, bracket(**driver.inputs(run)))
            if restarts:
                driver.memory = msgspec.json.decode(msgspec.json.encode(driver.memory), type=Memory)
        assert driver.best.feasible and driver.best.costs[0] < 1.01 * least_mass()
        return [(driver.inputs(run), run.key) for run in driver.finished]

    assert runs(restarts=True) == runs(restarts=False)


def pairs_of(fine, count):
    features = np.random.default_rng(0).random((40, 2))
    coarse = np.exp(features @ [2, -1])
    paired = np.arange(count)
    runs = CoarseRuns(features, np.zeros(40, dtype=np.intp), coarse)
    return Pairs(runs, paired, fine(features, coarse)[paired]), fine(features, coarse)


def test_cokriging_learns_a_smooth_discrepancy_and_knows_its_error():
    pairs, truth = pairs_of(lambda features, coarse: coarse * (1.3 + 0.2 * features[:, 0]), 6)
    medians, std = pairs.predict()
    assert medians[:6] == pytest.approx(truth[:6], rel=1e-3)
    assert medians == pytest.approx(truth, rel=0.03)
    assert (np.abs(medians - truth) < 3 * std).all()
    assert pairs.correlation() > 0.95


def test_few_pairs_find_the_one_parameter_that_a_discrepancy_depends_on():
    features = np.random.default_rng(1).random((40, 8))
    coarse = np.exp(features.sum(axis=1))
    fine = coarse * np.exp(0.4 * features[:, 3])
    runs = CoarseRuns(features, np.zeros(40, dtype=np.intp), coarse)
    assert Pairs(runs, np.arange(7), fine[:7]).predict()[0] == pytest.approx(fine, rel=0.08)
    assert Pairs(runs, np.arange(1), coarse[:1]).predict()[1] == pytest.approx(0, abs=1e-6)


def test_the_correlation_is_low_for_an_unrelated_model_and_unknown_from_one_pair():
    assert pairs_of(lambda features, _: np.exp(features @ [1, 2]), 6)[0].correlation() < 0.3
    assert math.isnan(pairs_of(lambda _, coarse: coarse, 1)[0].correlation())
