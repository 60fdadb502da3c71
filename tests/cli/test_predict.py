import csv
import io
import math

import matplotlib.image
import numpy as np
import psutil
import pytest

from simscout.cli.predict import read_points, rounding_lines, score
from simscout.client import connect
from simscout.problem.errors import SpecError
from simscout.problem.problem_table import read_problem

MODEL = """
import math

def device(x, y):
    return {"gain": 40 - 40 * math.hypot(x, y), "mode": "on"}
"""

STUDY = """
budget = 30
seed = 1
map = "gain >= 10"
parameters.x = { low = 0, high = 1 }
parameters.y = { low = 0, high = 1 }
method = { name = "nv", classifier = "svm" }
simulator = { kind = "python", file = "model.py", function = "device" }
"""


@pytest.fixture
def shell(shell):
    shell.write("model.py", MODEL)
    shell.write("s.toml", STUDY)
    return shell


def test_a_map_run_ends_with_a_picture_and_predicts_and_scores_other_points(shell):
    shell.edit("s.toml", 'method = { name = "nv", classifier = "svm" }', "")
    server = shell.serve()
    result = shell.json("run", "s.toml")
    assert sorted(result["classes"]) == [False, True]
    assert result["fallbacks"] == 0
    assert 0 <= result["error"] < 0.1
    assert matplotlib.image.imread(shell.folder / result["files"]["picture"]).shape[1] > 1000
    assert "tensorflow" not in str(psutil.Process(server.pid).memory_maps())

    grid = [(x / 10, y / 10) for x in range(11) for y in range(11)]
    shell.write(
        "grid.csv",
        "X;Y;Label\n" + "\n".join(f"{x};{y};{int(math.hypot(x, y) <= 0.75)}" for x, y in grid),
    )
    rows = list(csv.DictReader(io.StringIO(shell.run("predict", "s", "grid.csv").stdout)))
    assert list(rows[0])[:4] == ["X", "Y", "Label", "predicted"]
    assert (rows[0]["predicted"], rows[-1]["predicted"]) == ("true", "false")
    assert all(
        float(r["p(true)"]) + float(r["p(false)"]) == pytest.approx(1, abs=1e-5) for r in rows
    )
    right = np.mean([(row["predicted"] == "true") == (row["Label"] == "1") for row in rows])
    assert shell.json("predict", "s", "grid.csv", "--score")["accuracy"] == right > 0.95
    assert (
        "Accuracy"
        in shell.run("predict", "s", "grid.csv", "--score", "--classifier", "logistic").stdout
    )
    assert (
        'Did you mean "svm"'
        in shell.run("predict", "s", "grid.csv", "--classifier", "svn", status=2).stderr
    )


def test_a_map_with_one_class_says_so_and_spends_its_budget_looking(shell):
    shell.edit("s.toml", "gain >= 10", "mode")
    assert "Only one class" in shell.run("run", "s.toml").stdout
    assert len(shell.export()) == 30


def test_a_map_of_a_continuous_value_is_refused(shell):
    shell.edit("s.toml", "gain >= 10", "gain")
    assert 'Map a threshold, as in "gain >=' in shell.run("run", "s.toml", status=1).stderr
    assert 'Map a threshold, as in "gain >=' in shell.run("check", "s.toml", status=2).stderr


def test_other_studies_say_how_unexplored_a_point_is(tmp_path):
    method = {"name": "rrcf", "region": {"x": [0, 0.1]}, "epsilon": 0.01}
    table = {
        "name": "s",
        "budget": 40,
        "seed": 1,
        "parameters": {"x": {"low": 0, "high": 1}},
        "method": method,
    }
    with connect(store=tmp_path / "s.db") as client:
        study = client.study(table)
        for trial in study:
            trial.tell({})
        points = [trial.parameters, {"X": np.float32(0.05)}, {"x": "150m"}, {"x": 1}]
        novelties = [prediction.novelty for prediction in study.predict(points)]
        with pytest.raises(SpecError, match=r"points\[0\].x: 2 is outside"):
            study.predict([{"x": 2}])
    assert 0 == novelties[0] < novelties[1] < novelties[2] < novelties[3] <= 1


PROBLEM = read_problem(
    {"parameters": {"Hy": {"low": 1, "high": 9000}, "kind": {"categories": ["lvt", "-x"]}}}
)


def test_values_between_levels_are_named(tmp_path):
    series, steps = {"low": 1, "high": 10, "series": "E12"}, {"low": 0, "high": 1, "step": 1 / 3}
    problem = read_problem({"parameters": {"r": series, "third": steps}})
    (tmp_path / "p.csv").write_text("r,third\n4.7,0.3333333\n5,1\n9,0\n")
    [line] = rounding_lines(read_points(str(tmp_path / "p.csv"), problem), problem)
    assert line.startswith("r is between its values in 2 rows")
    assert line.endswith("4.7 for 5 in line 3.")


def points(tmp_path, text):
    (tmp_path / "p.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_points(str(tmp_path / "p.csv"), PROBLEM).points


@pytest.mark.parametrize(
    "text",
    [
        "Hy,kind\n1500.5,lvt\n2,-x\n",
        "\ufeffKIND;hy;note\r\nLVT;1500,5;a, b\r\n'-x;2\r\n",
        "Sweep of Hy, by kind\n\nHy\tkind\t\n\n1.5005k\tlvt\n\t\n2e0\t-x",
        'sep=,\n, Hy , kind\n,"1,500.5", lvt\n,2,-x\n,,\n',
        "Hy;kind\r1.500,5;lvt\rHy;kind\r2,0;-x\r",
        "Hy;kind\n1 500,5;lvt\n2;-x\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_points(tmp_path, text):
    assert points(tmp_path, text) == [{"Hy": 1500.5, "kind": "lvt"}, {"Hy": 2, "kind": "-x"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Hy;kind\n1,500;lvt", 'line 2, Hy: "1,500" may mean 1.500 or 1500'),
        ("Hy,kind\n1,5,lvt", "line 2 has 3 cells under a header of 2"),
        ("Hy,kind\n\n,lvt", "line 3, Hy: the cell is empty"),
        ("Hy,kind\n9001,lvt", "line 2, Hy: 9.001k is outside the study's range"),
        ("Hy,kind\n5,svt", 'line 2, kind: "svt" is no category'),
        ("Hy_A,kind\n5,lvt", 'there is no column "Hy".*Did you mean "Hy_A"'),
        ("Hy,HY,kind\n5,6,lvt", 'there are 2 columns "Hy"'),
        ("\n", "it is empty"),
    ],
)
def test_a_doubtful_file_names_the_line_and_the_cause(tmp_path, text, message):
    with pytest.raises(SpecError, match=f"p.csv: {message}"):
        points(tmp_path, text)


def test_a_score_counts_each_class_even_one_that_was_never_predicted():
    result = score(["1", "1.0", "TRUE", "0", "2", ""], [1, 1, 0, 0, 0, 1])
    assert (result["points"], result["accuracy"]) == (5, 0.6)
    assert [list(entry.values()) for entry in result["classes"]] == [
        ["0", 1, 0, 1 / 3, 1],
        ["1", 3, 1, 1, 2 / 3],
        ["2", 1, 1, None, 0],
    ]
