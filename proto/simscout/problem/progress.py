"""How far a study has come, what it predicts, and what a case base holds."""

from dataclasses import dataclass, field
from enum import StrEnum

from simscout.problem.fits import FitErrors
from simscout.problem.goals.statistics import Estimate as Estimate
from simscout.problem.goals.statistics import SobolIndices
from simscout.problem.problem import Problem
from simscout.problem.sign_off import sign_off
from simscout.problem.spec_results import Status
from simscout.problem.trial import Point, RunKey, Trial, TrialState, Value

MAX_POINTS = 20_000
"""In one call for predictions."""


class StudyState(StrEnum):
    ACTIVE = "active"
    PAUSED = "paused"
    FINISHED = "finished"


@dataclass(frozen=True)
class Progress:
    name: str
    revision: int
    problem: Problem
    state: StudyState
    reason: str
    """Why it is paused or finished."""
    simulations: int
    """The budget spent, in trials."""
    counts: dict[TrialState, int]
    best: Trial | None
    """The best feasible trial, or else the nearest miss."""
    classes: dict[Value, int]
    """For a map, the number of trials in each class seen."""
    estimates: dict[str, float]
    fallbacks: int
    fingerprint: dict[str, str]
    earlier_studies: int = 0
    """How many it sees in its case base."""
    imported: int = 0
    """How many of its results were imported, and so are not among `simulations`."""
    cap: int | None = None
    """The most trials that may run at once."""
    incomplete: int = 0
    """How many of the simulator's measured trials lack a corner or a metric that the study uses."""
    run_counts: dict[tuple[str, str], int] = field(default_factory=dict)
    """The measured and failed runs of each bench and fidelity."""
    is_noisy: bool = False
    """Whether two runs with the same inputs have given different values to the goal."""
    blocked_by: tuple[str, ...] = ()
    """While the best trial misses a spec: the specs that stand in the way, judged by all trials."""
    statistics: dict[str, dict[str, Estimate | SobolIndices]] = field(default_factory=dict)
    """For each of `problem.estimates` that has a value, by its text, and then by corner or ""."""

    fit_errors: FitErrors | None = None
    """For a study with fits, once it has a best trial."""

    @property
    def runs(self) -> int:
        return sum(self.run_counts.values())

    @property
    def costs(self) -> dict[tuple[str, str], float]:
        """What the runs of each bench and fidelity have cost."""
        return {
            (bench, fidelity): count * self.problem.plan.cost(RunKey(bench, "", fidelity))
            for (bench, fidelity), count in self.run_counts.items()
        }

    @property
    def cost(self) -> float:
        return sum(self.costs.values())

    @property
    def units(self) -> dict[str, str]:
        """Each metric's unit, declared or seen first, by its name in lower case."""
        return self.problem.units

    @property
    def feasible(self) -> bool:
        if self.problem.only_estimates and self.problem.requirements:
            return all(x.status is Status.MET for x in sign_off(self.problem, self.statistics))
        return self.best is not None and self.best.feasible


@dataclass(frozen=True)
class Added:
    """What became of the rows of an import."""

    added: int
    repeated: int
    """Rows that the study had already."""
    outside: int
    """Added rows that lie outside the ranges. They guide methods, and are never the best."""


@dataclass(frozen=True)
class Prediction:
    label: Value | None = None
    """For a map, the likeliest class."""
    probabilities: dict[Value, float] = field(default_factory=dict)
    novelty: float | None = None
    """How unexplored the point is, from 0 to 1."""
    metrics: dict[str, Estimate] = field(default_factory=dict)
    """Without a map, each numeric metric's median and 95% interval."""
    feasibility: float | None = None
    """The chance that the point meets every requirement."""


@dataclass(frozen=True)
class Forecast:
    predictions: list[Prediction]
    classes: tuple[Value, ...] = ()
    error: float | None = None
    """For a map, the share of the space that it expects to label wrongly."""


@dataclass(frozen=True)
class CaseBase:
    name: str
    studies: int
    """How many studies add to it."""
    cases: int
    trials: int
    """The measured trials that it holds, its cases included."""
    parameters: tuple[str, ...]
    """The names that any of its studies has."""


@dataclass(frozen=True, slots=True)
class KeptTrial:
    """A measured trial, as a case base holds it."""

    study: str
    trial: int
    is_case: bool
    """Whether it was its study's new best when it came in."""
    parameters: Point
    metrics: Point
    """Those that the simulator obtained."""
