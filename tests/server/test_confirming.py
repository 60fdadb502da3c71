"""A study simulates a design again before it claims it."""

import math
import random
import statistics

import pytest
from scipy.stats import t

from simscout.client import StudyState
from simscout.problem.assessment import assess_trial
from tests.server.test_runs import AXES, table, work

STORES = ["sqlite"]


def origins(study):
    return [trial.origin for trial in study.trials()]


def noisy(mean, deviation):
    return lambda run: {"gain": random.Random(run.seed).gauss(mean(run.inputs["x"]), deviation)}


def test_a_design_that_meets_the_specs_is_repeated_once(client):
    study = client.study(table(require="y >= 0.8", budget=50))
    made = work(study, lambda run: {"y": run.inputs["x"] * (1 + 1e-9 * run.trial)})
    *_, found, repeat = study.trials()
    assert origins(study).count("repeat") == 1 and made[-1].seed != made[-2].seed
    assert (repeat.repeats, repeat.parameters) == (found.id, found.parameters)
    progress = study.progress()
    assert progress.best == found and found.confirmed and not progress.is_noisy
    assert found.metrics["y"] == found.parameters["x"] * (1 + 1e-9 * found.id)
    assert (progress.reason, progress.simulations) == ("every requirement is met", len(made))


@pytest.mark.parametrize("batch", [1, 4])
def test_the_last_trial_of_the_budget_repeats_the_best(client, batch):
    study = client.study(table(minimize="y", method="nsga2", budget=12))
    while trials := study.ask_many(batch):
        study.tell_many((trial, {"y": -trial.id if trial.id < 12 else -11}) for trial in trials)
    assert [(trial.id, trial.repeats) for trial in study.trials() if trial.repeats] == [(12, 11)]
    assert study.best().confirmed and [trial.id for trial in study.front()] == [11]


def test_a_script_that_asks_for_the_rest_of_the_budget_before_telling_gets_it(client):
    study = client.study(table(minimize="y", method="nsga2", budget=4))
    study.ask().tell({"y": 1})
    assert [study.ask(timeout=5).id for _ in range(3)] == [2, 3, 4]
    assert origins(study)[-1] == "repeat"


def test_with_corners_the_repeat_is_the_tightest_run(client):
    study = client.study(table(corner_axes=AXES, require="y >= 0"))
    made = work(study, lambda run: {"y": abs(run.inputs["vdd"] * run.inputs["temp"] - 200)})
    assert [(run.trial, run.corner) for run in made[4:]] == [(2, "vdd2_temp2")]
    assert study.best().confirmed


@pytest.mark.parametrize(
    "keys",
    [
        {"require": "y >= 0", "deterministic": True},
        {"minimize": "y"},
        {"minimize": "y", "require": "x <= 0.9"},
        {"map": "y >= 0.5"},
        {"require": "y >= 0", "budget": 1},
    ],
)
def test_nothing_is_repeated_where_there_is_no_need_or_no_budget(client, keys):
    study = client.study(table(**keys))
    work(study, lambda run: {"y": run.inputs["x"]})
    assert "repeat" not in origins(study)
    assert study.best().feasible and not study.best().confirmed


def test_an_imported_result_keeps_its_verdict(client):
    study = client.study(table(require="y >= 0"))
    study.add_results([({"x": 0.5}, {"y": 1})])
    assert study.ask() is None and study.best().feasible


def test_the_search_goes_on_after_a_repeat_that_misses(client):
    study = client.study(table(require="y >= 0", budget=3))
    told = iter([0.1, -0.1, 0.1])
    work(study, lambda run: {"y": next(told)})
    assert origins(study) == ["sobol", "repeat", "sobol"]
    progress = study.progress()
    assert progress.is_noisy and not any(trial.feasible for trial in study.trials())
    assert progress.best.id == 3 and assess_trial(progress.problem, progress.best).met == (False,)


def test_a_design_whose_repeat_fails_is_not_claimed(client):
    study = client.study(table(require="y >= 0", budget=2))
    work(study, lambda run: {"y": 1} if run.trial == 1 else "diverged")
    best = study.best()
    assert (best.feasible, best.metrics, best.reason) == (
        False,
        {"y": 1},
        "its repeat, trial 2, failed",
    )
    assert study.retry() == 1
    work(study, lambda run: {"y": 1})
    assert study.best().confirmed


def test_a_noisy_design_with_margin_to_spare_is_confirmed_by_its_prediction_bound(client):
    study = client.study(table(require="gain >= 60", budget=40))
    made = work(study, noisy(lambda x: 63, 0.5))
    best, values = study.best(), [run.metrics["gain"] for run in study.list_runs()]
    assert best.confirmed and 2 < len(made) <= 6
    assert best.metrics["gain"] == pytest.approx(statistics.mean(values))
    assert 60 <= best.verdict.quantities[0] <= min(values)


def test_a_spec_one_deviation_beyond_the_true_best_is_not_claimed(client):
    claims = 0
    for seed in range(12):
        study = client.study(table(name=f"s{seed}", seed=seed, require="gain >= 60", budget=60))
        work(study, noisy(lambda x: 59.5, 0.5))
        assert study.progress().state is StudyState.FINISHED
        claims += study.progress().feasible
    assert claims == 0


@pytest.mark.parametrize(
    ("spec", "is_met"),
    [
        ("gain >= 60", False),
        ("gain >= 55", True),
        ("mean(gain) >= 60", True),
        ("mean(gain) >= 60.45", False),
        ("mean(abs(gain - 60.5)) <= 0.3", False),
        ("abs(mean(gain) - 60.5) <= 0.3", True),
        ("abs(gain - mean(gain)) <= 0.5", False),
        ("average >= 60", True),
    ],
)
def test_a_bare_spec_holds_in_every_replicate_and_a_mean_on_average(client, spec, is_met):
    keys = {"require": spec, "replicates": 60, "budget": 1, "metrics": {"average": "mean(gain)"}}
    study = client.study(table(**keys))
    work(study, lambda run: {"gain": 59.5 + 2 * (run.replicate % 2)})
    best = study.best()
    assert (best.feasible, best.metrics["gain"]) == (is_met, 60.5)
    assert assess_trial(study.problem, best).met == (is_met,)


@pytest.mark.parametrize(("spec", "extra"), [("gain >= 0", 1), ("mean(gain) >= 0", 0)])
def test_the_bound_is_students(client, spec, extra):
    values = [10, 11, 9, 10.5, 9.5, 10]
    study = client.study(table(require=spec, replicates=6, budget=1))
    work(study, lambda run: {"gain": values[run.replicate - 1]})
    error = statistics.stdev(values) * math.sqrt(extra + 1 / 6)
    assert study.best().verdict.quantities == pytest.approx([10 - t.ppf(0.95, 5) * error])


def test_a_mean_that_a_client_tells_is_one_observation(client):
    study = client.study(table(require="gain >= 60", replicates=60, budget=1))
    study.ask().tell({"gain": 60.1})
    assert study.best().feasible and study.progress().runs == 60


def test_an_objective_takes_the_worst_corner_of_the_means(client):
    keys = {"minimize": "y", "replicates": 2, "corners": {"a": {"k": 1}, "b": {"k": 2}}}
    study = client.study(table(budget=1, **keys))
    work(study, lambda run: {"y": run.inputs["k"] * run.replicate})
    assert assess_trial(study.problem, study.best()).costs == (3,)


def test_verdicts_are_the_same_after_a_restart(server, remote):
    study = remote.study(table(require="gain >= 60", minimize="x", replicates=2, budget=30))
    work(study, noisy(lambda x: 55 + 10 * x, 0.5))
    before = study.trials(), study.best(), study.progress().state
    server.restart(address=server.address)
    assert (study.trials(), study.best(), study.progress().state) == before
    assert before[1].confirmed and before[1].parameters["x"] > 0.55


def test_auto_finds_noise_in_time_to_confirm_an_optimum(client):
    claimed = []
    for seed in range(4):
        keys = {"method": "auto", "require": "gain >= 60", "minimize": "x", "budget": 45}
        study = client.study(table(name=f"s{seed}", seed=seed, **keys))
        work(study, noisy(lambda x: 55 + 10 * x, 0.5))
        assert origins(study).count("repeat, to test for noise") == 1
        claimed += [study.best()] * study.best().feasible
    assert claimed and all(best.confirmed and 0.55 < best.parameters["x"] < 0.8 for best in claimed)


@pytest.mark.parametrize("limits", [{"budget": 60}, {"budget": 100, "max_runs": 60}])
@pytest.mark.parametrize("deviation", [0.01, 0.3])
def test_any_method_finds_noise_in_time_to_confirm_a_design(client, deviation, limits):
    study = client.study(table(method="nsga2", require="gain >= 60", minimize="x", **limits))
    work(study, noisy(lambda x: 55 + 10 * x, deviation))
    assert study.best().confirmed and 0.5 < study.best().parameters["x"] < 0.75


def test_without_noise_the_early_repeat_is_the_only_one(client):
    study = client.study(table(method="nsga2", require="gain >= 60", minimize="x", budget=60))
    work(study, noisy(lambda x: 55 + 10 * x, 0))
    assert [trial.id for trial in study.trials() if trial.repeats] == [43]
    assert study.best().confirmed and study.progress().simulations == 60


def test_an_early_repeat_that_loses_a_metric_vouches_for_no_other_design(client):
    study = client.study(table(method="nsga2", require="gain >= 60", minimize="x", budget=60))
    work(study, lambda run: {"gain": None if run.trial == 43 else 55 + 10 * run.inputs["x"]})
    early, last = (trial for trial in study.trials() if trial.repeats)
    assert (early.id, last.repeats) == (43, study.best().id) and study.best().confirmed


@pytest.mark.parametrize("require", ["works", "errors <= 2", "works and gain >= 60"])
def test_a_spec_on_a_flag_or_a_count_has_its_one_repeat_for_the_claimed_design(client, require):
    study = client.study(table(method="nsga2", require=require, minimize="x", budget=30))
    gain = noisy(lambda x: 55 + 10 * x, 0)
    work(study, lambda run: gain(run) | {"works": (x := run.inputs["x"]) > 0.5, "errors": 1 // x})
    assert [(x.id, x.repeats) for x in study.trials() if x.repeats] == [(30, study.best().id)]


def test_an_early_repeat_does_not_confirm_an_imported_result(client):
    study = client.study(table(method="nsga2", require="gain >= 60", minimize="x", budget=20))
    work(study, noisy(lambda x: 55 + 10 * x, 0))
    assert "repeat, to test for noise" in origins(study)
    study.add_results([({"x": 0.1}, {"gain": 61.5})])
    assert study.best().origin == "imported" and not study.best().confirmed


def test_a_rough_simulator_that_looks_noisy_pays_one_repeat(client):
    study = client.study(table(method="auto", require="gain >= 60", minimize="x", budget=45))
    work(study, lambda run: {"gain": random.Random(x := run.inputs["x"]).gauss(55 + 10 * x, 0.5)})
    assert [x.origin for x in study.trials() if x.repeats] == ["repeat, to test for noise"]
    assert study.best().confirmed and study.progress().simulations == 45


def test_a_tight_deterministic_bench_does_not_vouch_for_a_noisy_one(client):
    keys = {"benches": {"dc": {}, "ac": {}}, "require": ["vref >= 1", "gain >= 60"], "budget": 40}
    for seed in range(3):
        study = client.study(table(name=f"s{seed}", seed=seed, **keys))
        gain = noisy(lambda x: 59.5, 0.5)
        work(study, lambda run, gain=gain: gain(run) if run.bench == "ac" else {"vref": 1.00001})
        assert study.progress().is_noisy and not study.progress().feasible


def test_the_parts_of_one_requirement_keep_their_own_deviations(client):
    study = client.study(table(require="a >= 0 and b >= 0", budget=10))
    rng = random.Random(0)
    work(study, lambda run: {"a": rng.gauss(1e-3, 1e-5), "b": rng.gauss(1e3, 10)})
    assert study.best().confirmed and study.best().id == 1


def test_slight_noise_leaves_a_front_its_members(client):
    study = client.study(table(require="gain >= 0", minimize="x", maximize="y", budget=20))
    gain = noisy(lambda x: 10, 1e-4)
    work(study, lambda run: gain(run) | {"y": run.inputs["x"]})
    assert study.progress().is_noisy and len(study.front()) == origins(study).count("sobol") >= 18


def test_the_replicates_that_chose_a_design_do_not_confirm_it(client):
    """Of many designs that fail one run in six, some pass five runs, and a sixth."""
    claims = 0
    for seed in range(8):
        keys = {"require": "gain >= 60", "minimize": "x", "replicates": 5, "budget": 25}
        study = client.study(table(name=f"s{seed}", seed=seed, **keys))
        work(study, noisy(lambda x: 60.48, 0.5))
        claims += study.progress().feasible
    assert claims <= 1


def test_a_mean_in_place_of_a_bare_spec_has_the_design_repeated_with_other_seeds(client):
    work(client.study(table(require="y >= 0.6", budget=2)), lambda run: {"y": 0.64})
    study = client.study(table(require="mean(y) >= 0.6", budget=2), revise=True)
    assert not study.best().confirmed
    work(study, lambda run: {"y": 0.3})
    assert not study.progress().feasible
