import math

import pytest

from simscout.problem.errors import SpecError
from simscout.problem.problem_table import read_problem
from simscout.problem.space.series import SERIES
from simscout.wire.specs import decode_spec, encode_spec

UNIT = {"low": 0, "high": 1}
KIND = {"categories": ["a", "b"]}


def problem(parameters, **keys):
    return read_problem({"parameters": parameters, **keys})


def test_every_new_key_survives_the_protocol():
    own = problem(
        {
            "kind": KIND,
            "x": UNIT | {"size": 3, "increasing": True, "sum": 1.5, "start": [0.1, 0.5, 0.9]},
            "r": {"low": "1k", "high": "2k", "series": "e12", "when": "kind == 'a'"},
            "twice": {"formula": "2 * r"},
        }
    )
    sent = decode_spec(encode_spec(own))
    assert sent.table["parameters"] == own.table["parameters"]
    assert sent.parameters == own.parameters
    assert list(sent.parameter_names) == ["kind", "x_1", "x_2", "x_3", "r", "twice"]


def test_the_series_have_the_standards_values():
    assert SERIES["E6"] == (100, 150, 220, 330, 470, 680)
    assert SERIES["E12"] == (100, 120, 150, 180, 220, 270, 330, 390, 470, 560, 680, 820)
    assert SERIES["E48"][:6] == (100, 105, 110, 115, 121, 127)
    assert SERIES["E96"][-5:] == (887, 909, 931, 953, 976)
    assert SERIES["E192"][184:187] == (909, 920, 931)
    assert all(len(set(values)) == int(name[1:]) for name, values in SERIES.items())


def test_a_series_includes_both_ends_and_its_values_are_as_printed():
    [r] = problem({"r": {"low": "4.7n", "high": "15n", "series": "E6"}}).parameters
    assert r.levels == (4.7e-9, 6.8e-9, 1e-8, 1.5e-8)
    [r] = problem({"r": {"low": "1k", "high": "100k", "series": "E96"}}).parameters
    assert r.size == 193


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("sum(t)", 6),
        ("sum(T * w) + t_1", 15),
        ("max(t) - min(t)", 2),
        ("mean(t)", 2),
        ("sum(t > 1)", 2),
        ("sum((t - mean(t))**2)", 2),
        ("hypot(t)", math.sqrt(14)),
        ("sum(mask)", 3),
        ("sum(t_1, t_3)", 4),
    ],
)
def test_functions_run_over_a_vectors_elements(text, value):
    vector = {"size": 3, "low": 0, "high": 5}
    own = problem({"t": vector, "w": vector, "mask": {"bits": 4}}, metrics={"m": text})
    point = own.read_point({"t": [1, 2, 3], "W": (1, 2, 3), "mask": "1101"}, "point")
    assert own.scope.values(point, {})["m"] == pytest.approx(value)
    assert not own.varies_seeds


def test_a_long_flat_sum_is_not_too_deep():
    text = " + ".join(f"x_{i} - 1" for i in range(1, 701))
    own = problem({"x": UNIT | {"size": 700}}, minimize=text)
    assert own.objectives[0].cost.evaluate(own.middle) == -350


def test_an_inactive_parameter_rests_at_its_start_or_in_mid_range():
    when = {"when": "kind == 'a'"}
    own = problem({"kind": KIND, "x": UNIT | when | {"start": 0.2}, "y": UNIT | when})
    assert own.read_point({"kind": "b", "x": 0.9}, "p") == {"kind": "b", "x": 0.2, "y": 0.5}
    with pytest.raises(SpecError, match='no value for "y"'):
        own.read_point({"kind": "a", "x": 0.9}, "p")


def test_conditions_nest():
    own = problem(
        {
            "x": UNIT | {"when": "inner == 'a' or other > 0.9"},
            "inner": KIND | {"when": "outer == 'a'", "start": "a"},
            "outer": KIND,
            "other": UNIT,
        }
    )
    point = {"outer": "b", "inner": "a", "other": 0, "x": 0}
    assert set(own.relations.inactive(point)) == {"inner", "x"}
    assert own.relations.inactive(point | {"other": 1}) == ["inner"]
    assert not own.relations.inactive(point | {"outer": "a"})


def test_a_rule_on_inactive_parameters_alone_does_not_apply():
    own = problem({"kind": KIND, "x": UNIT | {"when": "kind == 'a'"}}, require="x < 0.1")
    assert own.allows({"kind": "b", "x": 0.5})
    assert not own.allows({"kind": "a", "x": 0.5})


def test_formulas_read_one_another_and_keep_whole_numbers_whole():
    own = problem(
        {
            "half": {"formula": "total / 2"},
            "total": {"formula": "2 * n + spare"},
            "n": {"low": 0, "high": 9, "step": 1},
            "each": {"formula": "1 / n"},
        },
        metrics={"spare": "2"},
    )
    point = own.read_point({"n": 4, "total": 99}, "p")
    assert point == {"n": 4, "total": 10, "half": 5, "each": 0.25}
    assert (type(point["total"]), type(point["half"])) == (int, float)
    assert not own.allows(own.read_point({"n": 0}, "p"))


def test_another_formula_is_another_shape():
    first, second = (problem({"x": UNIT, "y": {"formula": text}}) for text in ("x + 1", "x + 2"))
    assert not second.extends(first)


def test_an_equality_forgives_rounding_and_no_more():
    own = problem({"a": UNIT, "b": UNIT, "c": UNIT}, require="a + b - c == 0")
    assert own.allows({"a": 0.1, "b": 0.2, "c": 0.3 + 1e-12})
    assert not own.allows({"a": 0.1, "b": 0.2, "c": 0.3 + 1e-8})
    whole = {"low": 0, "high": 10**12, "step": 1}
    own = problem({"m": whole, "n": whole}, require="m + n == 1e12")
    assert not own.allows({"m": 10**12, "n": 1})


def test_a_rule_on_parameters_is_no_goal():
    assert not problem({"a": UNIT, "b": UNIT}, require="a < b").has_goal
    assert problem({"a": UNIT, "b": UNIT}, require="a < b and y > 1").ends_when_feasible


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"x": UNIT | {"size": 2}, "X_1": UNIT}, "one name"),
        ({"x": UNIT | {"sum": 1}}, "a `size`"),
        ({"x": KIND | {"size": 2, "increasing": True}}, "need numbers"),
        ({"x": UNIT | {"size": 3, "sum": 4}}, "between 0 and 3"),
        ({"x": {"size": 3, "values": [1, 2], "increasing": True}}, "cannot increase"),
        ({"x": UNIT | {"size": 3, "start": [1]}}, "a list of 3"),
        ({"x": {"bits": 2, "size": 2}}, "no vector"),
        ({"x": UNIT | {"size": 6000}, "y": UNIT | {"size": 6000}}, "limit is 10,000"),
        ({"x": UNIT | {"size": 1001, "sum": 1}}, "limit is 1,000"),
        ({"x": {"low": 1, "high": 9, "series": "E7"}}, "E6"),
        ({"x": UNIT | {"series": "E6"}}, "positive range"),
        ({"x": {"low": 1.1, "high": 1.2, "series": "E6"}}, "no value from"),
        ({"x": UNIT | {"when": "kind == 'A'"}, "kind": KIND}, "no value of kind"),
        ({"x": UNIT | {"when": "knd == 'a'"}, "kind": KIND}, 'Did you mean "kind"'),
        ({"x": UNIT | {"when": "kind == a"}, "kind": KIND}, "write 'a' in quotes"),
        ({"x": UNIT | {"when": "y + 1"}, "y": UNIT}, "no condition"),
        ({"x": UNIT | {"when": "y > 0"}, "y": UNIT | {"when": "x > 0"}}, "depends on itself"),
        ({"x": UNIT, "y": {"formula": "gain * x"}}, r"parameters.y.formula: .gain. is no param"),
        ({"x": UNIT, "y": {"formula": "y + x"}}, "defined by itself"),
        ({"x": UNIT, "y": UNIT | {"formula": "x"}}, "takes no"),
        ({"y": {"formula": "1"}}, "nothing may vary"),
        ({"x": UNIT | {"size": 2}, "y": {"formula": "2 * x"}}, r"Write sum\(x\)"),
        (
            {"x": UNIT | {"size": 2}, "z": UNIT | {"size": 3}, "y": {"formula": "sum(x * z)"}},
            "differ in size",
        ),
    ],
)
def test_a_bad_declaration_is_refused_with_its_cause(parameters, cause):
    with pytest.raises(SpecError, match=cause):
        problem(parameters)
