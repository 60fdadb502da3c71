import sys

import pytest

from simscout.adapters.simulator import SimulatorBrokenError
from simscout.problem.trial import Ending

ECHO = """
    import json, sys, helper
    given = json.load(open("parameters.json"))
    print(json.dumps({"argument": sys.argv[1], "json": given["x"], "helper": helper.N}))
"""


def command(bench, words, **more):
    return bench.open(kind="command", command=words, **more)


def test_a_script_beside_the_study_runs_with_its_modules_and_exact_values(bench):
    bench.write("model.py", ECHO)
    bench.write("helper.py", "N = 7")
    opened = command(bench, f"'{sys.executable}' model.py {{{{ X }}}}")
    assert opened.run(x=0.1 + 0.2).metrics == {
        "argument": 0.1 + 0.2,
        "json": 0.1 + 0.2,
        "helper": 7,
    }
    assert set(opened.simulator.fingerprint) == {"kind", "command", "model.py", "helper.py"}


def test_text_arrives_as_one_word_and_never_as_code(bench):
    bench.write("solver", '#!/bin/sh\necho "words = $#"; printf %s "$1" > seen\n')
    text = "a b; $(touch made) {{x}}"
    study = {"parameters": {"name": {"categories": [text]}}}
    folder = bench.folder / "runs"
    opened = command(bench, "./solver {{name}}", study=study)
    assert opened.run(folder=folder, keep=True, x=1, name=text).metrics == {"words": 1}
    assert (folder / "run" / "seen").read_text() == text
    message = bench.refusal(study=study, kind="command", command="sh -c 'echo {{name}}'")
    assert "parameters.name" in message
    assert "shell code" in message
    in_shell = command(bench, "sh -c 'echo y = {{x}}'").run(x="1; echo z = 2")
    assert in_shell.ending is Ending.FAILED


def test_templates_keep_their_bytes_and_become_the_design(bench):
    template = bench.folder / "in.dat"
    template.write_bytes(b"! 27\xb0C {{1, 2}}\r\ny = {{x}}\r\n")
    opened = command(bench, "cat in.dat", templates=["in.dat"])
    assert opened.run(x=1e-15).metrics == {"y": 1e-15}
    design = opened.simulator.write_design({"x": 2.5}, bench.folder / "in")
    assert design.name == "in-2.dat"
    assert design.read_bytes() == b"! 27\xb0C {{1, 2}}\r\ny = 2.5\r\n"


def test_a_data_file_in_the_command_is_copied_and_an_old_result_is_not(bench):
    data = bench.write("data.txt", "y = 4\n")
    bench.write("out.csv", "z\n1\n")
    bench.write("solver", '#!/bin/sh\ncat "${1#--in=}"; echo spoilt > data.txt\n')
    outputs = {"z": {"file": "out.csv", "column": "z"}}
    opened = command(bench, "solver --in=data.txt out.csv", outputs=outputs, study={"map": "z"})
    outcome = opened.run(x=1)
    assert outcome.metrics == {"y": 4, "z": None}
    assert outcome.reason == "no value for z: out.csv was not written"
    assert data.read_text() == "y = 4\n"


def test_outputs_come_from_names_patterns_columns_and_files(bench):
    bench.write(
        "solver",
        """
        #!/bin/sh
        echo 'v(out) = 2'; echo 'Drag: 9'; echo 'Drag: 1.5D-01 N'; echo 'took 3 s' >&2
        printf 't,Lift\\n0,1\\n1,8\\n' > forces-17.csv
        echo '{"mesh": {"cells": 40}, "mass": 6.5}' > r.json
        """,
    )
    outputs = {
        "vout": "v(out)",
        "drag": r"Drag: (\S+)",
        "seconds": {"pattern": r"took (\d+)"},
        "lift": {"file": "forces-*.csv", "column": "lift"},
        "cells": {"file": "r.json", "name": "mesh.cells"},
        "mass": {"file": "r.json"},
    }
    metrics = command(bench, "./solver", outputs=outputs).run(x=1).metrics
    assert [metrics[name] for name in outputs] == [2, 0.15, 3, 8, 40, 6.5]


def test_a_bare_number_is_the_metric_that_the_study_uses(bench):
    assert command(bench, "echo {{x}}", study={"minimize": "f"}).run(x=0.5).metrics == {"f": 0.5}


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo y = 1; echo 'Error: no mesh' >&2; echo bye >&2; exit 3", "status 3: Error: no mesh"),
        ("echo y = 1; kill -9 $$", "solver was killed (Killed)"),
        ("echo done", "solver printed no metrics"),
    ],
)
def test_a_bad_ending_fails_the_run_with_the_real_error(bench, script, reason):
    bench.write("solver", f"#!/bin/sh\n{script}\n")
    outcome = command(bench, "./solver").run(x=1)
    assert outcome.ending is Ending.FAILED
    assert reason in outcome.reason


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"command": "echo {{widht}}"}, 'Did you mean "width"?'),
        ({"command": "cat in", "templates": ["in"]}, 'templates[0]: in has the field "v", but'),
        ({"command": "echo 1 > out"}, '">" needs a shell'),
        ({"command": "echo 'open"}, "no closing quotation"),
        ({"command": ""}, "start with the name of a program"),
        ({"command": "true", "outputs": {"y": r"y: \S+"}}, "outputs.y: the pattern has 0 groups"),
        ({"command": "true", "outputs": {"y": "(y"}}, "outputs.y: not a regular expression"),
        ({"command": "true", "outputs": {"y": {"file": "../o"}}}, "not inside the run's folder"),
    ],
)
def test_a_bad_command_is_refused(bench, table, message):
    bench.write("in", "{{v}}")
    study = {"corners": {"a": {"v": 1}, "b": {}}}
    assert message in bench.refusal("width", study, kind="command", **table)


def test_a_program_that_cannot_start_breaks_the_simulator(bench):
    with pytest.raises(SimulatorBrokenError, match="not on PATH"):
        command(bench, "no-such-solver")
    solver = bench.write("solver", "echo y = 1")
    with pytest.raises(SimulatorBrokenError, match="chmod"):
        command(bench, "./solver")
    solver.chmod(0o755)
    outcome = command(bench, "./solver").run(x=1)
    assert outcome.ending is Ending.BROKEN
    assert "#!/bin/sh" in outcome.reason


def test_a_result_that_a_run_by_hand_left_in_a_supplied_folder_is_not_read(bench):
    bench.write("case/out.txt", "y = 1\n")
    table = {"kind": "command", "command": "true", "outputs": {"y": {"file": "case/out.txt"}}}
    assert bench.open(**table, files=["case"]).run(x=1).metrics == {"y": None}
    assert bench.open(**table, files=["case/out.txt"]).run(x=1).metrics == {"y": None}


@pytest.mark.parametrize(
    ("command", "template"),
    [
        ("sh job.sh", "job.sh"),
        ("python3 job.py", "job.py"),
        ("./job", "job"),
        ("""python3 -c 'print("{{name}}")'""", "job.dat"),
        ("sh -c 'cat {{name}}.py'", "job.dat"),
        ("""perl -le 'print "{{name}}"'""", "job.dat"),
        ("""awk -v a=1 'BEGIN {print "{{name}}"}'""", "job.dat"),
    ],
)
def test_text_cannot_become_code_in_a_script(bench, command, template):
    bench.write(template, "#!/bin/sh\n" * (template == "job") + 'echo "{{name}}"\n')
    table = {"kind": "command", "command": command, "templates": [template]}
    assert "could be read as" in bench.refusal(**table, constants={"name": 'a"; b "'})


@pytest.mark.parametrize("field", ["{x}", "${x}", "{ X }"])
def test_a_field_with_single_braces_is_refused(bench, field):
    bench.write("in.dat", f"width {field}\n")
    refusal = bench.refusal(kind="command", command="cat in.dat", templates=["in.dat"])
    assert "Write {{x}}" in refusal
    bench.write("in.dat", f"set x {{{{x}}}}\nwidth {field}\n")
    bench.open(kind="command", command="cat in.dat", templates=["in.dat"])


def test_a_utf16_template_is_refused(bench):
    (bench.folder / "in.dat").write_text("width {{x}}\n", "utf-16")
    assert "UTF-16" in bench.refusal(kind="command", command="cat in.dat", templates=["in.dat"])


@pytest.mark.parametrize(
    ("command", "text"),
    [("sh job.sh", "Si 100, 5 µm"), ("sh other.sh -corner {{name}}", "a & b")],
)
def test_a_label_in_quotes_or_a_scripts_own_argument_is_no_code(bench, command, text):
    bench.write("job.sh", 'printf %s "{{name}}" > seen; echo 1\n')
    bench.write("other.sh", 'printf %s "$2" > seen; echo 1\n')
    table = {"command": command, "templates": ["job.sh"] * ("job" in command)}
    opened = bench.open(kind="command", **table, constants={"name": text})
    opened.run(folder=bench.folder / "runs", keep=True, x=1)
    assert (bench.folder / "runs/run/seen").read_text() == text


def test_a_label_needs_quotes_in_each_of_its_fields(bench):
    bench.write("job.sh", 'echo "{{name}}" "a"{{name}}"b"\n')
    table = {"kind": "command", "command": "sh job.sh", "templates": ["job.sh"]}
    assert "could be read as" in bench.refusal(**table, constants={"name": "a b"})


def test_a_linked_subfolder_is_supplied_and_watched(bench):
    bench.write("shared/deep/y.txt", "y 2\n")
    (bench.folder / "case").mkdir()
    (bench.folder / "case/mesh").symlink_to("../shared")
    table = {"kind": "command", "command": "sh -c 'sed s/y/y=/ case/*/*/y.txt'", "files": ["case"]}
    opened = bench.open(**table)
    assert opened.run(x=1).metrics == {"y": 2}
    assert "case/mesh/deep/y.txt" in opened.simulator.fingerprint
    (bench.folder / "shared/deep/back").symlink_to("../../case")
    assert "case/mesh/deep/back" in bench.refusal(**table)


@pytest.mark.parametrize("program", ["./solve.bat", "solve"])
def test_on_windows_text_that_a_batch_file_would_run_is_refused(bench, monkeypatch, program):
    bench.write("solve.bat", "#!/bin/sh")
    monkeypatch.setattr("sys.platform", "win32")
    monkeypatch.setattr("shutil.which", lambda name: str(bench.folder / "solve.bat"))
    keys = {"kind": "command", "command": program + " '{{t}}'", "constants": {"t": "a&b"}}
    assert "constants.t: 'a&b'" in bench.refusal("x", **keys)
