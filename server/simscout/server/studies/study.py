"""One study in memory: its revision, its ledger, and whether it may go on.

All of it runs on the server's event loop, so nothing here needs a lock.
"""

import asyncio
import contextlib
import secrets
from collections.abc import Callable

import msgspec

from simscout.problem.errors import NotFoundError, UnavailableError
from simscout.problem.problem_table import read_problem
from simscout.problem.progress import Progress, StudyState
from simscout.problem.trial import IMPORTED, Point, TrialState
from simscout.server.methods.history import Earlier, History
from simscout.server.methods.registry import read_method
from simscout.server.methods.step import Memory
from simscout.server.store import case_bases
from simscout.server.store.records import StudyRecord, TrialRecord
from simscout.server.store.store import Store
from simscout.server.studies.ledger import Ledger
from simscout.server.studies.recalling import recall
from simscout.server.studies.sharing import contribute
from simscout.server.studies.turns import in_slices

PAUSED, STOPPED = "paused", "stopped"
"""The values of `StudyRecord.halt`."""


class Study:
    """It is of use once it is loaded, and until it is stale. Then a new object takes its place."""

    def __init__(self, store: Store, record: StudyRecord) -> None:
        self.store = store
        self.record = record
        self.revision = store.revision(record.name, record.revision)
        self.problem = read_problem(self.revision.spec)
        self.method = read_method(self.problem)
        self.memory = msgspec.convert(record.memory, Memory)
        self.ledger = Ledger(self.problem, record, [])
        self.on_lease: Callable[[TrialRecord], None] = lambda trial: None
        """Called with each running trial that another server has written."""
        self._start = self.problem.start(self.revision.defaults)
        self._earlier_studies = len(case_bases.view(store, record.name))
        self._earlier: tuple[Earlier, ...] | None = None
        self._failures = store.failures
        self._is_retired = False
        self._changed = asyncio.Event()

    async def load(self) -> None:
        async for trial in in_slices(self.store.trials(self.name)):
            is_ours = trial.revision == self.record.revision and trial.origin != IMPORTED
            self.ledger.add(trial, fits=is_ours)

    def hold(self) -> bool:
        """Keep other servers off it until the caller next awaits. False if it is stale."""
        if self.store.is_shared and self.store.locked is not self.record and not self.is_stale:
            stored = self.store.lock(self.record)
            asyncio.get_running_loop().call_soon(self._let_go)
            is_current = stored == (self.record.epoch, self.record.version)
            if not is_current and not self.catch_up(self.store.study(self.name)):
                self.store.commit()  # or any other write would take this old record along
        return not self.is_stale

    def catch_up(self, stored: StudyRecord | None) -> bool:
        """Take in what has been written since it last looked. False if it is stale."""
        record = self.record
        if stored is None or stored.epoch != record.epoch:
            self.retire()
        elif stored.version != record.version:
            for trial in self.store.changed_trials(self.name, record.version):
                self.ledger.update(trial)
                if trial.state is TrialState.RUNNING:
                    self.on_lease(trial)
            for field in record.__struct_fields__:
                setattr(record, field, getattr(stored, field))
            self.memory = msgspec.convert(record.memory, Memory)
            self.notify()
        return not self.is_stale

    def renew(self) -> None:
        """Have every server build the study anew from the store."""
        self.record.epoch, self.record.claimed_until = secrets.randbits(62), 0
        self.store.save(self.record)
        self.retire()

    def retire(self) -> None:
        self._is_retired = True
        self.on_lease = lambda trial: None  # the ring would keep all its trials in memory
        self.notify()

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def is_stale(self) -> bool:
        """Also true once the store has dropped changes that this object may hold."""
        return self._is_retired or self._failures != self.store.failures

    @property
    def seats(self) -> int:
        """How many more trials may start, by the budget and by the cap."""
        room, cap = self.ledger.room, self.record.cap
        return min(room, max(cap - len(self.ledger.running), 0)) if cap else room

    @property
    def is_paused_by_hand(self) -> bool:
        return self.record.halt == PAUSED and self.own_state()[0] is StudyState.ACTIVE

    @property
    def wants_results(self) -> bool:
        return not self.goal_is_met and self.record.halt != STOPPED

    @property
    def goal_is_met(self) -> bool:
        best = self.ledger.best
        return self.problem.ends_when_feasible and best is not None and best.feasible

    @property
    def fault(self) -> str:
        """Why no more trials should start until the user has looked."""
        return self.record.broken or self.ledger.probation.fault(is_over=bool(self._ending))

    def state(self) -> tuple[StudyState, str]:
        state, reason = self.own_state()
        if self.record.halt == STOPPED and state is not StudyState.FINISHED:
            return StudyState.FINISHED, "it was stopped; `simscout resume` reopens it"
        if self.is_paused_by_hand:
            return StudyState.PAUSED, "by hand; `simscout resume` lets it carry on"
        return state, reason

    def own_state(self) -> tuple[StudyState, str]:
        """As it would be if no user had paused or stopped it."""
        if self.goal_is_met:
            return StudyState.FINISHED, "every requirement is met"
        if self.ledger.running:  # their results may yet clear a fault
            return StudyState.ACTIVE, ""
        if fault := self.fault:
            return StudyState.PAUSED, fault
        return (StudyState.FINISHED, self._ending) if self._ending else (StudyState.ACTIVE, "")

    def progress(self) -> Progress:
        state, reason = self.state()
        ledger, is_faulty = self.ledger, self.own_state()[0] is StudyState.PAUSED
        return Progress(
            name=self.name,
            revision=self.record.revision,
            problem=self.problem,
            state=state,
            reason=reason,
            simulations=ledger.spent - (ledger.untrusted if is_faulty else 0),
            counts=dict(+ledger.counts),
            best=ledger.best,
            classes=dict(ledger.classes),
            estimates=self.memory.estimates,
            fallbacks=ledger.fallbacks,
            fingerprint=self.revision.fingerprint,
            earlier_studies=self._earlier_studies,
            imported=ledger.imported.total(),
            cap=self.record.cap or None,
        )

    def earlier(self) -> tuple[Earlier, ...]:
        """Its view of its case base, which is in memory only while there are points to propose."""
        if self._earlier is None:
            view = case_bases.view(self.store, self.name)
            self._earlier = recall(self.store, self.problem, view, self.method.recalls_only_cases)
        if self.method.recalls_only_cases:
            return self._earlier
        return self._earlier + self.ledger.recorder.results_outside()

    def history(self, earlier: tuple[Earlier, ...] = ()) -> History:
        remaining = max(self.ledger.room - len(self.ledger.queued), 0)
        return self.ledger.recorder.history(remaining, self._start, earlier)

    def trial(self, number: int) -> TrialRecord:
        ledger = self.ledger
        if not 1 <= number <= ledger.last_id:
            raise NotFoundError(
                f'The study "{self.name}" has no trial {number}. It has {ledger.last_id} so far.'
            )
        pending = ledger.running.get(number) or ledger.queued.get(number)
        return pending or self.store.trial(self.name, number)

    def draft(self, point: Point, origin: str) -> TrialRecord:
        """A trial that gets its id once it is added."""
        revision = self.record.revision
        return TrialRecord(
            study=self.name, id=0, revision=revision, origin=origin, parameters=point
        )

    def add(self, trial: TrialRecord, fits: bool = True) -> None:
        trial.id = self.ledger.last_id + 1
        self.ledger.add(trial, fits)
        self.store.save(trial)
        contribute(self.store, self.record, self.ledger, trial)

    def move(self, trial: TrialRecord, state: TrialState) -> None:
        self.ledger.move(trial, state)
        self.store.save(trial)
        contribute(self.store, self.record, self.ledger, trial)
        if self._earlier and (self.goal_is_met or not self.ledger.room):
            self._earlier = None

    def remember(self, memory: Memory) -> None:
        self.memory = memory
        self.record.memory = msgspec.structs.asdict(memory)
        self.store.save(self.record)

    def notify(self) -> None:
        """Wake the asks that wait."""
        self._changed.set()
        self._changed.clear()

    async def changed(self) -> None:
        await self._changed.wait()

    def _let_go(self) -> None:
        with contextlib.suppress(UnavailableError):  # the calls that it concerns report it
            self.store.commit()

    @property
    def _ending(self) -> str:
        if self.ledger.spent >= self.problem.budget:
            return "the budget is spent"
        return "" if self.ledger.queued or self.ledger.running else self.memory.done
