"""Studies that only estimate, through the command line, the Python client and a real server."""

import math
import random

import pytest
from scipy.special import ndtr

from simscout.client import StudyState

DIVIDER = """
A divider
.param r1=1k r2=1k vdd=2
v1 in 0 {vdd}
r1 in out {r1}
r2 out 0 {r2}
.control
op
let vout=v(out)
print vout
.endc
.end
"""
STUDY = """
seed = 1
require = "probability(vout / vdd < 0.53) >= 0.999"
estimate = ["std(vout)", "sobol(vout)"]

[variation]
r1 = { normal = { mean = "1k", sd = "2%" } }
r2 = { normal = { mean = "1k", sd = "1%" } }

[corner_axes]
vdd = [2, 4]

[simulator]
kind = "ngspice"
file = "divider.cir"
"""
NORMAL = {"normal": {"mean": 0, "sd": 1}}


def test_a_netlist_is_signed_off_in_its_corners(shell):
    shell.write("divider.cir", DIVIDER)
    shell.write("divider.toml", STUDY)
    assert "Random inputs" in shell.run("check", "divider.toml").stdout
    answer = shell.json("run", "divider.toml", "--workers", 2)
    assert answer["feasible"]
    assert answer["specs"][0]["status"] == "met"
    assert answer["runs"] == 2 * answer["simulations"] < 120
    deviations = [x["value"] for x in answer["estimates"]["std(vout)"]["corners"].values()]
    assert deviations == pytest.approx([x * math.hypot(0.02, 0.01) / 4 for x in (2, 4)], rel=0.02)
    assert answer["estimates"]["sobol(vout)"]["total"]["r1"] == pytest.approx(0.8, abs=0.02)
    assert list(shell.export("divider")[0])[2:4] == ["r1", "r2"]

    shell.edit("divider.toml", "< 0.53", "< 0.51")
    shown = shell.run("run", "divider.toml", status=3).stdout
    assert "a requirement is missed" in shown
    assert "MISSED" in shown


def test_a_netlists_own_randomness_is_sampled_by_its_seeds(shell):
    shell.write("divider.cir", DIVIDER.replace("{r2}", "{agauss(1k,10,1)}"))
    simulator = STUDY[STUDY.index("[simulator]") :]
    goal = 'require = "probability(vout > 0.9) >= 0.9"'
    shell.write("s.toml", f"seed = 1\nbudget = 20\n{goal}\n{simulator}")
    assert "at least 29 samples" in shell.run("run", "s.toml", status=2).stderr
    shell.edit("s.toml", "budget = 20", "budget = 29")
    assert shell.json("run", "s.toml")["feasible"]
    assert len({row["vout"] for row in shell.export("s")}) == 29
    shell.run("report", "s")


def test_the_last_result_counts_although_nothing_more_is_asked_for(client):
    text = "probability(x < 1)"
    study = client.study({"name": "s", "seed": 1, "budget": 200, "estimate": text})
    values = []
    for _ in range(200):
        trial = study.ask()
        values.append(random.Random(trial.seed).gauss(1, 1))
        trial.tell({"x": values[-1]})
    progress = study.progress()
    assert progress.state is StudyState.FINISHED
    assert progress.statistics[text][""].value == sum(x < 1 for x in values) / 200


def test_a_raised_budget_keeps_the_samples_and_narrows_the_interval(client):
    text, widths = "probability(x < 1)", []
    for budget in 50, 200:
        table = {"seed": 1, "budget": budget, "estimate": text, "variation": {"a": NORMAL}}
        study = client.study({"name": "s", "method": "random"} | table, revise=True)
        for trial in study:
            trial.tell({"x": trial.parameters["a"]})
        estimate = study.progress().statistics[text][""]
        assert estimate.low < ndtr(1) < estimate.high
        widths.append(estimate.high - estimate.low)
    assert study.progress().simulations == 200
    assert widths[1] < 0.6 * widths[0]
