"""What SQLite and PostgreSQL have in common: the interface that a store uses, and its rows."""

import operator
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa

from simscout.problem.trial import TrialState
from simscout.server.store import records, tables
from simscout.server.store.records import Record

Changed = Mapping[type, Collection[Record]]
"""Records of each kind, in the order in which the kinds are to be written."""
Kind = TypeVar("Kind", bound=Record)
TABLES: dict[type, sa.Table] = {
    records.StudyRecord: tables.studies,
    records.RevisionRecord: tables.revisions,
    records.TrialRecord: tables.trials,
    records.RunRecord: tables.runs,
    records.FileRecord: tables.files,
    records.SourceRecord: tables.sources,
    records.KeptRecord: tables.kept_trials,
    records.ViewRecord: tables.views,
    records.TokenRecord: tables.tokens,
    records.UserRecord: tables.users,
    records.ShareRecord: tables.shares,
    records.EventRecord: tables.events,
}
"""Each comes after those that it refers to."""
_STATES = {str(state): state for state in TrialState}


class Database(ABC):
    """One connection. A read begins no transaction, and a write begins one if there is none."""

    connection: sa.Connection

    def configure(self) -> None:  # noqa: B027
        """Make the settings that would change the database, once it is known to be a store."""

    @abstractmethod
    def begin_migration(self) -> None:
        """Begin an exclusive transaction that also covers changes to the schema."""

    @abstractmethod
    def begin_snapshot(self) -> None:
        """Begin a transaction with snapshot isolation."""

    def lock(self, study: str) -> tuple[int, int] | None:
        """Lock the study's row until the transaction ends, and return its epoch and version."""
        raise NotImplementedError("only a shared store has other servers")

    @abstractmethod
    def write(self, statements: Iterable[sa.Executable], changed: Changed, commit: bool) -> None:
        """Run the statements, and then insert or replace the records."""

    def maintain(self) -> None:  # noqa: B027
        """Called several times a second, between transactions. It may raise StoreLostError."""

    def snapshot(self) -> Iterator[bytes]:
        """The file's size in 8 bytes, and then the file in parts, as it was at the first."""
        raise NotImplementedError("only SQLite has a file")

    def close(self) -> None:
        self.connection.close()


def as_upsert(insert: Any) -> Any:
    """The dialect's insert, made to replace a row that has the same key."""
    table = insert.table
    changes = {c.name: insert.excluded[c.name] for c in table.c if not c.primary_key}
    return insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)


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
    if issubclass(kind, records.Attempt):
        columns["state"] = tuple(map(_STATES.__getitem__, columns["state"]))
        for name in columns.keys() & {"study", "origin"}:  # or a long queue would hold many copies
            columns[name] = tuple(map(sys.intern, columns[name]))
    return list(map(kind, *(columns[name] for name in kind.__struct_fields__)))


@cache
def _layout(kind: type) -> tuple[Callable[[Record], tuple[Any, ...]], list[int]]:
    """What gives a record's values in the order of the columns, and which of those are JSON."""
    columns = TABLES[kind].c
    json = [index for index, column in enumerate(columns) if isinstance(column.type, sa.JSON)]
    return operator.attrgetter(*columns.keys()), json
