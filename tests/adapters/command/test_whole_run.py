"""A run is judged by all that it printed and wrote, and by nothing that it did not write."""

import os
import re
import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simscout.adapters.command.printed import read_printed, read_quantities
from simscout.adapters.command.quantities import QuantityReader
from simscout.adapters.processes import output
from simscout.adapters.processes.output import find_crash_report
from simscout.problem.limits import check_metrics
from simscout.problem.trial import Ending

quick = settings(derandomize=True, max_examples=200, deadline=None, database=None)
FLOOD = "yes 'iteration 12345 residual 1.2345e-03 ........' | head -n 160000"
GOAL = {"require": ["drag <= 0.5"]}


def solver(bench, script, shell="sh", **simulator):
    bench.write("sim", f"#!/usr/bin/env {shell}\n{script}\n")
    table = {"study": GOAL, "kind": "command"} | simulator
    return bench.open(**({} if "steps" in table else {"command": "./sim {{x}}"}) | table)


@pytest.mark.parametrize("to", ["", ">&2", "> log"])
def test_the_middle_of_a_long_output_counts(bench, to):
    script = f"(echo drag = 0.0; {FLOOD}; echo drag = 9.9; echo Lift: 7 DIVERGED; {FLOOD}) {to}"
    file = {"file": "log"} if "log" in to else {}
    outputs = {"lift": file | {"pattern": r"Lift: (\S+)"}, "drag": file | {"name": "drag"}}
    check = file | {"pattern": "DIVERGED"}
    outcome = solver(bench, script, outputs=outputs, valid=check).run(x=1)
    assert outcome.metrics == {"drag": 9.9, "lift": 7}
    assert 'says "Lift: 7 DIVERGED"' in solver(bench, script, invalid=check).run(x=1).reason


def test_the_middle_of_a_long_transcript_of_ngspice_counts(bench):
    flood = bench.write("flood", f"#!/bin/sh\n{FLOOD}\n")
    bench.write("spice", f'#!/bin/sh\n"{flood}"; ngspice "$@"; "{flood}"\n')
    bench.write(
        "a.cir", "t\n.param x=1\nv1 a 0 {x}\nr1 a 0 1\n.control\nop\nprint v(a)\n.endc\n.end"
    )
    opened = bench.open(kind="ngspice", file="a.cir", program="./spice", outputs={"y": "v(a)"})
    assert opened.run(x=2).metrics["y"] == 2


def test_a_long_printed_table_is_read_to_its_end(bench):
    script = """awk 'BEGIN { print "t drag"; while (t++ < 9000) printf "%d %1999d\\n", t, t }'"""
    outputs = {"drag": {"column": "drag"}, "mean": {"measure": "mean", "of": "drag"}}
    assert solver(bench, script, outputs=outputs).run(x=1).metrics == {"drag": 9000, "mean": 4500.5}


def test_memory_does_not_grow_with_the_output(bench):
    script = f"echo drag = 1; for i in $(seq 20); do {FLOOD}; echo Lift: $i; done"
    opened = solver(bench, script, outputs={"lift": r"Lift: (\S+)"}, invalid="NaN")
    tracemalloc.start()
    try:
        assert opened.run(x=1).metrics == {"drag": 1, "lift": 20}
        assert tracemalloc.get_traced_memory()[1] < 72e6  # half of what was printed
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("script", "invalid"),
    [
        ("echo it DIVERGED", r"\bDIVERGED$"),
        ("printf DIV >&2; sleep 0.1; printf ERGED >&2", "DIVERGED"),
        (
            "echo fine > log; sleep 0.2; echo DIVERGED >> log",
            {"file": "log", "pattern": "DIVERGED"},
        ),
    ],
)
def test_invalid_text_ends_the_run_at_once(bench, script, invalid):
    end = bench.folder / "end"
    outcome = solver(bench, f"{script}; sleep 40; touch '{end}'", invalid=invalid).run(x=1)
    assert (outcome.ending, end.exists()) == (Ending.FAILED, False)
    assert "DIVERGED" in outcome.reason
    assert not bench.processes()


@pytest.mark.parametrize("invalid", ["error$", "error(?! estimate)", r"error\s*\Z", "^estimate"])
def test_half_a_line_is_not_taken_for_invalid_text(bench, invalid):
    script = "printf 'error'; sleep 0.1; printf ' '; sleep 0.1; echo estimate; echo drag = 1"
    assert solver(bench, script, invalid=invalid).run(x=1).metrics == {"drag": 1}


@quick
@given(
    st.lists(st.text("ab1\n ", max_size=9), max_size=40),
    st.sampled_from([r"a(\d)", r"^b.?$", r"(?<=a)1\n?b", r"\A.", r".\Z", "a?"]),
)
def test_a_search_in_pieces_finds_what_a_search_of_the_whole_does(pieces, pattern):
    compiled = re.compile(pattern, re.MULTILINE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(output, "_LONGEST_MATCH", 4)
        patch.setattr(output, "_CONTEXT", 2)
        found = [match[0] for match in output.find_matches(compiled, pieces)]
    assert found == [match[0] for match in compiled.finditer("".join(pieces))]


@quick
@given(st.lists(st.integers(0, 90), max_size=12))
def test_metrics_do_not_depend_on_how_the_output_was_cut(cuts):
    text = 'a = 1\n{\n "b": 2,\n "in":\n {"a": 5},\n "w": [1,\n 2]\n}\n'
    text += 'c = 3 ms\n[{"d": 4},\n{"d": 6}]\n'
    ends = [0, *sorted(cuts), len(text)]
    found = read_quantities(map(text.__getitem__, map(slice, ends, ends[1:])), QuantityReader())
    expected = {"a": 1, "b": 2, "in.a": 5, "w": (1, 2), "c": 3, "d": 6}
    assert {name: x.value for name, x in found.items()} == expected


@pytest.mark.parametrize("shell", ["dash", "bash"])
@pytest.mark.parametrize("signal", ["SEGV", "ABRT", "FPE", "KILL", "BUS", "ILL"])
def test_a_crash_inside_a_wrapper_fails_the_run(bench, shell, signal):
    script = f"ulimit -c 0; sh -c 'echo drag = 0.0; kill -{signal} $$'\necho done"
    opened = solver(bench, script, shell)
    first, second = opened.run(x=1), opened.run(x=2)
    assert (first.ending, first.reason) == (Ending.FAILED, second.reason)
    assert "a program that sim ran crashed" in first.reason


def test_a_crash_in_a_pipeline_is_known_by_the_programs_own_report(bench):
    code = "import os; print('drag = 0.0', flush=True); os.abort()"
    script = f'ulimit -c 0; {sys.executable} -X faulthandler -c "{code}" | tee log'
    assert "crashed" in solver(bench, script, "bash").run(x=1).reason


def test_a_crash_is_found_in_a_steps_file_and_a_silenced_one_is_not(bench):
    crash = "sh -c 'kill -KILL $$'"
    steps = [{"command": "./sim", "stdout": "log"}, "echo drag = 1"]
    assert "Killed" in solver(bench, f"exec 2>&1; {crash}; echo", steps=steps).run(x=1).reason
    assert solver(bench, f"{{ {crash}; }} 2>/dev/null; echo drag = 1").run(x=1).metrics


@pytest.mark.parametrize(
    "line",
    [
        "Segmentation fault (core dumped)",
        "step 40...Bus error",
        "Floating exception",
        "Abort (core dumped)",
        "Segmentation fault ",
        "[1]    Segmentation fault            ./solver",
        "run.sh: line 4: 12873 Floating point exception(core dumped) solver in",
        "run.sh: line 4:   873 Floating point exceptionsolver in",
        "run.sh: line 4: 12873 Segmentation fault: 11  solver in",
        "run.sh: line 4: 12873 Abort trap: 6           solver in",
        "bash: 13139 Segmentation fault      solver",
        "     12874 Killed                  | solver",
        "run.sh: line 1: 13047: Memory fault(coredump)",
        "zsh: segmentation fault (core dumped)  ./solver",
        "[1]    4242 illegal hardware instruction  ./solver",
        "Command terminated by signal 11",
        "Program received signal SIGSEGV: Segmentation fault - invalid memory reference.",
        "Fortran runtime error: Bad real number in item 1 of list input",
        "forrtl: severe (174): SIGSEGV, segmentation fault occurred",
        "terminate called after throwing an instance of 'std::bad_alloc'",
        "solver: mesh.c:41: refine: Assertion `n > 0' failed.",
        "*** stack smashing detected ***: terminated",
        "mpirun noticed that process rank 0 with PID 0 on node a exited on signal 11 (Segm).",
        "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES",
    ],
)
def test_the_reports_of_shells_and_runtime_libraries_are_known(line):
    assert find_crash_report(["start\n", f"{line}\nend\n"])


@pytest.mark.parametrize(
    "line",
    [
        "No Segmentation fault was seen",
        "Handler installed for: Segmentation fault",
        "Aborted steps: 0",
        "Killed 40 particles",
        "particles: 40 Killed",
        "status = Aborted",
        "deck: line 4: 12 Killed particles were skipped",
        "Floating point exception trapping is on",
        "Terminated",
        "Fortran runtime error: End of file",
        "Fortran runtime warning: An array temporary was created",
        "forrtl: warning (406): fort: (1): an array temporary was created",
    ],
)
def test_a_line_that_mentions_a_crash_is_no_report(line):
    assert not find_crash_report([f"{line}\n"])


SMALL_DISK = """
    import pathlib, subprocess, threading
    from simscout.adapters.registry import open_simulator
    from simscout.adapters.trial_runs import run_trial
    from simscout.problem.study_file import read_study
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "none", "disk"], check=True)
    fill = "head -c 9000000 /dev/zero > field 2> /dev/null"
    for script in "true", fill, f"{fill}; sleep 40; rm field", f"{fill}; exit 1":
        simulator = {"kind": "command", "command": ["sh", "-c", f"echo y = 1; {script}; true"]}
        study = read_study(dict(name="s", parameters={"x": {"values": [1]}}, simulator=simulator))
        folder, stop = pathlib.Path("disk/runs"), threading.Event()
        print(run_trial(study.problem, open_simulator(study), {"x": 1}, folder, stop).ending)
"""


def test_a_disk_that_fills_in_silence_is_the_hosts_fault(bench):
    (bench.folder / "disk").mkdir()
    if subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        assert not os.environ.get("CI"), "CI must allow `unshare -rm`"
        pytest.skip("this system does not let a user mount a small disk")
    words = ["unshare", "-rm", sys.executable, bench.write("small.py", SMALL_DISK)]
    printed = subprocess.check_output(words, cwd=bench.folder, text=True)
    assert printed.split() == ["measured", "lost", "lost", "lost"]


def test_a_write_that_failed_for_lack_of_space_spoils_a_run_that_exits_well(bench):
    script = f"{FLOOD}; head -c 1 /dev/zero 2>&1 > /dev/full; {FLOOD}; echo drag = 0.1"
    outcome = solver(bench, script).run(x=1)
    assert outcome.ending is Ending.LOST
    assert "No space left on device" in outcome.reason


IN_FILE = {"outputs": {"drag": {"file": "result.txt"}}}
ROUTES = {
    "cat": {"steps": ["./sim {{x}}", "cat result.txt"]},
    "awk": {"steps": ["./sim {{x}}", """awk '{print "drag =", 2 * $3 / 2 + 0.0}' result.txt"""]},
    "script": {"steps": ["./sim {{x}}", "./post result.txt"]},
    "stdin": {"steps": ["./sim {{x}}", {"command": "cat", "stdin": "result.txt"}]},
    "shell": {
        "command": "sh -c './sim {{x}}; grep drag result.txt'",
        "files": ["sim", "result.txt"],
    },
    "beside": {"command": "./wrapper {{x}}"},
    "listed": {"files": ["result.txt"], **IN_FILE},
    "template": {"templates": ["result.txt"], **IN_FILE},
    "appended": {
        "steps": ["./sim {{x}}", "sh -c 'echo end >> result.txt'"],
        "files": ["result.txt"],
        **IN_FILE,
    },
    "copied": {"steps": ["./sim {{x}}", "cp result.txt out"], "outputs": {"drag": {"file": "out"}}},
    "piped": {
        "steps": ["./sim {{x}}", {"command": "tail -1 result.txt", "stdout": "out"}],
        "outputs": {"drag": {"file": "out"}},
    },
}


@pytest.mark.parametrize("route", ROUTES)
def test_no_metric_comes_from_an_old_result(bench, route):
    bench.write("result.txt", "# by hand\ndrag = 0.123\n")
    bench.write("post", """#!/bin/sh\nawk 'END {print "drag =", $3 + ($3 < 0.2)}' $1""")
    wrapper = 'at=$(dirname "$0"); "$at/sim" $1; cat result.txt || cat "$at/result.txt"'
    bench.write("wrapper", f"#!/bin/sh\n{wrapper}\n")
    script = 'echo "licence checkout failed" >&2; [ $1 = 0 ] || echo "drag = $1" > result.txt'
    opened = solver(bench, script, **ROUTES[route])
    outcome = opened.run(x=0)
    assert outcome.metrics.get("drag") is None
    assert re.search(r"not write|not written|has no", outcome.reason)
    assert opened.run(x=0.4).metrics["drag"] == 0.4


def test_a_result_that_equals_the_old_one_counts_if_the_run_wrote_it(bench):
    bench.write("result.txt", "drag = 0.5\n")
    for route in "cat", "listed", "shell":
        opened = solver(bench, 'echo "drag = $1" > result.txt', **ROUTES[route])
        assert opened.run(x=0.5).metrics == {"drag": 0.5}


def test_a_file_that_one_run_wrote_is_an_old_result_in_a_run_that_did_not(bench):
    bench.write("result.txt", "1\n")
    bench.write("post", '#!/bin/sh\necho "drag = 0.$(cat "$1")"\n')
    script = "echo started > log; [ $1 = 0 ] || echo $1 > result.txt"
    opened = solver(bench, script, **ROUTES["script"])
    assert opened.run(x=4).metrics == {"drag": 0.4}
    assert "post read result.txt, which it did not write" in opened.run(x=0).reason


TRANSFORM = 'read -r tenths < result.txt; echo "drag = 0.$tenths"'


def test_an_old_result_is_known_inside_one_step_once_a_run_has_overwritten_it(bench):
    bench.write("result.txt", "1\n")
    script = f"[ $1 = 0 ] || echo $1 > result.txt; {TRANSFORM}"
    opened = solver(bench, script, files=["result.txt"])
    assert opened.run(x=4).metrics == {"drag": 0.4}
    assert "result.txt, which it did not write" in opened.run(x=0).reason
    assert opened.run(x=1).metrics == {"drag": 0.1}


def test_the_last_runs_result_is_old_however_a_script_beside_the_study_transforms_it(bench):
    script = f'cd "$(dirname "$0")"; [ $1 = 0 ] || echo 4 > result.txt; {TRANSFORM}'
    opened = solver(bench, script)
    assert [opened.run(x=x).metrics.get("drag") for x in (1, 2, 0)] == [0.4, 0.4, None]


def test_a_file_that_follows_an_option_for_output_is_a_result_from_the_first_run(bench):
    bench.write("result.txt", "1\n")
    bench.write("post", f"#!/bin/sh\n{TRANSFORM}\n")
    script = "echo started > log; [ $1 = 0 ] || echo $1 > $3"
    opened = solver(bench, script, steps=["./sim {{x}} -o result.txt", "./post"])
    assert [opened.run(x=x).metrics.get("drag") for x in (0, 4)] == [None, 0.4]


def test_a_log_or_a_cache_that_only_some_runs_write_is_no_result(bench):
    bench.write("notes.log", "old\n")
    script = '[ $1 = 0 ] || { echo $1 > notes.log; echo $1 > "$(dirname "$0")/cache.txt"; }'
    opened = solver(bench, f"{script}; echo drag = $1.5", files=["notes.log"])
    assert [opened.run(x=x).metrics["drag"] for x in (1, 2, 0)] == [1.5, 2.5, 0.5]


def test_a_result_that_an_earlier_run_left_beside_the_study_is_old(bench):
    script = 'cd "$(dirname "$0")"; [ $1 = 0 ] || echo "drag = $1" > out.txt; cat out.txt'
    opened = solver(bench, script)
    assert [opened.run(x=x).metrics for x in (0.25, 0)] == [{"drag": 0.25}, {"drag": None}]


def test_a_template_may_work_on_a_file_beside_the_study(bench):
    bench.write("data", "3\n")
    bench.write("model.awk", '{print "drag =", $1 * {{x}} }')
    steps = ["./sim {{x}}", "awk -f model.awk data"]
    assert solver(bench, "", steps=steps, templates=["model.awk"]).run(x=2).metrics == {"drag": 6}


def test_a_later_step_still_reads_an_input_beside_the_study(bench):
    bench.write("case.cfg", "2\n")
    bench.write("solve", '#!/bin/sh\necho "drag = $(( $(cat mesh) * $(cat "$1") ))"\n')
    opened = solver(bench, "echo $1 > mesh", steps=["./sim {{x}}", "./solve case.cfg"])
    assert opened.run(x=3).metrics == {"drag": 6}


def test_an_old_file_neither_makes_a_run_valid_nor_invalid(bench):
    bench.write("log", "CONVERGED\n")
    check = {"file": "log", "pattern": "CONVERGED"}
    for script in "true", "echo started >> log":
        table = {"script": f"{script}; echo drag = 1", "files": ["log"]}
        assert solver(bench, **table, valid=check).run(x=1).ending is Ending.FAILED
        assert solver(bench, **table, invalid=check).run(x=1).metrics == {"drag": 1}


@pytest.mark.parametrize(("count", "corners"), [(12_000, 0), (50_000, 0), (4000, 3)])
def test_unused_names_do_not_count_against_the_limit(bench, count, corners):
    names = f"""awk 'BEGIN {{ for (i = 0; i < {count}; i++) print "u" i " = " i }}'"""
    study = GOAL | {"corners": {f"c{n}": {"v": n} for n in range(corners)}} if corners else GOAL
    script = f"echo other = 2; {names}; echo drag = $1; {names}"
    metrics = solver(bench, script, study=study, outputs={"last": "u3999"}).run(x=0.25).metrics
    check_metrics(metrics, "trial")
    prefix = "c2." if corners else ""
    assert [metrics[prefix + name] for name in ("drag", "last")] == [0.25, 3999]


@pytest.mark.parametrize(
    "printed", ['{"drag": [1, 2, 3]}', "[1, 2, 3]", 'drag = 1\n{"drag": [1,2,3]}']
)
def test_an_array_is_named_as_the_cause(bench, printed):
    outcome = solver(bench, f"echo '{printed}'").run(x=1)
    assert outcome.metrics == {"drag": None}
    assert "drag is a list of 3 values" in outcome.reason


def test_an_array_of_one_number_or_of_objects_is_read(bench):
    assert solver(bench, "echo '[0.25]'").run(x=1).metrics == {"drag": 0.25}
    assert read_printed('[{"drag": 1}, {"drag": 2, "wave": [1, "a"]}]') == {"drag": 2}


@pytest.mark.parametrize(
    "printed", ['{"w": [1, null, 2.5]}', "w = [1, nan, 2.5]", "w = [1. nan 2.5]"]
)
def test_a_list_of_numbers_is_read(printed):
    assert read_printed(printed) == {"w": (1, None, 2.5)}


@pytest.mark.parametrize(
    "last", ['{"drag": nan}', '{"n": .5, "drag": 2}', '{"drag": 2, ', '{\n"n": -inf,\n"drag": 2\n}']
)
def test_an_earlier_line_of_json_does_not_stand_in_for_a_broken_last_one(bench, last):
    outcome = solver(bench, f"""echo '{{"drag": 0.1}}\n{last}'""").run(x=1)
    assert outcome.metrics == {"drag": None}
    assert "cut short or not valid" in outcome.reason
    assert read_printed(f'{{"drag": 0.1}}\n{last}\n{{"drag": 3}}\n')["drag"] == 3


@pytest.mark.parametrize(
    "report",
    [
        """awk '{print "drag =", $2}' result.txt""",
        """awk '{printf "drag = %.3f\\n", $2 * 1000}' < result.txt""",
        "grep cd result.txt | sed 's/cd/drag =/'",
        """y=$(cut -d ' ' -f 2 "./result.txt"); echo "drag = $y" """,
    ],
)
@pytest.mark.parametrize("beside", [False, True])
def test_an_old_result_that_a_wrapper_reformats_is_missing_in_the_first_run(bench, report, beside):
    bench.write("result.txt", "cd 0.512345\n")
    script = (
        'cd "$(dirname "$0")"\n' * beside + f'[ $1 = 0 ] || echo "cd $1" > result.txt\n{report}'
    )
    opened = solver(bench, script, files=[] if beside else ["result.txt"])
    outcome = opened.run(x=0)
    assert outcome.metrics == {"drag": None}
    assert "result.txt, which it did not write" in outcome.reason
    assert opened.run(x=0.512345).metrics["drag"] > 0.5


def test_an_old_result_that_a_wrapper_reformats_into_the_output_file_is_missing(bench):
    bench.write("result.txt", "cd 0.5\n")
    script = """false $1\nawk '{print "drag =", $2}' result.txt > out.txt"""
    opened = solver(bench, script, files=["result.txt"], outputs={"drag": {"file": "out.txt"}})
    assert opened.run(x=0).metrics == {"drag": None}


def test_a_wrapper_may_filter_an_input_file(bench):
    bench.write("air.txt", "rho 1.25\n")
    script = """rho=$(awk '{print $2}' air.txt); awk "BEGIN {print \\"drag =\\", $rho * $1}" """
    assert solver(bench, script, files=["air.txt"]).run(x=2).metrics == {"drag": 2.5}


def test_an_uncaught_python_exception_under_a_wrapper_fails_the_run(bench):
    model = bench.write("model.py", "print('drag = 0.1')\nraise RuntimeError('diverged')\n")
    outcome = solver(bench, f"{sys.executable} '{model}'; echo done").run(x=1)
    assert outcome.ending is Ending.FAILED
    assert "RuntimeError: diverged" in outcome.reason


def test_a_python_exception_that_was_caught_and_logged_is_no_crash(bench):
    logged = "try: 1 / 0\n{0}except ArithmeticError: traceback.print_exc()\n"
    start, end = "import traceback\n", "print('drag = 0.1')\n"
    inner = bench.write("inner.py", f"{start}def f():\n {logged.format(' ')}f()\n{end}")
    bench.write("top.py", start + logged.format("") + end)
    assert solver(bench, f"{sys.executable} '{inner}'").run(x=1).metrics == {"drag": 0.1}
    assert solver(bench, "", command=[sys.executable, "top.py"]).run(x=1).metrics == {"drag": 0.1}


@pytest.mark.parametrize("shell", ["bash", "dash"])
@pytest.mark.parametrize(
    "script",
    [
        "CRASH | tee log",
        "CRASH | tee log; echo done",
        "trap 'rm log' EXIT; CRASH | tee log",
        'y=$(CRASH | tail -1); echo "$y"',
        "solve() { CRASH | cat; }; solve; echo done",
    ],
)
def test_a_silent_crash_in_a_pipeline_fails_the_run(bench, shell, script):
    script = script.replace("CRASH", "sh -c 'echo drag = 0.1; kill -SEGV $$'")
    assert "crashed" in solver(bench, f"ulimit -c 0; {script}", shell).run(x=1).reason


def test_watching_pipelines_does_not_change_what_a_bash_script_does(bench, monkeypatch):
    monkeypatch.setenv("BASH_ENV", str(bench.write("modules", "own=7\n")))
    script = """set -eux; yes | head -1; false | true; a=${PIPESTATUS[0]}; (exit 3) || b=$?
        : 4; c=$_; : 5; d=$(echo $_); echo "drag = $own$a$b$c$d"; exit 2"""
    opened = solver(bench, script, "bash", exit_codes=[2], invalid="simscout_|PIPESTATUS")
    assert opened.run(x=1).metrics == {"drag": 71345}


@pytest.mark.parametrize(
    ("printed", "name", "unit"),
    [
        ("f = 1.5 nsec", "f", "nsec"),
        ("f = 1.5 NS", "f", "NS"),
        ("f = 1.5psi", "f", "psi"),
        ('{"f": {"value": 1.5, "unit": "ns"}}', "f.value", "ns"),
    ],
)
def test_a_metric_that_the_goal_does_not_use_keeps_its_unit(bench, printed, name, unit):
    outcome = solver(bench, f"echo drag = 1; echo '{printed}'").run(x=1)
    assert (outcome.metrics[name], outcome.units) == (1.5, {name: unit})
