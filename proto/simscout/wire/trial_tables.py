"""A page of trials to and from its form as columns."""

from collections.abc import Sequence
from typing import Any

from simscout.problem.problem import Problem
from simscout.problem.trial import Trial
from simscout.v1.study_pb2 import TrialTable
from simscout.wire.columns import columns_of, decode_columns, encode_columns
from simscout.wire.trials import TRIAL_STATES

_UNSET_IF_EMPTY = "feasible", "origin", "reason", "log", "worker", "started_at", "finished_at"


def encode_table(trials: Sequence[Trial]) -> TrialTable:
    details = {name: [getattr(t, name) or None for t in trials] for name in _UNSET_IF_EMPTY}
    return TrialTable(
        ids=[trial.id for trial in trials],
        states=[TRIAL_STATES.number[trial.state] for trial in trials],
        parameters=encode_columns([trial.parameters for trial in trials]),
        metrics=encode_columns([trial.metrics for trial in trials]),
        details=columns_of(details | {"label": [trial.label for trial in trials]}),
    )


def decode_table(table: TrialTable, problem: Problem) -> list[Trial]:
    """Parameters come in the order of the study file, and metrics in order of name."""
    count = len(table.ids)
    places = {name: place for place, name in enumerate(problem.table["parameters"])}
    parameters = sorted(table.parameters, key=lambda c: (places.get(c.name, len(places)), c.name))
    known = [column for column in table.details if column.name in Trial.__dataclass_fields__]
    details: list[Any] = decode_columns(known, count)
    rows = zip(
        table.ids,
        table.states,
        decode_columns(parameters, count),
        decode_columns(sorted(table.metrics, key=lambda column: column.name), count),
        details,
        strict=True,
    )
    states = TRIAL_STATES.member
    return [
        Trial(n, states[state], point, metrics, **own) for n, state, point, metrics, own in rows
    ]
