"""The wheels, unpacked and run away from the checkout. benchmarks/install.py uses pip."""

import json
import os
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from tests.processes import ROOT


@pytest.fixture
def simscout(request, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run([*build, ROOT / request.param], check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    # -S skips the .pth file through which the checkout is installed.
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])

    def run(*words):
        return subprocess.run(
            [sys.executable, "-S", "-m", "simscout.cli", *words],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": path},
            capture_output=True,
            text=True,
        )

    return run


@pytest.mark.parametrize("simscout", ["."], indirect=True)
def test_the_wheel_sizes_the_readmes_circuit(simscout):
    result = simscout("run", ROOT / "examples/lowpass/study.toml", "--json", "--seed", "1")
    answer = json.loads(result.stdout)
    assert 990 <= answer["best"]["metrics"]["bw"] <= 1010
    assert (result.returncode, answer["fallbacks"]) == (0, 0)
    assert simscout("report").stdout == "Wrote the report to lowpass-report.html\n"


@pytest.mark.parametrize("simscout", ["clients"], indirect=True)
def test_the_worker_wheel_works_for_a_server_and_cannot_be_one(simscout, shell):
    study = ROOT / "examples/lowpass/study.toml"
    assert simscout("check", study).returncode == 0
    assert "needs the full simscout" in simscout("run", study).stderr
    server = shell.serve()
    assert simscout("work", study, "--server", server.address, "--seed", "1").returncode == 0
    assert shell.json("best")["feasible"]
    assert "needs the full simscout" in simscout("report", "--server", server.address).stderr
