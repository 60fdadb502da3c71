"""Verifying a design: all its runs, made outside the budgets by whoever asks for it.

Nothing is leased. The server gives each verification a number of its own, so that no two share a
sample, and the runs follow from that and the request. The caller reads them, simulates, and sends
results as they come. Those go into one trial: a repeat if the study has measured the design, and a
design of its own if not.
"""

import hashlib
import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from simscout.problem.errors import ConflictError, SpecError
from simscout.problem.limits import MAX_RUNS_OF_A_TRIAL
from simscout.problem.lists import with_checked_lists
from simscout.problem.problem import Problem
from simscout.problem.run_plan import run_seed
from simscout.problem.sample_sizes import verifying_samples
from simscout.problem.trial import VERIFIED, Ending, Outcome, Point, RunKey, TrialState
from simscout.problem.units import UnitError
from simscout.server.methods.repair import key_of
from simscout.server.store.records import NewRun, Sample, TrialRecord
from simscout.server.studies import results
from simscout.server.studies.revisions import check_simulator
from simscout.server.studies.study import Study


@dataclass(frozen=True)
class Verification:
    number: int
    """It counts the study's verifications from 1, and decides the seeds."""
    point: Point
    samples: int = 0
    """In a sampled study, how many to draw; 0 for the default."""
    worker: str = ""
    fingerprint: Mapping[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """It stands in place of a lease in its trial and its runs."""
        return f"verification {self.number}"


@dataclass(frozen=True)
class PlannedRun:
    key: RunKey
    replicate: int
    seed: int
    inputs: Point
    """Those of its corner and its fidelity."""
    sample: Sample | None = None


def begin(study: Study, wanted: Verification) -> str:
    """Gives the id of a new verification."""
    size_of(study, wanted)
    study.count_verification()
    return _id_of(study.problem, replace(wanted, number=study.planned_verifications))


def identified(study: Study, wanted: Verification, given_id: str) -> Verification:
    """With the number in its id, unless its runs are no longer those that were planned."""
    number = re.fullmatch(r"([1-9][0-9]{0,17})-\w+", given_id)
    if not number:
        raise SpecError("verification.id: give the id that PlanVerification replied with.")
    verification = replace(wanted, number=int(number[1]))
    if given_id != _id_of(study.problem, verification):
        raise ConflictError(
            "The design, or the study's corners, samples or seed, are no longer those that this "
            "verification began with. Start another."
        )
    return verification


def _id_of(problem: Problem, verification: Verification) -> str:
    """It holds a digest of all that decides the runs, since results name a run only by number."""
    plan, table = problem.plan, problem.table
    runs = [(key, plan.inputs(key)) for key in plan.keys], _count(problem, verification)
    design = key_of(problem, verification.point)
    parts = verification.number, design, runs, table["seed"], table.get("variation")
    digest = hashlib.sha256(json.dumps(parts, sort_keys=True).encode())
    return f"{verification.number}-{digest.hexdigest()[:12]}"


def size_of(study: Study, verification: Verification) -> int:
    check_simulator(study, verification.fingerprint)
    problem = study.problem
    if not problem.table["parameters"]:
        raise SpecError(
            f'"{study.name}" has no parameters, so each of its trials is a sample of one design. '
            "For more samples, raise its budget."
        )
    if verification.samples and not problem.is_sampled:
        raise SpecError("samples: the study takes no statistic, so it has none. Leave it out.")
    if (size := len(problem.plan.keys) * _count(problem, verification)) > MAX_RUNS_OF_A_TRIAL:
        raise SpecError(
            f"{'samples' if problem.is_sampled else 'replicates'}: they make {size:,} runs, and "
            f"the limit is {MAX_RUNS_OF_A_TRIAL:,}. Use fewer."
        )
    return size


def _count(problem: Problem, verification: Verification) -> int:
    """Of the samples, or else of the replicates."""
    if not problem.is_sampled:
        return problem.replicates
    return verification.samples or verifying_samples(problem)


def planned_run(study: Study, verification: Verification, number: int) -> PlannedRun:
    """Runs count from 1. Every bench runs, whatever its `only_if`, as in a repeat."""
    plan, seed = study.problem.plan, study.problem.table["seed"]
    replicate, place = divmod(number - 1, len(plan.keys))
    key, replicate = plan.keys[place], replicate + 1
    if study.problem.is_sampled:
        from simscout.server.studies.sampled_runs import verifying_sample  # it loads SciPy

        sample = verifying_sample(study.problem, verification.point, verification.name, replicate)
        return PlannedRun(key, replicate, sample["seed"], plan.inputs(key), sample)
    seed = run_seed(seed, verification.name, key, replicate)
    return PlannedRun(key, replicate, seed, plan.inputs(key))


def store(study: Study, verification: Verification, told: Mapping[int, Outcome]) -> TrialRecord:
    """Store results by their runs' numbers. A run that has one already keeps it."""
    if verification.number > study.planned_verifications:
        raise ConflictError("This verification began in a study that was deleted. Start another.")
    size, units = size_of(study, verification), study.stored_units
    outcomes: dict[tuple[RunKey, int], Outcome] = {}
    samples: dict[int, Sample | None] = {}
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
        samples[run.replicate] = run.sample

    trial, runs = study.index.with_runs(_trial_for(study, verification))
    for known in runs:
        outcomes.pop((known.key, known.replicate), None)
    study.add_runs(trial, runs, [NewRun(key, n, samples[n]) for key, n in outcomes])
    for new in study.index.with_runs(trial.id)[1][len(runs) :]:
        if new.state is TrialState.QUEUED:  # or a replicate of it has failed
            new.lease, new.worker = verification.name, verification.worker
            study.store_result(new, outcomes[new.key, new.replicate], units, is_leased=False)
    study.reload_if_renamed()
    study.notify()
    return trial


def _trial_for(study: Study, verification: Verification) -> int:
    index = study.index
    if number := index.verifications.get(verification.name):
        if index.with_runs(number)[0].state is TrialState.WITHDRAWN:
            raise ConflictError(f"This verification, trial {number}, was withdrawn. Start another.")
        return number
    number = index.taken.get(key_of(study.problem, verification.point))
    known = index.with_runs(number)[0] if number else None
    is_waiting = known and known.state is TrialState.QUEUED and not known.run_count
    # A point that waits in the queue becomes the verification, or it would be simulated twice.
    trial = known if known and is_waiting else study.draft(verification.point, VERIFIED)
    trial.origin, trial.lease, trial.leased_at = VERIFIED, verification.name, time.time()
    trial.planned_samples = _count(study.problem, verification) * study.problem.is_sampled
    if trial is known:
        study.move(trial, TrialState.QUEUED)
    else:
        trial.repeats = known.id if known and known.state is TrialState.MEASURED else 0
        study.add(trial)
    return trial.id
