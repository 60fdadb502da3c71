"""The store's records: a class for each table, and for the JSON in `studies.outage`."""

import time
from typing import Any, NamedTuple, TypedDict

import msgspec

from simscout.problem.limits import USER_BYTES, USER_STUDIES
from simscout.problem.tables import Table
from simscout.problem.trial import FIRST_RUN, VERIFIED, Metrics, Point, RunKey, TrialState

RUN_IDS_OF_A_TRIAL = 1_000_000


class Probe(msgspec.Struct):
    """An earlier trial or run, leased again to test the simulator."""

    id: int
    trial: int
    """The id of the trial or the run."""
    leases: list[str] = []
    """The last is the current lease. A late result under an earlier one is accepted too."""
    seconds: float = 0
    until: float = 0
    process: tuple[str, int] = ("", 0)
    """The lease holder's host and process, if that is on the server's host."""


class HostHealth(msgspec.Struct, omit_defaults=True):
    suspects: list[tuple[int, float]] = []
    """The trials or runs whose bad results may be the simulator's fault, each with its time."""
    bad_in_a_row: int = 0
    """Counted in designs."""
    probe: Probe | None = None
    failed_probes: int = 0
    has_passed: bool = False
    """The probe of the known good point passed, so a suspect's point is probed next."""
    fault: str = ""
    """Why it gets no more trials."""


class Outage(msgspec.Struct, omit_defaults=True):
    """The state of `OutageMonitor`."""

    hosts: dict[str, HostHealth] = {}
    """Those that have given bad results lately, by name and `setup_of`."""
    bad_in_a_row: int = 0
    probes: int = 0
    passed_probes: int = 0
    pause: str = ""
    """Why the study is paused. Unlike a failed startup check, this keeps its results."""
    good_after: int = 0
    """Trials up to this id are no longer known to be good, since the simulator may have changed."""


class StudyRecord(msgspec.Struct):
    """The part of a study that changes as it runs."""

    name: str
    """Its key, which holds its owner: see `names`. The same goes for a case base and a token."""
    revision: int = 1
    step: int = 0
    """The number of proposals made. With the seed, it decides the next one's randomness."""
    memory: dict[str, Any] = {}
    """The method's state."""
    trusted: int = 0
    """Trials up to this id never count as failures in the startup check."""
    resumes: int = 0
    """How often the study was resumed without changes after a failed startup check."""
    broken: str = ""
    """Why a worker could not run the simulator at all."""
    source: int = 0
    """The id of its `SourceRecord`, or 0 if it has no case base."""
    halt: str = ""
    """Either "paused" or "stopped", if a user has done that."""
    cap: int = 0
    """The most trials that may run at once; 0 for no limit."""
    version: int = 0
    """Incremented by each write to a shared store, so that servers can read only what is new."""
    epoch: int = 0
    """A random number, replaced by any change after which servers must reload the study."""
    claimed_until: float = 0.0
    """Until this time one server holds the claim to make the next proposal."""
    units: dict[str, str] = {}
    """The unit of each metric's stored values, if the simulator reported one. It is "" for a
    metric that had values before its unit was declared."""
    dependencies: dict[str, str] = {}
    """Workers' digests of the files that the simulator turned out to use."""
    outage: dict[str, Any] = {}
    """An `Outage`."""
    members: list[str] = []
    """The tokens, by name, that have joined it. They may revise it after a failed startup check."""
    reporters: dict[str, list[str]] = {}
    """With several benches: the metrics that each has given a value for, in lower case."""
    added_corners: dict[str, int] = {}
    """For each corner that a revision added, the id of the last trial before that."""
    verifications: int = 0
    """How many were planned. Each one's number decides its seeds."""
    file_bytes: int = 0
    """The size of all its runs' files, counting each in full from its first chunk."""
    result_bytes: int = 0
    """About what its trials and runs take, if it has an owner."""


class RevisionRecord(msgspec.Struct, frozen=True):
    study: str
    number: int
    spec: Table
    fingerprint: dict[str, str]
    defaults: Point
    created_at: float


class Attempt(msgspec.Struct, gc=False, omit_defaults=True):
    """What a worker leases and gives a result for: a whole trial, or one run."""

    study: str
    id: int
    state: TrialState = TrialState.QUEUED
    used: Point = {}
    metrics: Metrics = {}
    reason: str = ""
    log: str = ""
    losses: int = 0
    worker: str = ""
    lease: str = ""
    """Its last lease, or once it has a result, the lease that gave it."""
    lease_seconds: float = 0.0
    pid: int = 0
    """The lease holder's process, if it is on the server's host."""
    leased_at: float | None = None
    finished_at: float | None = None
    host: str = ""
    """The host of `pid`."""
    holders: str = ""
    """Hashes of its recent leases, to check that a late result belongs to it."""
    version: int = 0
    """The study's version when it was last written."""

    def __post_init__(self) -> None:
        """JSON gives a list back where a tuple was stored."""
        if list in map(type, self.metrics.values()):
            stored: Any = self.metrics.items()
            self.metrics = {name: tuple(x) if type(x) is list else x for name, x in stored}


class TrialRecord(Attempt, gc=False):
    revision: int = 0
    """The revision under which it was proposed."""
    origin: str = ""
    parameters: Point = {}
    repeats: int = 0
    """The id of the trial whose design it simulates again, or 0."""
    run_count: int = 0
    """How many `RunRecord`s it has."""
    is_split: bool = False
    """Whether its runs are leased one by one. Its state then follows from theirs."""
    is_vouched: bool = False
    """Whether its result is from a release that repeated no design, and so keeps its verdict."""
    planned_samples: int = 0
    """Of a sampled design's test: how many random samples it takes, if no surrogate serves."""
    test_number: int = 0
    """How many designs the study had tested, with this one."""

    @property
    def simulated(self) -> Point:
        return self.parameters | self.used if self.used else self.parameters

    def is_verified_by(self, run: Attempt) -> bool:
        """Whether the run is a verification's own, and not one that the study has added since."""
        return self.origin == VERIFIED and run.lease == self.lease


class Sample(TypedDict):
    """One specimen of a sampled design."""

    draw: int
    """The number of a random one, or 0 if it was chosen."""
    seed: int
    scores: list[float]
    inputs: Point


class NewRun(NamedTuple):
    key: RunKey
    replicate: int
    sample: Sample | None = None


class RunRecord(Attempt, gc=False):
    """Its id is `run_id` of its trial and its number there. Its metrics have no prefix."""

    bench: str = ""
    corner: str = ""
    fidelity: str = ""
    replicate: int = 1
    sample: Sample | None = None

    @property
    def key(self) -> RunKey:
        return RunKey(self.bench, self.corner, self.fidelity)

    @property
    def is_skipped(self) -> bool:
        """By its bench's `only_if`. A run that was withdrawn with no reason was never needed."""
        return self.state is TrialState.WITHDRAWN and bool(self.reason) and not self.finished_at


def run_id(trial: int, number: int) -> int:
    """Runs sort by trial, and no id is too large for JavaScript's numbers."""
    return FIRST_RUN + trial * RUN_IDS_OF_A_TRIAL + number


def trial_of(attempt: int) -> int:
    """The id of the trial, from its own or from one of its runs'."""
    return (attempt - FIRST_RUN) // RUN_IDS_OF_A_TRIAL if attempt >= FIRST_RUN else attempt


class FileRecord(msgspec.Struct):
    """A file that a run made under one lease. It is complete once all its chunks are stored."""

    id: int
    study: str | None
    """None once it is discarded, until its chunks have been deleted."""
    trial: int
    run: int
    """The id of the run, or of a trial that was leased whole."""
    lease: str
    name: str
    size: int
    sha256: str
    chunks: int
    stored_chunks: int = 0


class SourceRecord(msgspec.Struct, frozen=True):
    """The append-only copy of one study's results in a case base."""

    id: int
    base: str | None
    """None once it is removed from the base, and kept only for the views that refer to it."""
    study: str
    """For display only. The study may have been revised or deleted since."""
    parameters: list[str]
    created_at: float


class KeptRecord(msgspec.Struct, frozen=True):
    """A measured trial in a case base."""

    source: int
    number: int
    """Its position among its study's measured trials, from 1."""
    trial: int
    is_case: bool
    """Whether it was its study's first result or new best."""
    parameters: Point
    metrics: Point


class ViewRecord(msgspec.Struct, frozen=True):
    """What a study sees of one source: its trials up to the number `last`."""

    study: str
    source: int
    last: int


class TokenRecord(msgspec.Struct, frozen=True):
    name: str
    role: str
    digest: str
    created_at: float
    expires_at: float = 0

    @property
    def has_expired(self) -> bool:
        return 0 < self.expires_at <= time.time()


class UserRecord(msgspec.Struct, frozen=True):
    """A limit of 0 is none."""

    name: str
    max_studies: int = USER_STUDIES
    max_bytes: int = USER_BYTES
    max_proposer_seconds: float = 0
    created_at: float = 0


class ShareRecord(msgspec.Struct, frozen=True):
    """A user's role on another's study or case base."""

    subject: str
    name: str
    grantee: str
    role: str


class EventRecord(msgspec.Struct, frozen=True):
    id: int
    time: float
    token: str
    """The key of the token that made the change."""
    owner: str
    subject: str
    name: str
    action: str
    detail: str


Record = (
    StudyRecord
    | RevisionRecord
    | Attempt
    | FileRecord
    | SourceRecord
    | KeptRecord
    | ViewRecord
    | TokenRecord
    | UserRecord
    | ShareRecord
    | EventRecord
)
