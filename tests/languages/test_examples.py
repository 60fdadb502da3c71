"""Each worker that docs/clients.md shows, against a real server with a token."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from simscout.client import connect
from tests.languages.conftest import HERE, TOKEN
from tests.processes import ROOT
from tests.test_docs import blocks

STUDY = ROOT / "examples/clients/filter.toml"


def run(words, folder, status=0, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"SIMSCOUT_TOKEN": TOKEN, "PATH": path} | variables
    result = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return result


@pytest.mark.parametrize("language", ["cpp", "c", "fortran", "typescript", "bash", "tcl"])
def test_the_example_measures_every_trial_in_every_corner(request, shell, language):
    shutil.copy(STUDY, shell.folder)
    shell.edit("filter.toml", "budget = 6", "budget = 2")
    address = shell.serve(SIMSCOUT_TOKEN=TOKEN).address
    if language in ("bash", "tcl"):
        shell.write("script", blocks("docs/clients.md", language)[0])
        words = ["bash" if language == "bash" else "tclsh", "script"]
    else:
        shell.run("ask", "filter.toml", "--count", 0)
        if language == "typescript":
            words = ["node", request.getfixturevalue(language) / "examples/filter.js", address]
        else:
            words = [request.getfixturevalue("cpp") / f"simscout/filter_{language}", address]
        assert "token" in run(words, shell.folder, status=1, SIMSCOUT_TOKEN="wrong").stderr
    run(words, shell.folder)
    with connect(address, token=TOKEN) as client:
        trials = client.open("filter").trials()
    assert len(trials) == 2
    for trial in trials:
        bw = 1 / (6.2832 * trial.parameters["r"] * trial.parameters["c"])
        assert trial.metrics == pytest.approx({"cold.bw": bw / 0.95, "hot.bw": bw / 1.05}, 1e-14)


def test_fortran_links_the_installed_library_and_uses_each_call(cpp, tmp_path, address, remote):
    run(["cmake", "--install", cpp, "--prefix", tmp_path], tmp_path)
    [library] = tmp_path.glob("lib*/libsimscout.so")
    sources = "include/simscout/simscout.f90", HERE / "kinds.f90"
    linking = f"-L{library.parent}", "-lsimscout", f"-Wl,-rpath,{library.parent}"
    run(["gfortran", "-std=f2008", "-fcheck=all", *sources, *linking], tmp_path)
    run(["./a.out", address, "kinds"], tmp_path)
    study = remote.open("kinds")
    assert study.progress().fingerprint == {"simulator": "solver 2.1"}
    first, second, third = study.trials()
    assert (second.state, second.reason) == ("failed", "diverged")
    for trial in first, third:
        x, n, kind = trial.parameters.values()
        expected = {"double": x, "single": 0.25, "whole": 2 * n, "label": kind, "flag": True}
        assert trial.metrics == expected
    complaint = run(["./a.out", address, "misspelt"], tmp_path, status=1).stderr
    assert 'The trial has no "y". It has: kind, n, x.' in complaint


def test_the_grpcurl_session(tmp_path, address, remote):
    [session] = blocks("docs/clients.md", "sh")
    printed = run(["bash", "-ec", session.replace("127.0.0.1:7340", address)], tmp_path).stdout
    assert "RECEIPT_ACCEPTED" in printed and "rpc Ask" in printed
    [trial] = remote.open("demo").trials()
    assert trial.metrics == {"y": 0.25} and 0 <= trial.parameters["x"] <= 1
