"""One run of one method on one problem: how it is recorded, and the files that keep it."""

import math
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import moocore
import msgspec

from benchmarks.sizing.cases import CASES, Case, Simulate
from simscout.problem.assessment import Assessment, assess
from simscout.problem.trial import Metrics, Point

BUDGET = 150


class Run(msgspec.Struct, frozen=True, omit_defaults=True):
    problem: str
    seed: int
    digest: str
    budget: int
    spent: int
    """Less than the budget if the method stopped, or kept repeating itself."""
    versions: str
    cpu: float
    """Mean seconds a proposal, without the simulator's."""
    improvements: list[tuple[int, float]]
    """Each simulation that gave a better score, and that score. The first is the first feasible.

    A score is the best feasible cost, or minus the hypervolume, so less is always better.
    """
    is_cut: bool = False
    """It was stopped at its first feasible design, so it serves that measure alone."""

    @property
    def is_stale(self) -> bool:
        return self.problem not in CASES or self.digest != CASES[self.problem].digest

    def score_at(self, simulations: int) -> float:
        return min((s for n, s in self.improvements if n <= simulations), default=math.inf)

    def simulations_to(self, score: float) -> int | None:
        """With a score of infinity, simulations to the first feasible design."""
        return next((number for number, reached in self.improvements if reached <= score), None)


class Referee:
    """Simulates for a method, counts what it spends and notes each improvement."""

    def __init__(self, case: Case, simulate: Simulate, budget: int, cut: bool = False) -> None:
        self.case = case
        self.budget = budget
        self.cut = cut
        self.spent = 0
        self.improvements: list[tuple[int, float]] = []
        self.simulator_cpu = 0.0
        self._simulate = simulate
        self._feasible_costs: list[tuple[float, ...]] = []

    @property
    def is_over(self) -> bool:
        return self.spent == self.budget or (self.cut and bool(self.improvements))

    def simulate(self, point: Point) -> tuple[Metrics | None, Assessment]:
        began = time.process_time()
        metrics = self._simulate(point)
        assessment = assess(self.case.problem, point, metrics or {})
        self.spent += 1
        if assessment.feasible and not any(map(math.isnan, assessment.costs)):
            self._feasible_costs.append(assessment.costs)
            score = float(f"{self._score():.5g}")
            if not self.improvements or score < self.improvements[-1][1]:
                self.improvements.append((self.spent, score))
        self.simulator_cpu += time.process_time() - began
        return metrics, assessment

    def _score(self) -> float:
        if self.case.reference:
            return -moocore.hypervolume(self._feasible_costs, ref=self.case.reference)
        return min(self._feasible_costs)[0]


Search = Callable[[Referee, int], None]
"""Spends a referee's budget, given a seed."""


def run_once(
    search: Search, case: Case, seed: int, budget: int, versions: str, cut: bool = False
) -> Run:
    with case.simulator() as simulate:
        referee = Referee(case, simulate, budget, cut)
        began = time.process_time()
        search(referee, seed)
        cpu = (time.process_time() - began - referee.simulator_cpu) / referee.spent
    cpu = float(f"{cpu:.2g}")
    is_cut = cut and bool(referee.improvements)
    spent, improvements = referee.spent, referee.improvements
    return Run(case.name, seed, case.digest, budget, spent, versions, cpu, improvements, is_cut)


def read_runs(path: Path) -> list[Run]:
    return msgspec.json.Decoder(Run).decode_lines(path.read_bytes()) if path.exists() else []


def write_runs(path: Path, runs: Iterable[Run]) -> None:
    """A line a run. The file is replaced whole, so a stop at any moment loses nothing saved."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    ordered = sorted(runs, key=lambda run: (run.problem, run.seed))
    draft.write_bytes(msgspec.json.Encoder().encode_lines(ordered))
    draft.replace(path)


def fill_in(
    path: Path, search: Search, case: Case, seed: int, budget: int, versions: str, cut: bool = False
) -> None:
    """Run and save this entry, unless the file has it for this problem, budget and versions."""

    def is_this(run: Run) -> bool:
        return (run.problem, run.seed) == (case.name, seed)

    for run in filter(is_this, read_runs(path)):
        if (
            not run.is_stale
            and run.is_cut <= cut
            and (run.budget, run.versions) == (budget, versions)
        ):
            return
    new = run_once(search, case, seed, budget, versions, cut)
    write_runs(path, [new, *(run for run in read_runs(path) if not is_this(run))])
    print(
        f"{path.stem}, {case.name}, seed {seed}: feasible at {new.simulations_to(math.inf)}, "
        f"score {new.score_at(budget):g} after {new.spent}, {new.cpu} CPU s a proposal",
        flush=True,
    )
