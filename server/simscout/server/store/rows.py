"""Records to and from the rows of their tables, in either database."""

import operator
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa

from simscout.problem.trial import TrialState
from simscout.server.store import records, tables
from simscout.server.store.records import Record

Kind = TypeVar("Kind", bound=Record)

TABLES: dict[type, sa.Table] = {
    records.StudyRecord: tables.studies,
    records.RevisionRecord: tables.revisions,
    records.TrialRecord: tables.trials,
    records.SourceRecord: tables.sources,
    records.KeptRecord: tables.kept_trials,
    records.ViewRecord: tables.views,
    records.TokenRecord: tables.tokens,
}
"""Each comes after those that it refers to."""

_STATES = {str(state): state for state in TrialState}


def rows_of(kind: type, changed: Iterable[Record]) -> list[tuple[Any, ...]]:
    """Whole rows of the kind's table, with JSON as text."""
    values, json = _layout(kind)
    rows = []
    for record in changed:
        row = list(values(record))
        for index in json:
            row[index] = msgspec.json.encode(row[index]).decode()
        rows.append(tuple(row))
    return rows


def records_of(kind: type[Kind], rows: Sequence[Sequence[Any]]) -> list[Kind]:
    """From whole rows of the kind's table."""
    if not rows:
        return []
    columns = dict(zip(TABLES[kind].c.keys(), zip(*rows, strict=True), strict=True))
    if kind is records.TrialRecord:
        columns["state"] = tuple(map(_STATES.__getitem__, columns["state"]))
        for name in "study", "origin":  # a long queue would hold a copy for each trial
            columns[name] = tuple(map(sys.intern, columns[name]))
    return list(map(kind, *(columns[name] for name in kind.__struct_fields__)))


@cache
def _layout(kind: type) -> tuple[Callable[[Record], tuple[Any, ...]], list[int]]:
    """What gives a record's values in the order of the columns, and which of those are JSON."""
    columns = TABLES[kind].c
    json = [index for index, column in enumerate(columns) if isinstance(column.type, sa.JSON)]
    return operator.attrgetter(*columns.keys()), json
