import numpy as np
import pytest

from simscout.client import connect

PARAMETERS = {
    "r": {"low": "100", "high": "100k", "log": True},
    "c": {"low": "1n", "high": "1u", "log": True},
    "x": {"low": -1, "high": 1},
}


def simulate(r, c, x):
    return {"cutoff": 1 / (6.283 * r * c), "Wave": np.sin(4 * x) + np.log10(r) / 3, "mode": "on"}


@pytest.fixture(scope="module")
def predicted(tmp_path_factory):
    table = {
        "name": "filter",
        "budget": 40,
        "seed": 1,
        "method": "sobol",
        "parameters": PARAMETERS,
        "metrics": {"area": "r * c", "ratio": "cutoff / r", "coarse": "round(wave)"},
        "require": ["cutoff >= 1k", "wave >= 1"],
        "minimize": "area",
    }
    rng = np.random.default_rng(0)
    points = [
        {"r": 10 ** rng.uniform(2, 5), "c": 10 ** rng.uniform(-9, -6), "x": rng.uniform(-1, 1)}
        for _ in range(300)
    ]
    with connect(store=tmp_path_factory.mktemp("store") / "s.db") as client:
        study = client.study(table)
        for trial in study:
            trial.tell(simulate(**trial.parameters))
        return points, study.predict(points)


def test_every_number_is_predicted_and_text_is_not(predicted):
    assert set(predicted[1][0].metrics) == {"cutoff", "wave", "area", "ratio", "coarse"}


def test_a_power_law_is_learnt_closely_and_a_formula_is_exact(predicted):
    for point, prediction in zip(*predicted, strict=True):
        cutoff, metrics = simulate(**point)["cutoff"], prediction.metrics
        assert metrics["cutoff"].value == pytest.approx(cutoff, rel=0.01)
        assert metrics["ratio"].value == pytest.approx(cutoff / point["r"], rel=0.01)
        area = metrics["area"]
        assert [area.low, area.high] == pytest.approx([point["r"] * point["c"]] * 2)


def test_intervals_hold_the_truth_and_are_narrow(predicted):
    waves = np.array([simulate(**point)["Wave"] for point in predicted[0]])
    lows, highs = np.array(
        [(p.metrics["wave"].low, p.metrics["wave"].high) for p in predicted[1]]
    ).T
    assert np.mean((lows <= waves) & (waves <= highs)) > 0.9
    assert np.median(highs - lows) < waves.std() / 5


def test_the_chance_of_meeting_the_specs_tells_the_points_apart(predicted):
    results = [simulate(**point) for point in predicted[0]]
    is_met = np.array([result["cutoff"] >= 1e3 and result["Wave"] >= 1 for result in results])
    chances = np.array([prediction.feasibility for prediction in predicted[1]])
    assert 0.2 < is_met.mean() < 0.8
    assert np.mean((chances - is_met) ** 2) < 0.02
