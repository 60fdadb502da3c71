"""Optimising and mapping with vectors, rules on parameters and `when`."""

import numpy as np
import pytest

from harness.driver import Driver, RunDriver
from simscout.problem.problem_table import read_problem
from simscout.server.case_bases.earlier_results import translate
from simscout.server.methods.registry import METHODS
from simscout.server.models.region.region import _region

UNIT = {"low": 0, "high": 1}
BRANCHED = {
    "kind": {"categories": ["a", "b", "c"]},
    "u": UNIT,
    "v": UNIT | {"when": "kind == 'c'"},
    "x": UNIT | {"size": 3, "sum": 1, "when": "kind == 'a'"},
    "r": {"low": 1, "high": 10, "series": "E6", "when": "kind == 'b'"},
    "twice": {"formula": "2 * u"},
}


def distance_to(*target):
    return lambda **x: {"y": sum((x[f"x_{i}"] - t) ** 2 for i, t in enumerate(target, 1))}


def branched(kind, u, v, r, twice, **x):
    """The best branch is the worst in mid-range."""
    assert twice == 2 * u
    own = {"a": 10 * distance_to(0.7, 0.2, 0.1)(**x)["y"], "b": 0.3 + r / 100, "c": 0.2 + v}
    return {"y": (u - 0.3) ** 2 + own[kind]}


def run(parameters, simulate, budget, driver=Driver, workers=1, **keys):
    goal = {} if "map" in keys else {"minimize": "y"}
    done = driver({"parameters": parameters, "budget": budget} | goal | keys).run(simulate, workers)
    assert len(done.taken) == budget
    assert all(map(done.problem.admits, done.points))
    return done


@pytest.mark.parametrize(
    ("vector", "require", "target", "budget"),
    [
        ({"size": 5, "sum": 1}, [], (0.5, 0.2, 0.05, 0.25, 0), 30),
        ({"size": 5, "increasing": True}, [], (0.05, 0.1, 0.4, 0.45, 0.95), 30),
        ({"size": 3}, ["sum(x**2) == 1"], (0.6, 0, 0.8), 18),
        ({"size": 5, "high": 30, "step": 1, "sum": 40}, [], (2, 15, 0, 9, 14), 30),
        ({"size": 14, "step": 1, "sum": 3}, [], (0, 1, *[0] * 10, 1, 1), 30),
    ],
)
def test_auto_finds_the_optimum_within_the_rules(vector, require, target, budget):
    driver = run({"x": UNIT | vector}, distance_to(*target), budget, require=require)
    assert driver.best.costs[0] < 1e-4


def test_auto_tunes_a_branch_that_starts_badly():
    assert run(BRANCHED, branched, 50).best.costs[0] < 0.1


def test_auto_chooses_among_branches_with_corners_and_in_batches():
    def simulate(load, **point):
        return {"y": load * branched(**point)["y"]}

    driver = run(BRANCHED, simulate, 24, RunDriver, 3, corner_axes={"load": [1, 2]})
    assert {point["kind"] for point in driver.points} == {"a", "b", "c"}


@pytest.mark.parametrize(
    ("formulas", "require"),
    [
        ({}, ["kind != 'a'"]),
        ({}, ["x_1 + x_2 > 3"]),
        ({"root": {"formula": "sqrt(-1 if kind == 'a' else 1)"}}, []),
    ],
)
def test_auto_leaves_out_a_branch_that_has_no_allowed_design(formulas, require):
    driver = run(BRANCHED | formulas, branched, 28, require=require)
    assert driver.best.costs[0] == pytest.approx(0.2, abs=0.01)


def test_auto_finds_that_a_mixture_is_best_without_its_optional_ingredient():
    parameters = {"kind": {"categories": ["two", "three"]}, "a": UNIT, "b": UNIT}
    parameters["c"] = UNIT | {"when": "kind == 'three'", "start": 0}

    def simulate(kind, a, **_):
        return {"y": (a - 0.3) ** 2 + 0.1 * (kind == "three")}

    assert run(parameters, simulate, 16, require="a + b + c == 1").best.costs[0] < 1e-4


@pytest.mark.parametrize(
    ("own", "rule"),
    [({"when": "kind == 'a'"}, "sum(x) <= 1"), ({}, "kind == 'b' or sum(x) <= 1")],
)
def test_auto_finds_an_optimum_on_the_bound_of_a_rule_within_a_branch(own, rule):
    def simulate(kind, **x):
        return {"y": 5 if kind == "b" else distance_to(0.9, 0.6, 0.7)(**x)["y"]}

    parameters = {"kind": {"categories": ["a", "b"]}, "x": UNIT | {"size": 3} | own}
    assert run(parameters, simulate, 24, require=rule).best.costs[0] < 3 * 0.4**2 + 1e-3


def test_auto_copes_with_too_many_branches_to_list():
    parameters = {"on": {"size": 5, "values": [0, 1]}}
    parameters |= {f"x{i}": UNIT | {"when": f"on_{i} == 1"} for i in range(1, 6)}

    def simulate(**x):
        return {"y": sum(x[f"on_{i}"] * (x[f"x{i}"] + (1 if i > 2 else -1)) for i in range(1, 6))}

    assert run(parameters, simulate, 30).best.costs[0] < -1.95


@pytest.mark.parametrize("method", METHODS)
def test_every_method_takes_vectors_series_conditions_and_formulas(method):
    maps = method in ("pof", "entropy", "edsd", "nv")
    keys = {"map": "y < 0.8", "method": {"name": method, "initial": 8}} if maps else {}
    driver = run(BRANCHED, branched, 12 if maps else 24, workers=4, **{"method": method} | keys)
    for point in driver.points:
        assert point["kind"] == "c" or point["v"] == 0.5
        assert point["x_1"] + point["x_2"] + point["x_3"] == pytest.approx(1, abs=1e-9)


def test_an_earlier_studys_inactive_values_make_no_difference():
    earlier = run(BRANCHED, branched, 12, method="sobol")
    narrower = BRANCHED | {"v": BRANCHED["v"] | {"low": 0.6}}
    problem = read_problem({"parameters": narrower, "minimize": "y"})
    rows = translate(problem, "earlier", earlier.kept()).points
    others = rows[rows[:, 0] < 2 / 3]
    assert len(others) == sum(point["kind"] != "c" for point in earlier.points)
    assert others[:, 2] == pytest.approx(0.5)


def test_a_seed_repeats_whatever_a_proposer_has_kept():
    def points(forget):
        def simulate(**x):
            if forget:
                _region.cache_clear()
            return distance_to(*np.arange(4))(**x)

        vector = {"size": 4, "low": 0, "high": 2000, "step": 1, "sum": 900, "increasing": True}
        return run({"x": vector}, simulate, 4).points

    assert points(forget=False) == points(forget=True)
