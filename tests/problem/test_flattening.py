import pytest

from simscout.problem.flattening import flatten

PRINTED = {"hot": {"gain": [2.5], "wave": [1, "2"]}, "ok": True, "big": 2**70, "huge": 10**400}


def test_what_is_no_metric_is_refused_or_skipped():
    with pytest.raises(TypeError, match=r'"hot\.wave" is of type list'):
        flatten(PRINTED)
    found = flatten(PRINTED, skip_others=True)
    assert found == {"hot.gain": 2.5, "ok": True, "big": 2.0**70, "huge": None}
    assert [type(value) for value in found.values()] == [float, bool, float, type(None)]


def test_a_list_of_numbers_is_a_metric_with_gaps():
    assert flatten({"wave": [1, None, float("inf"), 2.5]}) == {"wave": (1.0, None, None, 2.5)}
