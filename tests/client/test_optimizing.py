import functools
import gc
import math
import threading
import time
from dataclasses import make_dataclass

import numpy as np
import pytest

from simscout.client import SimscoutError, StudyPausedError, maximize, minimize
from simscout.client.connection import Connection
from simscout.client.function_digest import function_digest
from simscout.problem.errors import SpecError

UNIT = {"x": (0.0, 1.0)}
QUICK = {"method": "sobol", "seed": 1}


def test_one_call_finds_the_least_of_a_function_under_a_constraint(capsys):
    def f(x, n):
        return {"loss": (x - 0.3) ** 2 + (n - 4) ** 2 + 1, "size": x * n}

    result = minimize(f, {"x": (0.0, 1.0), "n": (1, 8)}, budget=25, require="size <= 1", seed=1)
    assert result.parameters == {"x": pytest.approx(0.25, abs=0.02), "n": 4}
    assert result.metrics == f(**result.parameters)
    assert result.feasible and result.confirmed and type(result.parameters["n"]) is int
    assert "25/25" in (bar := capsys.readouterr().err) and "best loss=1.00" in bar


def test_each_short_form_of_a_parameter_gives_values_of_its_kind():
    seen = []
    parameters = {
        "rate": (1e-6, 1.0, "log"),
        "r": ("1k", "10k"),
        "even": range(2, 9, 2),
        "size": np.array([1, 10, 100]),
        "word": ("a", "b"),
        "flag": [True, False],
        "act": [math.sin, None],
        "stepped": {"low": 0, "high": 1, "step": 0.5},
    }
    result = maximize(lambda **x: seen.append(x) or x["r"], parameters, 32, **QUICK)
    values = {name: {point[name] for point in seen} for name in parameters}
    assert sum(rate < 1e-3 for rate in values.pop("rate")) > 12
    assert min(values["r"]) >= 1e3 and result.metrics == {"value": max(values.pop("r"))}
    assert values == {
        "even": {2, 4, 6, 8},
        "size": {1, 10, 100},
        "word": {"a", "b"},
        "flag": {True, False},
        "act": {math.sin, None},
        "stepped": {0, 0.5, 1},
    }
    assert result.parameters in seen


@pytest.mark.parametrize(
    ("function", "parameters", "options", "complaint"),
    [
        (lambda x: x, {"x": [0.0, 1.0]}, {}, "could be a range or two values"),
        (lambda x: x, {"x": (0, 10, 2)}, {}, "a tuple is"),
        (lambda x: x, {"x": (0, 1)}, {}, "could be a range or two integers"),
        (lambda x: x, {"x": [(0, 1), (0, 2)]}, {}, "could be a vector's bounds"),
        (lambda x: x, {"x": 3}, {}, "parameters.x: expected"),
        (lambda x: x, {"x": (1.0, 0.0)}, {}, "Swap them"),
        (lambda x: x, UNIT, {"buget": 3}, "budget"),
        (lambda y: y, UNIT, {}, "Name its arguments as the parameters"),
        (lambda x: None, UNIT, {}, "returned None"),
        (lambda x: (x, x), UNIT, {}, "Return a number, or a dict"),
        (lambda x: {"a": x, "b": x}, UNIT, {}, 'objective="a"'),
    ],
)
def test_a_mistake_is_named_at_once(function, parameters, options, complaint):
    with pytest.raises((SpecError, TypeError), match=complaint):
        minimize(function, parameters, **QUICK, **options)


def test_an_exception_fails_its_trial_and_is_logged_once(caplog):
    result = minimize(lambda x: math.sqrt(x - 0.25), UNIT, 16, **QUICK)
    failed = [trial for trial in result.trials if trial.state == "failed"]
    assert len(failed) >= 3 and all(trial.parameters["x"] < 0.25 for trial in failed)
    assert 0.25 <= result.parameters["x"] < 0.35
    assert caplog.text.count("ValueError") == 1


@pytest.mark.parametrize("budget", [3, 100])
def test_a_function_that_never_works_raises_its_own_error(budget):
    calls = []
    with pytest.raises(ZeroDivisionError):
        minimize(lambda x: calls.append(x) or 1 / 0, UNIT, budget, **QUICK)
    assert len(calls) <= 10


def test_a_function_that_never_gives_a_number_is_no_success():
    with pytest.raises(SimscoutError, match="no trial gave"):
        minimize(lambda x: math.nan, UNIT, 3, **QUICK)


def test_a_function_that_stops_working_leaves_its_results_with_the_error():
    calls = []
    with pytest.raises(StudyPausedError) as paused:
        minimize(lambda x: calls.append(x) or x / (len(calls) <= 8), UNIT, 200, **QUICK)
    assert isinstance(paused.value.__cause__, ZeroDivisionError)
    assert paused.value.result.parameters == {"x": min(calls[:8])}


def test_ctrl_c_gives_the_best_so_far_and_a_store_resumes(tmp_path):
    calls = []

    def f(x):
        calls.append(x)
        if len(calls) == 5:
            raise KeyboardInterrupt
        return {"loss": x}

    options = QUICK | {"store": tmp_path / "runs.db"}
    first = minimize(f, UNIT, 8, **options)
    assert first.interrupted and first.parameters == {"x": min(calls[:4])}
    second = minimize(f, UNIT, 10, **options)
    assert not second.interrupted and len(calls) == 12
    assert calls[5:7] == [first.parameters["x"], calls[4]]


def test_ctrl_c_during_an_ask_leaves_no_trial_running(client, monkeypatch):
    call, calls = Connection.call, []

    def interrupted(self, rpc, *arguments, **options):
        reply = call(self, rpc, *arguments, **options)
        if rpc == "Ask" and len(calls) == 3:
            monkeypatch.undo()
            raise KeyboardInterrupt
        return reply

    monkeypatch.setattr(Connection, "call", interrupted)
    result = minimize(lambda x: calls.append(x) or x, UNIT, 8, client=client, **QUICK)
    assert [trial.state for trial in result.trials] == ["measured"] * 3 + ["queued"]


def test_stored_results_of_another_function_are_not_used(tmp_path):
    options = QUICK | {"store": tmp_path / "runs.db"}
    minimize(lambda x: x - 100, UNIT, 4, **options)
    with pytest.raises(SimscoutError, match="results of another function"):
        minimize(lambda x: x, UNIT, 4, **options)
    assert minimize(lambda x: x, UNIT, 4, keep_results=True, **options).metrics["value"] < 0


def test_stored_results_for_other_data_are_not_used(client):
    def f(t, area, vdd, seed, data):
        return {"loss": vdd * area + sum(t) + data.sum() + seed % 7, "seconds": time.monotonic()}

    def run(data):
        parameters = {"t": {"size": 2, "low": 1, "high": 2}, "area": {"formula": "t_1 * t_2"}}
        options = QUICK | {"client": client, "objective": "loss", "corner_axes": {"vdd": [1, 2]}}
        return minimize(functools.partial(f, data=data), parameters, 4, **options)

    assert run(np.zeros(3)).metrics == run(np.zeros(3)).metrics
    with pytest.raises(SimscoutError, match=r"another function.*now gives loss = "):
        run(np.ones(3))


def test_a_noisy_function_resumes_and_so_does_one_with_the_other_aim(client):
    rng = np.random.default_rng(0)

    def f(x):
        return {"loss": x + 1e-3 * rng.random()}

    least = minimize(f, UNIT, 4, client=client, **QUICK)
    assert maximize(f, UNIT, 6, client=client, **QUICK).metrics["loss"] > least.metrics["loss"]


def test_a_late_return_that_is_no_number_costs_only_its_trial(client):
    returns = [3.0, None, 2.0, 2j, 1.0, "many"]
    result = minimize(lambda x: returns.pop(0) if returns else 1, UNIT, 8, client=client, **QUICK)
    assert result.metrics == {"value": 1} and "returned None" in result.trials[1].reason
    client.close()
    assert result._repr_html_() is None


def test_the_objective_is_the_only_number_among_other_things(client):
    others = {"model": object(), "status": "ok", "history": [1, 2]}
    result = minimize(lambda x: others | {"loss": x}, UNIT, 4, client=client, **QUICK)
    assert result.metrics["loss"] == min(trial.parameters["x"] for trial in result.trials)


def test_a_dataclass_gives_metrics_and_so_does_one_inside_it(client):
    Inner, Outer = make_dataclass("Inner", ["power"]), make_dataclass("Outer", ["y", "dc", "model"])
    options = {"objective": "y", "method": "random", "client": client}
    result = minimize(lambda x: Outer(x, Inner(2 * x), object()), {"x": (0.0, 1.0)}, 3, **options)
    x = result.parameters["x"]
    assert result.metrics == {"y": x, "dc.power": 2 * x}


def test_a_design_with_no_objective_is_not_called_feasible_and_loses_no_results(client, caplog):
    def f(x):
        return {"loss": x if x > 0.5 else math.nan, "size": x}

    result = minimize(f, UNIT, 8, require="size <= 0.4", client=client, **QUICK)
    assert not result.feasible and len(result.trials) == 8 and "feasible=False" in caplog.text


def test_a_digest_follows_code_and_constants_and_not_counters():
    def make(scale):
        count = 0

        def helper(x):
            return scale * x

        def f(x):
            nonlocal count
            count += 1
            return helper(x)

        return f

    used = make(1)
    used(0)
    assert function_digest(used) == function_digest(make(1)) != function_digest(make(2))
    others = [functools.partial(used, x=1), functools.partial(used, x=2), math.sin, math.cos]
    assert len(set(map(function_digest, others))) == 4


def test_workers_call_the_function_at_once_with_each_runs_seed_and_corner():
    together, seen = threading.Barrier(2), []

    def f(x, vdd, seed):
        seen.append(seed)
        if len(seen) <= 2:
            together.wait(20)
        return x * vdd

    result = minimize(f, UNIT, 4, workers=2, corner_axes={"vdd": [1, 2]}, **QUICK)
    assert len(set(seen)) == 8 and not together.broken
    assert max(result.metrics.values()) == 2 * result.parameters["x"]


def test_unmet_constraints_are_flagged_and_several_objectives_give_a_front(client, caplog):
    missed = minimize(lambda x: x, UNIT, 4, require="value >= 2", **QUICK)
    assert not missed.feasible and "feasible=False" in caplog.text
    options = QUICK | {"objective": ["a", "b"], "client": client, "name": "both"}
    assert len(minimize(lambda x: {"a": x, "b": -x}, UNIT, 4, **options).front) == 4
    assert client.open("both").progress().simulations == 4


def test_a_result_shows_itself_and_its_temporary_store_goes_with_it(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    result = minimize(lambda x, y: x, UNIT | {"y": ["<b>", "c"]}, 6, name="<i>", **QUICK)
    page = result._repr_html_()
    assert "has the least value found" in page and "&lt;i&gt;" in page and "<i>" not in page
    assert "mathjax_ignore" in page
    result.plot("parallel").save(tmp_path / "plot.svg")
    assert "<svg" in (tmp_path / "plot.svg").read_text()
    assert len(result.frame()) == 6 and list(tmp_path.glob("simscout-study-*"))
    del result
    gc.collect()
    assert not list(tmp_path.glob("simscout-study-*"))


def test_the_function_need_not_take_a_parameter_that_only_feeds_a_formula():
    result = minimize(lambda y: y, UNIT | {"y": {"formula": "x + 1"}}, 4, **QUICK)
    assert result.metrics["value"] == result.parameters["x"] + 1


def test_vectors_arrive_as_lists_and_a_bare_curve_is_fitted(tmp_path):
    (tmp_path / "data.csv").write_text("y\n0.5\n1\n0.7\n")
    parameters = {"c": {"size": 2, "low": 0, "high": 1}}
    fit = {"y": {"data": str(tmp_path / "data.csv")}}
    result = minimize(lambda c: np.array([c[0], 2 * c[0], c[1]]), parameters, 32, fit=fit, **QUICK)
    assert result.parameters == {"c": pytest.approx([0.5, 0.7], abs=0.2)}
