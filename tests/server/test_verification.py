"""Verifying a design, through the Python client and a real server on both stores."""

import random
from dataclasses import replace

import pytest
from scipy.stats import binomtest

from simscout.client import SimscoutError, StudyState
from simscout.problem.errors import ConflictError, SpecError
from simscout.problem.trial import Ending, Outcome
from tests.server import test_yield
from tests.server.test_runs import work

TABLE = {
    "name": "s",
    "seed": 1,
    "budget": 6,
    "method": "sobol",
    "parameters": {"x": {"low": 0, "high": 1}},
    "corner_axes": {"temp": [27, 125]},
    "require": "y >= 0.3",
}


def model(inputs):
    return {"y": inputs["x"] * 27 / inputs["temp"] + 0.2}


def finished(client, **keys):
    study = client.study(TABLE | keys)
    for run in study.runs():
        run.tell(model(run.inputs))
    return study


def verify(study, simulate=model, **design):
    verification = study.verify(**design)
    return verification.tell((run, simulate(run.inputs)) for run in verification.runs)


def spending(study):
    progress = study.progress()
    return progress.state, progress.simulations, progress.runs, progress.cost


def test_a_verification_is_stored_outside_the_budgets_and_survives_a_restart(server, remote):
    study = finished(remote, minimize="x", max_runs=10)
    before, best = spending(study), study.best()
    verification = study.verify()
    assert [run.key.corner for run in verification.runs] == ["temp1", "temp2"]
    for run in *verification.runs, verification.runs[0]:  # as after a reply that was lost
        verified = verification.tell([(run, model(run.inputs))])
    assert (verified.design.id, verified.design.confirmed) == (best.id, True)
    for _ in range(2):
        assert spending(study) == before
        assert before[0] is StudyState.FINISHED
        stored = study.list_runs(verified.trial)
        assert [run.seed for run in stored] == [run.seed for run in verification.runs]
        assert (study.trials()[-1].origin, study.trials()[-1].repeats) == ("verify", best.id)
        server.restart(address=server.address)
    assert {run.seed for run in study.verify().runs}.isdisjoint(run.seed for run in stored)


@pytest.mark.parametrize("result", [{"y": 0.1}, {}, "no convergence"])
def test_a_design_that_fails_in_its_verification_is_no_longer_claimed(client, result):
    study = finished(client)
    assert study.progress().feasible
    verified = verify(study, lambda inputs: result if inputs["temp"] == 125 else model(inputs))
    assert not verified.design.feasible
    assert (study.progress().feasible, study.progress().state) == (False, StudyState.ACTIVE)
    study.withdraw([verified.trial])
    assert study.progress().feasible


def test_it_makes_every_bench_and_replicate_at_the_last_fidelity(client):
    benches = {"ac": {}, "tran": {"only_if": "y > 9"}}
    fidelities = {"coarse": {"inputs": {"mesh": 2}}, "fine": {"cost": 9, "inputs": {"mesh": 8}}}
    study = client.study(TABLE | {"benches": benches, "fidelities": fidelities, "replicates": 2})
    verification = study.verify({"X": "900m"})
    assert len({(run.key, run.replicate) for run in verification.runs}) == 8
    assert verification.runs[1].inputs == {"x": 0.9, "temp": 125, "mesh": 8}
    for run in random.Random(1).sample(verification.runs, 8):
        assert not study.progress().feasible
        told = model(run.inputs) if run.key.bench == "ac" else {"slew": 1}
        if verification.tell([(run, told)]).design.feasible:
            break
    assert study.best().parameters == {"x": 0.9}
    assert study.progress().simulations == 0


def test_a_new_design_can_become_the_best_and_takes_a_queued_points_place(server, remote):
    study = finished(remote, minimize="x")
    [queued] = study.queue([{"x": 0.47}])
    verified = verify(study, like=queued.id)
    assert verified.trial == verified.design.id == queued.id == study.best().id
    server.restart(address=server.address)
    assert (study.best().id, study.progress().simulations) == (queued.id, 6)
    assert "queued" not in study.progress().counts


def test_results_are_converted_to_the_studys_units(client):
    study = client.study(TABLE | {"units": {"y": "V"}})
    verification, outcome = (
        study.verify({"x": 1}),
        Outcome(Ending.MEASURED, {"y": 400}, units={"y": "mV"}),
    )
    verified = verification.report((run, outcome) for run in verification.runs)
    assert verified.design.metrics["temp2.y"] == pytest.approx(0.4)


def test_a_bad_design_or_another_simulator_is_refused_before_any_run(client):
    study = client.study(TABLE, fingerprint={"model": "1"})
    with pytest.raises(SpecError, match='no value for "x"'):
        study.verify()
    with pytest.raises(SpecError, match="outside"):
        study.verify({"x": 2})
    with pytest.raises(SimscoutError, match="no trial 7"):
        study.verify(like=7)
    client.study(TABLE, fingerprint={"model": "2"}, revise=True)
    with pytest.raises(ConflictError, match="model changed"):
        study.verify({"x": 1})
    assert study.trials() == []


@pytest.mark.parametrize("by_runs", [False, True])
def test_a_point_queued_after_the_goal_is_met_is_simulated_and_nothing_else_is(client, by_runs):
    study = finished(client, budget=20)
    count = len(study.trials())
    study.queue([{"x": 0.01}])
    assert study.progress().state is StudyState.ACTIVE
    for leased in study.runs() if by_runs else study:
        leased.tell(model(leased.inputs) if by_runs else {"temp1.y": 0, "temp2.y": 0})
    assert [(x.parameters, x.state) for x in study.trials()[count:]] == [({"x": 0.01}, "measured")]
    assert study.progress().reason == "every requirement is met"


def signed_off(client):
    """Its one design has a yield of 99.5%, and it claims 95%."""
    study = client.study(test_yield.fixed(40))
    work(study, test_yield.pair)
    assert study.progress().feasible
    return study


def verify_samples(study, heat=1, **request):
    verification = study.verify(**request)
    told = [
        (x, test_yield.pair(replace(x, inputs=x.inputs | {"heat": heat})))
        for x in verification.runs
    ]
    verification.tell(told[:7])
    return verification.tell(told), [abs(metrics["offset"]) <= 1 for _, metrics in told]


def test_fresh_samples_give_the_yield_with_its_exact_interval(server, remote):
    study = signed_off(remote)
    before = spending(study)
    verified, passes = verify_samples(study, samples=400)
    estimate = verified.statistics[test_yield.YIELD][""]
    exact = binomtest(sum(passes), 400).proportion_ci(0.9)
    assert (estimate.value, estimate.low) == pytest.approx((sum(passes) / 400, exact.low))
    assert verified.design.feasible and verified.alone.verdict.met == (True,)
    server.restart(address=server.address)
    assert spending(study) == before and study.progress().statistics == verified.statistics
    runs = study.list_runs(verified.trial)
    assert len({run.sample["u"] for run in runs if run.is_random}) == 400


def test_too_few_samples_leave_a_claim_and_a_contradiction_ends_it(client):
    study = signed_off(client)
    claimed = study.progress().statistics
    verified, _ = verify_samples(study, heat=0.1, samples=10)
    assert verified.design.feasible and verified.alone.verdict.met == (False,)
    assert study.progress().statistics == claimed
    verified, _ = verify_samples(study, heat=3)
    assert not verified.design.feasible and not study.progress().feasible
    assert study.progress().statistics[test_yield.YIELD][""].high < 0.95


@pytest.mark.parametrize(
    "spec",
    [
        f"{test_yield.YIELD} >= 0.9",
        "probability(abs(offset) > 1) <= 0.1",
        "quantile(offset, 0.9) <= 1",
    ],
)
def test_many_failed_runs_end_a_claim_and_a_few_do_not(client, spec):
    study = client.study(test_yield.fixed(400, require=spec, variation={}))
    work(study, test_yield.pair)
    for samples, failed, stands in (20, 1, True), (40, 30, False):
        verification = study.verify(samples=samples)
        verification.tell(
            (x, "no convergence" if x.number <= failed else {"offset": 0})
            for x in verification.runs
        )
        assert study.progress().feasible == stands


def test_samples_that_refute_the_surface_end_its_claim_though_they_allow_the_spec(client):
    study = client.study(test_yield.fixed(100))
    work(study, test_yield.pair)
    assert study.progress().statistics[test_yield.YIELD][""].low > 0.999
    verification = study.verify(samples=100)
    verified = verification.tell((x, {"offset": 2 * (x.number <= 6)}) for x in verification.runs)
    estimate = study.progress().statistics[test_yield.YIELD][""]
    assert estimate.value == 0.94 and estimate.high > 0.95
    assert not verified.design.feasible and not study.progress().feasible


def test_a_new_design_is_proved_by_its_samples_and_the_search_goes_on_from_it(client):
    study = client.study(test_yield.table(minimize="a + b", budget=8))
    few, _ = verify_samples(study, parameters={"a": 900, "b": 900}, samples=10)
    assert not few.design.feasible
    enough, _ = verify_samples(study, parameters={"a": 900, "b": 900})
    assert enough.design.feasible and study.best().id == few.trial
    work(study, test_yield.pair)
    assert study.progress().feasible and not study.progress().fallbacks


def test_verifications_that_begin_together_share_no_sample_and_both_count(server, remote):
    study = remote.study(test_yield.fixed(40))
    design = {"a": 40, "b": 40}
    first = study.verify(design, samples=30)
    server.restart(address=server.address)
    second = study.verify(design, samples=30)
    assert len({run.sample["u"] for run in first.runs + second.runs}) == 60
    passed = first.tell((run, {"offset": 0}) for run in first.runs)
    failed = second.tell((run, {"offset": 2}) for run in second.runs)
    assert failed.trial != passed.trial == failed.design.id
    assert failed.statistics[test_yield.YIELD][""].value == 0.5


def test_a_queued_point_that_was_verified_can_be_verified_again(client):
    study = finished(client)
    [queued] = study.queue([{"x": 0.9}])
    assert verify(study, like=queued.id).design.feasible
    assert not verify(study, lambda _: {"y": 0}, like=queued.id).design.feasible


def test_the_studys_seed_decides_a_verifications_seeds(client):
    studies = (client.study(TABLE | {"name": f"s{n}", "seed": x}) for n, x in enumerate([1, 1, 2]))
    first, same, other = ([run.seed for run in x.verify({"x": 1}).runs] for x in studies)
    assert first == same != other


def test_results_are_refused_once_their_numbers_stand_for_other_runs(client):
    study = client.study(TABLE)
    verification = study.verify({"x": 1})
    client.study(TABLE | {"budget": 9}, revise=True)
    verification.tell([(verification.runs[0], {"y": 1})])
    client.study(TABLE | {"corner_axes": {"temp": [27, 125], "vdd": [1, 2]}}, revise=True)
    with pytest.raises(ConflictError, match="Start another"):
        verification.tell([(verification.runs[1], {"y": 1})])


def test_an_interrupted_verification_proves_nothing_and_does_not_bar_the_next(client):
    study = client.study(test_yield.fixed(40))

    def passing(samples, told):
        verification = study.verify({"a": 40, "b": 40}, samples=samples)
        return verification.tell((run, {"offset": 0}) for run in verification.runs[:told])

    assert not passing(1000, 70).design.feasible
    verified = passing(30, 30)
    assert verified.design.feasible
    assert verified.statistics[test_yield.YIELD][""].low == pytest.approx((0.05 / 4) ** (1 / 100))
