import pytest

from simscout.client import StudyPausedError
from simscout.problem.parts import parse_parts

PARTS = {"R": {"terminals": 2, "low": 1, "high": 9}}
NETWORK = {"nodes": 5, "max_parts": 6, "fixed": ["in", "out", "0"], "parts": PARTS}
STUDY = {"name": "s", "seed": 1, "parameters": {"f": {"network": NETWORK}}, "minimize": "y"}


def test_networks_that_cannot_be_simulated_do_not_pause_the_study(client):
    study = client.study(STUDY | {"budget": 100, "method": "nsga2"})
    for trial in study:
        if trial.id <= 40:
            trial.fail("singular matrix")
        else:
            trial.tell({"y": len(parse_parts(trial.parameters["f"])) if trial.id > 80 else None})
    trials = study.trials()
    assert study.progress().simulations == 100
    assert (trials[0].state, trials[0].reason) == ("failed", "singular matrix")
    assert study.best().metrics["f.parts"] == study.best().metrics["y"]


def test_a_simulator_that_never_works_still_pauses_it(client):
    study = client.study(STUDY | {"budget": 1000})
    with pytest.raises(StudyPausedError, match="no licence"):
        for trial in study:
            trial.fail("no licence")
    assert (len(study.trials()), study.progress().simulations) == (200, 0)
