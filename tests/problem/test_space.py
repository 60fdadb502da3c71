import pytest
from hypothesis import given
from hypothesis import strategies as st

from simscout.problem.space.parameters import bound_reached, read_parameters

KINDS = [
    {"low": -1e12, "high": 3e12},
    {"low": 1e9, "high": 1e9 + 1e-3},
    {"low": "1f", "high": "1T", "log": True},
    {"low": 0.2e-6, "high": 2e-6, "step": 0.2e-6},
    {"low": 0, "high": 1, "step": 0.3},
    {"low": 1, "high": 1000, "step": 1, "log": True},
    {"low": 5, "high": 5},
    {"values": ["1.2k", 600]},
    {"categories": ["lvt", "hvt", "svt"]},
]


def parameter(table):
    return read_parameters({"x": table})["x"].parameters[0]


@given(st.sampled_from(KINDS), st.floats(-0.5, 1.5))
def test_every_position_is_a_legal_value_that_maps_back(table, unit):
    kind = parameter(table)
    value = kind.from_unit(unit)
    assert kind.contains(value)
    assert 0 <= kind.to_unit(value) <= 1
    again = kind.from_unit(kind.to_unit(value))
    assert again == (value if kind.size else pytest.approx(value, rel=1e-11))


def test_steps_are_the_decimals_that_a_person_would_write():
    kind = parameter({"low": "1u", "high": "2.2u", "step": "0.2u"})
    levels = [kind.level(index) for index in range(kind.size)]
    assert levels == [1e-6, 1.2e-6, 1.4e-6, 1.6e-6, 1.8e-6, 2e-6, 2.2e-6]


def test_integers_in_give_integers_out():
    assert type(parameter({"low": 1, "high": 16, "step": 1}).from_unit(0.4)) is int
    assert type(parameter({"low": 1, "high": 16}).from_unit(0.0)) is float


def test_the_end_levels_are_as_likely_as_the_others():
    kind = parameter({"low": 1, "high": 4, "step": 1})
    values = [kind.from_unit((index + 0.5) / 400) for index in range(400)]
    assert [values.count(level) for level in (1, 2, 3, 4)] == [100] * 4


def test_a_log_range_is_halved_at_its_geometric_mean():
    assert parameter({"low": 10, "high": "100k", "log": True}).from_unit(0.5) == 1000


def test_bounds_are_noticed_for_ordered_parameters_only():
    width = parameter({"low": 0, "high": 10})
    assert [bound_reached(width, x) for x in (0.05, 5, 10)] == ["low", None, "high"]
    assert bound_reached(parameter({"values": [1, 2, 3]}), 3) == "high"
    assert bound_reached(parameter({"categories": ["a", "b"]}), "a") is None
