"""Studies within rules on parameters: every trial is allowed, and surveys are uniform."""

import math
import random

import numpy as np
import pytest
from scipy import stats

from harness.driver import Driver
from simscout.problem.problem_table import read_problem

UNIT = {"low": 0, "high": 1}
KINDS = [
    UNIT,
    {"low": -5, "high": 20},
    {"low": 1e-9, "high": 1e-5, "log": True},
    {"low": 1, "high": 12, "step": 1},
    {"low": 0, "high": 500, "step": 1},
    {"low": 0.2, "high": 3, "step": 0.2},
    {"low": 1, "high": 300, "step": 1, "log": True},
    {"values": [0, 1]},
    {"low": 100, "high": 10_000, "series": "E12"},
]


def survey(parameters, require=(), method="random", budget=256, **keys):
    table = {"parameters": parameters, "require": list(require), "method": method, **keys}
    driver = Driver(table | {"budget": budget}).run(lambda **_: {}, workers=budget)
    assert all(map(driver.problem.admits, driver.points))
    return driver


def column(driver, name):
    return np.array([point[name] for point in driver.points])


def random_study(seed, has_conditions):
    """Rules that a drawn point meets. One parameter is free, so the space is never used up."""
    rng = random.Random(seed)
    parameters = {f"p{i}": rng.choice(KINDS) for i in range(rng.randint(3, 9))}
    if has_conditions:
        parameters = {"mode": {"low": 1, "high": 4, "step": 1}} | {
            name: kind | rng.choice([{}, {"when": f"mode > {rng.randint(1, 3)}"}])
            for name, kind in parameters.items()
        }
    problem = read_problem({"parameters": parameters})
    known = problem.relations.at_rest(
        {p.name: p.from_unit(rng.random()) for p in problem.parameters}
    )
    require = []
    for _ in range(rng.randint(1, 4)):
        names = rng.sample(list(known), rng.randint(2, min(5, len(known))))
        a, b, *_ = names
        scaled = [f"{rng.randint(1, 5)} * {x}" + " * 1meg" * (known[x] < 1e-4) for x in names]
        text = rng.choice(
            [
                " + ".join(scaled),
                " - ".join(scaled),
                f"{scaled[0]} * {scaled[1]}",
                f"hypot({', '.join(scaled)})",
                " + ".join(f"({x} > {known[x] * rng.uniform(0.5, 1.5)!r})" for x in names),
            ]
        )
        value = eval(text.replace("1meg", "1e6"), {"hypot": math.hypot}, known)
        room = 0.01 * abs(value) + 1e-3
        if text.startswith("hypot") and all(p.size for p in problem.parameters if p.name in names):
            require.append(f"{text} <= {value!r}")  # as an equality, only factoring would solve it
            continue
        require.append(
            rng.choice(
                [
                    f"{text} == {value!r}",
                    f"{text} == {value!r}",
                    f"{text} >= {value - room!r} and {text} <= {value + room!r}",
                    f"{text} < {value + room!r}",
                    f"{text} == {value!r} or {a} > 1e9",
                    " <= ".join(sorted(names, key=known.get)),
                    f"{a} != {b}" if known[a] != known[b] else f"{a} == {b}",
                ]
            )
        )
    table = {"parameters": parameters | {"free": UNIT}, "require": require, "seed": seed}
    assert read_problem(table).allows(known | {"free": 0})
    return table


@pytest.mark.parametrize("has_conditions", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_random_rules_with_a_known_point_are_kept_and_the_budget_is_spent(seed, has_conditions):
    method = ["random", "sobol", "lhs", "nsga2", "rrcf", "cigar"][seed % 6]
    goal = {"minimize": "y"} if method in ("nsga2", "cigar") else {}
    driver = Driver(random_study(seed, has_conditions) | goal | {"method": method, "budget": 16})
    driver.run(lambda **point: {"y": sum(point.values())}, workers=4)
    assert len(driver.taken) == 16
    assert all(map(driver.problem.admits, driver.points))


@pytest.mark.parametrize("method", ["random", "sobol", "lhs"])
def test_an_ordered_vector_is_uniform(method):
    driver = survey({"x": UNIT | {"size": 10, "increasing": True}}, method=method)
    for place in 1, 5, 10:  # the order statistics of uniform numbers
        assert (
            stats.kstest(column(driver, f"x_{place}"), stats.beta(place, 11 - place).cdf)[1] > 0.01
        )


@pytest.mark.parametrize(
    ("vector", "require", "law"),
    [
        ({"size": 40, "sum": 1}, [], stats.beta(1, 39)),
        ({"size": 12}, ["sum(x) <= 1"], stats.beta(1, 12)),
        # The least of n shares is a share of a simplex, over n. Only hit-and-run reaches this.
        ({"size": 12, "sum": 1, "increasing": True}, [], stats.beta(1, 11, scale=1 / 12)),
        # A sphere's area is even along any axis.
        ({"size": 3, "low": -1}, ["sum(x**2) == 1"], stats.uniform(-1, 2)),
        ({"size": 16, "low": -1}, ["sum(x**2) <= 1"], stats.beta(8.5, 8.5, -1, 2)),
    ],
)
def test_a_thin_region_is_covered_uniformly(vector, require, law):
    driver = survey({"x": UNIT | vector}, require)
    assert stats.kstest(column(driver, "x_1"), law.cdf)[1] > 0.01


def test_each_of_n_is_chosen_equally_often():
    driver = survey({"x": {"size": 40, "values": [0, 1], "sum": 10}})
    counts = [column(driver, f"x_{place}").sum() for place in range(1, 41)]
    assert stats.chisquare(counts)[1] > 0.01


def test_even_designs_stay_more_even_than_random_points():
    def miss(method):
        runs = (
            survey({"x": UNIT | {"size": 3, "sum": 1}}, (), method, 64, seed=s) for s in range(6)
        )
        return np.mean([abs(column(driver, "x_1").mean() - 1 / 3) for driver in runs])

    assert max(miss("sobol"), miss("lhs")) < miss("random") / 2


def test_a_study_ends_for_want_of_points_only_when_it_has_them_all():
    driver = survey({"x": {"bits": 24}}, ["sum(x) == 2"], budget=400)
    assert len(driver.taken) == math.comb(24, 2)
    assert driver.memory.done == "no new point was found that meets sum(x) == 2"


def test_rules_that_nothing_meets_end_the_study_and_are_named():
    whole = {"size": 4, "low": 0, "high": 5000, "step": 2}
    driver = survey({"n": whole}, ["sum(n) == 1001"], budget=4)
    assert not driver.points
    assert "sum(n) == 1001" in driver.memory.done


def test_an_earlier_trial_shows_the_way_where_no_solver_can():
    parameters = {"n": {"low": 0, "high": 10**9, "step": 1}, "x": UNIT}
    rule = "n * 7919 % 1000000007 == 123456 * 7919"
    driver = Driver({"parameters": parameters, "require": rule, "method": "random"})
    driver.add({"n": 123456, "x": 0.5})
    assert driver.points[driver.ask()[0]]["n"] == 123456


def test_an_equality_that_holds_in_one_case_only_comes_up():
    parameters = {"kind": {"categories": ["a", "b"]}, "x": UNIT, "y": UNIT}
    driver = survey(parameters, ["kind != 'a' or x + y == 1"], budget=64)
    assert 8 <= list(column(driver, "kind")).count("a") <= 40


def layers(most):
    """Only the first `n` are there, and the others have no thickness."""
    own = {f"t{i}": UNIT | {"when": f"n >= {i}", "start": 0} for i in range(1, most + 1)}
    return {"n": {"low": 1, "high": most, "step": 1}, "free": UNIT} | own, " + ".join(own)


@pytest.mark.parametrize("method", ["random", "lhs"])
def test_an_equality_over_conditional_parameters_is_met_in_every_branch_alike(method):
    parameters, total = layers(10)
    driver = survey(parameters | {"total": {"formula": total}}, ["total == 0.9"], method)
    counts = column(driver, "n")
    assert stats.chisquare(np.bincount(counts, minlength=11)[1:])[1] > 0.01
    assert stats.kstest(column(driver, "t1")[counts == 3], stats.beta(1, 2, 0, 0.9).cdf)[1] > 0.01


@pytest.mark.parametrize("method", ["random", "sobol", "lhs"])
def test_an_inequality_counts_an_inactive_parameter_at_its_resting_value(method):
    parameters, total = layers(3)
    counts = np.bincount(column(survey(parameters, [f"{total} <= 1"], method), "n"))[1:]
    assert stats.chisquare(counts, 256 * np.array([0.6, 0.3, 0.1]))[1] > 0.01  # 1 / n!


def test_a_mixture_of_any_three_of_ten_ingredients_tries_many_choices():
    shares = {f"t{i}": UNIT | {"when": f"on_{i} == 1", "start": 0} for i in range(1, 11)}
    parameters = {"on": {"size": 10, "values": [0, 1], "sum": 3}} | shares
    driver = survey(parameters, [" + ".join(shares) + " == 1"], budget=64)
    assert len({tuple(point[x] > 0 for x in shares) for point in driver.points}) > 35


def test_a_rule_within_a_branch_does_not_lower_its_share_of_a_survey():
    ordered = UNIT | {"size": 3, "increasing": True, "when": "kind == 'a'"}
    driver = survey({"kind": {"categories": ["a", "b"]}, "x": ordered, "free": UNIT})
    assert stats.binomtest(list(column(driver, "kind")).count("a"), 256).pvalue > 0.01


def test_a_branch_whose_rules_nothing_meets_leaves_the_budget_to_the_others():
    parameters = {"kind": {"categories": ["a", "b"]}, "x": UNIT | {"when": "kind == 'a'"}}
    driver = survey(parameters | {"f": UNIT | {"size": 3, "sum": 1}}, ["x > 2"], budget=24)
    assert list(column(driver, "kind")) == ["b"] * 24


def test_designs_that_differ_only_in_inactive_parameters_are_one():
    level = {"values": [1, 2, 3]}
    parameters = {"kind": {"categories": ["a", "b"]}, "x": level | {"when": "kind == 'a'"}}
    assert sorted(column(survey(parameters, budget=9), "kind")) == ["a", "a", "a", "b"]


@pytest.mark.parametrize("vector", [{"sum": 30}, {"increasing": True}])
def test_a_vector_too_long_for_slsqp_is_repaired_along_a_line(vector):
    table = {"parameters": {"x": UNIT | {"size": 150} | vector}, "minimize": "y", "budget": 24}
    driver = Driver(table | {"method": "nsga2"}).run(lambda x_1, **_: {"y": x_1}, workers=8)
    assert len(driver.taken) == 24
    assert all(map(driver.problem.admits, driver.points))
