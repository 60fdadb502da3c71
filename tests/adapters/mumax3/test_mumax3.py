"""The adapter against a stand-in program."""

import math
import os
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pytest import approx

from simscout.adapters.formats.micromagnetics import last_mumax3_row
from simscout.adapters.mumax3.resources import GpuQueue
from simscout.adapters.mumax3.script import Script
from simscout.adapters.mumax3.seeds import seed_edits
from simscout.adapters.registry import draft_study
from simscout.adapters.simulator import SimulatorBrokenError, TableError
from simscout.problem.trial import Ending
from tests.adapters.bench import stopped_clock

MUMAX = {"vary": "by", "kind": "mumax3", "file": "a.mx3", "program": "./mumax3"}
SCRIPT = """\
// By := 7 is only a comment
By := 5e-3 // tesla
alpha = 2 *
    0.01; state := "a.ovf"
LoadFile(state)
B_ext = vector(0, By, 0)
TableAddVar(alpha, "m.region1y", "")
TableSave()
Run(1e-9)
TableSave()
TablePrint("done at ", t)
"""


@pytest.fixture(autouse=True)
def stand_in(bench, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(bench.folder / "cache"))
    monkeypatch.setenv("TMPDIR", str(bench.folder))
    monkeypatch.setattr(tempfile, "tempdir", str(bench.folder))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("PATH", f"{bench.folder}:{os.environ['PATH']}")
    bench.write("nvidia-smi", "#!/bin/sh\nexit 9\n")
    program = Path(__file__).with_name("stand_in.py")
    bench.write("mumax3", f'#!/bin/sh\nexec "{sys.executable}" "{program}" "$@"\n')
    bench.write("a.mx3", SCRIPT)
    bench.write("a.ovf", "")


def test_values_replace_the_scripts_own_and_metrics_come_from_the_last_row(bench):
    outputs = {"r1": "m.region1y", "time": "t (s)"}
    opened = bench.open(**MUMAX, constants={"Alpha": 0.5}, outputs=outputs, study={"map": "my > 0"})
    assert opened.simulator.defaults == {"by": 5e-3}
    assert opened.run(by=-0.01).metrics == {"r1": 0.5, "time": 1e-9, "my": approx(math.tanh(-1))}


def test_fields_and_undeclared_names_take_values_too(bench):
    bench.write(
        "a.mx3", 'LoadFile("{{f}}.ovf")\nB_ext=vector(0,-{{by}}*k,0)\nRun({{T}})\nTableSave()'
    )
    opened = bench.open(**MUMAX, constants={"T": "2n", "k": 2, "f": "a"}, files=["a.ovf"])
    assert opened.run(by=-0.005).metrics == {
        "t": 2e-9,
        "mx": 0,
        "my": approx(math.tanh(1)),
        "mz": 0,
    }


def test_the_design_keeps_all_but_the_values(bench):
    simulator = bench.open(**MUMAX, constants={"alpha": 1, "state": "b.ovf"}).simulator
    path = simulator.write_design({"by": -1 / 3}, bench.folder / "best")
    expected = SCRIPT.replace("5e-3", "-0.3333333333333333").replace("2 *\n    0.01", "1.0")
    assert (path.name, path.read_text()) == ("best.mx3", expected.replace("a.ovf", "b.ovf"))


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Run(", "Rnu(", "mumax3 exited with status 1: script line 9: Rnu(1e-9)"),
        ("0, By, 0", "0, sqrt(-By), 0", "panic: NaN. The magnetisation"),
    ],
)
def test_a_bad_script_or_table_fails_with_its_cause(bench, old, new, reason):
    bench.write("a.mx3", SCRIPT.replace(old, new))
    outcome = bench.open(**MUMAX).run(by=0.01)
    assert (outcome.ending, outcome.metrics) == (Ending.FAILED, {})
    assert reason in outcome.reason


@pytest.mark.parametrize(
    ("more", "constants", "message"),
    [
        (
            "",
            {"alfa": 1},
            '"alfa". It sets: alpha, b_ext, b_ext_x, b_ext_z, by, state. Did you',
        ),
        ("", {"T": 1}, '"T" is the time in mumax3'),
        ("alpha = 1", {"alpha": 1}, 'sets "alpha" 2 times. Write {{alpha}}'),
        ("n := 1", {"n": 2}, 'declares "n" but never uses it'),
        ("Run({{time}})", {}, 'has the field "time", but the study gives it no value'),
        ("for i:=0; i<2; i++ { alpha = i }", {"alpha": 1}, 'sets "alpha" 2 times'),
        ("if true { k := 2; Run(k) }", {"k": 1}, 'declares "k" only inside a loop or condition'),
        ("for i:=0; i<2; i++ { k = i; Run(k) }", {"k": 1}, 'replaces "k" before it uses it'),
        ("k := 0.0; k = 2; Run(k)", {"k": 1}, 'replaces "k" before it uses it'),
        ('k := 0.0\nTableAddVar(k, "k", "")\nfor k=0; k<2; k+=1 {}', {"k": 1}, 'replaces "k"'),
        ("k := 0.0\nfor i:=0; i<2; i++ {\nk = i\nRun(k)\n}", {"k": 1}, 'replaces "k"'),
        ("", {"state": '"; Exit(); "'}, "could be read as mx3 code"),
    ],
)
def test_an_input_that_cannot_work_is_refused(bench, more, constants, message):
    bench.write("a.mx3", SCRIPT + more)
    assert message in bench.refusal(**MUMAX, constants=constants)


@pytest.mark.parametrize("more", ["k = 2 * k", "if by > 0 { k = 2 } else { Run(k) }"])
def test_a_variable_may_be_scaled_or_replaced_on_a_condition(bench, more):
    bench.write("a.mx3", f"{SCRIPT}k := 1.0\n{more}\nRun(k)")
    assert bench.open(**MUMAX | {"vary": "k"}).simulator.defaults == {"k": 1}


@pytest.mark.parametrize(
    "ending",
    ["Relax()", "TableAutoSave(1); Run(1) // no last row", "TableSave(); Relax(); Exit(); Run(1)"],
)
def test_metrics_are_of_the_final_state_whatever_the_script_saves(bench, ending):
    bench.write("a.mx3", f"Relax()\nB_ext = vector(0, by, 0)\n{ending}")
    assert bench.open(**MUMAX).run(by=0.01).metrics["my"] == approx(math.tanh(1))


@pytest.mark.parametrize(
    ("loop", "is_added"),
    [
        ("Minimize(); TableSave()", False),
        ("TableSave(); Steps(9)", True),
        ("Run(1); if b > 1 { TableSave() }", True),
    ],
)
def test_a_row_is_added_only_where_the_last_state_may_have_none(loop, is_added):
    text = f"for b := 0; b < 2; b++ {{ {loop} }}"
    assert Script(text).filled({}, is_run=True) == text + "\nTableSave()\n" * is_added


def test_a_script_reads_back_its_own_output_and_not_that_of_an_earlier_run(bench):
    bench.write("a.out/state.ovf", "-1")
    saving = 'B_ext = vector(0, by, 0)\nRelax()\nSaveAs(m, "state")\nFlush()\n'
    bench.write("a.mx3", saving + 'LoadFile("a.out/state.ovf")\nTableSave()')
    assert bench.open(**MUMAX).run(by=0.01).metrics["my"] == approx(math.tanh(1))


def test_the_cache_keeps_only_the_newest_kernels(bench):
    for index in range(70):
        os.utime(bench.write(f"cache/simscout/mumax3/mumax3kernel_{index}.ovf", ""), (0, index))
    bench.write("a.mx3", "SetCellSize(by, 1, 1)")
    bench.open(**MUMAX).run(by=0.5)
    kept = {path.name for path in bench.folder.glob("cache/simscout/mumax3/*")}
    assert len(kept) == 60
    assert {"mumax3kernel_69.ovf", "mumax3kernel_(0.5, 1, 1)_0 0.ovf"} < kept


def test_a_draft_varies_no_seed_loop_bound_or_replaced_variable(bench):
    text = "seed := 3; n := 5; w := 2.5; b := 1\nRandSeed(seed)\nfor b=0; b<n; b++ {\nRun(w)\n}"
    found = draft_study("mumax3", bench.write("a.mx3", text)).candidates
    assert {x.name: bool(x.why_excluded) for x in found} == {"seed": True, "n": True, "w": False}


def test_no_program_or_no_gpu_breaks_the_simulator(bench):
    for gpu in 7, 8:
        assert bench.open(**MUMAX, gpu=gpu).run(by=0).ending is Ending.BROKEN
    with pytest.raises(SimulatorBrokenError, match="NVIDIA"):
        bench.open(**MUMAX | {"program": "./absent"})


def test_a_table_cut_inside_its_last_row_gives_no_metric(tmp_path):
    start, row = "# t (s)\tmx ()\tmy ()\n0\t1\t0\n", "1e-09\t0.5\t-0.25e-3\n"
    for length in range(1, len(row)):
        (tmp_path / "table.txt").write_text(start + row[:length])
        with pytest.raises(TableError, match="cut short"):
            last_mumax3_row(tmp_path / "table.txt")


def test_a_measurement_takes_the_rows_of_the_table(bench):
    rows = 'TableSave()\nTablePrint("on")\nB_ext = vector(0, by, 0)\nRun(2e-9)\nTableSave()\n'
    bench.write("a.mx3", f"by := 0.0\n{rows}")
    outputs = {"half": {"measure": "crossing", "of": "my", "level": 0.5}}
    assert bench.open(**MUMAX, outputs=outputs).run(by=1).metrics["half"] == pytest.approx(1e-9)


@pytest.mark.parametrize(
    "code", ["for i:=0; i<2; i++ { k = 2*k; Run(k) }", "if t > 1 { k = 0 }\nRun(k)"]
)
def test_an_undeclared_input_may_change_inside_a_block(bench, code):
    bench.write("a.mx3", SCRIPT + code)
    simulator = bench.open(**MUMAX, constants={"k": 0.5}).simulator
    assert simulator.write_design({"by": 1}, bench.folder / "b").read_text().startswith("k := 0.5")


def test_a_value_in_a_loop_of_one_line_does_not_steer_it(bench):
    path = bench.write("a.mx3", "n := 3\nb := 0.1\nfor i:=0; i<n; i++ { Run(b) }\n")
    doubts = {found.name: found.why_excluded for found in draft_study("mumax3", path).candidates}
    assert doubts == {"n": "it steers the run", "b": ""}


@pytest.fixture
def gpus(bench, monkeypatch):
    (bench.folder / "gpus").mkdir()
    monkeypatch.setenv("STAND_IN_GPUS", str(bench.folder / "gpus"))
    return lambda: {x.name: x.read_text().split() for x in bench.folder.glob("gpus/*")}


def test_three_workers_take_turns_on_a_gpu_that_fits_one_run(bench, gpus):
    study = """
        minimize = ["my"]
        budget = 9
        parameters = { by = { low = -0.01, high = 0.01 } }
        method = { name = "sobol" }
        simulator = { kind = "mumax3", file = "a.mx3", program = "./mumax3" }
    """
    bench.write("s.toml", study)
    words = [Path(sys.executable).with_name("simscout"), "run", "s.toml", "--workers", "3"]
    printed = subprocess.check_output(words, cwd=bench.folder, text=True, timeout=200)
    assert gpus() == {"0": ["ran"] * 9}
    assert "fail" not in printed


@pytest.mark.parametrize(
    ("visible", "setting", "used"),
    [(None, {}, "012"), ("2,0,5", {}, "01"), (None, {"gpu": 2}, "2")],
)
def test_runs_are_spread_over_the_gpus(bench, gpus, monkeypatch, visible, setting, used):
    bench.write("nvidia-smi", '#!/bin/sh\nprintf "GPU %s: T4 (UUID: GPU-%s)\\n" 0 a 1 b 2 c\n')
    if visible:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    monkeypatch.setenv("STAND_IN_AT_ONCE", str(len(used)))
    # Two simulators share nothing in memory, like two workers' processes.
    simulators = [bench.open(**MUMAX, **setting) for _ in range(2)] * 3
    with ThreadPoolExecutor(6) as pool:
        endings = set(pool.map(lambda opened: opened.run(by=0).ending, simulators))
    assert (endings, set(gpus())) == ({Ending.MEASURED}, set(used))


def test_waiting_for_a_gpu_is_no_part_of_the_timeout_and_can_be_stopped(bench):
    opened, stop = bench.open(**MUMAX, timeout=2), threading.Event()
    with ThreadPoolExecutor() as pool, stopped_clock():  # which only a started simulator is on
        with GpuQueue(None).take(threading.Event()):
            stopped, patient = pool.submit(opened.run, stop, by=0), pool.submit(opened.run, by=0)
            stop.wait(2.1)
            stop.set()
            assert stopped.result(60).ending is Ending.RELEASED
        assert patient.result(60).ending is Ending.MEASURED


@pytest.mark.parametrize(
    ("said", "ending"),
    [
        ("CUDA_ERROR_OUT_OF_MEMORY", Ending.LOST),
        ("panic: CUFFT_ALLOC_FAILED", Ending.LOST),
        ("panic: CUDA_ERROR_LAUNCH_TIMEOUT", Ending.LOST),
        ("panic: Unknown CUresult: 46", Ending.LOST),
        ("panic: CUDA_ERROR_INVALID_VALUE", Ending.FAILED),
        ("Time step too small, check if parameters are sensible", Ending.FAILED),
    ],
)
def test_the_real_error_is_quoted_and_the_gpus_is_not_the_designs(bench, said, ending):
    bench.write("a.mx3", f'k := by\nSay("Note: Aex = 0", "Warning! Geometry", "{said}")\nExit(1)')
    outcome = bench.open(**MUMAX).run(by=0)
    assert (outcome.ending, said in outcome.reason) == (ending, True)


def test_the_magnetisation_may_be_added_to_the_table_again(bench):
    bench.write("a.mx3", "TableAdd(m)\nTableSave()\nB_ext = vector(0, by, 0)\nRun(1)")
    outputs = {"top": {"measure": "max", "of": "my"}}
    metrics = bench.open(**MUMAX, outputs=outputs, study={"map": "my > 0"}).run(by=0.01).metrics
    assert metrics["my"] == metrics["top"] == approx(math.tanh(1))


def test_the_components_of_a_vector_are_offered_and_take_values(bench):
    text = "w := 1.5\nB_ext = Vector(-20e-3, /* y */ 5e-3 , sqrt(w))\nRun(1)\n"
    more = "AnisU = vector(1, w, w)\nJ = vector(w, w, 1)\nRun(1)\nJ = vector(w, w, 2)"
    found = draft_study("mumax3", bench.write("b.mx3", text + more)).candidates
    assert {x.name: x.value for x in found if not x.why_excluded} == {
        "w": 1.5,
        "b_ext_x": -0.02,
        "b_ext_y": 0.005,
        "j_1_z": 1,
        "j_2_z": 2,
    }
    bench.write("a.mx3", text)
    opened = bench.open(**MUMAX | {"vary": "B_ext_y"})
    assert opened.simulator.defaults == {"B_ext_y": 0.005}
    assert opened.run(B_ext_y=-0.01).metrics["my"] == approx(math.tanh(-1))


@pytest.mark.parametrize(
    "name", ['sprintf("m%02d.ovf", 1)', 'sprint("m0", 1, ".ovf")', '"m{{n}}.ovf"']
)
def test_a_file_whose_name_the_script_computes_is_supplied(bench, name):
    bench.write("m01.ovf", "")
    bench.write("a.mx3", f"Run(by)\nm.LoadFile({name})")
    opened = bench.open(**MUMAX, constants={"n": "01"} if "{" in name else {})
    assert {x for x in opened.simulator.fingerprint if ".ovf" in x} == {"m01.ovf"}


def test_a_result_in_seconds_is_converted_to_a_declared_unit(bench):
    bench.write("a.mx3", "k := by\nTableSave()\nRun(1)")
    outputs = {"end": "t", "when": {"measure": "where_max", "of": "my"}}
    assert not bench.open(**MUMAX, outputs=outputs).run(by=0).units
    study = {"units": {"end": "ns", "when": "ns"}}
    outcome = bench.open(**MUMAX, outputs=outputs, study=study).run(by=0)
    assert outcome.units == {"end": "s", "when": "s"}


@pytest.mark.parametrize(("used", "ending"), [(300, Ending.FAILED), (9000, Ending.LOST)])
def test_a_mesh_that_an_idle_gpu_cannot_hold_is_the_designs_fault(bench, used, ending):
    bench.write("nvidia-smi", f'#!/bin/sh\n[ "$1" = -L ] || echo "{used}, 16384"\n')
    bench.write("a.mx3", 'k := by\nSay("panic: CUDA_ERROR_OUT_OF_MEMORY")\nExit(1)')
    outcome = bench.open(**MUMAX).run(by=0)
    assert (outcome.ending, "memory" in outcome.reason) == (ending, True)


def test_a_run_is_made_again_if_the_memory_has_just_been_freed(bench):
    bench.write("nvidia-smi", '#!/bin/sh\n[ "$1" = -L ] || echo "0, 16384"\n')
    refusal = "touch refused; echo CUDA_ERROR_OUT_OF_MEMORY >&2; exit 1"
    script = f'[ -f refused ] || {{ {refusal}; }}\nexec "$(dirname "$0")/mumax3" "$@"'
    bench.write("busy", f"#!/bin/sh\n{script}\n")
    assert bench.open(**MUMAX | {"program": "./busy"}).run(by=0).ending is Ending.MEASURED


@pytest.mark.parametrize(
    ("own", "replicates", "seed"), [("", 1, 30), ("ThermSeed(5)", 1, 5), ("ThermSeed(5)", 2, 35)]
)
def test_the_runs_seed_reaches_the_generators_that_a_script_uses(bench, own, replicates, seed):
    bench.write("a.mx3", f"By := 0.0\nB_ext = vector(0, By, 0)\nTemp = 300 * rand()\n{own}\nRun(1)")
    [metrics] = bench.open(**MUMAX, study={"replicates": replicates}).with_seeds(30, by=0)
    assert (metrics["thermseed"], metrics["randseed"]) == (seed, 30)


def test_replicates_change_each_seed_of_a_script_and_its_lines_keep_their_numbers():
    text = (
        "m = RandomMag()\next_makeGrains(4e-8, 255,\n  f(1, {{k}}), // own\n)\nm = RandomMagSeed(k)"
    )
    script = Script(text)
    assert script.filled({"k": 2}, seeding=seed_edits(script, 7, replace=True)) == (
        "m = RandomMagSeed(7)\next_makeGrains(4e-8, 255,\n  f(1, 2) + 7, // own\n)\n"
        "m = RandomMagSeed(k + 7)"
    )
