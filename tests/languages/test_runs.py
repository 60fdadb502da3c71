"""The contract of test_contract.py and test_outbox.py, for single runs."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from harness.processes import until
from simscout.client import connect
from simscout.problem.trial import FIRST_PROBE
from simscout.v1 import service_pb2 as api
from simscout.v1 import service_pb2_grpc
from tests.languages.conftest import (
    PROBED,
    RUNS,
    STUDY,
    run_until_a_probe_is_due,
    states,
    with_large_ids,
)

TRIAL = 3001


@pytest.fixture
def study(remote, name):
    return with_large_ids(remote.study(STUDY | RUNS | {"name": name}))


def run_states(study):
    return [run.state for run in study.list_runs(TRIAL)]


def test_a_run_says_where_it_stands_and_its_metrics_keep_their_names(puppet, study):
    ids = puppet("ask_runs", 9).split()
    described = [puppet("describe", number) for number in ids]
    assert puppet("peek_runs", 1).endswith("had no run to give in time.")
    assert puppet("tell_all", 0).split() == ["accepted"] * 8
    assert puppet("ask_runs", 1) == "finished"
    runs = study.list_runs(TRIAL)
    assert ids == [str(run.id) for run in runs] and runs[0].id > 2**32
    assert described == [
        f"{TRIAL} {run.bench} {run.corner} {run.replicate} fine 80 3 {run.seed}" for run in runs
    ]
    for run in runs:
        x, n, kind = run.parameters.values()
        real = x * STUDY["corners"][run.corner]["gain"]
        assert run.metrics == {
            "real": real,
            "whole": n,
            "label": kind,
            "flag": False,
            "padding": "",
        }


def test_a_runs_sample_replaces_the_value_of_a_parameter_that_varies(start, remote, name):
    table = {
        "parameters": {"mesh": {"values": [1e17]}},  # so large that every sample is a whole number
        "variation": {"mesh": {"normal": {"sd": "1%"}}},
    }
    study = remote.study(table | {"name": name, "method": "sobol", "minimize": "std(real)"})
    puppet = start()
    assert puppet("open", 30) == "open"
    mesh = puppet("describe", puppet("ask_runs", 1)).split()[-3]
    assert float(mesh) == study.list_runs()[0].sample["mesh"] != 1e17


def test_a_whole_trial_names_the_benches_and_has_the_last_fidelitys_inputs(puppet, study):
    assert puppet("ask", 1) == str(TRIAL)
    described = puppet("describe", TRIAL)
    puppet("release", TRIAL)
    trial = study.ask()
    assert described == f"ac tran cold hot 2 fine 80 3 {trial.seed}"
    assert (trial.benches, trial.fidelity) == (["ac", "tran"], "fine")
    assert trial.inputs == trial.parameters | {"mesh": 80}


def test_each_way_to_end_a_run_and_the_first_result_wins(puppet, study):
    one, two, three, _ = puppet("ask_runs", 4).split()
    steps = ("tell", one), ("tell", one), ("fail", one), ("release", two), ("fail", three)
    receipts = "accepted", "repeated", "conflicting", "accepted", "accepted"
    assert tuple(puppet(*step) for step in steps) == receipts
    puppet.end()
    assert run_states(study)[:3] == ["measured", "queued", "failed"]
    assert "running" not in run_states(study)
    assert puppet.warnings() == f"Run {one} already has another result, which stays.\n"


def test_heartbeats_keep_a_run_and_stop_it_once_it_is_not_wanted(start, study):
    puppet = start()
    puppet("open", 4)
    number = puppet("ask_runs", 1)
    assert puppet("block", 5) == "awake"
    run = study.list_runs(TRIAL)[0]
    assert (run.state, run.reason, puppet("stopped", number)) == ("running", "", "wanted")
    study.withdraw([TRIAL])
    until(lambda: puppet("stopped", number) == "stopped")


def test_a_run_that_is_dropped_again_and_again_is_lost_with_a_warning(puppet, study):
    dropped = [puppet("drop_run", 0) for _ in range(8 * 6)]  # a dropped run queues behind others
    assert run_states(study) == ["lost"] * 8
    number = dropped[0]
    assert f"Run {number}: a worker dropped it" in puppet.warnings()


def test_a_runs_result_outlasts_its_server_and_its_worker(shell, start, name):
    server = shell.serve()
    with connect(server.address) as client:
        with_large_ids(client.study(STUDY | RUNS | {"name": name}))
    hasty = start(server.address, SIMSCOUT_TOKEN="", PATIENCE="0")
    hasty("open", 30)
    number = hasty("ask_runs", 1)
    server.kill()
    server.wait()
    assert "kept in" in hasty("tell", number)
    hasty.process.kill()
    shell.serve(address=server.address)
    heir = start(server.address, SIMSCOUT_TOKEN="")
    assert heir("open", 30) == "open"
    assert f"Delivered the kept result of run {number}." in heir.warnings()
    with connect(server.address) as client:
        assert run_states(client.open(name))[0] == "measured"


@pytest.mark.parametrize("ask", ["ask", "ask_runs"])
def test_a_probe_is_simulated_like_any_trial_or_run(start, remote, name, ask):
    study = remote.study(STUDY | PROBED | {"name": name})
    run_until_a_probe_is_due(study, runs=ask == "ask_runs")
    puppet = start()
    puppet("open", 30)
    for probe in FIRST_PROBE, FIRST_PROBE + 1:  # the design that worked, and one that failed
        assert (puppet(ask, 1), puppet("tell", probe)) == (str(probe), "accepted")
    assert states(study) == ["measured"] + ["queued"] * 3


def test_a_revision_of_the_benches_is_not_followed(start, remote, name):
    table = STUDY | RUNS | {"name": name}
    remote.study(table)
    puppet = start()
    puppet("open", 30)
    study = remote.study(table | {"benches": {"dc": {}}}, revise=True)
    assert "now has other parameters, corners, benches" in puppet("ask_runs", 1)
    assert "running" not in states(study)


def test_a_server_that_gives_trials_for_runs_is_reported(start):
    """A released server ignores `AskRequest.runs`, as this stand-in does."""
    told = []

    class Released(service_pb2_grpc.StudyServiceServicer):
        def GetStudy(self, request, context):
            return api.GetStudyResponse(study={"name": request.study, "spec": {}})

        def Ask(self, request, context):
            return api.AskResponse(status=api.ASK_STATUS_LEASED, trials=[{"id": 1}])

        def Tell(self, request, context):
            told.extend((result.trial, result.ending) for result in request.results)
            return api.TellResponse(receipts=[api.RECEIPT_ACCEPTED])

    server = grpc.server(ThreadPoolExecutor(1))
    service_pb2_grpc.add_StudyServiceServicer_to_server(Released(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    puppet = start(f"127.0.0.1:{port}")
    answers = puppet("open", 30), puppet("ask_runs", 1)
    server.stop(None)
    assert "too old" in answers[1] and told == [(1, api.ENDING_RELEASED)]
