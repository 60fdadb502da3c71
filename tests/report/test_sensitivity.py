"""Drivers and held-out predictions, from a real server's model."""

import math

import numpy as np
import pytest

from simscout.problem.errors import SpecError
from simscout.server.report.results import Results
from simscout.server.report.views.sensitivity import analyse
from tests.report.studies import run, study

UNIT = {"low": 0, "high": 1}


def responses(opened):
    found = analyse(Results(opened.problem, opened.trials()), opened.forecast)
    return {response.name: response for response in found}


def test_the_shares_of_the_ishigami_function_are_its_total_effects(studies_client):
    def ishigami(a, b, c):
        return {"f": math.sin(a) * (1 + 0.1 * c**4) + 7 * math.sin(b) ** 2}

    space = {name: {"low": -math.pi, "high": math.pi} for name in "abc"}
    found = responses(run(studies_client, "ishigami", *study(space, ishigami, 200)))["f"]
    exact = np.array([0.5576, 0.4424, 0.2437])
    assert found.shares == pytest.approx(exact / exact.sum(), abs=0.04)
    assert found.r2 > 0.9


def test_it_finds_the_directions_and_does_not_explain_noise(studies_client):
    noise = np.random.default_rng(1)

    def simulate(**x):
        return {"f": 2 * x["p1"] - x["p4"] + 4 * (x["p6"] - 0.5) ** 2, "noise": noise.normal()}

    space = {f"p{n}": UNIT for n in range(8)}
    found = responses(run(studies_client, "directions", *study(space, simulate, 100)))
    assert found["f"].shares[[1, 4, 6]].sum() > 0.99
    assert found["f"].trends[[1, 4, 6]].round().tolist() == [1, -1, 0]
    assert found["noise"].r2 < 0.1


def test_a_points_own_results_never_reach_its_prediction(studies_client):
    predicted = []
    for shift in 0, 100:
        opened = run(studies_client, f"shifted by {shift}", *study({"x": UNIT}, None))
        rows = [({"x": n / 30}, {"f": n / 30 + shift * (n == 17)}) for n in range(30)]
        assert opened.add_results([*rows, ({"x": 17 / 30}, {"f": 0.6 + shift})]).added == 31
        predicted.append(responses(opened)["f"].predicted[:, 0])
    before, after = predicted
    assert before[17] == pytest.approx(after[17], rel=1e-9)
    assert np.nanmax(np.abs(before - after)) > 0.01


def test_a_map_is_judged_by_its_own_classifier_and_has_its_metrics_too(studies):
    opened = studies("map")
    found = responses(opened)
    assert list(found) == [None, "radius"] and found["radius"].r2 > 0.95
    core = [trial for trial in opened.trials() if trial.label == "core"]
    point, ids = core[0].parameters, [trial.id for trial in core]
    seen, unseen = (opened.forecast([point], without=x).predictions[0] for x in ([], ids[:-1]))
    assert seen.probabilities["core"] > 0.5 > unseen.probabilities["core"]
    with pytest.raises(SpecError, match="every trial of a class"):
        opened.forecast([point], without=ids)


def test_a_forecast_without_feasibility_gives_the_same_metrics(studies_client):
    table = {"name": "few", "seed": 1, "method": "sobol", "budget": 8, "deterministic": True}
    table |= {"parameters": {"x": {"low": 1, "high": 2}}, "corner_axes": {"k": [1, 2, 3]}}
    opened = studies_client.study(
        table | {"require": ["y >= 9", "z >= 0"], "metrics": {"w": "2 * y"}}
    )
    for each in opened.runs():
        each.tell({"y": each.inputs["x"] * each.inputs["k"], "z": each.inputs["x"]})
    full, quick = (
        opened.forecast([{"x": 1.5}], metrics=["k2.y", "k3.w"], skip_feasibility=x).predictions[0]
        for x in (False, True)
    )
    assert (full.feasibility, quick.feasibility) == (0, None)
    for found in full, quick:
        values = {name: estimate.value for name, estimate in found.metrics.items()}
        assert values == pytest.approx({"k2.y": 3, "k3.w": 9}, rel=0.01)
