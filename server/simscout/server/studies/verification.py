"""Verifying a design: all its runs, made outside the budgets by whoever asks for it.

Nothing is leased. The runs follow from the request alone, so the caller reads them, simulates, and
sends results as they come. Those go into one trial: a repeat if the study has measured the design,
and a design of its own if not.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from simscout.problem.errors import ConflictError, SpecError
from simscout.problem.limits import MAX_RUNS_OF_A_TRIAL
from simscout.problem.lists import with_checked_lists
from simscout.problem.run_plan import run_seed
from simscout.problem.trial import VERIFIED, Ending, Outcome, Point, RunKey, TrialState
from simscout.problem.units import UnitError
from simscout.server.methods.repair import key_of
from simscout.server.store.records import NewRun, TrialRecord
from simscout.server.studies import results
from simscout.server.studies.revisions import check_simulator
from simscout.server.studies.study import Study


@dataclass(frozen=True)
class Verification:
    request_id: str
    """It names the verification, and decides its seeds."""
    point: Point
    worker: str = ""
    fingerprint: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class PlannedRun:
    key: RunKey
    replicate: int
    seed: int
    inputs: Point
    """Those beside the parameters."""


def size_of(study: Study, verification: Verification) -> int:
    check_simulator(study, verification.fingerprint)
    if (size := study.problem.plan.size) > MAX_RUNS_OF_A_TRIAL:
        raise SpecError(
            f"replicates: the design has {size:,} runs, and the limit is {MAX_RUNS_OF_A_TRIAL:,}."
        )
    return size


def planned_run(study: Study, verification: Verification, number: int) -> PlannedRun:
    """Runs count from 1. Every bench runs, whatever its `only_if`, as in a repeat."""
    plan, seed = study.problem.plan, study.problem.table["seed"]
    replicate, place = divmod(number - 1, len(plan.keys))
    key, replicate = plan.keys[place], replicate + 1
    seed = run_seed(seed, verification.request_id, key, replicate)
    return PlannedRun(key, replicate, seed, plan.inputs(key))


def store(study: Study, verification: Verification, told: Mapping[int, Outcome]) -> TrialRecord:
    """Store results by their runs' numbers. A run that has one already keeps it."""
    size, units = size_of(study, verification), study.stored_units
    outcomes: dict[tuple[RunKey, int], Outcome] = {}
    for number, outcome in sorted(told.items()):
        if not 1 <= number <= size or outcome.ending not in (Ending.MEASURED, Ending.FAILED):
            raise SpecError(f"results: give runs from 1 to {size:,}, as MEASURED or FAILED.")
        results.check_used(study, outcome)
        try:
            outcome, units = results.converted(study.problem, units, outcome)
        except UnitError as error:
            raise ConflictError(str(error)) from None
        run = planned_run(study, verification, number)
        outcomes[run.key, run.replicate] = with_checked_lists(study.problem, outcome)

    trial, runs = study.index.with_runs(_trial_for(study, verification))
    for known in runs:
        outcomes.pop((known.key, known.replicate), None)
    study.add_runs(trial, runs, [NewRun(*place) for place in outcomes])
    for new in study.index.with_runs(trial.id)[1][len(runs) :]:
        if new.state is TrialState.QUEUED:  # or a replicate of it has failed
            new.lease, new.worker = verification.request_id, verification.worker
            study.store_result(new, outcomes[new.key, new.replicate], units, is_leased=False)
    study.reload_if_renamed()
    study.notify()
    return trial


def _trial_for(study: Study, verification: Verification) -> int:
    index = study.index
    if number := index.verifications.get(verification.request_id):
        if index.with_runs(number)[0].state is TrialState.WITHDRAWN:
            raise ConflictError(f"This verification, trial {number}, was withdrawn. Start another.")
        return number
    number = index.taken.get(key_of(study.problem, verification.point))
    known = index.with_runs(number)[0] if number else None
    is_waiting = known and known.state is TrialState.QUEUED and not known.run_count
    # A point that waits in the queue becomes the verification, or it would be simulated twice.
    trial = known if known and is_waiting else study.draft(verification.point, VERIFIED)
    trial.origin, trial.lease, trial.leased_at = VERIFIED, verification.request_id, time.time()
    if trial is known:
        study.move(trial, TrialState.QUEUED)
    else:
        trial.repeats = known.id if known and known.state is TrialState.MEASURED else 0
        study.add(trial)
    return trial.id
