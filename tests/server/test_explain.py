"""`explain` and `blocked_by` through the Python client, on models whose answers are known."""

import re

import pytest

from simscout.problem.errors import ConflictError, SpecError
from simscout.problem.explanation import EasedSpec
from simscout.problem.numbers import parse_number
from simscout.problem.problem_table import read_problem
from simscout.server.methods.robust.explanation import _as_written
from tests.server import test_yield
from tests.server.test_runs import work
from tests.server.test_verification import verify_samples

STORES = ["sqlite"]
RANGE = {"low": 1, "high": 4}
TABLE = {"name": "s", "seed": 1, "budget": 48, "method": "sobol", "deterministic": True}
TABLE |= {"parameters": {"a": RANGE, "b": RANGE}}


def amplifier(a, b, k=1, **_):
    return {"gain": a * b / k, "power": a + b, "slew": a * a * k}


def finished(client, revise=False, **keys):
    study = client.study(TABLE | keys, revise=revise)
    for run in study.runs():
        run.tell(amplifier(**run.inputs))
    return study


def test_sensitivities_and_gains_are_the_derivatives_in_the_worst_corner(client):
    keys = {"require": ["gain >= 2", "slew <= 30"], "minimize": "power"}
    study = finished(client, corner_axes={"k": [1, 2]}, metrics={"area": "a / b"}, **keys)
    explanation, (a, b) = study.explain(), study.best().parameters.values()
    found = {x.metric: x for x in explanation.sensitivities}
    assert (found["gain"].corner, found["slew"].corner, found["area"].corner) == ("k2", "k2", "")
    truths = {"gain": (b / 2, a / 2), "slew": (4 * a, 0), "area": (1 / b, -a / b**2)}
    for metric, truth in truths.items():
        slopes = sorted(found[metric].slopes, key=lambda slope: slope.parameter)
        assert [x.value for x in slopes] == pytest.approx(truth, abs=0.02)
        assert all(x.low - 1e-3 <= y <= x.high + 1e-3 for x, y in zip(slopes, truth, strict=True))
    [binding] = explanation.binding
    assert (binding.spec.spec, binding.spec.eased) == ("gain >= 2", "gain >= 1.96")
    assert binding.gain == pytest.approx(4 - 2 * 3.92**0.5, rel=0.1)
    assert [x.metric for x in study.explain(3, ["Power"]).sensitivities] == ["power"]


def test_the_least_easing_is_near_the_true_one_and_its_design_meets_it(client):
    parameters = {"a": RANGE, "b": RANGE, "n": {"categories": ["p", "q"]}}
    study = finished(client, require=["gain >= 9", "power <= 4", "a <= 3.5"], parameters=parameters)
    least, other = study.explain().easings
    # Power must rise by half, to 6. Gain would have to fall by more, to 4.
    assert [x.spec for x in (*least.specs, *other.specs)] == ["power <= 4", "gain >= 9"]
    assert 0.5 <= least.total <= 0.53
    assert 5 / 9 <= other.total <= 0.59
    metrics = amplifier(**least.parameters)
    assert metrics["gain"] >= 9 * 0.999
    assert metrics["power"] <= float(least.specs[0].eased.removeprefix("power <= "))


def test_a_bound_of_zero_is_eased_in_the_metrics_own_size(client):
    keys = {"metrics": {"slack": "1n * (gain - 20)", "spare": "1n * (gain - 4)"}}
    [eased] = finished(client, require="slack >= 0", **keys).explain().easings[0].specs
    assert -5e-9 < parse_number(eased.eased.removeprefix("slack >= ")) <= -3.99e-9
    study = finished(client, name="t", require="spare >= 0", minimize="power", **keys)
    [binding] = study.explain().binding
    gain = 4 + 1e9 * parse_number(binding.spec.eased.removeprefix("spare >= "))
    assert 3.8 < gain < 4 and binding.gain == pytest.approx(4 - 2 * gain**0.5, rel=0.15)


@pytest.mark.parametrize(
    ("spec", "bound", "eased"),
    [
        ("probability(x <= 1 and y <= -1) >= 0.9", 1, "probability(x <= 1.5 and y <= -1) >= 0.9"),
        ("probability(-1 <= x <= 1) >= 0.9", 1, "probability(-1.5 <= x <= 1.5) >= 0.9"),
        ("probability(x >= 0) >= 0.9", 0, "probability(x >= -0.5) >= 0.9"),
        ("probability(x < -1 or x > 1) <= 0.1", 1, "probability(x <= -1.5 or x >= 1.5) <= 0.1"),
        ("probability(abs(x) <= 1 and y <= 1 and z >= -1) >= 0.9", 1, ""),
    ],
)
def test_a_terms_easing_moves_the_bounds_that_it_stands_for_and_no_other(spec, bound, eased):
    term = EasedSpec(f"term <= {bound}", f"term <= {bound + 0.5}", 0.5)
    problem = read_problem({"parameters": {"a": RANGE}, "require": spec})
    [found] = _as_written(problem, {term.spec: spec}, [term])
    assert found.eased == eased


def test_a_formula_with_steps_is_eased_too(client):
    [easing] = finished(client, require=["floor(gain) >= 30"]).explain().easings
    assert 10 <= float(easing.specs[0].eased.removeprefix("floor(gain) >= ")) <= 16


def test_it_is_blocked_by_the_spec_that_was_tightened_and_not_by_the_nearest_miss(client):
    specs = ["gain >= 3.9", "power <= 4.3"]
    finished(client, require=[*specs, "slew >= 1"], minimize="power")
    study = finished(client, True, require=[*specs, "slew >= 15"], minimize="power")
    assert study.best().metrics["power"] > 4.3
    assert study.progress().blocked_by == ("slew >= 15",)


def test_with_no_earlier_revision_it_is_blocked_by_what_no_design_meets_together(client):
    study = finished(client, require=["slew >= 1", "gain >= 9", "power <= 4"])
    assert set(study.progress().blocked_by) == {"gain >= 9", "power <= 4"}
    study = finished(client, name="t", require=["power <= 3", "gain >= 99"])
    assert study.progress().blocked_by == ("gain >= 99",)


def test_what_cannot_be_explained_is_refused_with_the_way_out(client):
    with pytest.raises(ConflictError, match="Run it first"):
        client.study(TABLE).explain()
    study = finished(client)
    with pytest.raises(SpecError, match="Name a trial"):
        study.explain()
    with pytest.raises(SpecError, match='Did you mean "gain"'):
        study.explain(1, ["gian"])


def test_a_sampled_study_gets_the_slopes_of_the_spread_and_the_price_of_its_bound(client):
    """The offset's deviation is √(1/a + 4/b), so the least a + b goes as 1 / bound²."""
    study = client.study(test_yield.table(minimize="a + b", budget=20))
    work(study, test_yield.pair)
    explanation, (a, b) = study.explain(), study.best().parameters.values()
    [spread] = (x for x in explanation.sensitivities if x.metric == "std(offset)")
    slopes, sd = {x.parameter: x.value for x in spread.slopes}, (1 / a + 4 / b) ** 0.5
    assert slopes == pytest.approx({"a": -0.5 / a**2 / sd, "b": -2 / b**2 / sd}, rel=0.25)
    [binding] = explanation.binding
    assert binding.spec.eased == "probability(abs(offset) <= 1.02) >= 0.95"
    assert binding.gain == pytest.approx(0.04 * (a + b), rel=0.35)


def test_a_yield_out_of_reach_is_eased_by_its_inner_bound(client):
    """With a + b <= 20, the least bound is 1.96 · 3 / √20 = 1.315."""
    specs = [f"{test_yield.YIELD} >= 0.95", "a + b <= 20"]
    study = client.study(test_yield.table(require=specs, budget=12))
    work(study, test_yield.pair)
    [eased] = study.explain().easings[0].specs
    assert 1.315 <= float(re.fullmatch(r"probability.* <= (.*)\) >= 0.95", eased.eased)[1]) < 1.5
    study = client.study(test_yield.table(require=[eased.eased, specs[1]], budget=30), revise=True)
    work(study, test_yield.pair)
    assert study.progress().feasible


def test_a_failed_verification_does_not_inflate_the_easing_of_a_yield(client):
    """The least bound is 1.315, as above."""
    specs = [f"{test_yield.YIELD} >= 0.95", "a + b <= 20"]
    study = client.study(test_yield.table(require=specs, budget=12))
    work(study, test_yield.pair)
    verify_samples(study, parameters={"a": 4, "b": 4}, samples=60)
    [eased] = study.explain().easings[0].specs
    assert 1.315 <= float(re.fullmatch(r"probability.* <= (.*)\) >= 0.95", eased.eased)[1]) < 1.5
