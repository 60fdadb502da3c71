import json
import subprocess
import tomllib

import pytest

from harness.processes import until
from simscout.cli.shared.told import Told, read_told
from simscout.client import connect
from simscout.problem.errors import SpecError
from simscout.problem.study_file import read_study
from simscout.problem.trial import FIRST_PROBE

STUDY = """
budget = 3
seed = 1
maximize = ["gain"]
parameters.x = { low = 0.0, high = 1.0 }
method.name = "sobol"
"""
RUNS = """
replicates = 2
corner_axes.vdd = [1.8, 1.62]
benches = { ac = {}, tran = { cost = 20 } }
fidelities.coarse = { cost = 1, inputs = { mesh = 20 } }
fidelities.fine = { cost = 25, inputs = { mesh = 80 } }
"""


def problem(**table):
    return read_study({"name": "amp", **tomllib.loads(STUDY), **table}).problem


@pytest.fixture
def served(shell):
    shell.write("amp.toml", STUDY)
    shell.serve()
    return shell


def ask(shell, *words):
    return json.loads(shell.run("ask", "amp.toml", *words).stdout)


def tell(shell, content, *words, status=0):
    shell.write("told.json", json.dumps(content))
    return shell.run("tell", "amp", "told.json", *words, status=status)


def test_a_lease_outlives_the_command_and_its_embedded_server(shell):
    shell.write("amp.toml", STUDY)
    assert "no such store" in shell.run("tell", "amp", 1, "gain=1", status=1).stderr
    first, second = ask(shell), ask(shell)
    assert (first["trial"], second["trial"]) == (1, 2)
    told = shell.run("tell", "amp.toml", 1, "--store", "simscout.db", "gain=4.7k").stdout
    assert json.loads(told) == {"trial": 1, "receipt": "accepted"}
    assert [(row["state"], row["gain"]) for row in shell.export()] == [
        ("measured", "4700.0"),
        ("running", ""),
    ]


def test_a_batch_ends_in_results_and_failures_and_the_first_result_wins(served):
    one, two, three = ask(served, "--count", 9)
    assert "no trial to give" in served.run("ask", "amp", "--timeout", 0.1, status=5).stderr
    tell(served, three, "--release")
    assert ask(served)["parameters"] == three["parameters"]
    batch = [
        one | {"metrics": {"gain": 2}, "used": {"x": 0.5}},
        two | {"failed": "diverged"},
        {"trial": 3, "metrics": {"gain": None}},
    ]
    assert [x["receipt"] for x in json.loads(tell(served, batch).stdout)] == ["accepted"] * 3
    assert "repeated" in served.run("tell", "amp", 2, "--fail", "diverged").stdout
    assert "another result" in served.run("tell", "amp", 1, "gain=3", status=4).stderr
    assert served.run("ask", "amp.toml", status=4).stdout == ""
    rows = served.export()
    assert [row["state"] for row in rows] == ["measured", "failed", "measured"]
    assert (rows[0]["x"], rows[0]["gain"]) == ("0.5", "2")


def test_single_runs_are_told_by_their_json_or_their_number(served):
    served.write("amp.toml", STUDY + RUNS)
    first, others = ask(served, "--runs"), ask(served, "--runs", "--count", 7)
    assert first.items() >= {"trial": 1, "bench": "ac", "corner": "vdd1", "replicate": 1}.items()
    assert (first["fidelity"], first["run"] > 2e9) == ("fine", True)
    assert first["inputs"] == first["parameters"] | {"vdd": 1.8, "mesh": 80}
    assert len({run["seed"] for run in [first, *others]}) == 8
    mistaken = {"trial": 1, "lease": first["lease"]}
    assert 'under "run"' in tell(served, mistaken, "gain=1", status=4).stderr
    served.run("tell", "amp", first["run"], "gain=1k")
    refusal = tell(served, {"run": first["run"]}, "gain=2", status=4)
    assert f"run {first['run']}: it already has another" in refusal.stderr
    answer = json.loads(tell(served, others[0], "--running").stdout)
    assert answer == {"run": others[0]["run"], "trial": 1, "receipt": "accepted"}
    tell(served, others[0], "--release")
    others[0] = ask(served, "--runs")
    metrics = {"ac": {"gain": 3000}, "tran": {"slew": 5}}
    tell(served, [run | {"metrics": metrics[run["bench"]]} for run in others])
    expected = {"vdd1.gain": 2000, "vdd2.gain": 3000, "vdd1.slew": 5, "vdd2.slew": 5}
    with connect(store=served.folder / "simscout.db") as client:
        assert client.open("amp").trials()[0].metrics == expected


def test_a_whole_trial_names_the_benches_and_has_the_last_fidelitys_inputs(served):
    served.write("amp.toml", STUDY + RUNS)
    trial = ask(served)
    assert (trial["benches"], trial["fidelity"], trial["seed"] > 0) == (
        ["ac", "tran"],
        "fine",
        True,
    )
    assert trial["corners"] == {"vdd1": {"vdd": 1.8}, "vdd2": {"vdd": 1.62}}
    assert trial["inputs"] == trial["parameters"] | {"mesh": 80}
    tell(served, trial, "vdd1.gain=1", "vdd2.gain=2")


@pytest.mark.parametrize("words", [[], ["--runs"]])
def test_a_probe_is_asked_and_told_like_any_trial_or_run(served, words):
    served.edit("amp.toml", "budget = 3", "budget = 9")
    first, *others = ask(served, "--count", 4, *words)
    tell(served, first, "gain=1")
    tell(served, others, "--fail", "no licence")
    probe = ask(served, *words)
    assert probe.get("run", probe["trial"]) == FIRST_PROBE
    assert probe["inputs"] == first["inputs"]
    assert "accepted" in tell(served, probe, "--running").stdout
    assert "accepted" in tell(served, probe, "gain=1").stdout


def test_a_lease_ends_with_its_owner_or_its_period_unless_it_is_renewed(served):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as owner:
        first = ask(served, "--owner", owner.pid)
    until(lambda: served.export()[0]["state"] == "queued")
    second = ask(served, "--lease", 0.1)
    assert second["trial"] == first["trial"]
    until(lambda: served.export()[0]["state"] == "queued")
    assert "ignored" in tell(served, first, "--running", status=4).stdout
    assert "accepted" in tell(served, second, "--running").stdout


def test_a_paused_study_ends_the_loop_until_it_is_revised(served):
    tell(served, ask(served, "--count", 3), "--fail", "no licence")
    for _ in range(2):
        assert "no licence" in served.run("ask", "amp.toml", status=1).stderr
    assert ask(served, "--revise")["trial"] == 1


def test_the_files_earlier_results_are_imported_once(served):
    served.write("old.csv", "x,gain\n0.5,7\n")
    served.edit("amp.toml", "seed = 1", 'data = "old.csv"')
    assert ask(served, "--count", 0) == []
    served.write("old.csv", "x,gain\n0.5,7\n0.6,1\n")  # as if that import had been cut short
    assert [ask(served)["trial"] for _ in range(2)] == [3, 4]
    assert served.json("best")["best"]["metrics"] == {"gain": 7}


def test_an_edited_file_or_another_simulator_is_refused(served):
    assert ask(served, "--count", 0, "--fingerprint", "solver=1") == []
    assert "cannot be checked" in served.run("ask", "amp").stderr
    other = served.run("ask", "amp", "--fingerprint", "solver=2", status=1)
    assert "solver changed" in other.stderr
    served.edit("amp.toml", "budget = 3", "budget = 5")
    assert "budget: 3 -> 5" in served.run("ask", "amp.toml", status=1).stderr
    assert "Revised amp" in served.run("ask", "amp.toml", "--count", 0, "--revise").stderr


@pytest.mark.parametrize(
    ("content", "words", "complaint"),
    [
        ({"trial": 1}, [], "nothing to tell"),
        ({"lease": "a"}, ["gain=2"], 'no "trial" or "run"'),
        ({"trial": 1, "gain": 2}, [], "told.json: result 1.gain: unknown key"),
        ({"trial": 1, "study": "other"}, ["gain=2"], 'it is of "other"'),
        ({"trial": 1}, ["gain=2", "--fail", "x"], "both metrics and a failure"),
        ({"trial": 1}, ["--release"], "needs the lease"),
        ({"trial": 1, "lease": "a"}, ["gain=2", "--running"], "it has a result"),
        ([{"trial": 1}, {"trial": 2}], ["gain=2"], "for one trial"),
    ],
)
def test_what_would_be_lost_or_misplaced_is_refused(shell, content, words, complaint):
    assert complaint in tell(shell, content, *words, status=2).stderr


def test_a_server_that_stays_away_is_a_timeout(served):
    [server] = served.started
    server.terminate()
    server.wait()
    place = "--server", server.address, "--timeout", 0.1
    served.run("ask", "amp", *place, status=5)
    assert "safe to tell" in served.run("tell", "amp", 1, "gain=1", *place, status=5).stderr


@pytest.mark.parametrize(
    "content",
    [
        b'{"trial": 1, "metrics": {"hot.gain": 2.5, "pm": null}}',
        b'\xef\xbb\xbf[{"trial": 1.0,\r\n "metrics": {"hot": {"gain": [2.5]}, "pm": []}}]\r\n',
        b'{"trial": "1", "metrics": {"hot.gain": "2.5D+00", "pm": ""}}\n\n{"trial": 2}',
    ],
)
def test_json_is_read_as_matlab_tcl_and_windows_write_it(content):
    first = read_told(content)[0][0]
    assert (first.trial, first.outcome(problem()).metrics) == (1, {"hot.gain": 2.5, "pm": None})


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b" ", "empty"),
        (b'{"trial": 1,}', "line 1 column 1[23]"),
        (b"[" * 100_000, "not valid JSON"),
        ('{"failed": "é"}'.encode("latin-1"), "Save it as UTF-8"),
        (b'{"trial": 1, "metrics": {"v": [1, [2]]}}', "metrics.v: it is an array"),
        (b'{"trial": 1, "metrics": {"v": "1,5"}}', "not one number"),
    ],
    ids=range(6),
)
def test_json_that_is_in_doubt_is_refused(content, complaint):
    with pytest.raises(SpecError, match=complaint):
        read_told(content)[0][0].outcome(problem())


def test_words_are_read_as_a_programs_output_is():
    words = ["gain=20 dB", "hot.n=3", "mode=AND", "ok=true", "pm="]
    outcome = Told(1).outcome(problem(), words)
    assert outcome.metrics == {"gain": 20, "hot.n": 3, "mode": "AND", "ok": True, "pm": None}
    assert outcome.units == {"gain": "dB"}
    for bad in ["20"], ["gain=1,5"], ["a=1 b=2"], ["a=1", "a=2"], ["a=1\n2"]:
        with pytest.raises(SpecError):
            Told(1).outcome(problem(), bad)


def test_told_values_are_converted_to_the_studys_unit(served):
    ask(served, "--count", 3)
    served.run("tell", "amp", 1, "gain=566 ps", "f=1.5kHz")
    served.run("tell", "amp", 2, "gain=1.225ns", "f=20 Hz")
    tell(served, {"trial": 3, "metrics": {"gain": "2 ns", "f": "1 MHz"}})
    rows = [[float(row[name]) for name in ("gain", "f")] for row in served.export()]
    assert rows == [[566, 1.5], [1225, 0.02], [2000, 1000]]


@pytest.mark.parametrize(("metrics", "words"), [({"t": "300K"}, []), ({}, ["t=300K"])])
def test_a_letter_that_is_a_scale_or_a_unit_needs_a_declared_unit(metrics, words):
    told = Told(1, metrics)
    with pytest.raises(SpecError, match="kilo or kelvin"):
        told.outcome(problem(), words)
    outcome = told.outcome(problem(units={"t": "degC"}), words)
    assert (outcome.metrics, outcome.units) == ({"t": 300}, {"t": "K"})
    assert told.outcome(problem(units={"t": "ohm"}), words).metrics == {"t": 300_000}
