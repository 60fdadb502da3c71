import shlex

from simscout.cli.explain import _as_arguments
from simscout.cli.shared.points import read_values
from simscout.problem.problem_table import read_problem


def test_it_says_which_spec_to_ease_and_the_eased_study_is_then_feasible(rc):
    rc.edit("rc.toml", "bw >= 100k", "bw >= 50meg")
    rc.serve()  # so that the model's library is loaded once
    assert "`simscout explain` says" in rc.run("run", "rc.toml", status=3).stdout
    text = " ".join(rc.run("explain").stdout.split())
    assert "Blocked by: bw >= 50meg The least easing" in text
    assert "-1.00%" in text  # the bandwidth goes as 1 / r
    eased = rc.json("explain")["easings"][0]
    rc.edit("rc.toml", "bw >= 50meg", eased["specs"][0]["eased"])
    rc.run("run", "rc.toml", "--budget", 4, status=3)
    rc.run("verify", "rc.toml", *(f"{name}={x}" for name, x in eased["parameters"].items()))
    assert rc.json("best")["feasible"]


def test_the_design_that_it_suggests_is_written_as_verify_reads_it():
    parameters = {"a": {"low": 0, "high": 1}, "kind": {"categories": ["p q", "r"]}}
    problem = read_problem({"parameters": parameters | {"twice": {"formula": "2 * a"}}})
    point = {"a": 1 / 3, "kind": "p q", "twice": 2 / 3}
    words = shlex.split(_as_arguments(problem, point))
    assert problem.read_point(read_values(problem, words), "point") == point
