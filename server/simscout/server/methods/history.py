"""What a method knows: the problem and its trials, as arrays with a row for each trial."""

import math
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import cached_property

import numpy as np

from simscout.problem.problem import Problem
from simscout.problem.trial import Value
from simscout.server.models.cube import Cube, Flags, Floats, Indices
from simscout.server.models.run_quantities import Samples


class Status(IntEnum):
    PENDING = 0
    MEASURED = 1
    FAILED = 2
    VOID = 3
    """Lost or withdrawn, so it gives no result."""


@dataclass(frozen=True)
class Earlier:
    """What a case base holds of one earlier study, in the terms of the present problem.

    Its results came from another problem, so they guide a method and never count.
    """

    study: str
    points: Floats
    """In the order of their results. NaN along the axes of a parameter that it did not have."""
    measurements: Floats
    """As in History; NaN for a metric that it did not obtain, and for a case that was clipped."""
    is_case: Flags
    """Which rows were a new best when they came in. The last of them is the study's best."""


NO_CORNER = -1
"""The corner of a run from before its study had corners."""


@dataclass(frozen=True)
class Runs:
    """A row for each bench, corner and fidelity of a trial that has been asked for.

    Rows are in order of trial, but may move, so a method's state must not hold their numbers.
    """

    trials: Indices
    """Rows of the History. A pending trial may have measured runs, and a measured one pending."""
    benches: Indices
    """Positions in `problem.plan.benches`, and likewise for the next two."""
    corners: Indices
    fidelities: Indices
    status: Floats
    """VOID if the run was lost, or skipped by its bench's `only_if`."""
    measurements: Floats
    """A column for each of `problem.scope.run_metrics`: the mean of replicates and repeats. NaN if
    it is missing, text, or another bench's."""
    sources: Flags
    """Whether each bench (row) reports each metric, or may, since it has not yet been measured."""


class Testing(Enum):
    """How a sampled design stands with its test."""

    NONE = auto()
    OPEN = auto()
    PASSED = auto()
    FAILED = auto()
    UNDECIDED = auto()
    """It was only verified, with too few samples to prove or contradict its specs."""


@dataclass(frozen=True)
class SampledTrial:
    samples: Samples
    testing: Testing
    has_surfaces: bool
    """False if its test has shown that a response surface cannot serve."""


@dataclass(frozen=True)
class Curves:
    """The curves of the best and the latest trials, each with all fits or distances end to end."""

    rows: Indices
    """Of the History, in order."""
    simulated: tuple[Floats, ...]
    data: Floats
    """Without its gaps, whose places the other arrays leave out too."""
    sigma: Floats
    """1 where none is given."""
    groups: Indices
    """The number of each point's fit or distance."""

    def of(self, row: int) -> Floats:
        return self.simulated[int(np.searchsorted(self.rows, row))]


@dataclass(frozen=True)
class Draws:
    """For a study that only estimates, with a row for each trial. NaN is a missing value."""

    is_drawn: Flags
    """Whether it is a random sample of the inputs, and not chosen, imported or withdrawn."""
    arguments: Floats
    """A column for each of `problem.statistics`. A condition is 1 or 0."""
    quantities: Floats
    """A column for each of `problem.part_quantities`."""


@dataclass(frozen=True)
class History:
    """Rows keep their order and new ones come last, so a method's state may hold row numbers.

    Rows may come from other methods. A row that is not measured has NaN for every result, and
    a failed or lost row can become pending again.
    """

    problem: Problem
    points: Floats
    """Positions in the unit cube."""
    status: Floats
    measurements: Floats
    """A column for each of `problem.scope.measured`; NaN if missing or text."""
    quantities: Floats
    """A column for each of `problem.limits`; NaN if missing."""
    costs: Floats
    """A column for each of `problem.objectives`; less is better; NaN if missing."""
    violation: Floats
    """0 if feasible, the summed share by which limits are missed if not, inf if not measured."""
    labels: Floats
    """For a map, the index into `classes`; NaN if unknown."""
    thresholded: Floats
    """For a map with a threshold, the quantity that it compares; NaN if missing."""
    classes: tuple[Value, ...]
    """In the order of the rows in which they first stand."""
    remaining: int
    """How many more points the budget allows."""
    start: Floats | None
    """The user's own design, if there is one."""
    earlier: tuple[Earlier, ...] = ()
    """The study's case base as it was when the study started, oldest first.

    Last come the study's own results that lie outside its ranges, if it has any, with their true
    positions beyond 0 and 1. None of those is a case.
    """

    runs: Runs | None = None
    """Set if the method is to choose the runs. A design is then feasible only once it has all the
    runs that its goal needs. Until then it has NaN for the rest, and a violation above 0."""
    runs_left: float = math.inf
    """How many more runs `max_runs` allows, beside those that are pending or kept for repeats."""
    safety_margins: Floats | None = None
    """On a noisy simulator, how far inside each of `problem.limits` a design must lie to be
    confirmed. `violation` includes them."""
    sampled: dict[int, SampledTrial] = field(default_factory=dict)
    """By row, each measured design of a sampled study, if the method is to choose the samples."""
    busy: frozenset[int] = frozenset()
    """Likewise the rows that have samples pending, of their own or of their test."""
    draws: Draws | None = None

    curves: Curves | None = None
    """Set once a trial has given the curves of the study's fits, or of its distances."""

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def cube(self) -> Cube:
        return Cube(self.problem)

    @property
    def pending(self) -> Flags:
        return np.equal(self.status, Status.PENDING)

    @property
    def measured(self) -> Flags:
        return np.equal(self.status, Status.MEASURED)

    @property
    def failed(self) -> Flags:
        return np.equal(self.status, Status.FAILED)

    @property
    def has_boundary(self) -> bool:
        """Whether a map has two classes or more, which a classifier needs."""
        return len(self.classes) > 1

    @property
    def feasible(self) -> Flags:
        return np.equal(self.violation, 0)

    def ranks(self, rows: Indices) -> Floats:
        """`Assessment.rank` for many rows at once: of two, the lesser from the left is better."""
        ranks = np.column_stack([self.violation[rows], self.costs[rows]])
        return np.where(np.isnan(ranks), np.inf, ranks)

    def front(self, keep_ties: bool, first: int = 0) -> Indices:
        """Of the feasible rows from `first` on, those that no other beats in every objective."""
        import moocore  # only here, for a quicker start

        rows = np.flatnonzero(self.feasible & ~np.isnan(self.costs).any(axis=1))
        rows = rows[rows >= first]
        if len(rows) and self.problem.objectives:
            rows = rows[moocore.is_nondominated(self.costs[rows], keep_weakly=keep_ties)]
        return rows
