"""One method on one fit from one start, counted at the simulator; and the two peers."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from benchmarks.calibration.cases import NIST, Case, Floats

CACHE = Path(__file__).parent / "cache"
_LARGEST_RESIDUAL = 1e100


class FitEndedError(Exception):
    """A run is within 1% of the least sum of squares, or the budget is spent."""


class Referee:
    def __init__(self, case: Case, least: float) -> None:
        self.case = case
        self.runs = 0
        self.is_solved = False
        self._least = least

    def simulate(self, values: list[float]) -> Floats:
        curve = self.case.simulate(*values)
        self.runs += 1
        self.is_solved = bool(np.square(self.case.residuals(curve)).sum() <= 1.01 * self._least)
        if self.is_solved or self.runs == self.case.budget:
            raise FitEndedError
        return curve

    def residuals(self, units: Floats) -> Floats:
        residuals = self.case.residuals(self.simulate(self.case.values(units)))
        return np.nan_to_num(residuals, nan=np.inf).clip(-_LARGEST_RESIDUAL, _LARGEST_RESIDUAL)


Search = Callable[[Referee, Floats, int], None]
"""Runs from a start in the unit cube, with a seed, until it has converged."""


def dfo_ls(referee: Referee, start: Floats, seed: int) -> None:
    import dfols

    np.random.seed(seed)
    bounds = np.zeros(len(start)), np.ones(len(start))
    dfols.solve(referee.residuals, start, bounds=bounds, maxfun=10_000, do_logging=False)


def scipy_least_squares(referee: Referee, start: Floats, seed: int) -> None:
    """A simulator's results have fewer good digits, so its differences take a longer step."""
    step = None if referee.case.name in NIST else 1e-5
    least_squares(referee.residuals, start, bounds=(0, 1), diff_step=step, gtol=1e-14)


def least_of(case: Case) -> float:
    """NIST's, or else what SciPy converges to from the values that made the data."""
    path = CACHE / "least.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    if case.least is None and case.name not in known:
        found = least_squares(
            lambda units: case.residuals(case.simulate(*case.values(units))),
            case.units(case.truth),
            bounds=(0, 1),
            diff_step=1e-5,
            ftol=1e-6,
        )
        known[case.name] = 2 * found.cost
        path.write_text(json.dumps(known, indent=1) + "\n")
    return float(case.least or known[case.name])


def count_runs(search: Search, case: Case, seed: int) -> tuple[int, bool]:
    """A method that stops early starts again from a random point, until the budget is spent."""
    referee, rng = Referee(case, least_of(case)), np.random.default_rng([seed, *case.name.encode()])
    with suppress(FitEndedError), np.errstate(all="ignore"):
        while True:
            search(referee, rng.random(len(case.ranges)), seed)
    return referee.runs, referee.is_solved


def read_cache(method: str) -> dict[tuple[str, int], tuple[int, bool]]:
    path = CACHE / f"{method}.jsonl"
    rows = map(json.loads, path.read_text().splitlines() if path.exists() else [])
    return {(name, seed): (runs, is_solved) for name, seed, runs, is_solved in rows}


def fill_in(method: str, search: Search, case: Case, starts: int) -> None:
    for seed in range(starts):
        if (case.name, seed) not in read_cache(method):
            row = json.dumps([case.name, seed, *count_runs(search, case, seed)])
            with (CACHE / f"{method}.jsonl").open("a") as file:
                print(row, file=file)
