"""A trial is one design of a study. A run is one call of the simulator for it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

Numbers = tuple[float | None, ...]
"""A metric that is a list, such as a curve. None marks a gap."""
Value = bool | int | float | str | Numbers
Point = dict[str, Value]
Metrics = Mapping[str, Value | None]
"""None marks a metric that the simulator knows but could not obtain."""
Result = tuple[Point, Metrics | str]
"""Parameters, with their metrics or with the reason why the run failed."""

FALLBACK = "fallback:"
"""How the origin of a trial starts if its proposal crashed or overran."""
SAMPLE = "sample"
"""The origin of a trial that was drawn from the random inputs' distribution."""
IMPORTED = "imported"
"""The origin of an earlier result, which spends no budget."""
BY_HAND = "by hand"
"""The origin of a point that a user queued."""
VERIFIED = "verify"
"""The origin of a trial that holds a verification's runs, which spend no budget."""
REPEAT = "repeat"
"""The origin of a trial that simulates a design again, to confirm it."""
EARLY_REPEAT = "repeat, to test for noise"
PROBE = "probe"
"""The origin of a known good point that is handed out again, to test the simulator."""
REJECTED = "trial.rejected"
"""An export's column of the specs that a noisy design does not meet, although its means do."""
FIRST_PROBE = 1_000_000_001
"""Probes are no trials, and their ids start above the largest budget."""
FIRST_RUN = 2_000_000_000
"""The ids of runs start above those of probes, so one number names whatever is leased."""
MAX_DEPENDENCIES = 2000
"""Files that a study watches, beyond those of its fingerprint."""


class TrialState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    MEASURED = "measured"
    FAILED = "failed"
    LOST = "lost"
    WITHDRAWN = "withdrawn"


class RunKey(NamedTuple):
    """Which of a design's runs, apart from the replicate. A name is "" if the study has none."""

    bench: str = ""
    corner: str = ""
    fidelity: str = ""

    def __str__(self) -> str:
        return ".".join(filter(None, (self.corner, self.bench, self.fidelity)))

    @property
    def label(self) -> str:
        """Its name in `Trial.left_out`, whose runs are all at the last fidelity."""
        return str(self._replace(fidelity="")) or self.fidelity


@dataclass(frozen=True, slots=True)
class Verdict:
    """How a design stands on a noisy simulator, which its mean metrics do not show."""

    quantities: tuple[float, ...]
    """For each limit, the tighter of its worst run and its 95% bound; NaN if missing."""
    costs: tuple[float, ...]
    met: tuple[bool, ...]
    """For each requirement. One that lacks only more runs is false, although it has a margin."""


@dataclass(frozen=True, slots=True)
class Trial:
    """A trial as users see it: `metrics` holds the measured and derived values that exist."""

    id: int
    state: TrialState
    parameters: Point
    metrics: dict[str, Value] = field(default_factory=dict)
    feasible: bool = False
    label: Value | None = None
    """Its class, in a study with a `map`."""
    origin: str = ""
    """The method or stage that proposed it, or the fallback and its cause."""
    reason: str = ""
    """Why it failed, was lost, or lacks some metrics."""
    log: str = ""
    worker: str = ""
    started_at: float | None = field(default=None, compare=False)
    """When its last lease began, in seconds since 1970 by the server's clock."""
    finished_at: float | None = field(default=None, compare=False)
    """When its result was stored."""
    confirmed: bool = False
    """Whether it is feasible, and a repeat has shown that again."""
    repeats: int = 0
    """The id of the trial that it simulates again, or 0."""
    left_out: tuple[str, ...] = ()
    """The runs at the last fidelity that were not made, as in "hot.tran"."""
    verdict: Verdict | None = None


@dataclass(frozen=True, slots=True)
class Run:
    """A run as users see it. Its metrics have the names that the simulator gave them."""

    id: int
    trial: int
    state: TrialState
    bench: str = ""
    corner: str = ""
    fidelity: str = ""
    replicate: int = 1
    """0 for the mean that a client told for a whole trial."""
    seed: int = 0
    """0 if it is not known."""
    parameters: Point = field(default_factory=dict)
    metrics: dict[str, Value] = field(default_factory=dict)
    reason: str = ""
    log: str = ""
    worker: str = ""
    started_at: float | None = field(default=None, compare=False)
    finished_at: float | None = field(default=None, compare=False)
    sample: Point = field(default_factory=dict)
    """The values of the study's random inputs."""
    is_random: bool = False
    """Whether it is a random sample of a sampled study, and not one that was chosen."""

    @property
    def key(self) -> RunKey:
        return RunKey(self.bench, self.corner, self.fidelity)


class Ending(StrEnum):
    MEASURED = "measured"
    FAILED = "failed"
    """The design broke the simulator or ran out of time. It spends budget."""
    LOST = "lost"
    """The worker or its host broke. The point is retried, a bounded number of times."""
    RELEASED = "released"
    """The worker gives the point back untried, or was asked to stop."""
    BROKEN = "broken"
    """The simulator cannot run any design."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a worker tells about a run or a whole trial."""

    ending: Ending
    metrics: Metrics = field(default_factory=dict)
    reason: str = ""
    log: str = ""
    used: Point = field(default_factory=dict)
    """The parameter values really simulated, where the user's own format rounded them."""
    units: dict[str, str] = field(default_factory=dict)
    """The unit of each metric that came with one."""


class Receipt(StrEnum):
    """What the server did with an outcome."""

    ACCEPTED = "accepted"
    REPEATED = "repeated"
    CONFLICTING = "conflicting"
    """Another result came first, and stays."""
    IGNORED = "ignored"
    """The trial was withdrawn, or its share of the budget went to another trial."""


def is_probe(number: int) -> bool:
    return FIRST_PROBE <= number < FIRST_RUN


def kind_of(reason: str) -> str:
    """The reason without its numbers, which is the same for runs that failed alike."""
    return re.sub(r"[-+.]?\d[\d.e+-]*", "", reason)
