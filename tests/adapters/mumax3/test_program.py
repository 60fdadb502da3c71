"""The adapter with the real mumax3, where one on PATH can start.

The tests that need no physics also run on the stand-in, which keeps it true to the real program.
"""

import functools
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from pytest import approx

from simscout.adapters.registry import draft_study
from simscout.problem.trial import Ending
from tests.adapters.bench import eventually

MUMAX = {"vary": "by", "kind": "mumax3", "file": "a.mx3", "program": "./mumax3"}
FILM = """\
SetGridSize(16, 8, 1)
SetCellSize(4e-9, 4e-9, 3e-9)
Msat = 800e3
Aex = 13e-12
alpha = 0.5
m = Uniform(1, 0.1, 0)
B_ext = Vector(0, by, 0)
"""
only_real = pytest.mark.parametrize("program", ["real"], indirect=True)


@functools.cache
def real_program():
    path = shutil.which("mumax3")
    return path and subprocess.run([path, "-test"], capture_output=True).returncode == 0 and path


@pytest.fixture(autouse=True, params=["real", "stand-in"])
def program(request, bench, monkeypatch):
    words = f'"{sys.executable}" "{Path(__file__).with_name("stand_in.py")}"'
    if request.param == "real":
        if not real_program():
            pytest.skip("it needs mumax3 and an NVIDIA GPU")
        words = f'"{real_program()}"'
    monkeypatch.setenv("XDG_CACHE_HOME", str(bench.folder / "cache"))
    bench.write("mumax3", f'#!/bin/sh\nexec {words} "$@"\n')


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("Rnu(1e-12)", "status 1: script line 8: Rnu(1e-12): undefined: Rnu"),
        ("Run(1e-12))", "status 1: script line 8: expected statement, found ')'"),
        ("T := 2", "status 1: script line 8: T := 2: already defined: T"),
        ("k := 1; k = 0.5", "status 2: panic: can not use 0.5 as int"),
        ('LoadFile("no.ovf")', "status 1: open no.ovf: no such file or directory"),
        ('Expect("my", 1, 2, 0.1)', "status 1: Expect failed for my : have: 1 want: 2 ± 0.1"),
        ("B_ext = Vector(0, sqrt(-by), 0); Relax()", "panic: NaN. The magnetisation or a column"),
        ("SetGridSize(131, 131, 1); Temp = 300; Run(1e-13)", "needs an even number of cells"),
    ],
)
def test_an_error_is_quoted_with_the_line_that_it_has_in_the_users_file(bench, line, reason):
    bench.write("a.mx3", FILM + line)
    outcome = bench.open(**MUMAX).run(by=0.01)
    assert (outcome.ending, outcome.metrics) == (Ending.FAILED, {})
    assert reason in outcome.reason


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("cp1252", "\r\n"), ("utf-8-sig", "\r\n"), ("utf-8", "\r")]
)
def test_a_script_runs_however_it_was_saved(bench, encoding, line_end):
    text = f'// 5 µm – thin\n{FILM}TableAddVar(by, "width", "µm")\nRun(1e-12)'
    (bench.folder / "a.mx3").write_text(text, encoding, newline=line_end)
    opened = bench.open(**MUMAX)
    assert opened.run(by=0.25).metrics["width"] == 0.25
    design = opened.simulator.write_design({"by": 0.25}, bench.folder / "best")
    assert "// 5 µm – thin" in design.read_bytes().decode().replace("\r\n", "\n").split("\n")


def test_a_value_arrives_with_all_its_digits_and_only_the_time_keeps_them(bench):
    bench.write("a.mx3", FILM + 'TableAddVar(by, "field", "T")\nRun(1e-12)\nt = by')
    metrics = bench.open(**MUMAX).run(by=0.1 + 0.2).metrics
    assert (metrics["t"], metrics["field"]) == (0.30000000000000004, 0.3)


def test_a_saved_state_can_be_loaded_after_a_flush(bench):
    saving = 'Run(1e-12)\nSaveAs(m, "state")\nFlush()\nLoadFile("a.out/state.ovf")'
    bench.write("a.mx3", FILM + saving)
    assert bench.open(**MUMAX).run(by=0.01).ending is Ending.MEASURED


@only_real
def test_standard_problem_4_switches_when_it_should(bench):
    script = """
        SetGridSize(128, 32, 1)
        SetCellSize(500e-9/128, 125e-9/32, 3e-9)
        Msat = 800e3; Aex = 13e-12; alpha = 0.02
        m = Uniform(1, 0.1, 0)
        Relax()
        TableAutoSave(1e-12)
        B_ext = Vector(-24.6e-3, 4.3e-3, 0)
        Run(2e-10)
    """
    found = draft_study("mumax3", bench.write("a.mx3", script)).candidates
    values = {x.name: x.value for x in found if not x.why_excluded}
    outputs = {"switched": {"measure": "crossing", "of": "mx", "level": 0}}
    opened = bench.open(**MUMAX | {"vary": " ".join(values)}, outputs=outputs)
    assert opened.run(**values).metrics["switched"] == approx(0.1386e-9, rel=0.01, abs=0)
    assert opened.run(**values | {"b_ext_x": -0.04}).metrics["switched"] < 0.12e-9


@only_real
@pytest.mark.parametrize("noise", ["Temp = 300", "m = RandomMag()", "alpha = rand()"])
def test_a_seed_repeats_a_run_and_another_changes_it(bench, noise):
    bench.write("a.mx3", f"{FILM}{noise}\nFixDt = 1e-13\nSteps(50)")
    first, again, other = bench.open(**MUMAX).with_seeds(5, 5, 2**31 - 1, by=0.01)
    assert again == approx(first, abs=1e-6)
    assert other != approx(first, abs=1e-5)


@only_real
@pytest.mark.parametrize("replicates", [1, 2])
def test_a_scripts_own_seed_stays_unless_there_are_replicates(bench, replicates):
    bench.write("a.mx3", f"{FILM}Temp = 300\nThermSeed(7)\nFixDt = 1e-13\nSteps(50)")
    opened = bench.open(**MUMAX, study={"replicates": replicates})
    first, other = opened.with_seeds(5, 2**31 - 1, by=0.01)
    assert (other == approx(first, abs=1e-6)) == (replicates == 1)


@only_real
def test_a_run_that_times_out_or_is_stopped_leaves_no_process(bench):
    bench.write("a.mx3", FILM + "Run(1)")
    assert bench.open(**MUMAX, timeout=1).run(by=0.01).ending is Ending.FAILED
    stop = threading.Event()
    threading.Thread(target=lambda: (eventually(bench.processes), stop.set())).start()
    assert bench.open(**MUMAX).run(stop, by=0.01).ending is Ending.RELEASED
    assert not bench.processes()


@only_real
def test_a_gpu_that_is_absent_or_hidden_breaks_the_simulator(bench, monkeypatch):
    bench.write("a.mx3", FILM)
    assert bench.open(**MUMAX, gpu=99).run(by=0).ending is Ending.BROKEN
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert bench.open(**MUMAX).run(by=0).ending is Ending.BROKEN
