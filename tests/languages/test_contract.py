"""What every client library must do, tried on a puppet program in each language."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from harness.processes import until
from simscout.client import connect
from simscout.problem.trial import Ending, Outcome
from tests.certificates import write_certificate
from tests.languages.conftest import STUDY, TOKEN, states

MET_AT_ONCE = STUDY | {"require": ["real >= 0"], "deterministic": True}


def test_values_of_every_kind_make_the_round_trip_in_every_corner(puppet, study):
    assert puppet("ask", 9) == "1 2 3 4"
    assert puppet("tell_all", 0) == "accepted accepted accepted accepted"
    assert puppet("ask", 1) == "finished"
    puppet.end()
    for trial in study.trials():
        x, n, kind = trial.parameters.values()
        expected = {"cold.real": x, "hot.real": x * 0.3, "padding": ""}
        for corner in "cold", "hot":
            expected |= {f"{corner}.whole": 3 * n, f"{corner}.label": kind, f"{corner}.flag": False}
        assert trial.metrics == expected


def test_each_way_to_end_a_trial_and_the_first_result_wins(puppet, study):
    puppet("ask", 4)
    assert puppet("peek", 1).endswith("had no trial to give in time.")
    steps = ("tell", 1), ("tell", 1), ("fail", 1), ("fail", 2), ("release", 3), ("release", 3)
    receipts = "accepted", "repeated", "conflicting", "accepted", "accepted", "ignored"
    assert tuple(puppet(*step) for step in steps) == receipts
    assert puppet("round", 4) == "accepted"
    assert states(study) == ["measured", "failed", "queued", "measured"]
    _, failed, _, rounded = study.trials()
    assert failed.reason.startswith("5 µs ") and failed.log.endswith("...end")
    assert rounded.parameters["x"] == 0.5
    assert puppet.warnings() == "Trial 1 already has another result, which stays.\n"


def test_a_batch_too_large_for_one_request_is_told_in_parts(start, remote, name):
    study = remote.study(STUDY | {"name": name, "budget": 1000})
    puppet = start()
    puppet("open", 30)
    puppet("ask", 1000)
    assert puppet("tell_all", 5000).split() == ["accepted"] * 1000
    assert study.progress().simulations == 1000


def test_heartbeats_keep_a_lease_while_the_program_is_busy(start, study):
    puppet = start()
    puppet("open", 4)
    puppet("ask", 1)
    assert puppet("block", 5) == "awake"
    [trial] = study.trials()
    assert (trial.state, trial.reason, puppet("stopped", 1)) == ("running", "", "wanted")


def test_a_trial_is_stopped_once_another_has_met_the_goal(start, remote, name):
    remote.study(MET_AT_ONCE | {"name": name})
    puppet = start()
    puppet("open", 2)
    puppet("ask", 2)
    assert (puppet("stopped", 2), puppet("tell", 1)) == ("wanted", "accepted")
    until(lambda: puppet("stopped", 2) == "stopped")


def test_untold_trials_are_given_back_at_the_end(puppet, study):
    puppet("ask", 2)
    puppet.end()
    assert [(trial.state, trial.reason) for trial in study.trials()] == [("queued", "")] * 2


def test_a_trial_that_is_dropped_again_and_again_is_lost_in_plain_sight(puppet, study):
    assert [puppet("drop", 0) for _ in range(7)] == ["1"] * 6 + ["2"]
    first, second = study.trials()
    assert (first.state, second.state, second.reason) == ("lost", "queued", "")
    assert "with no result" in first.reason and first.reason in puppet.warnings()


def test_tls_trusts_the_given_authority_and_no_other(shell, start, name):
    certificate, key = write_certificate(shell.folder)
    other, _ = write_certificate(shell.folder, "other")
    server = shell.serve("--tls-cert", certificate, "--tls-key", key, SIMSCOUT_TOKEN=TOKEN)
    with connect(server.address, token=TOKEN, ca=certificate) as client:
        study = client.study(MET_AT_ONCE | {"name": name})
        doubters = [start(server.address, SIMSCOUT_CA_FILE=str(other)), start(server.address)]
        for doubter in doubters:
            doubter.send("open", 30)
        puppet = start(server.address, SIMSCOUT_CA_FILE=str(certificate))
        assert (puppet("open", 2), puppet("ask", 2), puppet("tell", 1)) == (
            "open",
            "1 2",
            "accepted",
        )
        until(lambda: puppet("stopped", 2) == "stopped")  # so heartbeats get through too
        assert study.progress().feasible
    for doubter in doubters:
        assert "SIMSCOUT_CA_FILE" in doubter.answer()


def test_a_workers_token_is_enough_until_it_is_revoked(start, study, remote, name):
    reader = start(SIMSCOUT_TOKEN=remote.create_token(f"{name} reads", "read-only"))
    assert reader("open", 30) == "open" and "read-only" in reader("ask", 1)
    worker = start(SIMSCOUT_TOKEN=remote.create_token(name, "worker"))
    assert (worker("open", 30), worker("ask", 1), worker("tell", 1)) == ("open", "1", "accepted")
    remote.revoke_token(name)
    assert "revoked" in worker("ask", 1)
    assert states(study) == ["measured"]


def test_a_proxy_in_the_environment_is_not_used(start, study):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        assert start(http_proxy=proxy, no_proxy="", NO_PROXY="")("open", 30) == "open"


def test_a_broken_stream_is_tried_again(start):
    """gRPC calls a stream that a proxy resets INTERNAL, as this stand-in does."""
    calls = []

    def reset(request, context):
        calls.append(request)
        context.abort(grpc.StatusCode.INTERNAL, "Received RST_STREAM")

    handlers = {"GetStudy": grpc.unary_unary_rpc_method_handler(reset)}
    service = grpc.method_handlers_generic_handler("simscout.v1.StudyService", handlers)
    server = grpc.server(ThreadPoolExecutor(1), [service])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    answer = start(f"127.0.0.1:{port}")("open", 30)
    server.stop(None)
    assert answer.startswith("error: No answer") and len(calls) > 1


def test_a_spec_creates_a_study_and_another_spec_or_simulator_is_refused(start, remote, name):
    spec = {"parameters": [{"name": "x", "floatRange": {"low": 1, "high": 2}}], "budget": 7}
    assert start(spec=json.dumps(spec), solver="1")("open", 30) == "open"
    assert remote.open(name).problem.budget == 7
    assert "minimise" in start(spec=json.dumps(spec | {"minimise": ["y"]}))("open", 30)
    assert "budget: 7 -> 8" in start(spec=json.dumps(spec | {"budget": 8}))("open", 30)
    other = start(solver="2")
    other("open", 30)
    assert "solver changed" in other("ask", 1)


def test_a_revision_is_followed_unless_it_changes_the_inputs(puppet, remote, name):
    remote.study(STUDY | {"name": name, "replicates": 5}, revise=True)
    assert puppet("ask", 1) == "1"
    study = remote.study(STUDY | {"name": name, "corners": {"warm": {"gain": 2}}}, revise=True)
    for _ in range(2):
        assert "now has other parameters, corners" in puppet("ask", 1)
    assert "running" not in states(study) and not puppet.warnings()


def test_a_paused_study_says_why(puppet, study):
    study.pause()
    assert puppet("peek", 1) == puppet("peek", 1)
    assert puppet.warnings().count("waiting, because it is paused") == 1
    study.resume()
    trial = study.ask()
    trial.report(trial, Outcome(Ending.BROKEN, reason="no licence"))
    answer = puppet("ask", 1)
    assert answer.startswith("paused: ") and "no licence" in answer


@pytest.mark.parametrize(
    ("form", "variables", "complaint"),
    [
        ("{}", {"SIMSCOUT_TOKEN": "wrong"}, "token is missing"),
        ("{}", {"SIMSCOUT_TOKEN": "caf\xe9"}, "printable ASCII"),
        ("http://{}", {}, "is no address"),
        ("{}x", {}, "is no address"),
        ("HTTPS://{}", {"SIMSCOUT_CA_FILE": "gone.pem"}, "gone.pem: cannot"),
        ("{}", {"CA_OPTION": "ca.pem"}, "is a plaintext address"),
        ("{}", {}, "no study"),
    ],
)
def test_a_refusal_names_its_cause(start, address, form, variables, complaint):
    puppet = start(form.format(address), **variables)
    assert complaint in puppet("open", 30)
    puppet.end()


@pytest.mark.parametrize("start", ["typescript"], indirect=True)
def test_a_loop_that_skips_a_trial_hears_of_it_and_only_numbers_make_a_list(puppet, study):
    assert (puppet("skip", 2), states(study)) == ("2", ["running", "queued"])
    puppet("ask", 3)
    puppet("peek", 1)
    assert "never told: 1." in puppet.warnings()
    assert puppet("array", 2).startswith('TypeError: The metric "wave"')
    assert puppet("curve", 2) == "accepted"
    assert study.trials()[1].metrics == {"wave": (1, None), "typed": (2, 3)}
