"""A coarse model that never works is dropped. Only the last fidelity's failures pause a study."""

import pytest

from simscout.client import StudyPausedError
from tests.server.test_runs import FIDELITIES, table

STORES = ["sqlite"]
KEYS = {"method": "auto", "fidelities": FIDELITIES, "require": "y >= 0.7"}


def work_in_rounds(study, workers, is_fine_working):
    while runs := study.ask_runs(workers):
        for run in runs:
            is_working = is_fine_working and run.fidelity == "fine"
            run.tell({"y": run.inputs["x"]}) if is_working else run.fail("no mesh")


def test_any_number_of_workers_go_on_without_a_coarse_fidelity_that_always_fails(client):
    for workers in 1, 12:
        study = client.study(table(name=f"s{workers}", budget=90, **KEYS))
        work_in_rounds(study, workers, is_fine_working=True)
        assert study.best().confirmed


def test_a_study_whose_every_fidelity_fails_pauses_and_spends_nothing(client):
    for budget in 5, 90:
        study = client.study(table(name=f"s{budget}", budget=budget, **KEYS))
        with pytest.raises(StudyPausedError, match="no mesh"):
            work_in_rounds(study, 4, is_fine_working=False)
        assert study.progress().simulations == 0
