"""The multi-fidelity benchmark's problems, and how it counts."""

import pytest

from benchmarks.fidelities.cases import CASES
from benchmarks.fidelities.runs import Referee, StudyEndedError

OPTIMA = {
    "currin": [0.2167, 0],
    "park": [1, 1, 1, 1],
    "borehole": [0.15, 100, 115600, 1110, 116, 700, 1120, 12045],
    "hartmann3": [0.114614, 0.555649, 0.852547],
    "hartmann6": [0.20169, 0.150011, 0.476874, 0.275332, 0.311652, 0.6573],
}


@pytest.mark.parametrize("variant", ["", "/shifted", "/scrambled"])
@pytest.mark.parametrize("name", OPTIMA)
def test_only_a_fine_run_at_the_optimum_reaches_the_target(name, variant):
    case = CASES[name + variant]
    point = {p.name: x for p, x in zip(case.problem.parameters, OPTIMA[name], strict=True)}
    with case.open_model() as model:
        assert list(model(point, True).values()) == [pytest.approx(case.optimum, rel=1e-5)]
        referee = Referee(case, model)
        referee.simulate(case.start, True)
        referee.simulate(point, False)
        with pytest.raises(StudyEndedError):
            referee.simulate(point, True)
    assert (referee.coarse_runs, referee.fine_runs, referee.is_reached) == (1, 2, True)
