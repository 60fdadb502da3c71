"""Requirements on statistics, through the Python client and a real server.

The device is a matched pair. Its offset is normal, with a deviation of √(1/a + 4/b), so the least
a + b for a deviation s is 9 / s².
"""

import math
import random

import pytest
from scipy.stats import binomtest, norm

from simscout.client import SimscoutError, StudyPausedError, StudyState
from simscout.problem.spec_results import Status, spec_results
from tests.server.test_runs import work

STORES = ["sqlite"]
NORMAL = {"normal": {"mean": 0, "sd": 1}}
SIZES = {name: {"low": 1, "high": 1000, "log": True} for name in "ab"}
YIELD = "probability(abs(offset) <= 1)"


def table(wanted=0.95, **keys):
    return {
        "name": "s",
        "seed": 1,
        "parameters": SIZES,
        "variation": {"u": NORMAL, "v": NORMAL},
        "require": f"{YIELD} >= {wanted}",
    } | keys


def fixed(size, wanted=0.95, **keys):
    """With one design, whose deviation is √(5 / size)."""
    parameters = {name: {"values": [size]} for name in "ab"}
    return table(wanted, parameters=parameters, method="random", **keys)


def pair(run):
    x, hidden = run.inputs, random.Random(run.seed)
    u, v = (x[name] if name in x else hidden.gauss() for name in "uv")
    return {"offset": (u / x["a"] ** 0.5 + 2 * v / x["b"] ** 0.5) * x.get("heat", 1)}


def true_yield(a, b, heat=1):
    return 1 - 2 * norm.sf(1 / heat / math.sqrt(1 / a + 4 / b))


def test_auto_finds_the_least_area_for_a_yield_without_overdesign(client):
    study = client.study(table(0.99, minimize="a + b", max_runs=150))
    made = work(study, pair)
    progress, best = study.progress(), study.best()
    assert len(made) == progress.runs <= 150 and not progress.fallbacks
    assert best.feasible and best.confirmed
    assert 0.99 <= (truth := true_yield(**best.parameters)) < 0.997
    assert sum(best.parameters.values()) < 1.25 * 9 * norm.isf(0.005) ** 2
    estimate = progress.statistics[YIELD][""]
    assert estimate.low >= 0.99 and estimate.value == pytest.approx(truth, abs=0.002)
    assert best.metrics[YIELD] == estimate.value


def test_the_worst_corner_decides_and_the_search_leaves_out_the_others(client):
    heats = [1, 0.8, 1.3, 0.9, 0.7]
    study = client.study(table(minimize="a + b", budget=25, corner_axes={"heat": heats}))
    made = work(study, pair)
    best = study.best()
    assert best.feasible and 0.95 <= true_yield(**best.parameters, heat=1.3) < 0.99
    assert set(study.progress().statistics[YIELD]) == {f"heat{n}" for n in range(1, 6)}
    assert {run.corner for run in made if run.trial == 8} == {"heat3"}


def test_over_seeds_the_interval_is_the_exact_binomial_one_of_fresh_seeds(client):
    study = client.study(fixed(60, variation={}))
    made = work(study, pair)
    own, fresh = ([run for run in made if run.trial == n] for n in (1, 2))
    assert len(fresh) >= 59 and len({run.seed for run in made}) == len(own) + len(fresh)
    passed = sum(abs(pair(run)["offset"]) <= 1 for run in fresh)
    exact = binomtest(passed, len(fresh), alternative="greater").proportion_ci(0.95)
    assert study.progress().statistics[YIELD][""].low == pytest.approx(exact.low)
    assert study.best().feasible and study.progress().reason == "every requirement is met"


def test_a_poor_design_is_dropped_long_before_its_test_is_complete(client):
    study = client.study(fixed(200, 0.99, variation={}))
    made = work(study, lambda run: {"offset": pair(run)["offset"] * (1 + 9 * (run.trial > 1))})
    assert 0 < sum(run.trial == 2 for run in made) < 50
    assert spec_results(study.problem, study.best())[0].status is Status.MISSED


@pytest.mark.parametrize("variation", [{}, {"u": NORMAL, "v": NORMAL}])
def test_a_design_just_below_the_yield_is_seldom_claimed(client, variation):
    """Its first samples flatter it, as a search's would."""
    size, claims = 5 * float(norm.isf(0.11 / 2)) ** 2, 0
    for seed in range(10):
        study = client.study(fixed(size, 0.9, variation=variation, name=f"s{seed}", seed=seed))
        work(study, lambda run: {"offset": pair(run)["offset"] / (1 + (run.trial == 1))})
        assert len(study.trials()) == 2
        claims += study.best().feasible
    assert claims <= 1


def test_a_failure_that_the_surface_cannot_see_is_not_signed_off(client):
    study = client.study(fixed(200, 0.99, max_runs=2000))
    work(study, lambda run: {"offset": 5 * (run.inputs["u"] > 2.1 and run.trial > 1)})
    assert not study.best().feasible
    study = client.study(fixed(200, 0.99, max_runs=2000, name="fails"))
    work(study, lambda run: "diverged" if run.inputs["u"] > 2.1 and run.trial > 1 else pair(run))
    assert not study.best().feasible


@pytest.mark.parametrize("weights", [(1, 0), (-0.6, 0.8)])
def test_a_sudden_failure_is_found_in_any_direction(client, weights):
    """It takes 1.2% of the samples."""

    def latching(run):
        along = sum(x * run.inputs[name] for x, name in zip(weights, "uv", strict=True))
        return {"offset": 5} if along > 2.26 and run.trial > 1 else pair(run)

    for seed in range(5):
        study = client.study(fixed(2000, 0.99, max_runs=43, name=f"s{seed}", seed=seed))
        assert any(latching(run)["offset"] == 5 for run in work(study, latching))
        assert not study.best().feasible


@pytest.mark.parametrize("bound", ["probability(y <= {}) >= 0.9999", "quantile(y, 0.9999) <= {}"])
@pytest.mark.parametrize(("failure", "is_met"), [(2e-4, False), (3e-5, True)])
def test_rare_failures_all_around_the_nominal_point_are_counted(client, bound, failure, is_met):
    study = client.study(fixed(1, require=bound.format(-2 * math.log(failure))))
    work(
        study,
        lambda run: {"y": (run.inputs["u"] ** 2 + run.inputs["v"] ** 2) / 2 ** (run.trial == 1)},
    )
    assert len(study.trials()) == 2 and study.best().feasible is is_met


@pytest.mark.parametrize(
    "require", ["probability(y <= 2) >= 0.95", "quantile(y, 0.95) <= 2", "mean(works) >= 0.95"]
)
def test_a_metric_that_has_not_varied_is_judged_by_counting(client, require):
    study = client.study(fixed(200, require=require))
    work(study, lambda run: {"y": 1.8, "works": True} | pair(run))
    assert study.best().feasible and sum(run.is_random for run in study.list_runs(2)) >= 59


@pytest.mark.parametrize(
    "require", ["good >= 0.97", f"100 * {YIELD} >= 97", "log10(1.001 - good) <= log10(0.031)"]
)
def test_a_yield_in_a_formula_gets_the_samples_that_prove_it(client, require):
    keys = {"variation": {}, "metrics": {"good": YIELD}, "require": require}
    with pytest.raises(SimscoutError, match="at least 99 runs"):
        client.study(fixed(200, max_runs=90, **keys))
    study = client.study(fixed(200, **keys))
    assert sum(run.trial == 2 for run in work(study, pair)) == 99 and study.best().feasible


def test_a_formula_must_hold_between_the_ends_of_an_interval_too(client):
    keys = {"require": "abs(mean(y)) >= 0.05", "estimate": ["std(y)"]}
    study = client.study(fixed(200, variation={}, **keys))
    work(study, lambda run: {"y": 1 if run.trial == 1 else 0.1 + 2 * (-1) ** run.id})
    assert len(study.trials()) == 2 and not study.best().feasible


def test_a_revision_to_a_higher_yield_extends_the_test(client):
    work(client.study(fixed(200, 0.9, variation={})), pair)
    study = client.study(fixed(200, 0.97, variation={}), revise=True)
    assert not study.best().feasible
    assert len(work(study, pair)) == 99 - 30 and study.best().feasible


def test_a_revision_to_a_higher_yield_looks_farther_out_for_sudden_failures(client):
    """They take 0.47% of the samples."""

    def latching(run):
        return {"offset": 5} if run.inputs["u"] > 2.6 else pair(run)

    for simulate, holds in (latching, False), (pair, True):
        keys = {"name": simulate.__name__, "seed": 0, "max_runs": 200}
        work(study := client.study(fixed(2000, 0.95, **keys)), simulate)
        assert study.best().feasible
        study = client.study(fixed(2000, 0.999, **keys), revise=True)
        assert not study.best().feasible
        assert (len(work(study, simulate)) == 4) is holds is study.best().feasible


def test_a_revision_that_reads_another_bench_runs_the_wide_samples_there(client):
    def simulate(run):
        gain = 1.5 if run.inputs["u"] > 2.3 else 60 + run.inputs["v"]
        return pair(run) if run.bench == "dc" else {"gain": gain}

    keys = {"benches": {"dc": {}, "ac": {}}, "max_runs": 250}
    work(study := client.study(fixed(2000, 0.99, **keys)), simulate)
    assert study.best().feasible
    require = "probability(abs(offset) <= 1 and gain >= 50) >= 0.99"
    study = client.study(fixed(2000, require=require, **keys), revise=True)
    assert any(simulate(run) == {"gain": 1.5} for run in work(study, simulate))
    assert not study.best().feasible


@pytest.mark.parametrize("bad", ["diverged", {"offset": 5}])
def test_a_failure_among_the_samples_that_chose_a_design_refutes_its_surface(client, bad):
    study = client.study(fixed(500, 0.6))
    work(study, lambda run: bad if (run.trial, run.replicate) == (1, 3) else pair(run))
    count = sum(run.is_random for run in study.list_runs(2))
    assert study.progress().statistics[YIELD][""].low == pytest.approx(0.05 ** (1 / count))


def test_a_far_quantile_rests_on_samples_as_far_out(client):
    def bent(run):
        offset = pair(run)["offset"]
        return {"offset": offset + 10 * max(offset - 0.6, 0)}

    text, straight = "quantile(offset, 0.999999)", norm.ppf(0.999999) * math.sqrt(5 / 200)
    for simulate, truth in (pair, straight), (bent, 11 * straight - 6):
        study = client.study(fixed(200, 0.9, estimate=[text], name=simulate.__name__))
        work(study, simulate)
        found = study.progress().statistics[text][""]
        assert found.low <= truth <= found.high and (simulate is bent or found.high < 1.1 * truth)


def test_a_rounded_sample_does_not_become_the_designs_parameter(client):
    study = client.study(fixed(50, variation={"a": {"normal": {"sd": 5}}}, require="std(y) <= 6"))
    for run in study.runs():
        run.tell({"y": (a := round(run.inputs["a"], 1))}, used={"a": a, "b": 51})
    assert study.best().parameters == {"a": 50, "b": 51}


def test_a_tests_own_row_states_no_second_yield(client):
    work(study := client.study(fixed(60)), pair)
    design, test = study.trials()
    assert YIELD in design.metrics and "offset" in test.metrics and YIELD not in test.metrics


@pytest.mark.parametrize(
    ("variation", "cause"), [({}, "ignore the seed"), ({"u": NORMAL}, r"inputs in \[variation\]")]
)
@pytest.mark.parametrize("keep_results", [False, True])
def test_a_simulator_that_ignores_its_samples_pauses_the_study(
    client, variation, cause, keep_results
):
    def constant(run):
        return {"offset": 0.25}

    spec = fixed(200, variation=variation)
    with pytest.raises(StudyPausedError, match=cause):
        work(study := client.study(spec), constant)
    assert not study.best().feasible and not study.progress().simulations
    study = client.study(spec, revise=True, keep_results=keep_results)
    work(study, constant if keep_results else pair)
    assert study.best().feasible and (study.best().id == 1) is keep_results


def test_a_search_is_paused_by_ten_designs_without_spread_but_not_by_one_penalty(client):
    spec = table(variation={}, method="sobol", replicates=2, budget=12)
    study = client.study(spec)
    with pytest.raises(StudyPausedError, match="all samples of trial 10 gave exactly the same"):
        work(study, lambda run: {"offset": 2 + run.inputs["a"]})
    assert len(work(client.study(spec | {"name": "t"}), lambda run: {"offset": 9.5})) >= 22


def test_a_revision_that_begins_to_take_statistics_says_why_it_is_refused(client):
    work(client.study(fixed(200, variation={}, require="offset <= 1")), pair)
    with pytest.raises(SimscoutError, match="has no random samples of its designs"):
        client.study(fixed(200, variation={}), revise=True)


def test_a_flag_is_judged_by_counting(client):
    study = client.study(fixed(200, require="probability(works) >= 0.95"))
    made = work(study, lambda run: {"works": True})
    assert study.best().feasible
    assert sum(run.is_random for run in study.list_runs(2)) >= 59 < len(made)


def test_means_deviations_quantiles_and_indices_hold_their_true_values(client):
    estimates = ["std(offset)", "quantile(offset, 0.999)", "mean(abs(offset))", "sobol(offset)"]
    study = client.study(fixed(20, require="std(offset) <= 0.6", estimate=estimates))
    work(study, pair)
    found = {text: x[""] for text, x in study.progress().statistics.items()}
    truths = 0.5, 0.5 * norm.ppf(0.999), 0.5 * math.sqrt(2 / math.pi)
    for text, truth in zip(estimates, truths, strict=False):
        assert found[text].value == pytest.approx(truth, rel=0.04)
        assert found[text].low < found[text].value < found[text].high < 1.15 * truth
    assert found["sobol(offset)"].first == pytest.approx({"u": 0.2, "v": 0.8}, abs=0.04)
    assert study.best().feasible


def test_a_designs_sobol_indices_allow_for_correlation(client):
    variation = {"u": NORMAL, "v": NORMAL | {"correlation": {"u": 0.5}}}
    keys = {"require": "std(offset) <= 1", "estimate": ["sobol(offset)"], "variation": variation}
    study = client.study(fixed(20, **keys))
    work(study, pair)
    indices = study.progress().statistics["sobol(offset)"][""]
    assert indices.first == pytest.approx({"u": 4 / 7, "v": 6.25 / 7}, abs=0.01)
    assert indices.total == pytest.approx({"u": 0.75 / 7, "v": 3 / 7}, abs=0.01)


def test_a_parameter_varies_around_its_chosen_value(client):
    variation = {"a": {"normal": {"sd": "10%"}}}
    study = client.study(fixed(50, variation=variation, require="std(y) <= 11"))
    made = work(study, lambda run: {"y": 2 * run.inputs["a"]})
    assert {run.parameters["a"] for run in made} == {50} and len({x.inputs["a"] for x in made}) > 20
    assert study.best().parameters["a"] == 50 and study.best().feasible
    assert [run.sample for run in study.list_runs()] == [{"a": x.inputs["a"]} for x in made]


@pytest.mark.parametrize(("bound", "is_met"), [(3, True), (0.5, False)])
def test_a_bare_requirement_holds_in_every_random_sample(client, bound, is_met):
    study = client.study(fixed(20, require=f"offset <= {bound}"))
    work(study, pair)
    assert study.best().feasible is is_met


def test_a_test_goes_on_after_a_restart_with_the_same_samples(server, remote):
    def samples(name, restart_at):
        study, seen = remote.study(fixed(100, name=name)), []
        for run in study.runs():
            seen.append((run.seed, run.sample))
            run.tell(pair(run))
            if len(seen) in restart_at:
                server.restart(address=server.address)
        assert study.progress().state is StudyState.FINISHED and study.best().feasible
        return seen

    assert samples("straight", ()) == samples("restarted", (25, 30))


def test_an_imported_result_claims_no_yield(client):
    study = client.study(table())
    study.add_results([({"a": 900, "b": 900}, {"offset": 0, YIELD: 1.0})])
    assert not study.best().feasible


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"max_runs": 250, "variation": {}}, "max_runs: 250 cannot prove.* at least 299 runs"),
        ({"max_runs": 30}, "at least 23 runs to test a surrogate"),
        ({"require": f"{YIELD} >= 99"}, "as in 0.99 for 99%"),
        ({"require": f"{YIELD} >= 0.999999", "variation": {}}, "2,995,731 runs.* limit is 50,000"),
        ({"require": "offset <= 3 * std(offset)"}, "both inside and outside"),
    ],
)
def test_a_yield_that_cannot_be_proved_is_refused_before_any_run(client, keys, message):
    with pytest.raises(SimscoutError, match=message):
        client.study(table(0.99, **keys))


def test_a_client_of_whole_trials_is_told_to_ask_for_runs(client):
    with pytest.raises(SimscoutError, match=r"study\.runs\(\)"):
        client.study(table()).ask()


def test_a_formula_follows_a_parameter_that_varies(client):
    keys = {"variation": {"a": {"normal": {"sd": 1}}}, "require": "std(y) <= 3"}
    study = fixed(50, **keys)
    study["parameters"] |= {"double": {"formula": "2 * a"}}
    made = work(client.study(study), lambda run: {"y": run.inputs["double"]})
    assert all(run.inputs["double"] == 2 * run.inputs["a"] != 100 for run in made)


@pytest.mark.parametrize("condition", ["Offset", "ok and not offset"])
@pytest.mark.parametrize("parameters", [{"a": {"values": [40]}}, {}])
def test_a_number_in_place_of_a_condition_pauses_the_study(client, condition, parameters):
    def model(run):
        return {"offset": run.inputs["u"] / 9 + 0.01, "ok": 1.0}

    spec = table(parameters=parameters, method="random")
    study = client.study(spec | {"require": f"probability({condition}) >= 0.9"})
    with pytest.raises(StudyPausedError, match=r"(?i)offset gave .* not true or false"):
        work(study, model)
    assert not study.progress().feasible
    study = client.study(spec | {"require": "probability(ok and offset <= 1) >= 0.9"}, revise=True)
    work(study, model)
    assert study.progress().feasible


@pytest.mark.parametrize(("size", "samples"), [(4, 60), (50, 10), (50, 100)])
def test_a_failed_open_or_passed_verification_causes_no_overdesign(client, size, samples):
    def model(run):
        return pair(run) | {"area": run.inputs["a"] + run.inputs["b"]}

    study = client.study(table(minimize="area", budget=20))
    verification = study.verify({"a": size, "b": size}, samples=samples)
    verification.tell((run, model(run)) for run in verification.runs)
    work(study, model)
    assert study.best().feasible and sum(study.best().parameters.values()) < 1.3 * 9 * 1.96**2
