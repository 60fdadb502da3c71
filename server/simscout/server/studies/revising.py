"""Creating, joining, revising and resuming a study, without mixing or losing results."""

import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from simscout.problem.errors import ConflictError, SpecError
from simscout.problem.problem import Problem, differences
from simscout.problem.progress import StudyState
from simscout.problem.tables import Table
from simscout.problem.trial import IMPORTED, Point, TrialState
from simscout.server.methods.step import Memory
from simscout.server.store.records import RevisionRecord, StudyRecord, TrialRecord
from simscout.server.store.store import Store
from simscout.server.studies import sharing
from simscout.server.studies.ledger import Ledger
from simscout.server.studies.study import Study

_NEW_NAME = 'start a new study, with another `name = "..."` in the file or with --name'


@dataclass(frozen=True)
class Wanted:
    """A study as a caller describes it."""

    name: str
    problem: Problem
    fingerprint: dict[str, str] = field(default_factory=dict)
    defaults: Point = field(default_factory=dict)

    def spec(self, seed: int) -> Table:
        table = self.problem.table
        return table | {"seed": seed} if table["seed"] is None else table


def create(store: Store, wanted: Wanted) -> StudyRecord:
    record = StudyRecord(name=wanted.name, epoch=secrets.randbits(62))
    spec = wanted.spec(secrets.randbits(31))
    view = sharing.take_view(store, record, wanted.problem)
    store.create(record)
    sharing.keep_view(store, record, view)
    sharing.enrol(store, record, wanted.problem, [])
    _save_revision(store, record, spec, wanted.fingerprint, wanted.defaults)
    return record


def join(study: Study, wanted: Wanted) -> list[str]:
    """A stale file must revert nothing, so only a paused study takes a new spec from a joiner."""
    spec = wanted.spec(study.problem.table["seed"])
    changes = differences(study.problem.table, spec)
    earlier = (study.store.revision(study.name, n).spec for n in range(1, study.record.revision))
    if changes and (study.own_state()[0] is not StudyState.PAUSED or spec in earlier):
        raise ConflictError(
            f'the study "{study.name}" is stored with another spec (stored -> yours):\n  '
            + "\n  ".join(changes)
            + f"\nUse the same file, or revise the study with `simscout run`, or {_NEW_NAME}."
        )
    return revise(study, wanted, keep_results=False)


def revise(study: Study, wanted: Wanted, keep_results: bool) -> list[str]:
    """Store what differs as a new revision, let a paused study carry on, and list the changes."""
    old, ledger, record = study.revision, study.ledger, study.record
    spec = wanted.spec(old.spec["seed"])
    changes = differences(old.spec, spec)
    fingerprint = wanted.fingerprint or old.fingerprint
    edited = _edited_parts(old.fingerprint, fingerprint)
    is_new = bool(changes) or fingerprint != old.fingerprint
    is_paused = study.own_state()[0] is StudyState.PAUSED
    if not is_new and not is_paused:
        return []

    # Results are trusted once the simulator has proved itself, or on the user's word.
    is_proven = ledger.probation.is_passed and not is_paused
    trusted = ledger.last_id if is_proven or keep_results else record.trusted
    is_reshaped = wanted.problem.shape != study.problem.shape
    if trusted and is_reshaped:
        raise ConflictError(
            f'the study "{study.name}" has results for other parameters or corners:\n  '
            + "\n  ".join(c for c in changes if c.startswith(("parameters.", "corners.")))
            + f"\nUndo that, or {_NEW_NAME}."
        )
    if trusted and not keep_results:
        check_simulator(study, fingerprint)
    only_budget = all(change.startswith("budget:") for change in changes)
    # The commonest revision touches no trial, and reading them all would hold up the server.
    is_light = only_budget and not (is_paused or edited)
    trials = [] if is_light else list(study.store.trials(study.name))
    anew = Ledger(wanted.problem, StudyRecord(name=study.name), trials).probation
    if is_proven and (objection := anew.bad_label or ("" if keep_results else anew.unreported())):
        raise SpecError(objection)
    if is_reshaped or wanted.problem.cases != study.problem.cases:
        view = sharing.take_view(study.store, record, wanted.problem)
        sharing.keep_view(study.store, record, view)

    # The trials that led to a pause count after all if mending the spec has made them good.
    is_mended = bool(changes) and anew.is_passed
    if is_reshaped or edited or (is_paused and not is_mended):
        suspects = [t for t in trials if t.id > trusted and (is_reshaped or t.origin != IMPORTED)]
        _run_again(study, suspects, is_reshaped, trials)
    if is_reshaped and (imported := ledger.imported.total()):
        changes.append(f"imported results: all {imported} are set aside, until imported again")
    for trial in trials:
        if trial.state is TrialState.QUEUED and not _fits(wanted.problem, trial):
            trial.state = TrialState.WITHDRAWN
            study.store.save(trial)

    measured = sum(trial.state is TrialState.MEASURED for trial in trials)
    if not is_light and (not only_budget or measured != ledger.counts[TrialState.MEASURED]):
        sharing.enrol(study.store, record, wanted.problem, trials)
    keeps_state = only_budget and not study.memory.done and len(trials) <= ledger.last_id
    study.remember(study.memory if keeps_state else Memory())
    record.resumes = 0 if is_new else min(record.resumes + 1, 30)
    record.trusted, record.broken = trusted, ""
    if is_new:
        record.revision += 1
        defaults = wanted.defaults if wanted.fingerprint or wanted.defaults else old.defaults
        _save_revision(study.store, record, spec, fingerprint, defaults)
    if fingerprint and not old.fingerprint and ledger.spent:
        edited = ["named now; the earlier results came from a worker that named none"]
    study.renew()
    return changes + [f"simulator: {part}" for part in edited]


def retry(study: Study) -> int:
    """Queue those of the failed and lost trials that the study would really run again."""
    if study.goal_is_met:
        return 0
    stored = (t for t in study.store.trials(study.name) if t.state is not TrialState.MEASURED)
    trials = [trial for trial in stored if trial.origin != IMPORTED and _fits(study.problem, trial)]
    failed = [trial for trial in trials if trial.state is TrialState.FAILED]
    lost = [trial for trial in trials if trial.state is TrialState.LOST]
    again = failed + lost[: max(study.ledger.room - len(study.ledger.queued), 0)]
    for trial in again:
        _requeue(trial)
        study.store.save(trial)
    if again:
        study.renew()
    return len(again)


def check_simulator(study: Study, fingerprint: Mapping[str, str]) -> None:
    if edited := _edited_parts(study.revision.fingerprint, fingerprint):
        raise ConflictError(
            f'simulator: it is not the one that gave the results of "{study.name}": '
            f"{', '.join(edited)}.\nUndo the edit, or {_NEW_NAME}. If the edit cannot change "
            "a result, say so with `simscout run --keep-results`."
        )


def _edited_parts(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    if not old or not new:
        return []
    return [
        f"{part} {'is new' if part not in old else 'is gone' if part not in new else 'changed'}"
        for part in sorted({*old, *new})
        if old.get(part) != new.get(part)
    ]


def _fits(problem: Problem, trial: TrialRecord) -> bool:
    return problem.contains(trial.parameters) and problem.allows(trial.parameters)


def _run_again(
    study: Study, suspects: list[TrialRecord], is_reshaped: bool, trials: list[TrialRecord]
) -> None:
    """Give the suspects' budget back. A result, had or to come, is set aside, not overwritten."""
    for trial in suspects:
        if trial.state is TrialState.WITHDRAWN:
            continue
        study.store.save(trial)
        if is_reshaped:
            trial.state = TrialState.WITHDRAWN
        elif trial.state in (TrialState.MEASURED, TrialState.RUNNING):
            trial.state = TrialState.WITHDRAWN
            copy = TrialRecord(
                study=trial.study,
                id=len(trials) + 1,
                revision=trial.revision,
                origin=trial.origin,
                parameters=trial.parameters,
            )
            trials.append(copy)
            study.store.save(copy)
        else:
            _requeue(trial)


def _requeue(trial: TrialRecord) -> None:
    trial.state, trial.losses, trial.used = TrialState.QUEUED, 0, {}
    trial.lease = trial.holders = trial.reason = trial.log = ""


def _save_revision(
    store: Store, record: StudyRecord, spec: Table, fingerprint: dict[str, str], defaults: Point
) -> None:
    store.save(record)
    store.save(
        RevisionRecord(
            study=record.name,
            number=record.revision,
            spec=spec,
            fingerprint=fingerprint,
            defaults=defaults,
            created_at=time.time(),
        )
    )
