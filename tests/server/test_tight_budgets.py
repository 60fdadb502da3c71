"""`auto` leaves `max_runs` what it takes to verify a design that passes."""

import itertools

from tests.server.test_runs import table

STORES = ["sqlite"]
PARAMETERS = {name: {"low": 0, "high": 1, "start": 0.5} for name in "abcdefghij"}
AXES = {"vdd": [1.8, 1.62, 1.98], "temp": [27, -40, 125]}
SPECS = [f"y{index} <= 1" for index in range(6)]


def simulate(run):
    """Only the start passes in the last corner."""
    is_moved = any(run.inputs[name] != 0.5 for name in PARAMETERS)
    return {f"y{index}": 0.9 + is_moved * (run.corner == "vdd3_temp3") for index in range(6)}


def test_a_start_that_passes_is_verified_and_repeated_however_few_runs_are_spare(client):
    cases = itertools.product([10, 11, 13], [1, 4], [{}, {"minimize": "a"}])
    for number, (max_runs, workers, goal) in enumerate(cases):
        keys = {"parameters": PARAMETERS, "corner_axes": AXES, "require": SPECS} | goal
        study = client.study(
            table(name=f"s{number}", method="auto", budget=50, max_runs=max_runs, **keys)
        )
        while runs := study.ask_runs(workers):
            study.tell_many((run, simulate(run)) for run in runs)
        assert study.best().confirmed, (max_runs, workers, goal)
        assert study.progress().runs <= max_runs
