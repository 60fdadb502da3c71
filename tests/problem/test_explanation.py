import pytest
from hypothesis import given
from hypothesis import strategies as st

from simscout.problem.explanation import moved_bound, with_bounds


@pytest.mark.parametrize(
    ("spec", "bounds", "eased"),
    [
        ("gain>=60", {(-1, 60): 58.5}, "gain>=58.5"),
        ("45meg < ugf", {(-1, 45e6): 40e6}, "40meg <= ugf"),
        ("-3m <= v2 <= 3m", {(-1, -3e-3): -4e-3, (1, 3e-3): 5e-3}, "-4m <= v2 <= 5m"),
        ("2 * x2 <= 2 and y > 1", {(1, 2): 3.0, (-1, 1): 0.5}, "2 * x2 <= 3 and y >= 0.5"),
        ("x<2 and y < 3 and z < 9", {(1, 2): 3.0, (1, 3): 4.0}, "x<=3 and y <= 4 and z < 9"),
        ("probability(x <= 0.9) >= 0.9", {(-1, 0.9): 0.8}, "probability(x <= 0.9) >= 0.8"),
        ("quantile(x, 0.9) <= 0.9", {(1, 0.9): 1.0}, "quantile(x, 0.9) <= 1"),
        ("x >= 2 and 2 >= y", {(1, 2): 3.0}, "x >= 2 and 3 >= y"),
        ("x <= 2 * 3", {(1, 6): 7.0}, ""),
        ("x <= 2 and y <= 2", {(1, 2): 3.0}, ""),
    ],
)
def test_a_spec_gets_its_new_bounds_only_where_they_are_plain(spec, bounds, eased):
    assert with_bounds(spec, bounds) == eased


@given(st.floats(-1e3, 1e3), st.floats(1e-3, 1e3), st.sampled_from([-1, 1]))
def test_a_bound_moves_at_least_as_far_as_asked_and_at_most_a_tenth_more(bound, size, sign):
    assert 0.999999 <= (moved_bound(bound, sign * size) - bound) / (sign * size) <= 1.100001
