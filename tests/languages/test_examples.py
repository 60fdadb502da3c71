"""Each worker that docs/clients.md shows, against a real server with a token."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from harness.processes import ROOT
from simscout.problem.trial import FIRST_PROBE
from tests.languages.conftest import (
    HERE,
    PROBED,
    RUNS,
    STUDY,
    TOKEN,
    run_until_a_probe_is_due,
    states,
    with_large_ids,
)

EXAMPLES = ROOT / "examples/clients"


def run(words, folder, status=0, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"SIMSCOUT_TOKEN": TOKEN, "PATH": path} | variables
    result = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return result


@pytest.fixture
def filter_study(remote, store_folder):
    """The scripts find the server by its store, so the file lies beside that."""
    path = store_folder / "filter.toml"
    path.write_text((EXAMPLES / path.name).read_text().replace("budget = 6", "budget = 3"))
    yield remote.study(path)
    remote.delete_study("filter")


@pytest.mark.parametrize(
    "language", ["cpp", "c", "fortran", "typescript", "filter.sh", "filter_trials.sh", "filter.tcl"]
)
def test_the_example_measures_every_trial_in_every_corner(
    request, filter_study, store_folder, address, language
):
    if language.startswith("filter"):
        words = ["bash" if language.endswith(".sh") else "tclsh", EXAMPLES / language]
    else:
        if language == "typescript":
            words = ["node", request.getfixturevalue(language) / "examples/filter.js", address]
        else:
            words = [request.getfixturevalue("cpp") / f"simscout/filter_{language}", address]
        assert "token" in run(words, store_folder, status=1, SIMSCOUT_TOKEN="wrong").stderr
    run(words, store_folder)
    trials = filter_study.trials()
    assert [trial.origin == "repeat" for trial in trials] == [False, False, True]
    assert filter_study.best().confirmed
    for trial in trials[:2]:
        bw = 1 / (6.2832 * trial.parameters["r"] * trial.parameters["c"])
        assert trial.metrics == pytest.approx({"cold.bw": bw / 0.95, "hot.bw": bw / 1.05}, 1e-14)


@pytest.mark.parametrize(
    ("language", "example"),
    [
        ("bash", "examples/clients/filter.sh"),
        ("cpp", "clients/cpp/examples/filter.cpp"),
        ("ts", "clients/typescript/examples/filter.ts"),
    ],
)
def test_the_page_shows_lines_of_the_examples(language, example):
    [shown] = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/clients.md").read_text(), re.S)
    assert " ".join(shown.split()) in " ".join((ROOT / example).read_text().split())


def compile_fortran(cpp, folder, program):
    run(["cmake", "--install", cpp, "--prefix", folder], folder)
    [library] = folder.glob("lib*/libsimscout.so")
    sources = "include/simscout/simscout.f90", HERE / program
    linking = f"-L{library.parent}", "-lsimscout", f"-Wl,-rpath,{library.parent}"
    run(["gfortran", "-std=f2008", "-fcheck=all", *sources, *linking], folder)


def test_fortran_links_the_installed_library_and_uses_each_call(cpp, tmp_path, address, remote):
    compile_fortran(cpp, tmp_path, "kinds.f90")
    run(["./a.out", address, "kinds"], tmp_path)
    study = remote.open("kinds")
    assert study.progress().fingerprint == {"simulator": "solver 2.1"}
    first, second, third = study.trials()
    assert (second.state, second.reason) == ("failed", "diverged")
    for trial in first, third:
        x, n, kind = trial.parameters.values()
        expected = {"double": x, "single": 0.25, "whole": 2 * n, "label": kind, "flag": True}
        assert trial.metrics == expected | {"curve": (0.25, 0.5)}
    complaint = run(["./a.out", address, "misspelt"], tmp_path, status=1).stderr
    assert 'The trial has no "y". It has: kind, n, x.' in complaint


def test_fortran_is_told_where_each_run_and_whole_trial_stands(
    cpp, tmp_path, address, remote, name
):
    compile_fortran(cpp, tmp_path, "runs.f90")
    study = with_large_ids(remote.study(STUDY | RUNS | {"name": name, "budget": 2}))
    printed = run(["./a.out", address, name], tmp_path).stdout.splitlines()
    whole, runs = study.trials()[3000], study.list_runs(3002)
    gains = {"cold": 80, "hot": 24}
    assert whole.metrics == {f"{c}.{b}.y": x for c, x in gains.items() for b in ("ac", "tran")}
    assert printed[0].split()[:3] == ["3001", "fine", "2"] and int(printed[0].split()[3]) > 0
    assert printed[1:] == [
        f"{x.id} 3002 {x.bench} {x.corner} fine {x.replicate} {x.seed}" for x in runs
    ]
    assert len(runs) == 8 and runs[0].id > 2**32
    assert all(x.metrics == {"y": gains[x.corner]} for x in runs)


def test_fortran_simulates_a_probe_like_any_run(cpp, tmp_path, address, remote, name):
    compile_fortran(cpp, tmp_path, "runs.f90")
    study = remote.study(STUDY | PROBED | {"name": name})
    run_until_a_probe_is_due(study)
    printed = run(["./a.out", address, name, "runs only"], tmp_path).stdout
    assert printed.startswith(f"{FIRST_PROBE} 1 ")
    assert set(states(study)) == {"measured"}


def test_the_grpcurl_session(tmp_path, address, remote):
    printed = run(["bash", EXAMPLES / "grpcurl.sh", address], tmp_path).stdout
    assert "RECEIPT_ACCEPTED" in printed and "rpc Ask" in printed
    [trial] = remote.open("demo").trials()
    assert trial.metrics == {"y": 0.25} and 0 <= trial.parameters["x"] <= 1
