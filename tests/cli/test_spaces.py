"""Vectors, series, `when` and `formula`, from the study file to the simulator and the exports."""

import csv
import io
import json

import pytest

from simscout.client import connect

PARAMETERS = """
[parameters]
kind = { categories = ["plain", "damped"] }
f = { size = 3, low = 0.05, high = 0.8, sum = 1 }
r = { low = "1k", high = "10k", series = "E12", start = "4.7k", when = "kind == 'damped'" }
inner = { low = 1, high = 10 }
outer = { low = 1, high = 10 }
wall = { formula = "outer - inner" }
"""
STUDY = f"""
name = "s"
budget = 12
seed = 1
require = ["wall > 0"]
method = "lhs"
simulator = {{ kind = "python", file = "model.py", function = "simulate" }}
{PARAMETERS}"""
MODEL = """
def simulate(kind, f, r, wall):
    return {"first": f[0], "total": sum(f), "seen_r": r, "seen_wall": wall}
"""


def rows_of(shell, *words):
    return list(csv.DictReader(io.StringIO(shell.run(*words).stdout)))


def test_a_survey_is_exported_imported_queued_and_reported(shell):
    shell.write("s.toml", STUDY)
    shell.write("model.py", MODEL)
    assert json.loads(shell.run("run", "s.toml", "--json").stdout)["simulations"] == 12
    exported = shell.run("export", "s").stdout
    rows = list(csv.DictReader(io.StringIO(exported)))
    assert list(rows[0])[2:10] == ["kind", "f_1", "f_2", "f_3", "r", "inner", "outer", "wall"]
    assert {row["kind"] for row in rows} == {"plain", "damped"}
    for row in rows:
        assert (row["first"], row["seen_wall"]) == (row["f_1"], row["wall"])
        assert float(row["total"]) == pytest.approx(1, abs=1e-9)
        assert float(row["wall"]) == float(row["outer"]) - float(row["inner"]) > 0
        is_active = row["kind"] == "damped"
        assert (row["r"], row["seen_r"]) == ((row["seen_r"],) * 2 if is_active else ("", "4700.0"))

    shell.write("t.toml", STUDY.replace('"s"', '"t"'))
    shell.write("old.csv", exported + exported.splitlines()[-1])
    imported = shell.run("import", "t.toml", "old.csv")
    assert "Imported 12 results. Skipped 1 duplicate." in imported.stdout
    assert "several rows" not in imported.stdout + imported.stderr
    assert rows_of(shell, "export", "t") == rows

    plain = next(row["trial"] for row in rows if row["kind"] == "plain")
    assert "has that point already" in shell.run("queue", "s", "--like", plain, "r=1k").stdout
    refused = shell.run("queue", "s", "--like", plain, "f=0.2,0.3,0.4", status=2)
    assert "it breaks sum(f) == 1" in refused.stderr


def test_a_netlist_takes_elements_and_a_formula_but_not_what_only_feeds_it(shell):
    netlist = "A divider\n.param r_1=1k r_2=1k supply=1\nv1 in 0 {supply}\nr1 in out {r_1}\n"
    shell.write("d.cir", netlist + "r2 out 0 {r_2}\n.control\nop\nlet y=v(out)\nprint y\n.endc\n")
    study = """
        minimize = "y"
        simulator = { kind = "ngspice", file = "d.cir" }
        [parameters]
        r = { size = 2, low = "1k", high = "9k", series = "E24", start = ["1k", "3k"] }
        cells = { low = 1, high = 4, step = 1, start = 4 }
        supply = { formula = "1.5 * cells" }
        """
    shell.write("d.toml", study)
    assert "4.5" in shell.run("check", "d.toml").stdout


CHOOSING = """
minimize = "y"
simulator = { kind = "python", file = "model.py", function = "simulate" }
[parameters]
pick = { size = 5, values = [0, 1], sum = 2 }
f = { size = 3, low = 0, high = 1, sum = 1, start = 0.33 }
x = { size = 3, low = 0, high = 1, increasing = true, start = 0.5 }
"""
STRICT_MODEL = """
def simulate(pick, f, x):
    assert sum(pick) == 2 and abs(sum(f) - 1) < 1e-9 and x[0] < x[1] < x[2]
    return {"y": 1}
"""


def test_check_simulates_only_a_design_that_meets_the_rules(shell):
    shell.write("model.py", STRICT_MODEL)
    shell.write("s.toml", CHOOSING)
    checked = shell.run("check", "s.toml").stdout
    assert "breaks sum(pick) == 2; sum(f) == 1; x is increasing" in checked
    assert "MISSED" not in checked


def test_check_names_rules_that_no_design_meets(shell):
    shell.write("model.py", "def simulate(pick):\n    return 1\n")
    shell.write("s.toml", 'require = "pick_1 + pick_2 == 3"' + CHOOSING.partition("\nf =")[0])
    assert "meets pick_1 + pick_2 == 3" in shell.run("check", "s.toml", status=2).stderr


def test_python_programs_get_and_give_lists(tmp_path):
    parameters = {"t": {"size": 2, "low": 0, "high": 1}, "area": {"formula": "t_1 * t_2"}}
    with connect(store=tmp_path / "store.db") as client:
        table = {"name": "s", "budget": 2, "parameters": parameters, "minimize": "y"}
        study = client.study(table | {"deterministic": True, "method": "random"})
        study.queue([{"t": [0.5, 0.25]}])
        study.add_results([({"t": (1, 1)}, {"y": 9})])
        trial = next(iter(study))
        assert trial.parameters == {"t": [0.5, 0.25], "area": 0.125}
        assert trial.parameters["t_2"] == 0.25
        trial.tell({"y": 1})
        assert study.best().parameters["t"] == [0.5, 0.25]
