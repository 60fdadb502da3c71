import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simscout.adapters.command.outputs import Printed, measure, read_declared
from simscout.adapters.command.printed import read_printed
from simscout.adapters.command.quantities import QuantityReader
from simscout.adapters.values import write_value

quick = settings(derandomize=True, max_examples=200, deadline=None, database=None)


def read_column(text, name):
    declared = {name: read_declared(name, {"column": name})}
    return measure(declared, Printed([lambda: [text]]), Path("absent"), QuantityReader(), "")


@pytest.mark.parametrize(
    ("text", "metrics"),
    [
        ("gain = 20 dB\r\n  f=1.5k", {"gain": 20, "f": 1500.0}),
        ("r = 1\nr = 1e-9 (converged)", {"r": 1e-9}),
        ("a = 1, b = -2; c=3 d = .5", {"a": 1, "b": -2, "c": 3, "d": 0.5}),
        ("a = 1.0D+03\nb = 0.5-100", {"a": 1000.0, "b": 0.5e-100}),
        ("mode = BUF\nok = True\nsay = 'a = 1'", {"mode": "BUF", "ok": True, "say": "a = 1"}),
        ("\x1b[32my = 2\x1b[0m", {"y": 2}),
        ("y = 2 +/- 0.1\nz = None", {"y": 2, "z": None}),
        ("y = 1 234\nz = 1,5\nw = 1 2 3", {"y": None, "z": None, "w": None}),
        ("total time = 3\nx == 2\n# y = 1", {}),
        ('start\n{"y": 1}\n{\n "y": 2,\n "in": {"z": null}\n}\nend', {"y": 2, "in.z": None}),
        ('{"y": "12.5", "z": "n/a", "m": "low"}', {"y": 12.5, "z": None, "m": "low"}),
        ('{"wave": [' + "1,\n" * 5000 + '1], "y": 3}', {"wave": (1,) * 5001, "y": 3}),
        ('{"y": 1}\ny = 2\n{"broken": ', {"y": 2}),
        ('{"y": 2,\n "in":\n  {"y": 1}\n', {}),
    ],
)
def test_printed_metrics(text, metrics):
    assert read_printed(text) == metrics


@pytest.mark.parametrize("written", ["NaN", "-nan(ind)", "Infinity", "********", "1.#INF"])
def test_a_non_number_replaces_an_earlier_value(written):
    assert not math.isfinite(read_printed(f"y = 1\ny = {written}")["y"])


@quick
@given(st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(10**17), 10**17))
def test_a_number_comes_back_exactly(value):
    read = read_printed(f"y = {write_value(value)}")["y"]
    assert (read, type(read)) == (value, type(value))


@pytest.mark.parametrize(
    "text",
    [
        "t,drag\n0,1\n1,2.5\n",
        "t;drag\r\n0;1\r\n1;2,5\r\n;\r\n",
        "t\t DRAG \n1\t2.5\n\n",
        "# t   drag\n  1   0.25D+01\n# done\n",
        'The drag report\n\n"t","drag"\n"1","2.5"',
        "drag\n2.5",
        ",t,drag,\n,1,2.5,\n",
    ],
)
def test_a_column_is_read_however_the_table_is_laid_out(text):
    assert read_column(text, "drag").metrics["drag"] == 2.5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("t,drags\n1,2", 'Did you mean "drags"'),
        ("t,drag,u\n1,2,3\n2,4", "2 cells under a header of 3"),
        ("t,drag\n1,2,5", "3 cells"),
        ("drag,drag\n1,2", "2 columns"),
        ("t,drag\n", "no row"),
        ('t,drag\n1,"1,234"', "decimals or thousands"),
        ("t;drag\n1;1.2,3,4", "not a number"),
    ],
)
def test_a_doubtful_table_gives_a_cause_and_no_value(text, cause):
    measured = read_column(text, "drag")
    assert (measured.metrics["drag"], cause in measured.reason) == (None, True)


@quick
@given(st.text('y=,;\t "{}[]:#1.e-\n\r\0'))
def test_no_output_crashes_a_reader(text):
    assert all(isinstance(name, str) for name in read_printed(text))
    measured = read_column(text, "y")
    assert measured.metrics["y"] is not None or measured.reason
