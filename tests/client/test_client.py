import gc
import math
import os
import signal
import stat
import subprocess
import sys
import time
import weakref
from fractions import Fraction
from pathlib import Path

import grpc
import numpy as np
import pytest

from harness.processes import suspend
from simscout.client import SimscoutError, connect
from simscout.wire.access import client_token, server_token, token_file
from simscout.wire.store_lock import lock_store

STUDY = {
    "name": "s",
    "budget": 20,
    "seed": 1,
    "parameters": {"x": {"low": 0, "high": 1}, "n": {"low": 1, "high": 9, "step": 1}},
    "minimize": "y",
    "method": "sobol",
}


def test_the_loop_runs_a_study_to_its_best_design(client):
    study = client.study(STUDY | {"metrics": {"twice": "2 * y"}})
    assert study.best() is None
    for trial in study:
        assert list(trial.parameters) == ["x", "n"]
        trial.fail("diverged") if trial.id == 3 else trial.tell({"y": trial.parameters["x"]})
    trials = study.trials()
    least = min(trial.metrics["y"] for trial in trials if trial.state == "measured")
    assert study.best().metrics == {"twice": 2 * least, "y": least}
    assert study.frame()["y"].idxmin() == study.best().id
    assert (trials[2].state, trials[2].reason, len(trials)) == ("failed", "diverged", 20)
    assert study.ask() is None
    assert study.ask_many(3) == []


def test_batches_beyond_one_message_are_whole(client):
    study = client.study(STUDY | {"budget": 2500})
    trials = study.ask_many(3000)
    receipts = study.tell_many((trial, {"y": 1, "note": "x" * 2000}) for trial in trials)
    assert receipts == ["accepted"] * 2500
    assert [trial.id for trial in study.trials()] == list(range(1, 2501))


def test_metrics_may_be_numpy_values_and_corners_may_nest(client):
    study = client.study(STUDY | {"corners": {"hot": {"t": 85}}})
    trial = study.ask()
    assert trial.corners == {"hot": {"t": 85}}
    with pytest.raises(TypeError, match='"wave" is of type ndarray'):
        trial.tell({"wave": np.zeros((3, 2))})
    hot = {"y": np.float32(0.5), "n": np.array([3]), "ok": np.True_, "gone": math.nan}
    trial.tell({"hot": hot, "third": Fraction(1, 4), "huge": 2**70})
    expected = {"hot.y": 0.5, "hot.n": 3, "hot.ok": True, "third": 0.25, "huge": 2.0**70}
    assert study.best().metrics == expected


def test_the_front_holds_the_feasible_trials_that_none_beats(client):
    study = client.study(STUDY | {"budget": 5, "maximize": "z", "require": "y > 0"})
    results = [(1, 1), (2, 3), (3, 2), (-1, 9), (0.5, None)]
    study.tell_many(
        (t, {"y": y, "z": z}) for t, (y, z) in zip(study.ask_many(5), results, strict=True)
    )
    assert [trial.id for trial in study.front()] == [1, 2]


def test_heartbeats_keep_a_slow_trial(client):
    study = client.study(STUDY, lease_seconds=4)
    study.ask()
    time.sleep(5)
    assert [(trial.state, trial.reason) for trial in study.trials()] == [("running", "")]


def test_leaving_the_loop_gives_its_trial_back(client):
    study = client.study(STUDY)
    with pytest.raises(ZeroDivisionError):
        for trial in study:
            trial.tell({"y": 1 / (trial.id - 2)})
    assert [trial.state for trial in study.trials()] == ["measured", "queued"]


def test_closing_gives_back_what_was_not_told(tmp_path):
    with connect(store=tmp_path / "runs.db") as client:
        first = client.study(STUDY).ask()
    with pytest.raises(SimscoutError, match="closed"):
        first.tell({"y": 1})
    with connect(store=tmp_path / "runs.db") as client:
        assert client.study(STUDY).ask().parameters == first.parameters
    assert [path.name for path in tmp_path.iterdir()] == ["runs.db"]


def test_a_second_client_attaches_and_takes_over_when_the_first_leaves(tmp_path):
    with (
        connect(store=tmp_path / "runs.db") as first,
        connect(store=tmp_path / "runs.db") as second,
    ):
        first.study(STUDY).ask().tell({"y": 1})
        study = second.study(STUDY)
        trial = study.ask()
        first.close()
        assert trial.tell({"y": 0}) == "accepted"
        assert study.progress().simulations == 2


def test_the_embedded_server_is_for_its_own_user_alone(client, tmp_path):
    holder = lock_store(tmp_path / "runs.db")
    assert not holder.listen
    assert stat.S_IMODE(Path(holder.socket).parent.stat().st_mode) == 0o700
    assert stat.S_IMODE((tmp_path / "runs.db.lock").stat().st_mode) == 0o600


def test_the_stored_token_is_private_and_goes_to_loopback_only(monkeypatch):
    token = server_token()
    assert stat.S_IMODE(token_file().stat().st_mode) == 0o600
    assert client_token("127.0.0.1") == client_token("[::1]") == server_token() == token
    assert client_token("cluster.example") == ""
    monkeypatch.setenv("SIMSCOUT_TOKEN", "given")
    assert client_token("cluster.example") == server_token() == "given"


def test_a_script_needs_no_main_guard_and_loads_only_what_it_uses(tmp_path):
    script = f"""
import sys
from simscout.client import connect
assert not {{"numpy", "sqlalchemy", "simscout.server"}} & set(sys.modules)
with connect(store="runs.db") as client:
    study = client.study({STUDY | {"budget": 4, "method": {"name": "rrcf", "warm_up": 2}}})
    for trial in study:
        trial.tell({{"y": 1}})
    print([trial.origin for trial in study.trials()][-2])
assert not {{"tensorflow", "sklearn", "ortools", "rrcf"}} & set(sys.modules)
"""
    (tmp_path / "script.py").write_text(script)
    result = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, env=os.environ, capture_output=True, text=True
    )
    assert (result.stdout, result.stderr) == ("rrcf\n", "")


def test_the_data_of_a_study_file_is_imported_once(tmp_path):
    (tmp_path / "old.csv").write_text("x;y\n0,25;3\n0,5;1\n")
    text = 'data = "old.csv"\nminimize = "y"\n[parameters]\nx = { low = 0, high = 1 }\n'
    (tmp_path / "old.toml").write_text(text)
    with connect(store=tmp_path / "runs.db") as client:
        client.study(tmp_path / "old.toml")
        study = client.study(tmp_path / "old.toml")
        assert (len(study.trials()), study.best().parameters) == (2, {"x": 0.5})


def test_telling_and_asking_in_one_call_gives_the_same_trials(client):
    apart, together = (client.study(STUDY | {"name": name}) for name in ("apart", "together"))
    for trial in apart:
        trial.tell({"y": trial.id})
    trial = together.ask()
    while trial:
        trial = together.tell_and_ask(trial, {"y": trial.id})
    assert together.trials() == apart.trials()
    assert 'simscout_calls_total{code="OK",rpc="Tell"} 20.0' in client.metrics()


def test_a_result_is_kept_when_the_ask_that_carries_it_is_refused(client):
    study = client.study(STUDY, fingerprint={"solver": "1"})
    trial = study.ask()
    client.study(STUDY, revise=True, keep_results=True, fingerprint={"solver": "2"})
    with pytest.raises(SimscoutError, match="solver changed"):
        study.tell_and_ask(trial, {"y": 3})
    assert study.best().metrics == {"y": 3}


def test_a_result_that_is_not_kept_is_never_dropped_in_silence(client, caplog):
    study = client.study(STUDY)
    trial = study.ask()
    study.withdraw([trial.id])
    assert trial.tell({"y": 1}) == "ignored"
    assert "trial 1 was no longer wanted" in caplog.text


def test_the_first_trial_after_a_revision_has_its_replicates(client):
    study = client.study(STUDY)
    client.study(STUDY | {"replicates": 3}, revise=True)
    assert study.ask().replicates == 3


def test_a_client_keeps_only_the_studies_that_are_in_use(tmp_path):
    with connect(store=tmp_path / "runs.db") as client:
        client.study(STUDY).ask()
        opened = weakref.ref(client.open("s"))
        gc.collect()
        assert opened() is None
    with connect(store=tmp_path / "runs.db") as client:
        assert [trial.state for trial in client.open("s").trials()] == ["queued"]


@pytest.mark.parametrize("is_connected", [False, True])
def test_a_suspended_owner_of_a_store_is_named_before_a_call_times_out(shell, is_connected):
    server = shell.serve()
    try:
        with connect(store=shell.folder / "simscout.db", wait=0, patience=0) as client:
            if is_connected:
                client.studies()
            suspend(server)
            with pytest.raises(SimscoutError, match=f"kill -CONT {server.pid}`") as caught:
                client.studies()
        assert caught.value.__context__.code() is grpc.StatusCode.UNAVAILABLE  # not its deadline
    finally:
        server.send_signal(signal.SIGCONT)


def test_a_request_that_is_too_large_names_its_largest_key(client):
    table = {"categories": [f"{n}{'x' * 100}" for n in range(50_000)]}
    with pytest.raises(SimscoutError, match=r"parameters\.alloy\.categories: .* 4 MiB"):
        client.study(STUDY | {"parameters": STUDY["parameters"] | {"alloy": table}})
