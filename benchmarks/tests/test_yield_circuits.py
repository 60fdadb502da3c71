import tomllib

import pytest

from benchmarks.yields import truth

KNOWN = tomllib.loads((truth.FOLDER / "known.toml").read_text())


@pytest.mark.parametrize("circuit", truth.CIRCUITS)
def test_the_start_is_no_solution_and_the_known_design_is_one(circuit):
    assert truth.true_yield(circuit, {}, samples=40) < 0.9
    assert truth.true_yield(circuit, KNOWN[circuit], samples=100) >= 0.95


def test_a_name_that_the_netlist_lacks_is_refused():
    with pytest.raises(RuntimeError, match="not found"):
        truth.simulate("ota", [{"typo": 1}])
