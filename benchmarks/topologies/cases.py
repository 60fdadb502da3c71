"""The sets of specs, and the referee that simulates and counts for every method."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from simscout.adapters.registry import open_simulator
from simscout.adapters.trial_runs import run_trial
from simscout.problem.assessment import Assessment, assess
from simscout.problem.problem import Problem
from simscout.problem.problem_table import read_problem
from simscout.problem.study_file import read_study, read_toml
from simscout.problem.trial import Ending, Metrics, Point

FOLDER = Path(__file__).parent
BUDGET = 120
Simulate = Callable[[Point], Metrics | None]
_FILE = read_toml(FOLDER / "amplifier.toml")
TOPOLOGIES = _FILE["parameters"]["topology"]["categories"]
OWNERS = {name: x["when"].split("'")[1] for name, x in _FILE["parameters"].items() if "when" in x}
"""The topology that each conditional parameter belongs to."""
UNCONDITIONAL = {
    name: {key: x for key, x in table.items() if key != "when"}
    for name, table in _FILE["parameters"].items()
}
_SPECS = "gain_db >=", "ugf >=", "pm >=", "swing >=", "noise <=", "power <="


@dataclass(frozen=True)
class Case:
    name: str
    bounds: str
    set_aside: bool = False

    @property
    def require(self) -> list[str]:
        return [f"{spec} {bound}" for spec, bound in zip(_SPECS, self.bounds.split(), strict=True)]

    @cached_property
    def problem(self) -> Problem:
        """With every parameter always active."""
        return read_problem({"require": self.require, "parameters": UNCONDITIONAL})

    def table(self, topology: str = "") -> dict:
        """The study with `when`, or that of one topology alone."""
        parameters = _FILE["parameters"]
        if topology:
            own = (x for x in UNCONDITIONAL if x != "topology" and is_active(x, topology))
            parameters = {name: UNCONDITIONAL[name] for name in own}
        return {"require": self.require, "parameters": parameters, "budget": BUDGET}


CASES = {
    case.name: case
    for case in [
        Case("buffer", "37 150meg 80 1.38 6n 0.4m"),
        Case("integrator", "74 115meg 72 0.9 6.5n 0.3m"),
        Case("driver", "80 60meg 65 1.55 10n 0.4m"),
        Case("sensor", "76 20meg 73 0.9 15n 44u"),
        Case("follower", "42 30meg 78 1.36 12n 64u", set_aside=True),
        Case("reference", "90 15meg 65 1.6 14n 0.1m", set_aside=True),
    ]
}


def is_active(name: str, topology: str) -> bool:
    return OWNERS.get(name, topology) == topology


class StudyEndedError(Exception):
    """A design has met the specs, or the budget is spent."""


class Referee:
    """Simulates for a method, and counts its runs."""

    def __init__(self, case: Case, simulate: Simulate, budget: int) -> None:
        self.case, self.budget = case, budget
        self.runs = 0
        self.winner = ""
        """The topology of the design that met the specs."""
        self._simulate = simulate

    def simulate(self, point: Point) -> tuple[Metrics | None, Assessment]:
        point = self.case.problem.middle | point
        metrics = self._simulate(point)
        assessment = assess(self.case.problem, point, metrics or {})
        self.runs += 1
        if assessment.feasible:
            self.winner = str(point["topology"])
        if self.winner or self.runs == self.budget:
            raise StudyEndedError
        return metrics, assessment


@contextmanager
def amplifier() -> Iterator[Simulate]:
    """A function that simulates a design, and gives None if that failed."""
    simulator = _FILE["simulator"] | {"file": str(FOLDER / _FILE["simulator"]["file"])}
    study = read_study(_FILE | {"name": "x", "parameters": UNCONDITIONAL, "simulator": simulator})
    with closing(open_simulator(study)) as opened, tempfile.TemporaryDirectory() as folder:

        def simulate(point: Point) -> Metrics | None:
            outcome = run_trial(study.problem, opened, point, Path(folder) / "x", threading.Event())
            if outcome.ending not in (Ending.MEASURED, Ending.FAILED):
                raise RuntimeError(f"the amplifier cannot be simulated: {outcome.reason}")
            return outcome.metrics if outcome.ending is Ending.MEASURED else None

        yield simulate
