"""Seeded properties of the expression and study-file parsers, and the stated limits."""

import random
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simscout.problem.errors import SpecError
from simscout.problem.goals.expression import parse_expression
from simscout.problem.problem_table import read_problem
from simscout.problem.study_file import read_study
from simscout.wire.specs import decode_spec, encode_spec

VALUES = {"a": 3.0, "lambda": -5.0}
# Each is our text and Python's. Sums and products of these are exact.
ATOMS = st.sampled_from(
    [("a", "3"), ("lambda", "(-5)"), ("2", "2"), ("0.001k", "1"), ("500m", ".5")]
)
FORMS = [
    *(f"{{}} {sign} {{}}" for sign in "+-*"),
    *("-{} + ({})", "({}) * ({})", "max({}, {})", "abs({}) - {}", "(1 if {} < {} else 2)"),
    "(2 if not {} >= 1 or {} == 2 and 1 < 2 <= 3 else 4)",
]


def combine(parts):
    return st.builds(
        lambda form, left, right: tuple(map(form.format, left, right)),
        st.sampled_from(FORMS),
        parts,
        parts,
    )


@given(st.recursive(ATOMS, combine, max_leaves=12))
def test_any_arithmetic_has_pythons_value(texts):
    ours, pythons = texts
    assert parse_expression(ours, "key").evaluate(VALUES) == eval(pythons)


FILE = """budget = 20
require = ["1 <= gain <= 2k", "w/l < 400"]
minimize = "area"
[parameters]
w = { low = "1u", high = "200u", log = true }
l = { low = 0.2, high = 2, step = 0.2, start = 1 }
n = { values = [600, "1.2k"] }
f = { categories = ["a", "b"] }
t = { bits = 8 }
[corners]
hot = { vdd = 1.62 }
[metrics]
area = "2 * w * l"
"""
WORDS = ["0", "-1", "1e400", "nan", "inf", "9" * 30, "true", '""', "[]", "{}", "1979-05-27", "\0"]


def test_a_study_file_with_any_few_words_changed_is_a_problem_or_names_its_place(tmp_path):
    rng, words = random.Random(1), re.findall(r"[\w.]+|.|\n", FILE)
    places = [index for index, word in enumerate(words) if word[0].isalnum()]
    path, read = Path(tmp_path, "s.toml"), 0
    for _ in range(1500):
        changed = list(words)
        for index in rng.sample(places, rng.choice([1, 1, 2])):
            changed[index] = rng.choice([*WORDS, words[rng.choice(places)]] + [""])
        path.write_text("".join(changed))
        try:
            problem = read_study(path).problem
        except SpecError as error:
            assert str(error).startswith(f"{path}: ")
            continue
        read += 1
        assert problem.contains(problem.middle)
        assert decode_spec(encode_spec(problem)).table == problem.table
    assert 50 < read < 1000


X = {"low": 0, "high": 1}


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"parameters": {f"x{n}": X for n in range(10_001)}}, "parameters: .* limit is 10,000"),
        ({"corners": {f"c{n}": {} for n in range(1001)}}, "corners: .* limit is 1,000"),
        ({"require": ["y > 1"] * 50_001}, "limit is 1,000,000"),
        ({"require": ["y > 1"] * 51, "corners": {f"c{n}": {} for n in range(1000)}}, "all corners"),
        ({"require": [f"y{n} > 1" for n in range(10_001)]}, "in use: .* limit is 10,000"),
        ({"minimize": "y" + " " * 10_000}, "longer than 10000"),
        ({"minimize": "y" + " * y" * 201}, "deeper than 200"),
    ],
)
def test_a_study_past_a_limit_is_refused_with_the_limit(keys, cause):
    with pytest.raises(SpecError, match=cause):
        read_problem({"parameters": {"x": X}} | keys)
