"""Trials, outcomes, progress, predictions and case bases, to and from their protobuf form."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from enum import StrEnum
from typing import Any, Generic, TypeVar

from simscout.problem.errors import SpecError
from simscout.problem.fits import FitErrors
from simscout.problem.goals.statistics import SobolIndices
from simscout.problem.limits import check_metrics
from simscout.problem.problem import Problem
from simscout.problem.problem_table import MAX_UNIT_TEXT
from simscout.problem.progress import (
    CaseBase,
    Estimate,
    Forecast,
    KeptTrial,
    Prediction,
    Progress,
    StudyState,
)
from simscout.problem.roles import Role
from simscout.problem.trial import Ending, Outcome, Point, Receipt, Run, Trial, TrialState, Verdict
from simscout.problem.wording import log_tail
from simscout.v1 import service_pb2, study_pb2
from simscout.v1.study_pb2 import TrialTable
from simscout.wire.specs import decode_spec, encode_spec
from simscout.wire.values import (
    ValueMap,
    columns_of,
    decode_columns,
    encode_columns,
    get_known,
    get_value,
    get_values,
    put_value,
    put_values,
)

MAX_REASON = 2000
MAX_LOG = 8000

Member = TypeVar("Member", bound=StrEnum)
_SHARED_DETAILS = "reason", "log", "worker", "started_at", "finished_at"
_UNSET_IF_EMPTY = "feasible", "confirmed", "origin", "repeats", *_SHARED_DETAILS
_RUN_FIELDS: tuple[str, ...] = (
    "id",
    "trial",
    "bench",
    "corner",
    "fidelity",
    "replicate",
    "seed",
    "is_random",
)
_RUN_FIELDS += _SHARED_DETAILS


class _EnumMapping(Generic[Member]):
    """Pairs one of our enums with the protobuf enum whose values have the same names."""

    def __init__(self, ours: type[Member], theirs: Any, prefix: str) -> None:
        self.number: dict[Member, Any] = {m: theirs.Value(prefix + m.name) for m in ours}
        self.member: dict[int, Member] = {n: member for member, n in self.number.items()}


TRIAL_STATES = _EnumMapping(TrialState, study_pb2.TrialState, "TRIAL_STATE_")
STUDY_STATES = _EnumMapping(StudyState, study_pb2.StudyState, "STUDY_STATE_")
ENDINGS = _EnumMapping(Ending, service_pb2.Ending, "ENDING_")
RECEIPTS = _EnumMapping(Receipt, service_pb2.Receipt, "RECEIPT_")
ROLES = _EnumMapping(Role, study_pb2.Role, "ROLE_")


def encode_trial(trial: Trial) -> study_pb2.Trial:
    message = study_pb2.Trial(
        id=trial.id,
        state=TRIAL_STATES.number[trial.state],
        left_out=trial.left_out,
        verdict=trial.verdict and asdict(trial.verdict),  # type: ignore[arg-type]
        **{name: getattr(trial, name) for name in _UNSET_IF_EMPTY},
    )
    put_values(message.parameters, trial.parameters)
    put_values(message.metrics, trial.metrics)
    put_value(message.label, trial.label)
    return message


def decode_trial(message: study_pb2.Trial, problem: Problem) -> Trial:
    return Trial(
        id=message.id,
        state=TRIAL_STATES.member[message.state],
        parameters=decode_point(message.parameters, problem),
        metrics=get_known(message.metrics),
        label=get_value(message.label),
        left_out=tuple(message.left_out),
        verdict=_decode_verdict(message.verdict) if message.HasField("verdict") else None,
        **{field.name: x for field, x in message.ListFields() if field.name in _UNSET_IF_EMPTY},
    )


def _decode_verdict(message: study_pb2.Verdict) -> Verdict:
    """With one object for every NaN, equal verdicts compare as equal."""
    lists = message.quantities, message.costs
    quantities, costs = (tuple(math.nan if math.isnan(x) else x for x in own) for own in lists)
    return Verdict(quantities, costs, tuple(message.met))


def encode_run(run: Run) -> study_pb2.Run:
    fields = {name: getattr(run, name) for name in _RUN_FIELDS}
    message = study_pb2.Run(state=TRIAL_STATES.number[run.state], **fields)
    put_values(message.parameters, run.parameters)
    put_values(message.metrics, run.metrics)
    put_values(message.sample, run.sample)
    return message


def decode_run(message: study_pb2.Run, problem: Problem) -> Run:
    fields: dict[str, Any] = {"replicate": 0}
    fields |= {field.name: x for field, x in message.ListFields() if field.name in _RUN_FIELDS}
    return Run(
        state=TRIAL_STATES.member[message.state],
        parameters=decode_point(message.parameters, problem),
        metrics=get_known(message.metrics),
        sample=get_known(message.sample),
        **fields,
    )


def decode_point(messages: ValueMap, problem: Problem) -> Point:
    """In the order of the study file."""
    names = problem.parameter_names
    point = {n: x for n in names if n in messages and (x := get_value(messages[n])) is not None}
    point = point if len(point) == len(messages) else point | get_known(messages)
    return problem.relations.readable(point)


def put_outcome(message: service_pb2.Result, outcome: Outcome) -> None:
    message.ending = ENDINGS.number[outcome.ending]
    # A simulator's output may hold bytes that are no text, which protobuf refuses.
    if outcome.reason or outcome.log:
        message.reason = outcome.reason[:MAX_REASON].encode(errors="replace").decode()
        message.log = log_tail(outcome.log, MAX_LOG).encode(errors="replace").decode()
    put_values(message.metrics, outcome.metrics)
    if outcome.used:
        put_values(message.used, outcome.used)
    if outcome.units:
        message.units.update(outcome.units)


def get_outcome(message: service_pb2.Result) -> Outcome:
    ending = ENDINGS.member.get(message.ending or service_pb2.ENDING_MEASURED)
    if ending is None:
        raise SpecError(f"results.ending: {message.ending} is no Ending. Use a listed value.")
    metrics = get_values(message.metrics) if ending is Ending.MEASURED else {}
    check_metrics(metrics, f"trial {message.trial}")
    return Outcome(
        ending,
        metrics,
        message.reason[:MAX_REASON],
        log_tail(message.log, MAX_LOG),
        get_known(message.used) if message.used else {},
        {name: x[:MAX_UNIT_TEXT] for name, x in message.units.items() if x and name in metrics},
    )


def encode_progress(progress: Progress) -> study_pb2.Study:
    message = study_pb2.Study(
        name=progress.name,
        revision=progress.revision,
        spec=encode_spec(progress.problem),
        state=STUDY_STATES.number[progress.state],
        reason=progress.reason,
        simulations=progress.simulations,
        best=encode_trial(progress.best) if progress.best else None,
        estimates=progress.estimates,
        fallbacks=progress.fallbacks,
        fingerprint=progress.fingerprint,
        earlier_studies=progress.earlier_studies,
        imported=progress.imported,
        cap=progress.cap or 0,
        units=progress.units,
        incomplete=progress.incomplete,
        noisy=progress.is_noisy,
        blocked_by=progress.blocked_by,
        metric_benches={name: " ".join(x) for name, x in progress.problem.metric_benches.items()},
    )
    if errors := progress.fit_errors:
        message.fit_errors.CopyFrom(
            study_pb2.FitErrors(
                parameters=errors.sd,
                sd=errors.sd.values(),
                correlation=[x for row in errors.correlation.values() for x in row.values()],
                undetermined=errors.undetermined,
                reason=errors.reason,
            )
        )
    for (bench, fidelity), runs in progress.run_counts.items():
        message.run_counts.add(bench=bench, fidelity=fidelity, runs=runs)
    put_statistics(message, progress.statistics)
    for state, trials in progress.counts.items():
        message.counts.add(state=TRIAL_STATES.number[state], trials=trials)
    for label, trials in progress.classes.items():
        put_value(message.classes.add(trials=trials).label, label)
    return message


def decode_progress(message: study_pb2.Study) -> Progress:
    problem = decode_spec(message.spec)
    if message.units:
        problem = replace(problem, units=dict(message.units))
    if benches := {name: text.split() for name, text in message.metric_benches.items()}:
        problem = replace(problem, metric_benches=benches)
    classes = {get_value(entry.label): entry.trials for entry in message.classes}
    return Progress(
        name=message.name,
        revision=message.revision,
        problem=problem,
        state=STUDY_STATES.member[message.state],
        reason=message.reason,
        simulations=message.simulations,
        counts={TRIAL_STATES.member[entry.state]: entry.trials for entry in message.counts},
        best=decode_trial(message.best, problem) if message.HasField("best") else None,
        classes={label: trials for label, trials in classes.items() if label is not None},
        estimates=dict(message.estimates),
        fallbacks=message.fallbacks,
        fingerprint=dict(message.fingerprint),
        earlier_studies=message.earlier_studies,
        imported=message.imported,
        cap=message.cap or None,
        incomplete=message.incomplete,
        run_counts={(entry.bench, entry.fidelity): entry.runs for entry in message.run_counts},
        is_noisy=message.noisy,
        blocked_by=tuple(message.blocked_by),
        fit_errors=_decode_errors(message.fit_errors) if message.HasField("fit_errors") else None,
        statistics=decode_statistics(message, problem),
    )


def put_statistics(
    message: study_pb2.Study | service_pb2.AddVerificationResponse,
    statistics: dict[str, dict[str, Estimate | SobolIndices]],
) -> None:
    for text, corners in statistics.items():
        for corner, result in corners.items():
            message.statistics.add(expression=text, corner=corner, **asdict(result))


def decode_statistics(
    message: study_pb2.Study | service_pb2.AddVerificationResponse, problem: Problem
) -> dict[str, dict[str, Estimate | SobolIndices]]:
    names = [each.name for each in problem.variation.inputs]
    statistics: dict[str, dict[str, Estimate | SobolIndices]] = {}
    for entry in message.statistics:
        shares = ({n: own[n] for n in names if n in own} for own in (entry.first, entry.total))
        statistics.setdefault(entry.expression, {})[entry.corner] = (
            SobolIndices(*shares) if entry.total else Estimate(entry.value, entry.low, entry.high)
        )
    return statistics


def _decode_errors(message: study_pb2.FitErrors) -> FitErrors:
    names, entries = message.parameters, iter(message.correlation)
    return FitErrors(
        dict(zip(names, message.sd, strict=True)),
        {row: {name: next(entries) for name in names} for row in names},
        tuple(message.undetermined),
        message.reason,
    )


def encode_forecast(forecast: Forecast) -> service_pb2.PredictResponse:
    message = service_pb2.PredictResponse(error=forecast.error)
    for label in forecast.classes:
        put_value(message.classes.add(), label)
    for prediction in forecast.predictions:
        probabilities = [prediction.probabilities[label] for label in forecast.classes]
        entry = message.predictions.add(
            probabilities=probabilities,
            novelty=prediction.novelty,
            feasibility=prediction.feasibility,
        )
        put_value(entry.label, prediction.label)
        for name, estimate in prediction.metrics.items():
            target = entry.metrics[name]
            target.value, target.low, target.high = estimate.value, estimate.low, estimate.high
    return message


def decode_forecast(message: service_pb2.PredictResponse) -> Forecast:
    classes = tuple(label for label in map(get_value, message.classes) if label is not None)
    predictions = [
        Prediction(
            get_value(entry.label),
            dict(zip(classes, entry.probabilities, strict=True)),
            entry.novelty if entry.HasField("novelty") else None,
            {name: Estimate(e.value, e.low, e.high) for name, e in sorted(entry.metrics.items())},
            entry.feasibility if entry.HasField("feasibility") else None,
        )
        for entry in message.predictions
    ]
    return Forecast(predictions, classes, message.error if message.HasField("error") else None)


def encode_table(trials: Sequence[Trial]) -> TrialTable:
    details = {name: [getattr(t, name) or None for t in trials] for name in _UNSET_IF_EMPTY}
    details["left_out"] = [" ".join(trial.left_out) or None for trial in trials]
    verdicts: Any = {row: asdict(t.verdict) for row, t in enumerate(trials) if t.verdict}
    return TrialTable(
        verdicts=verdicts,
        ids=[trial.id for trial in trials],
        states=[TRIAL_STATES.number[trial.state] for trial in trials],
        parameters=encode_columns([trial.parameters for trial in trials]),
        metrics=encode_columns([trial.metrics for trial in trials]),
        details=columns_of(details | {"label": [trial.label for trial in trials]}),
    )


def decode_table(table: TrialTable, problem: Problem) -> list[Trial]:
    """Parameters come in the order of the study file, and metrics in order of name."""
    count = len(table.ids)
    places = {name: place for place, name in enumerate(problem.parameter_names)}
    parameters = sorted(table.parameters, key=lambda c: (places.get(c.name, len(places)), c.name))
    known = [column for column in table.details if column.name in Trial.__dataclass_fields__]
    details: list[Any] = decode_columns(known, count)
    for own in details:
        if "left_out" in own:
            own["left_out"] = tuple(own["left_out"].split())
    for row, verdict in table.verdicts.items():
        details[row]["verdict"] = _decode_verdict(verdict)
    rows = zip(
        table.ids,
        table.states,
        decode_columns(parameters, count),
        decode_columns(sorted(table.metrics, key=lambda column: column.name), count),
        details,
        strict=True,
    )
    states, readable = TRIAL_STATES.member, problem.relations.readable
    return [
        Trial(n, states[state], readable(point), metrics, **own)
        for n, state, point, metrics, own in rows
    ]


def encode_base(base: CaseBase) -> study_pb2.CaseBase:
    return study_pb2.CaseBase(**asdict(base))


def decode_base(message: study_pb2.CaseBase) -> CaseBase:
    return CaseBase(
        message.name, message.studies, message.cases, message.trials, tuple(message.parameters)
    )


def encode_kept(kept: KeptTrial) -> study_pb2.KeptTrial:
    message = study_pb2.KeptTrial(study=kept.study, trial=kept.trial, is_case=kept.is_case)
    put_values(message.parameters, kept.parameters)
    put_values(message.metrics, kept.metrics)
    return message


def decode_kept(message: study_pb2.KeptTrial) -> KeptTrial:
    parameters, metrics = get_known(message.parameters), get_known(message.metrics)
    return KeptTrial(message.study, message.trial, message.is_case, parameters, metrics)
