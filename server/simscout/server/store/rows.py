"""Records to and from the rows of their tables, in either database."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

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


class Writer:
    """Inserts or replaces records of one kind.

    The statement is compiled once and the values go straight to the driver, which halves the cost.
    """

    def __init__(self, table: sa.Table, dialect: sa.Dialect) -> None:
        self._is_postgresql = dialect.name == "postgresql"
        insert = postgresql.insert(table) if self._is_postgresql else sqlite.insert(table)
        changes = {c.name: insert.excluded[c.name] for c in table.c if not c.primary_key}
        upsert = insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)
        self.statement = str(upsert.compile(dialect=dialect))
        self._json = [c.name for c in table.c if isinstance(c.type, sa.JSON)]
        self._texts = [c.name for c in table.c if isinstance(c.type, sa.Text)]

    def rows(self, changed: Iterable[Record]) -> list[dict[str, Any]]:
        rows = list(map(msgspec.structs.asdict, changed))
        for row in rows:
            for name in self._json:
                row[name] = msgspec.json.encode(row[name]).decode()
            # PostgreSQL's text cannot hold NUL, and a simulator's output can.
            for name in self._texts if self._is_postgresql else ():
                row[name] = row[name] and str(row[name]).replace("\0", "\ufffd")
        return rows


def records_of(kind: type[Kind], rows: Sequence[Sequence[Any]]) -> list[Kind]:
    """From whole rows of the kind's table."""
    if not rows:
        return []
    columns = dict(zip(TABLES[kind].c.keys(), zip(*rows, strict=True), strict=True))
    if kind is records.TrialRecord:
        columns["state"] = tuple(map(_STATES.__getitem__, columns["state"]))
    return list(map(kind, *(columns[name] for name in kind.__struct_fields__)))
