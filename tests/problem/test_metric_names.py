"""The names that a run's metrics take in its trial."""

import pytest

from simscout.problem.metric_names import MetricNames
from simscout.problem.problem_table import read_problem
from simscout.problem.trial import RunKey

TABLE = {
    "parameters": {"x": {"low": 0, "high": 1}},
    "corners": {"hot": {"temp": 125}},
    "benches": {"ac": {}, "tran": {}},
    "require": "ac.pm >= 45",
}
REPORTS = [("ac", ["Gain", "pm", "power"]), ("tran", ["power", "slew"])]


@pytest.mark.parametrize(
    ("name", "value", "flat"),
    [
        ("Gain", 1, ["hot.Gain"]),
        ("power", 1, ["hot.ac.power"]),
        ("power", None, ["hot.ac.power"]),
        ("pm", 1, ["hot.ac.pm", "hot.pm"]),
        ("slew", None, []),
        ("slew", 1, ["hot.ac.slew"]),
        ("unheard", None, ["hot.unheard"]),
    ],
)
def test_a_metric_takes_its_benchs_name_only_where_that_is_needed(name, value, flat):
    names = MetricNames(read_problem(TABLE), REPORTS)
    assert names.flat(RunKey("ac", "hot"), {name: value}) == dict.fromkeys(flat, value)
