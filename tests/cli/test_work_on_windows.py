"""`work` with its code for Windows, against a server on this machine.

By default this Python stands in, with `sys.platform` set and POSIX's functions removed. To use a
real one, set SIMSCOUT_TEST_WINE to a command such as "wine python.exe", with the worker's packages.
"""

import os
import shlex
import subprocess
import sys

import psutil
import pytest

from harness.processes import ROOT, until
from tests.client.test_windows import WITHOUT_POSIX

WINE = shlex.split(os.environ.get("SIMSCOUT_TEST_WINE", ""))
STAND_IN = f"""
import filelock, os, shutil, signal, socket, sys, types
filelock.lock_descriptor
# shutil, psutil, subprocess and socketpair still run their code for this system.
shutil.os, shutil.sys = (types.SimpleNamespace(**vars(x)) for x in (os, sys))
kept = signal.SIGKILL, signal.SIGSTOP, os.WNOHANG, socket.AF_UNIX
{WITHOUT_POSIX.replace(" numpy,", "")}
signal.SIGKILL, signal.SIGSTOP, os.WNOHANG, socket.AF_UNIX = kept
sys.platform, subprocess.CREATE_NEW_PROCESS_GROUP = "win32", 0
"""
MODEL = """
import os, subprocess, sys, time

def f(x):
    print("größe ≈", x, file=sys.stderr)
    if x == 2:
        os._exit(3)
    if x == 3:
        script = "import sys, time; open(sys.argv[1], 'w').close(); time.sleep(120)"
        subprocess.Popen([sys.executable, "-c", script, os.environ["STARTED"], "sleeper"])
        time.sleep(120)
    return {"y": 10 * x, "is_windows": sys.platform == "win32"}

if __name__ == "__main__":
    result = f(int(sys.argv[1]))
    print("filler\\n" * 100_000)
    for name, value in result.items():
        print(name, "=", value)
"""
KINDS = {
    "python": 'kind = "python"\nfile = "model.py"\nfunction = "f"',
    "command": 'kind = "command"\ncommand = \'"PYTHON" model.py {{x}}\'',
}


@pytest.fixture
def start_worker(shell):
    shell.environment |= {"SIMSCOUT_TOKEN": "secret"}
    shell.address = shell.serve().address
    (shell.folder / "site").mkdir()
    shell.write("site/sitecustomize.py", "" if WINE else STAND_IN)
    shell.write("model.py", MODEL)

    def native(path):
        return "Z:" + str(path).replace("/", "\\") if WINE else str(path)

    folders = [shell.folder / "site", *(ROOT / x for x in ("proto", "clients", "adapters"))]
    variables = {"PYTHONPATH": (";" if WINE else ":").join(map(native, folders))}
    variables |= {"STARTED": native(shell.folder / "site/.started")}
    python = WINE or [sys.executable]

    def start(kind, values, timeout=100):
        head = f'method = "sobol"\nminimize = "y"\nparameters.x.values = {values}\n[simulator]\n'
        table = KINDS[kind].replace("PYTHON", native(python[-1]))
        shell.write("s.toml", f"{head}timeout = {timeout}\n{table}")
        worker = subprocess.Popen(
            [*python, "-m", "simscout.cli", "work", "s.toml", "--server", shell.address],
            cwd=shell.folder,
            env=shell.environment | variables,
            **dict.fromkeys(["stdin", "stdout"], subprocess.PIPE),
            stderr=subprocess.STDOUT,
            text=True,
        )
        shell.started.append(worker)
        return worker

    return start


def simulators(shell):
    def is_simulator(process):
        try:
            return any("model.py" in word or word == "sleeper" for word in process.cmdline())
        except psutil.Error:
            return False

    return list(filter(is_simulator, shell.leftovers()))


@pytest.mark.parametrize("kind", KINDS)
def test_results_crashes_and_timeouts_are_told_and_nothing_is_left(shell, start_worker, kind):
    worker = start_worker(kind, [1, 2, 3, 4], timeout=8 if WINE else 4)
    said = worker.communicate()[0]
    assert worker.returncode == 0 and "Traceback" not in said, said
    rows = {row["x"]: row for row in shell.export("--details", "--server", shell.address)}
    assert [rows[x]["y"] for x in "1234"] == ["10", "", "", "40"]
    assert rows["1"]["is_windows"].lower() == "true"
    assert "exited with status 3: gr" in rows["2"]["reason"] and "timed out" in rows["3"]["reason"]
    until(lambda: not simulators(shell))
    assert not list(shell.folder.glob("simscout-runs/s/*.held"))
    assert not list(shell.folder.glob(f"simscout-runs/s/{rows['4']['trial']}-*"))


def test_no_simulator_outlives_a_killed_worker(shell, start_worker):
    worker = start_worker("command", [3])
    until(lambda: (shell.folder / "site/.started").exists() or worker.poll() is not None)
    assert len(simulators(shell)) == 2
    worker.kill()
    until(lambda: not simulators(shell))
    worker.communicate()
