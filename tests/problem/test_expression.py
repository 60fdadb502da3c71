import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simscout.problem.errors import SpecError
from simscout.problem.goals.expression import parse_expression

VALUES = {"x": 3, "y": 0.5, "lambda": 2, "in": 4, "mode": "buf", "hot.gain": 7, "gone": None}


def value(text):
    return parse_expression(text, "key").evaluate(VALUES)


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "1 + 2 * x ** 2": 19, "-x ** 2": -9, "2 ** -1": 0.5, "7 // 2 + 7 % 4": 6, "1.5k / x": 500,
        "lambda * in": 8, "hot.gain - 1": 6, "0 < y < 1 < x": True, "0 < x < 1": False,
        "x ≥ 3 AND NOT y > 1": True, "mode == 'buf'": True, '"a" if x > 5 else "b"': "b",
        "max(x, y, 1) + MIN(x, y)": 3.5, "db(10) + log10(100) + sqrt(4)": 24, "(x > 1) + True": 2,
        "round(y + 0.26, 1)": 0.8, "mode != '1 M # ('": True, "x +\n 1": 4,
    }.items(),
)  # fmt: skip
def test_it_computes_as_python_does(text, expected):
    assert value(text) == expected


@pytest.mark.parametrize(
    "text",
    ["gone + 1", "gone < 1", "not gone", "gone != 1", "x and gone", "1 if gone else 2", "x / 0",
     "log(-x)", "(-x) ** y", "9 ** 9 ** 9", "1e308 * 10", "mode * 1e9", "mode % x", "mode > 1",
     "mode != 0", "mode and x", "mode or not x", "not mode", "1 if mode else 2"],
)  # fmt: skip
def test_what_cannot_be_computed_is_missing(text):
    assert value(text) is None


def test_rounding_alone_does_not_decide_a_comparison():
    assert value("80u / 0.2u <= 400 and 0.1 + 0.2 == 0.3 and not 0.1 + 0.2 > 0.3") is True
    assert value("400.000000001 <= 400") is False


def test_logic_decides_without_a_missing_value_where_it_can():
    assert value("x > 1 or gone > 1") is True
    assert value("x < 1 and gone > 1") is False
    assert value("x if x > 1 else gone") == 3


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("x >= 45M", '"45meg" or "45m"'),
        ("x ^ 2", r'Write "\*\*"'),
        ("x = 2", 'Write "=="'),
        ("x > 1 && y > 1", 'Write "and"'),
        ("x >= 45 meg", "no space before a suffix"),
        ("sqr(x)", 'Did you mean "sqrt"'),
        ("v(out) > 1", "simulator.outputs"),
        ("sqrt(x, y)", "takes 1 arguments"),
        ("__import__('os').system('true')", "no meaning"),
        ("x[0]", "no meaning.* x_1, x_2"),
        ("(x, y)", "brackets"),
        ("", "brackets"),
        ("-" * 5000 + "x", "deeper than"),
        ("x" + "+x" * 4000, "deeper than"),
        ("x" * 10_001, "longer than"),
        ("0 < (0 < x < 1) < 1", "inside a chain"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_expressions_name_the_key_and_the_way_out(text, advice):
    with pytest.raises(SpecError, match=f"^key: .*{advice}"):
        value(text)


WORDS = [
    "x",
    "gone",
    "mode",
    "1k",
    "0",
    "'a'",
    "max",
    "if",
    "else",
    "not",
    "or",
    "**",
    *"()+-*/%<,",
]


@given(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join) | st.text(max_size=12))
def test_any_text_is_a_value_or_a_spec_error(text):
    with contextlib.suppress(SpecError):
        assert isinstance(value(text), bool | int | float | str | None)
