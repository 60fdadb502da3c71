"""Queueing stored trials and runs again, after an outage, a retry or a failed startup check.

These functions write only to the store, so the study must then be reloaded. A measured result is
never overwritten: it is withdrawn, and a copy is queued.
"""

from collections.abc import Container, Iterable, Sequence

import msgspec

from simscout.problem.problem import Problem
from simscout.problem.trial import BY_HAND, VERIFIED, TrialState
from simscout.server.store.records import NewRun, RunRecord, TrialRecord, run_id
from simscout.server.store.store import Store
from simscout.server.store.trial_sets import REQUEUED


def rerun_trials(
    store: Store, trials: Iterable[TrialRecord], problem: Problem, last_id: int, chooses_runs: bool
) -> bool:
    """Queue the points that the problem allows, and return whether any trial was withdrawn.

    A repeat, or a trial whose runs the method chose, needs no copy: it is asked for again if it is
    still wanted.
    """
    has_withdrawn = False
    for trial in trials:
        if trial.state in (TrialState.MEASURED, TrialState.RUNNING) or trial.run_count:
            trial.state, has_withdrawn = TrialState.WITHDRAWN, True
            store.save(trial)
            is_chosen = trial.is_split and chooses_runs and trial.origin != BY_HAND
            if trial.repeats or is_chosen or trial.origin == VERIFIED:
                continue
            last_id += 1
            fields = {name: getattr(trial, name) for name in ("revision", "origin", "parameters")}
            trial = TrialRecord(trial.study, last_id, **fields)
        else:
            trial = msgspec.structs.replace(trial, **REQUEUED)
        if not problem.admits(trial.parameters):
            trial.state = TrialState.WITHDRAWN
        store.save(trial)
    return has_withdrawn


def rerun_runs(
    store: Store, trial: TrialRecord, runs: Sequence[RunRecord], chosen: Container[int]
) -> None:
    """Queue the runs of those ids, and any that were dropped or skipped because of them.

    A trial that is left with no result gives back its budget.
    """
    keys = {run.key for run in runs if run.id in chosen}
    if not trial.is_split and trial.state in (TrialState.FAILED, TrialState.LOST):
        # A worker took it whole, so its runs were dropped.
        keys |= {run.key for run in runs if not run.finished_at}
        trial = msgspec.structs.replace(trial, is_split=True, **REQUEUED)
    has_results, copies = not trial.is_split, []
    for run in runs:
        is_dropped = run.state is TrialState.WITHDRAWN and not run.finished_at
        if run.id in chosen and run.state is TrialState.MEASURED:
            run.state = TrialState.WITHDRAWN
            store.save(run)
            copies.append(NewRun(run.key, run.replicate, run.sample))
        elif run.id in chosen or run.is_skipped or (is_dropped and run.key in keys):
            store.save(msgspec.structs.replace(run, **REQUEUED))
        else:
            has_results |= run.state is TrialState.MEASURED and run.key not in keys
    append_runs(store, trial, copies)
    if not has_results and trial.state is not TrialState.WITHDRAWN:
        is_running = any(run.state is TrialState.RUNNING for run in runs)
        trial.state = TrialState.RUNNING if is_running else TrialState.QUEUED


def append_runs(store: Store, trial: TrialRecord, new: Iterable[NewRun]) -> list[RunRecord]:
    """Save the trial with further queued runs."""
    runs = []
    for key, replicate, sample in new:
        trial.run_count += 1
        number = run_id(trial.id, trial.run_count)
        runs.append(
            RunRecord(trial.study, number, replicate=replicate, sample=sample, **key._asdict())
        )
        store.save(runs[-1])
    store.save(trial)
    return runs
