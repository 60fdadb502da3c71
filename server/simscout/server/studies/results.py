"""Storing the results that workers report. The first result of a trial or a run wins."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import msgspec

from simscout.problem.errors import NEW_NAME, SpecError
from simscout.problem.limits import MAX_METRICS
from simscout.problem.lists import with_checked_lists
from simscout.problem.problem import Problem
from simscout.problem.space.parameters import accepts
from simscout.problem.trial import FIRST_PROBE, Ending, Outcome, Receipt, TrialState, is_probe
from simscout.problem.units import UnitError, in_study_units
from simscout.server.store.records import Attempt, RunRecord, TrialRecord, trial_of
from simscout.server.studies.designs import RESULT_STATES
from simscout.server.studies.study import Study


class ToldResult(msgspec.Struct, frozen=True):
    trial: int
    lease: str
    outcome: Outcome


def lease_hash(lease: str) -> str:
    """An entry of `TrialRecord.holders`: 8 hex digits and a space."""
    return f"{zlib.crc32(lease.encode()):08x} "


def check_results(study: Study, batch: Sequence[ToldResult]) -> None:
    """Validate the whole batch before any of it is stored."""
    for told in batch:
        if not is_probe(told.trial):
            study.stored.check_attempt(told.trial)
        check_used(study, told.outcome)


def check_used(study: Study, outcome: Outcome) -> None:
    for name, value in outcome.used.items():
        is_own = any(p.name == name and accepts(p, value) for p in study.problem.parameters)
        if not is_own and name not in study.problem.relations.formulas:
            raise SpecError(f"used.{name}: {value!r} is no value of a parameter. Leave it out.")


def needs_conversion(study: Study, batch: Sequence[ToldResult]) -> bool:
    """Whether a metric comes in two units, in which case Pint should be loaded off the loop."""
    seen, key = study.units, study.problem.unit_key
    units = (entry for told in batch for entry in told.outcome.units.items())
    return any(seen.setdefault(key(name), unit) != unit for name, unit in units)


def tell(study: Study, batch: Sequence[ToldResult]) -> list[Receipt]:
    """Store a batch that passed `check_results`. A probe's result may make the study stale."""
    trials = study.stored.trials([told.trial for told in batch if told.trial < FIRST_PROBE])
    receipts, to_rerun = [], []
    for told in batch:
        if is_probe(told.trial):
            receipt, numbers = study.outages.tell_probe(told.trial, told.lease, told.outcome)
            to_rerun += numbers
        else:
            attempt = trials.get(told.trial) or study.index.attempt(told.trial)
            has_result = told.outcome.ending in (Ending.MEASURED, Ending.FAILED)
            receipt = (_store_result if has_result else _release)(study, attempt, told)
        receipts.append(receipt)
    if ended := [x for x in map(study.index.attempt, to_rerun) if x.state in RESULT_STATES]:
        study.rerun(ended)
    study.reload_if_renamed()
    study.notify()
    return receipts


def _store_result(study: Study, trial: Attempt, told: ToldResult) -> Receipt:
    outcome, units, mismatch = told.outcome, study.stored_units, ""
    if outcome.units:
        try:
            outcome, units = converted(study.problem, units, outcome)
        except UnitError as error:
            mismatch = f"trial {trial_of(trial.id)}: {error}"
    key = trial.key if isinstance(trial, RunRecord) else None
    outcome = with_checked_lists(study.problem, outcome, key)
    if trial.state in RESULT_STATES:
        stored = trial.state.value, trial.metrics, trial.used
        is_same = stored == (outcome.ending.value, outcome.metrics, outcome.used)
        return Receipt.REPEATED if is_same else Receipt.CONFLICTING
    # An unknown lease belongs to another study of the same name, as after a restore from backup.
    is_foreign = told.lease not in ("", trial.lease) and lease_hash(told.lease) not in trial.holders
    # With no lease, the id of a trial whose runs are out is a slip for the id of one of them.
    is_foreign |= not told.lease and isinstance(trial, TrialRecord) and trial.is_split
    is_wanted = trial.id in study.index.leased or study.index.has_budget_for(trial)
    if trial.state is TrialState.WITHDRAWN or not is_wanted or is_foreign:
        return Receipt.IGNORED
    if mismatch:
        study.outages.pause_for(mismatch)
    is_distrusted = study.outages.distrusts(trial.worker, isinstance(trial, RunRecord))
    if mismatch or (is_distrusted and study.outages.is_bad(trial, outcome)):
        _release(study, trial, ToldResult(trial.id, trial.lease, Outcome(Ending.RELEASED)))
    else:
        trial.lease = told.lease or trial.lease  # which decides whose files are the run's
        study.store_result(trial, outcome, units)
    return Receipt.ACCEPTED


def _release(study: Study, trial: Attempt, told: ToldResult) -> Receipt:
    if trial.id not in study.index.leased or trial.lease != told.lease:
        return Receipt.IGNORED
    ending, reason = told.outcome.ending, told.outcome.reason
    trial.lease = ""  # so that a heartbeat in flight cannot reclaim the trial
    study.release(trial, (reason or "the worker lost it") if ending is Ending.LOST else "")
    if ending is Ending.BROKEN and not study.index.has_measured:
        study.report_broken(reason or "a worker could not run the simulator")
    return Receipt.ACCEPTED


def converted(
    problem: Problem, stored: Mapping[str, str], outcome: Outcome
) -> tuple[Outcome, Mapping[str, str]]:
    """The converted outcome, and the study's stored units including this outcome's."""
    shown = {name: unit for name, unit in stored.items() if unit} | problem.units
    for name, unit in outcome.units.items():
        if stored.get(problem.unit_key(name)) == "" and unit != problem.unit_of(name):
            raise UnitError(
                f"{name} came in {unit}, and [units] declares {problem.unit_of(name)}, but the "
                "earlier results were stored as printed, with no unit. Declare the unit that "
                f"they are in, and confirm it with `simscout run --keep-results`, or {NEW_NAME}."
            )
    metrics, known = in_study_units(problem, shown, outcome.metrics, outcome.units)
    seen = known.keys() & map(problem.unit_key, outcome.units)
    units = {**{key: known[key] for key in sorted(seen)}, **stored}
    return replace(outcome, metrics=metrics), units if len(units) <= MAX_METRICS else stored
