"""One study in memory: its state, and the commands that change it.

Other modules read its properties and its `index`, and call its commands within `transact`. All of
it runs on the server's event loop, so nothing here needs a thread lock.
"""

import asyncio
import contextlib
import itertools
import math
import secrets
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

import msgspec

from simscout.problem.errors import SimscoutError, UnavailableError
from simscout.problem.limits import MAX_METRICS
from simscout.problem.problem import Problem
from simscout.problem.progress import Progress, StudyState
from simscout.problem.spec_results import blocking, spec_results
from simscout.problem.tables import Table
from simscout.problem.trial import (
    IMPORTED,
    Metrics,
    Outcome,
    Point,
    TrialState,
)
from simscout.problem.units import converted_metrics
from simscout.server.case_bases import membership
from simscout.server.case_bases.earlier_results import load_earlier
from simscout.server.logs import log
from simscout.server.methods.history import Earlier, History
from simscout.server.methods.method import Memory
from simscout.server.methods.registry import read_method
from simscout.server.store import case_bases, trial_sets
from simscout.server.store.records import (
    Attempt,
    KeptRecord,
    NewRun,
    Outage,
    RevisionRecord,
    RunRecord,
    StudyRecord,
    TrialRecord,
    ViewRecord,
    trial_of,
)
from simscout.server.store.store import Store
from simscout.server.studies import reruns
from simscout.server.studies.blocking import blocking_specs
from simscout.server.studies.designs import (
    RESULT_STATES,
    UNMEASURED_STATES,
    Design,
)
from simscout.server.studies.outages import OutageMonitor
from simscout.server.studies.stored_trials import StoredTrials, read_trial
from simscout.server.studies.trial_index import ActiveTrial, TrialIndex
from simscout.server.time_slicing import in_slices, trials_per_turn

Result = TypeVar("Result")

PAUSED, STOPPED = "paused", "stopped"
"""The values of `Study.halt`."""
WITHDRAWN_BY_HAND = "withdrawn by hand"
BUDGET_SPENT = "the budget is spent"
MAX_LOSSES = 5
_REVISIONS_COMPARED = 20


class StaleStudyError(UnavailableError):
    """This Study object is out of date, and the catalog must load a new one."""


@dataclass(frozen=True)
class RevisionPlan:
    """What a revision does to a study, once it has passed every check."""

    problem: Problem
    revision: RevisionRecord | None
    """None if the study only resumes after a pause."""
    trusted: int
    units: dict[str, str]
    conversions: dict[str, tuple[str, str]]
    """The old and the new unit of each metric whose stored values must be converted."""
    view: list[ViewRecord] | None
    """The new view of its case base, or None to keep the old one."""
    reruns_untrusted: bool
    keeps_results: bool
    restarts_method: bool


def _gates(problem: Problem) -> list[object]:
    """All that decides whether a bench is skipped."""
    texts = [bench.only_if and bench.only_if.text for bench in problem.plan.benches.values()]
    return [*texts, problem.table["metrics"]] if any(texts) else []


class Study:
    """Valid from `load` until `is_stale`. The catalog then replaces it with a new object."""

    def __init__(
        self, store: Store, record: StudyRecord, revision: RevisionRecord, problem: Problem
    ) -> None:
        self.name = record.name
        self.revision = revision
        self.problem = problem
        self.method = read_method(problem)
        self.memory = msgspec.convert(record.memory, Memory)
        self.index = TrialIndex(
            problem,
            record,
            partial(read_trial, store, record.name),
            lambda number: int(store.revision(record.name, number).spec["replicates"]),
        )
        self.stored = StoredTrials(store, record.name, self.index)
        self.outages = OutageMonitor(record.name, record.outage, self.index, self._save_outage)
        self.is_shared = store.is_shared
        self.trials_per_turn = trials_per_turn(problem)
        self.on_remote_lease: Callable[[Attempt, bool], None] = lambda *_: None
        """Called with each leased trial or run, and whether another server has just written it."""
        has_choice = problem.plan.has_choice and not problem.table.get("every_run")
        may_choose = has_choice or problem.is_sampled
        self.method_chooses_runs = may_choose and self.method.chooses_runs(problem)
        self._store = store
        self._record = record
        self._start_point = problem.start(revision.defaults)
        self._earlier_studies = len(case_bases.view(store, record.name))
        self._earlier: tuple[Earlier, ...] | None = None
        self._indexed_reporters = record.reporters
        self._failures_at_load = store.failures
        self._blocked_by: tuple[object, tuple[str, ...]] = None, ()
        self._is_marked_stale = False
        self._is_in_transaction = False
        self._changed = asyncio.Event()

    # Loading, and transactions

    async def load(self) -> None:
        store, record, source = self._store, self._record, self._record.source
        needs_refill, kept = source and case_bases.is_empty(store, source), []
        async for trial, runs in in_slices(self.stored.trials_with_runs()):
            is_in_range = trial.revision == record.revision and trial.origin != IMPORTED
            design = self.index.add(trial, is_in_range, runs)
            if needs_refill and design and (entry := self._case_base_entry(trial, design)):
                kept.append(entry)
        self._catch_up(store.study(self.name))
        # Meanwhile the base may have been deleted, or filled by another server.
        is_wanted = kept and self.refresh() and record.source == source
        if is_wanted and case_bases.is_empty(store, source):
            for entry in kept:
                store.save(entry)

    def refresh(self) -> bool:
        """Apply other servers' writes, and return False if this object is stale.

        In a shared store this locks the study's row until the next commit, which comes in the next
        turn of the event loop at the latest.
        """
        store, record = self._store, self._record
        if self.is_shared and store.locked is not record and not self.is_stale:
            stored = store.lock(record)
            asyncio.get_running_loop().call_soon(self._unlock)
            if stored != self.version and not self._catch_up(store.study(self.name)):
                store.commit()  # unlock, or the next write would save this outdated record too
        return not self.is_stale

    def transact(self, operation: Callable[[], Result]) -> Result:
        """Refresh the study, and run an operation that may call its commands.

        The operation is synchronous, so no other call or server interleaves. Its writes all go into
        the store's next commit. A SimscoutError rolls nothing back, so it must be raised before the
        first change.
        """
        if not self.refresh():
            raise StaleStudyError(f'The study "{self.name}" changed meanwhile. Try again.')
        was_in_transaction, self._is_in_transaction = self._is_in_transaction, True
        try:
            return operation()
        except SimscoutError:
            raise
        except Exception:
            self._store.discard()  # memory may be half changed, so read it all again
            raise
        finally:
            self._is_in_transaction = was_in_transaction

    def mark_stale(self) -> None:
        self._is_marked_stale = True
        # Break the reference cycles, so that the trials are freed without a garbage collection.
        self.on_remote_lease = lambda *_: None
        self.outages.save = lambda _: None
        self.notify()

    def notify(self) -> None:
        """Wake the waiting asks."""
        self._changed.set()
        self._changed.clear()

    async def changed(self) -> None:
        await self._changed.wait()

    # Its state

    @property
    def is_stale(self) -> bool:
        """Also true once the store has rolled back writes that this object may reflect."""
        return self._is_marked_stale or self._failures_at_load != self._store.failures

    @property
    def version(self) -> tuple[int, int]:
        return self._record.epoch, self._record.version

    @property
    def halt(self) -> str:
        return self._record.halt

    @property
    def cap(self) -> int:
        return self._record.cap

    @property
    def proposals_made(self) -> int:
        return self._record.step

    @property
    def claimed_until(self) -> float:
        return self._record.claimed_until

    @property
    def stored_units(self) -> Mapping[str, str]:
        return self._record.units

    @property
    def units(self) -> dict[str, str]:
        return {name: x for name, x in self._record.units.items() if x} | self.problem.units

    @property
    def dependencies(self) -> Mapping[str, str]:
        return self._record.dependencies

    @property
    def members(self) -> Sequence[str]:
        return self._record.members

    @property
    def planned_verifications(self) -> int:
        return self._record.verifications

    @property
    def file_bytes(self) -> int:
        return self._record.file_bytes

    @cached_property
    def created_at(self) -> float:
        return self._store.revision(self.name, 1).created_at

    @property
    def slots_under_cap(self) -> float:
        """Probes count, because they use a licence or a GPU as runs do."""
        if not self.cap:
            return math.inf
        return max(self.cap - len(self.index.leased) - bool(self.outages.running_probe), 0)

    @property
    def is_paused_by_hand(self) -> bool:
        return self.halt == PAUSED and self._automatic_state()[0] is StudyState.ACTIVE

    @property
    def wants_results(self) -> bool:
        return not self.is_done and self.halt != STOPPED

    @property
    def is_done(self) -> bool:
        """Whether its goal is met, and no point that a user has queued can still run."""
        return self.goal_is_met and not self.index.pending_by_hand()

    @property
    def goal_is_met(self) -> bool:
        best = self.index.best
        if not self.problem.ends_when_feasible or best is None or not best.feasible:
            return False
        return self.index.claims.is_settled(best.id) or bool(self.end_reason)

    @property
    def end_reason(self) -> str:
        """Why there is nothing left to run, or "". Withdrawing or retrying trials can clear it."""
        index, memory = self.index, self.memory
        if memory.ended and memory.ended_at == self._spending and not index.leased:
            return memory.ended
        is_spent = index.spent >= self.problem.budget
        if not is_spent and (index.queued or index.running or not memory.done):
            return ""
        may_add_runs = index.has_runs and self.method_chooses_runs
        has_runs_to_make = any(x.trial.id not in index.queued for x in index.active.values())
        if may_add_runs or has_runs_to_make or self.index.open_design:
            return ""
        if self.has_stale_estimates:
            return ""
        if is_spent:
            return memory.done if self.problem.only_estimates and memory.done else BUDGET_SPENT
        return "" if self.index.design_to_repeat(is_last_chance=True) else memory.done

    @property
    def has_stale_estimates(self) -> bool:
        """Whether its method has yet to take the last results into its statistics."""
        is_kept = self.problem.only_estimates
        return is_kept and self.method.lags(self.memory.state, self.index.recorder.results)

    @property
    def fault(self) -> str:
        """Why the study pauses itself until a user steps in, or ""."""
        return self.outages.pause or self._startup_fault

    @property
    def failed_startup_check(self) -> bool:
        """Whether it is paused because its simulator has not worked from the start."""
        return self._automatic_state()[0] is StudyState.PAUSED and bool(self._startup_fault)

    def state(self) -> tuple[StudyState, str]:
        state, reason = self._automatic_state()
        if self.halt == STOPPED and state is not StudyState.FINISHED:
            return StudyState.FINISHED, "it was stopped; `simscout resume` reopens it"
        if self.is_paused_by_hand:
            return StudyState.PAUSED, "by hand; `simscout resume` lets it carry on"
        return state, reason

    def progress(self) -> Progress:
        state, reason = self.state()
        index, problem = self.index, self.problem
        if len(problem.plan.benches) > 1:
            problem = replace(problem, metric_benches=index.designs.sources)
        return Progress(
            name=self.name,
            revision=self.revision.number,
            problem=replace(problem, units=self.units) if self.stored_units else problem,
            state=state,
            reason=reason,
            simulations=index.spent - (index.untrusted_spent if self.failed_startup_check else 0),
            counts=dict(+index.counts),
            best=index.best,
            classes=dict(index.classes),
            estimates=self.memory.estimates,
            fallbacks=index.fallbacks,
            fingerprint=self.revision.fingerprint,
            earlier_studies=self._earlier_studies,
            imported=index.imported,
            cap=self.cap or None,
            incomplete=len(index.incomplete),
            run_counts=dict(+index.run_counts),
            is_noisy=index.claims.is_noisy,
            blocked_by=self.blocked_by(),
            statistics=index.best_statistics or self.method.statistics(problem, self.memory.state),
            fit_errors=index.fit_errors(),
        )

    def blocked_by(self) -> tuple[str, ...]:
        index, best = self.index, self.index.best
        if (
            not best
            or best.feasible
            or not self.problem.requirements
            or self.problem.only_estimates
        ):
            return ()
        # Progress is read often, so the answer is kept until a result comes.
        results = best, index.counts[TrialState.MEASURED], index.run_counts.total()
        if results != self._blocked_by[0]:
            missed = tuple(blocking(spec_results(self.problem, best)))
            specs = missed and blocking_specs(index.recorder.history(0), self._earlier_requirements)
            self._blocked_by = results, specs or missed
        return self._blocked_by[1]

    @cached_property
    def _earlier_requirements(self) -> list[list[str]]:
        """Those of the last revisions, the latest first."""
        numbers = range(self.revision.number - 1, 0, -1)[:_REVISIONS_COMPARED]
        return [self._store.revision(self.name, n).spec["require"] for n in numbers]

    # Reading its history and revisions

    def earlier(self) -> tuple[Earlier, ...]:
        """Results for warm starts. Those from the case base are cached until the study ends."""
        only_cases = self.method.recalls_only_cases
        if self._earlier is None:
            view = case_bases.view(self._store, self.name)
            self._earlier = load_earlier(self._store, self.problem, view, only_cases)
        if only_cases:
            return self._earlier
        return self._earlier + self.index.recorder.results_outside()

    def history(self, earlier: tuple[Earlier, ...] = ()) -> History:
        index = self.index
        remaining = max(index.budget_left - len(index.queued), 0)
        history = index.recorder.history(remaining, self._start_point, earlier)
        if (margins := index.claims.safety_margins()) is None:
            return history
        violation = history.violation + index.claims.shortfalls(history, margins)
        return replace(history, violation=violation, safety_margins=margins)

    def earlier_specs(self) -> Iterator[Table]:
        return (self._store.revision(self.name, n).spec for n in range(1, self.revision.number))

    def case_base_view(self, problem: Problem) -> list[ViewRecord]:
        return membership.read_view(self._store, self._record, problem)

    def draft(self, point: Point, origin: str) -> TrialRecord:
        """A trial that gets its id once it is added."""
        return TrialRecord(
            self.name, 0, revision=self.revision.number, origin=origin, parameters=point
        )

    # Commands on single trials and runs

    def add(self, trial: TrialRecord, is_in_range: bool = True) -> None:
        trial.id = self.index.last_id + 1
        self._writer.save(trial)
        self._add_to_case_base(trial, self.index.add(trial, is_in_range))

    def add_runs(
        self, trial: TrialRecord, runs: Sequence[RunRecord], new: Sequence[NewRun]
    ) -> None:
        """Queue the new runs, after the `runs` that the trial has."""
        if new:
            trial.is_split |= trial.state is TrialState.QUEUED
            self.index.enter_runs(trial, [*runs, *reruns.append_runs(self._writer, trial, new)])

    def move(self, attempt: Attempt, state: TrialState) -> None:
        """Change the state of a trial or a run that had no result, and save it."""
        index = self.index
        has_runs = isinstance(attempt, TrialRecord) and attempt.run_count
        runs = index.with_runs(attempt.id)[1] if has_runs else ()
        self._writer.save(attempt)  # after that read, which would write it in its old state
        if isinstance(attempt, TrialRecord):
            self._add_to_case_base(attempt, index.move(attempt, state, runs))
        elif isinstance(attempt, RunRecord):
            self._follow_runs(index.move_run(attempt, state))
        if self._earlier and (self.goal_is_met or not index.budget_left):
            self._earlier = None

    def drop_runs(self, runs: Iterable[RunRecord]) -> None:
        """Withdraw queued runs that are no longer needed."""
        for run in runs:
            run.reason = ""
            self.move(run, TrialState.WITHDRAWN)

    def join_runs(self, trial: TrialRecord) -> None:
        """Prepare a split trial for a lease or a result of its own."""
        trial.is_split = False
        if active := self.index.active.get(trial.id):
            self.drop_runs(list(active.queued.values()))

    def touch(self, attempt: Attempt) -> None:
        """Rewrite a running trial or run unchanged, which renews its lease on other servers."""
        self._writer.save(attempt)

    def release(self, attempt: Attempt, loss: str = "") -> None:
        """Requeue it, or mark it lost after too many losses. `loss` is the cause."""
        if loss:
            attempt.losses += 1
            attempt.reason = loss
            log("trial lost", study=self.name, trial=trial_of(attempt.id), reason=loss)
        self.move(attempt, TrialState.LOST if attempt.losses >= MAX_LOSSES else TrialState.QUEUED)
        self.notify()

    def store_result(
        self, attempt: Attempt, outcome: Outcome, units: Mapping[str, str], is_leased: bool = True
    ) -> None:
        """The outcome is already converted. `units` become the study's stored units.

        Only results of leases tell whether the workers' simulator has an outage.
        """
        is_bad, state = self.outages.is_bad(attempt, outcome), TrialState(outcome.ending.value)
        attempt.metrics, attempt.used = outcome.metrics, outcome.used
        attempt.reason, attempt.log = outcome.reason, outcome.log
        attempt.finished_at = time.time()
        if isinstance(attempt, TrialRecord):
            self.join_runs(attempt)  # a late result, after its runs went to other workers
        elif isinstance(attempt, RunRecord) and state is TrialState.FAILED:
            # The other samples of a sampled design still count, unlike other replicates.
            queued = (
                () if attempt.sample else self.index.active[trial_of(attempt.id)].queued.values()
            )
            self.drop_runs([x for x in queued if x.key == attempt.key and x is not attempt])
        elif isinstance(attempt, RunRecord):
            self._note_reporter(attempt.bench, outcome.metrics)
        self.move(attempt, state)
        if is_leased:
            self.outages.observe(attempt, is_bad)
        if state is TrialState.MEASURED and (self._record.broken or units != self.stored_units):
            self._update(broken="", units=dict(units))

    # Commands on its record

    def finish_proposal(self, memory: Memory) -> None:
        self._update(step=self._record.step + 1)
        self._save_memory(memory)

    def end(self, reason: str, for_runs_too: bool) -> None:
        """Record that nothing more can run, for as long as nothing is spent or added."""
        self._save_memory(
            msgspec.structs.replace(
                self.memory, ended=reason, ended_at=self._spending, has_ended_for_runs=for_runs_too
            )
        )
        self.notify()

    def reopen(self) -> None:
        self._save_memory(msgspec.structs.replace(self.memory, ended=""))

    def claim_proposal(self, until: float) -> None:
        self._update(claimed_until=until)

    def report_broken(self, reason: str) -> None:
        self._update(broken=reason)

    def set_halt(self, halt: str) -> None:
        self._update(halt=halt)
        self.notify()

    def set_cap(self, cap: int) -> None:
        self._update(cap=cap)
        self.notify()

    def count_verification(self) -> None:
        self._update(verifications=self._record.verifications + 1)

    def set_dependencies(self, digests: dict[str, str]) -> None:
        self._update(dependencies=digests)

    def set_file_bytes(self, size: int) -> None:
        self._update(file_bytes=size)

    def add_result_bytes(self, size: int) -> None:
        self._update(result_bytes=self._record.result_bytes + size)

    def add_member(self, token_name: str) -> None:
        if token_name not in self.members:
            self._update(members=[*self.members, token_name])

    def forget_sources(self, sources: Collection[int]) -> None:
        """Update the record in memory after a case base was deleted from the store."""
        if self._record.source in sources:
            self._record.source = 0

    # Commands that make every server reload the study

    def withdraw(self, trials: Sequence[TrialRecord]) -> None:
        trial_sets.withdraw(self._writer, self.name, [x.id for x in trials], WITHDRAWN_BY_HAND)
        if any(trial.state in RESULT_STATES for trial in trials):
            self._restart_method(self.problem)
        self.force_reload()

    def requeue(self, ids: Sequence[int]) -> None:
        """Queue these trials' failed and lost runs, or else the trials themselves, again.

        Call it once for each batch, and `mark_stale` after the last.
        """
        with_runs = {number for number in ids if self.index.run_count(number)}
        for trial, runs in map(self.index.read, sorted(with_runs)):
            unmeasured = {run.id for run in runs if run.state in UNMEASURED_STATES}
            reruns.rerun_runs(self._writer, trial, runs, unmeasured)
        trial_sets.requeue(self._writer, self.name, [n for n in ids if n not in with_runs])
        self.reopen()
        self._update(epoch=secrets.randbits(62), claimed_until=0)

    def rerun(self, attempts: Sequence[Attempt]) -> None:
        """Refund what these trials and runs spent, and queue them again."""
        ids = {attempt.id for attempt in attempts}
        for number in sorted({trial_of(x.id) for x in attempts if isinstance(x, RunRecord)}):
            reruns.rerun_runs(self._writer, *self.index.read(number), ids)
        if self._rerun_trials([x for x in attempts if isinstance(x, TrialRecord)], self.problem):
            self._restart_method(self.problem)
        self.force_reload()

    def reload_if_renamed(self) -> None:
        """Derive every design again, if a run has shown that other benches give the metrics."""
        old, record = self.index.designs, self._record
        if record.reporters is not self._indexed_reporters and not self.is_stale:
            new = type(old)(self.problem, record.reporters, record.added_corners)
            self._indexed_reporters, self.index.designs = record.reporters, new
            if (new.shared, new.sources) != (old.shared, old.sources):
                self.force_reload()

    def apply(self, plan: RevisionPlan) -> None:
        store, record, problem = self._writer, self._record, plan.problem
        if plan.view is not None:
            membership.save_view(store, record, plan.view)
        if plan.conversions:
            self._convert_results(plan.conversions)
        has_replaced = False
        added_corners = record.added_corners
        if not problem.extends(self.problem):
            trial_sets.withdraw_all(store, self.name)
            added_corners = {}
        else:
            new_corners = problem.corners.keys() - self.problem.corners
            added_corners = added_corners | dict.fromkeys(sorted(new_corners), self.index.last_id)
            for trial in self.index.queued.values():
                if not problem.admits(trial.parameters) or (trial.repeats and plan.restarts_method):
                    trial.state = TrialState.WITHDRAWN
                    store.save(trial)
            if problem.varies_seeds and not self.problem.varies_seeds:
                # They may have agreed only because the user's file fixed the seed.
                trial_sets.withdraw_repeats(store, self.name)
            if _gates(problem) != _gates(self.problem):
                trial_sets.reopen_skipped(store, self.name, not self.method_chooses_runs)
            if plan.reruns_untrusted:
                states = set(TrialState) - {TrialState.WITHDRAWN}
                untrusted = list(self.stored.own_trials(*states, after=plan.trusted))
                has_replaced = self._rerun_trials(untrusted, problem)
        if has_replaced or plan.restarts_method:
            self._restart_method(problem)
        elif self.memory.done:
            self._save_memory(Memory())
        self._update(
            revision=(plan.revision or self.revision).number,
            resumes=0 if plan.revision else min(record.resumes + 1, 30),
            trusted=plan.trusted,
            broken="",
            units=plan.units,
            dependencies=record.dependencies if plan.keeps_results else {},
            reporters=record.reporters if plan.keeps_results else {},
            added_corners=added_corners,
        )
        if plan.revision:
            store.save(plan.revision)
        self.force_reload()

    def force_reload(self) -> None:
        self._update(epoch=secrets.randbits(62), claimed_until=0)
        self.mark_stale()

    @property
    def _writer(self) -> Store:
        if not self._is_in_transaction:
            raise RuntimeError("A study can be changed only within Study.transact.")
        return self._store

    def _update(self, **fields: object) -> None:
        self._writer.save(self._record)
        for name, value in fields.items():
            setattr(self._record, name, value)

    def _save_outage(self, outage: Outage) -> None:
        self._update(outage=msgspec.to_builtins(outage))

    def _save_memory(self, memory: Memory) -> None:
        self.memory = memory
        self._update(memory=msgspec.structs.asdict(memory))

    def _restart_method(self, problem: Problem) -> None:
        """Reset the method's state and the case base source, which derive from the old results."""
        membership.reset_source(self._writer, self._record, problem)
        self._save_memory(Memory())

    def _rerun_trials(self, trials: Iterable[TrialRecord], problem: Problem) -> bool:
        last_id, chooses_runs = self.index.last_id, self.method_chooses_runs
        return reruns.rerun_trials(self._writer, trials, problem, last_id, chooses_runs)

    def _follow_runs(self, active: ActiveTrial) -> None:
        trial = active.trial
        if (state := active.implied_state()) is None:
            return
        if state is not trial.state:
            self._writer.save(trial)
        is_again = trial.state is TrialState.MEASURED
        self._add_to_case_base(trial, self.index.move(trial, state, active.runs), is_again)

    def _note_reporter(self, bench: str, metrics: Metrics) -> None:
        if len(self.problem.plan.benches) > 1:
            known = self._record.reporters.get(bench)
            names = {name.lower() for name, value in metrics.items() if value is not None}
            if known is None or (not names.issubset(known) and len(known) < MAX_METRICS):
                merged = sorted(names.union(known or ()))
                self._update(reporters=self._record.reporters | {bench: merged})

    @property
    def _spending(self) -> list[int]:
        index, table = self.index, self.problem.table
        limits = table["budget"], table.get("max_runs", 0)
        return [
            index.last_id - len(index.verifications),
            index.spent,
            index.run_counts.total(),
            *limits,
        ]

    def _convert_results(self, conversions: Mapping[str, tuple[str, str]]) -> None:
        for attempt in itertools.chain[TrialRecord | RunRecord](
            self.stored.all_trials(), self._store.runs(self.name)
        ):
            if attempt.metrics:
                attempt.metrics = converted_metrics(self.problem, attempt.metrics, conversions)
                self._writer.save(attempt)

    def _add_to_case_base(
        self, trial: TrialRecord, design: Design | None, is_again: bool = False
    ) -> None:
        """A design that has had further runs replaces its entry."""
        if design and self._record.source:
            source = self._record.source
            number = case_bases.number_of(self._store, source, trial.id) if is_again else 0
            if (number or not is_again) and (entry := self._case_base_entry(trial, design, number)):
                self._store.save(entry)

    def _case_base_entry(
        self, trial: TrialRecord, design: Design, number: int = 0
    ) -> KeptRecord | None:
        """Call it right after the trial enters the index, whose counts it uses."""
        number, best = number or self.index.counts[TrialState.MEASURED], self.index.best
        is_best = best is not None and best.id == trial.id
        result = design.parameters, design.metrics
        return membership.entry_for(self._record.source, trial.id, result, number, is_best)

    def _catch_up(self, stored: StudyRecord | None) -> bool:
        """Apply the writes made since this object's version. False if it is stale."""
        record = self._record
        if stored is None or stored.epoch != record.epoch:
            self.mark_stale()
        elif stored.version != record.version:
            self._apply_changes(after=record.version)
            for field in record.__struct_fields__:
                setattr(record, field, getattr(stored, field))
            self.memory = msgspec.convert(record.memory, Memory)
            self.outages.restore(record.outage)
            self.notify()
        return not self.is_stale

    def _apply_changes(self, after: int) -> None:
        store, index = self._store, self.index
        trials = {trial.id: trial for trial in store.changed_trials(self.name, after)}
        may_have_runs = index.has_runs or not self.problem.plan.is_single
        runs = store.changed_runs(self.name, after) if may_have_runs else []
        for number in sorted({*trials, *(trial_of(run.id) for run in runs)}):
            trial = trials.get(number) or store.trial(self.name, number)
            index.update(trial, store.runs_of(trial))
        changed = {*trials, *(run.id for run in runs)}
        for attempt in index.leased.values():
            self.on_remote_lease(attempt, attempt.id in changed)

    def _unlock(self) -> None:
        with contextlib.suppress(UnavailableError):  # Catalog.durably reports it to the callers
            self._store.commit()

    @property
    def _startup_fault(self) -> str:
        return self._record.broken or self.index.startup.fault(is_over=bool(self.end_reason))

    def _automatic_state(self) -> tuple[StudyState, str]:
        """The state, ignoring a user's pause or stop."""
        if self.is_done:
            return StudyState.FINISHED, "every requirement is met"
        if self.index.leased or self.outages.running_probe:  # a result may yet clear a fault
            return StudyState.ACTIVE, ""
        if fault := self.fault:
            return StudyState.PAUSED, fault
        return StudyState.FINISHED if self.end_reason else StudyState.ACTIVE, self.end_reason
