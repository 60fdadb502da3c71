from pathlib import Path

import pytest

from benchmarks.calibration import own_method, runs
from benchmarks.calibration.cases import HELD_OUT, NAMES, load


def test_a_third_of_the_fits_is_held_out():
    assert 3 * len(HELD_OUT) == len(NAMES)


@pytest.mark.parametrize("name", ["diode", "transistor"])
def test_auto_fits_a_device_in_fewer_runs_than_either_peer(name):
    count, is_solved = runs.count_runs(own_method.auto, load(name, Path()), 0)
    assert is_solved
    assert count < min(runs.read_cache(peer)[name, 0][0] for peer in ("dfo-ls", "scipy"))
