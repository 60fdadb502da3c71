"""The store. Changes gather in memory, and one commit writes them all or none."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError

from simscout.problem.errors import UnavailableError
from simscout.server.store import tables
from simscout.server.store.opening import open_database
from simscout.server.store.records import (
    KeptRecord,
    Record,
    RevisionRecord,
    SourceRecord,
    StudyRecord,
    TrialRecord,
    ViewRecord,
)

Kind = TypeVar("Kind", bound=Record)
Query = sa.Select[*tuple[Any, ...]]
Values = dict[str, Any] | None

_PAGE = 1000


def _upsert(table: sa.Table) -> sa.Insert:
    insert = sqlite.insert(table)
    changes = {
        column.name: insert.excluded[column.name] for column in table.c if not column.primary_key
    }
    return insert.on_conflict_do_update(list(table.primary_key), set_=changes)


# Each table comes after those that it refers to.
_WRITES = {
    StudyRecord: _upsert(tables.studies),
    RevisionRecord: _upsert(tables.revisions),
    TrialRecord: _upsert(tables.trials),
    SourceRecord: tables.sources.insert(),
    KeptRecord: tables.kept_trials.insert(),
    ViewRecord: tables.views.insert(),
}


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection = open_database(path)
        self._unsaved: dict[type, dict[int, Any]] = {kind: {} for kind in _WRITES}
        self._statements: list[sa.Executable] = []
        self.failures = 0
        """Grows when changes are dropped. Whatever was built on them must be read again."""

    def save(self, record: Record) -> None:
        """Write the record at the next commit, as it is then."""
        self._unsaved[type(record)][id(record)] = record

    def change(self, statement: sa.Executable) -> None:
        """Run the statement at the next commit, before any record is written."""
        self._statements.append(statement)

    def commit(self) -> None:
        if not self._statements and not any(self._unsaved.values()):
            return
        try:
            with self._connection.begin():
                for statement in self._statements:
                    self._connection.execute(statement)
                for kind, write in _WRITES.items():
                    if records := self._unsaved[kind].values():
                        self._connection.execute(write, list(map(msgspec.structs.asdict, records)))
        except BaseException as error:
            self.discard()
            if isinstance(error, DBAPIError):
                raise UnavailableError(f"{self.path}: cannot write: {error.orig}.") from None
            raise
        self._clear()

    def discard(self) -> None:
        self._clear()
        self.failures += 1

    def _clear(self) -> None:
        self._unsaved = {kind: {} for kind in _WRITES}
        self._statements = []

    def close(self) -> None:
        self._connection.close()

    def study_names(self) -> list[str]:
        return sorted(row[0] for row in self.rows(sa.select(tables.studies.c.name)))

    def study(self, name: str) -> StudyRecord | None:
        query = tables.studies.select().filter_by(name=name)
        return next(iter(self.read(StudyRecord, query)), None)

    def revision(self, study: str, number: int) -> RevisionRecord:
        query = tables.revisions.select().filter_by(study=study, number=number)
        return self.read(RevisionRecord, query)[0]

    def trials(self, study: str, after: int = 0) -> Iterator[TrialRecord]:
        """In order of id."""
        query = tables.trials.select().filter_by(study=study)
        return self.pages(TrialRecord, query, tables.trials.c.id, after)

    def trial(self, study: str, trial: int) -> TrialRecord:
        return self.read(TrialRecord, tables.trials.select().filter_by(study=study, id=trial))[0]

    def pages(
        self, kind: type[Kind], query: Query, key: sa.ColumnElement[int], after: int
    ) -> Iterator[Kind]:
        """In order of `key`, read a page at a time."""
        query = query.order_by(key).limit(_PAGE)
        while page := self.read(kind, query.where(key > after)):
            yield from page
            after = getattr(page[-1], key.name)

    def read(self, kind: type[Kind], query: Query, values: Values = None) -> list[Kind]:
        names = [str(column.name) for column in query.selected_columns]
        rows = self.rows(query, values)
        return [msgspec.convert(dict(zip(names, row, strict=True)), kind) for row in rows]

    def rows(self, query: Query, values: Values = None) -> Sequence[sa.Row[*tuple[Any, ...]]]:
        """It commits first, so read all that a change needs before making any part of it."""
        self.commit()
        try:
            with self._connection.begin():
                return self._connection.execute(query, values).all()
        except DBAPIError as error:
            raise UnavailableError(f"{self.path}: cannot read: {error.orig}.") from None
