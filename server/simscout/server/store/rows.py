"""Records to and from the rows of their tables, in either database."""

import operator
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
    """Inserts or replaces records of one kind in SQLite.

    The statement is compiled once and the values go straight to the driver.
    """

    def __init__(self, table: sa.Table, dialect: sa.Dialect) -> None:
        insert = self._insert(table)
        changes = {c.name: insert.excluded[c.name] for c in table.c if not c.primary_key}
        upsert = insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)
        self.statement = str(upsert.compile(dialect=dialect))
        self._json = [c.name for c in table.c if isinstance(c.type, sa.JSON)]
        self._texts = [c.name for c in table.c if isinstance(c.type, sa.Text)]
        self._key = operator.itemgetter(*table.primary_key.c.keys())

    def values(self, changed: Iterable[Record]) -> list[dict[str, Any]]:
        rows = list(map(msgspec.structs.asdict, changed))
        for row in rows:
            for name in self._json:
                row[name] = msgspec.json.encode(row[name]).decode()
        return rows

    def _insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table)


class PostgresWriter(Writer):
    """Sends all the rows as one JSON text, since a statement for each costs several times more."""

    def values(self, changed: Iterable[Record]) -> list[dict[str, Any]]:
        rows = {self._key(row): row for row in super().values(changed)}  # a row may come only once
        for row in rows.values():
            for name in self._texts:  # its text cannot hold NUL, and a simulator's output can
                row[name] = row[name] and row[name].replace("\0", "\ufffd")
        return [{"rows": msgspec.json.encode(list(rows.values())).decode()}]

    def _insert(self, table: sa.Table) -> postgresql.Insert:
        # JSON columns travel as text, which the database does not look into for NUL.
        fields = (
            sa.column(c.name, sa.Text if isinstance(c.type, sa.JSON) else c.type) for c in table.c
        )
        given = sa.func.json_to_recordset(sa.cast(sa.bindparam("rows", type_=sa.Text), sa.JSON))
        rows = given.table_valued(*fields).render_derived(with_types=True)
        typed = sa.select(*(sa.cast(rows.c[c.name], c.type) for c in table.c))
        return postgresql.insert(table).from_select(list(table.c), typed)


def records_of(kind: type[Kind], rows: Sequence[Sequence[Any]]) -> list[Kind]:
    """From whole rows of the kind's table."""
    if not rows:
        return []
    columns = dict(zip(TABLES[kind].c.keys(), zip(*rows, strict=True), strict=True))
    if kind is records.TrialRecord:
        columns["state"] = tuple(map(_STATES.__getitem__, columns["state"]))
    return list(map(kind, *(columns[name] for name in kind.__struct_fields__)))
