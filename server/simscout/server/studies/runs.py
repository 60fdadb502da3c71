"""Adding runs to a trial, and deciding which of its queued runs may start."""

import itertools
from collections import Counter
from collections.abc import Iterable

from simscout.problem.errors import SpecError
from simscout.problem.limits import MAX_RUNS_OF_A_TRIAL
from simscout.problem.trial import RunKey, TrialState
from simscout.server.store.records import NewRun, RunRecord, TrialRecord
from simscout.server.studies.designs import RESULT_STATES
from simscout.server.studies.study import Study
from simscout.server.studies.trial_index import ActiveTrial, TrialIndex


def add_runs(study: Study, number: int, keys: Iterable[RunKey]) -> int:
    """Queue those of the runs that the trial lacks, after any that their `only_if` reads.

    Each comes with all its replicates. Returns how many runs were added.
    """
    index = study.index
    trial, runs = index.with_runs(number)
    if trial.state in (TrialState.LOST, TrialState.WITHDRAWN) or number in index.leased:
        return 0
    _check_size(study)
    complete = {run.key for run in runs if run.is_skipped or run.state is TrialState.FAILED}
    if not trial.is_split and trial.state in RESULT_STATES:
        complete |= index.designs.parts_of(trial).keys()
    asked = {(run.key, run.replicate) for run in runs if run.state is not TrialState.WITHDRAWN}
    wanted = (key for key in index.designs.with_prerequisites(keys) if key not in complete)
    pairs = itertools.product(wanted, range(1, study.problem.replicates + 1))
    new = [NewRun(*pair) for pair in pairs if pair not in asked]
    study.add_runs(trial, runs, new)
    return len(new)


def split(study: Study, trial: TrialRecord) -> None:
    """Give a queued trial its runs: all of them, or for a repeat those that matter most."""
    if not trial.repeats:
        add_runs(study, trial.id, study.problem.plan.keys)
        return
    replicates = range(1, _replicates_of_a_repeat(study) + 1)
    new = [
        NewRun(key, n) for key in _keys_to_repeat(study.index, trial.repeats) for n in replicates
    ]
    study.add_runs(*study.index.with_runs(trial.id), new)


def repeat_size(study: Study) -> int:
    """The most runs that a repeat has."""
    return len(study.index.designs.needed_benches) * _replicates_of_a_repeat(study)


def _replicates_of_a_repeat(study: Study) -> int:
    return study.problem.replicates if study.index.claims.is_noisy else 1


def startable(study: Study, active: ActiveTrial, count: int) -> list[RunRecord]:
    """The first queued runs that wait for no other. Any whose `only_if` fails is skipped."""
    if not active.runs[0].corner and study.problem.corners:  # it got corners since
        study.drop_runs([run for run in active.queued.values() if not run.corner])
    ready: list[RunRecord] = []
    skipped: list[RunRecord] = []
    verdicts: dict[RunKey, bool | None] = {}
    for run in active.queued.values():
        if len(ready) == count:
            break
        if run.key not in verdicts:
            verdicts[run.key] = _passes_only_if(study.index, active, run.key)
        if verdicts[run.key] is not None:
            (ready if verdicts[run.key] else skipped).append(run)
    for run in skipped:
        only_if = study.problem.plan.benches[run.bench].only_if
        run.reason = f"skipped, as {only_if.text if only_if else 'its only_if'} does not hold"
        study.move(run, TrialState.WITHDRAWN)
    return startable(study, active, count) if skipped else ready


def _passes_only_if(index: TrialIndex, active: ActiveTrial, key: RunKey) -> bool | None:
    """None while a run that it reads is pending."""
    only_if = index.problem.plan.benches[key.bench].only_if
    if not only_if or active.trial.repeats:
        return True
    prerequisites = index.designs.prerequisites(key)
    if any(active.pending[other] for other in prerequisites):
        return None
    read = [run for other in prerequisites for run in active.by_key[other]]
    return index.designs.passes_only_if((active.trial, read), key)


def _keys_to_repeat(index: TrialIndex, number: int) -> list[RunKey]:
    """For each bench, the run behind its tightest limit, since any one bench may be noisy.

    While limits are undecided, only their benches are repeated.
    """
    problem, designs = index.problem, index.designs
    design = index.design_of(index.with_runs(number))
    margins = [
        x.margin(q) for x, q in zip(problem.limits, design.assessment.quantities, strict=True)
    ]
    undecided = design.evidence.undecided
    order = undecided or sorted(range(len(margins)), key=margins.__getitem__)
    groups = [designs.limit_keys[limit] for limit in order]
    if not undecided or not design.evidence.repeats:
        groups.append(designs.needed)
    repeated = Counter(run.key for n in index.repeats[number] for run in index.with_runs(n)[1])
    chosen: dict[str, RunKey] = {}
    for keys in groups:
        for key in sorted(keys, key=lambda key: (repeated[key], key)):
            chosen.setdefault(key.bench, key)
    return list(chosen.values())


def _check_size(study: Study) -> None:
    if (size := study.problem.plan.size) > MAX_RUNS_OF_A_TRIAL:
        raise SpecError(
            f"replicates: with its corners and benches a trial has {size:,} runs, and the limit "
            f"is {MAX_RUNS_OF_A_TRIAL:,}. Use fewer, or loop inside the simulator."
        )
