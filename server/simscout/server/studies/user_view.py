"""Trials and runs as users see them, from their records."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from simscout.problem.goals.scope import flat_name
from simscout.problem.problem import Problem
from simscout.problem.run_plan import run_seed
from simscout.problem.trial import IMPORTED, Metrics, Point, Run, RunKey, Trial, TrialState, Verdict
from simscout.server.store.records import Attempt, RunRecord, TrialRecord
from simscout.server.studies.claims import Claims
from simscout.server.studies.designs import PENDING_STATES, RESULT_STATES, Design, Designs

_CORNERS_NAMED = 4


def to_trial(
    problem: Problem,
    claims: Claims,
    trial: TrialRecord,
    runs: Sequence[RunRecord],
    design: Design | None,
) -> Trial:
    metrics = dict(design.metrics if design else trial.metrics)
    summary, is_measured = summary_of(trial, runs), trial.state is TrialState.MEASURED
    if design and is_measured:
        metrics |= {name: design.assessment.values[name] for name in problem.scope.derived_metrics}
    known: Point = {name: value for name, value in metrics.items() if value is not None}
    failed_repeats = design.evidence.failed_repeats if design else ()
    reasons = summary.reason, *(f"its repeat, trial {n}, failed" for n in failed_repeats)
    judged = design if is_measured and not trial.repeats else None
    return Trial(
        id=trial.id,
        state=trial.state,
        parameters=design.parameters if design else trial.simulated,
        metrics=known,
        feasible=is_measured and claims.is_feasible(trial.repeats or trial.id),
        label=judged.assessment.label if judged else None,
        origin=trial.origin,
        reason="; ".join(filter(None, reasons)),
        log=summary.log,
        worker=summary.worker,
        started_at=summary.leased_at,
        finished_at=summary.finished_at,
        confirmed=claims.is_confirmed(trial.id),
        repeats=trial.repeats,
        left_out=tuple(key.label for key in judged.left_out) if judged else (),
        verdict=_verdict(problem, claims, trial.id, judged) if judged else None,
    )


def _verdict(problem: Problem, claims: Claims, number: int, design: Design) -> Verdict | None:
    assessment, evidence = design.assessment, design.evidence
    met = assessment.met
    if design.sampled:
        return Verdict(assessment.quantities, assessment.costs, met)
    if assessment.feasible and not evidence.is_tested and not claims.is_feasible(number):
        on_parameters = problem.parameter_requirements
        met = tuple(spec in on_parameters for spec in problem.requirements)
    elif not evidence.is_noisy and (assessment.feasible or not evidence.is_tested):
        return None
    return Verdict(assessment.quantities, assessment.costs, met)


def summary_of(trial: TrialRecord, runs: Sequence[RunRecord]) -> Attempt:
    """The trial's reason, log, worker and times, over all its runs."""
    if not runs or trial.state is TrialState.WITHDRAWN:
        return trial
    places: dict[str, dict[str, None]] = defaultdict(dict)
    faulty = [x for x in runs if x.reason and x.state in (*RESULT_STATES, TrialState.LOST)]
    for run in faulty:
        places[run.reason][str(run.key)] = None
    reasons = [] if trial.is_split or not trial.reason else [trial.reason]
    for reason, names in places.items():
        named = ", ".join(list(names)[:_CORNERS_NAMED])
        named += f" and {len(names) - _CORNERS_NAMED} more" * (len(names) > _CORNERS_NAMED)
        reasons.append(f"{named}: {reason}" if named else reason)
    begun = [x for x in (trial, *runs) if x.leased_at]
    ends = [x.finished_at for x in (trial, *runs) if x.finished_at]
    return Attempt(
        trial.study,
        trial.id,
        trial.state,
        reason="; ".join(reasons)[:2000],
        log=faulty[0].log if faulty else trial.log,
        worker=begun[-1].worker if begun else "",
        leased_at=min((x.leased_at or 0 for x in begun), default=None),
        finished_at=max(ends) if ends and trial.state not in PENDING_STATES else None,
    )


def runs_of(designs: Designs, trial: TrialRecord, runs: Sequence[RunRecord]) -> Iterator[Run]:
    """A trial that a worker took whole has one for each that it covers."""
    seed, plan = designs.problem.table["seed"], designs.problem.plan
    attempts: list[tuple[Attempt, RunKey, int, Metrics]] = []
    if not trial.is_split and trial.origin != IMPORTED:
        parts = designs.parts_of(trial)
        for key in designs.keys_of(trial):
            cut = len(flat_name(key.corner, ""))
            metrics = {name[cut:]: x for name, x in parts.get(key, {}).items()}
            attempts.append((trial, key, int(plan.replicates == 1), metrics))
    listed = (x for x in runs if x.state is not TrialState.WITHDRAWN or x.reason)
    attempts += [(run, run.key, run.replicate, run.metrics) for run in listed]
    is_withdrawn = trial.state is TrialState.WITHDRAWN
    for attempt, key, replicate, told in attempts:
        has_seed = attempt is not trial or (plan.is_single and not trial.is_vouched)
        sample = attempt.sample if isinstance(attempt, RunRecord) else None
        stream = trial.lease if trial.is_verified_by(attempt) else trial.id
        own_seed = sample["seed"] if sample else run_seed(seed, stream, key, replicate)
        yield Run(
            attempt.id,
            trial.id,
            trial.state if is_withdrawn else attempt.state,
            *key,
            replicate=replicate,
            seed=own_seed if has_seed else 0,
            parameters=trial.parameters | attempt.used,
            metrics={name: value for name, value in told.items() if value is not None},
            reason=attempt.reason,
            log=attempt.log,
            worker=attempt.worker,
            started_at=attempt.leased_at,
            finished_at=attempt.finished_at,
            sample=dict(sample["inputs"]) if sample else {},
            is_random=bool(sample and sample["draw"]),
        )
