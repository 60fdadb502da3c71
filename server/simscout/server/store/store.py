"""The store. Changes gather in memory, and one commit writes them all or none.

Opening one creates the tables of an empty database, and migrates those of an older format.
"""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy.exc import DataError, DBAPIError

from simscout.problem.errors import SimscoutError, SpecError, StoreLostError, UnavailableError
from simscout.problem.stores import is_url, store_label
from simscout.server.store.database import TABLES, Database, Kind, records_of
from simscout.server.store.records import (
    Record,
    RevisionRecord,
    RunRecord,
    StudyRecord,
    TrialRecord,
    run_id,
)
from simscout.server.store.sqlite import Sqlite
from simscout.server.store.tables import (
    FIRST_FORMAT,
    FORMAT_VERSION,
    IS_SHARED,
    files,
    formats,
    metadata,
    revisions,
    runs,
    studies,
    trials,
)

Query = sa.Select[*tuple[Any, ...]]
Values = dict[str, Any] | None

PAGE = 1000
_PLACE = list(TABLES).index
_FIRST_PAGE = 20
_PAGE_SECONDS = 0.03
_STUDY = studies.select().filter_by(name=sa.bindparam("name"))
_TRIALS = trials.select().filter_by(study=sa.bindparam("study"))
_TRIAL = _TRIALS.filter_by(id=sa.bindparam("id"))
_CHANGED = _TRIALS.where(IS_SHARED, trials.c.version > sa.bindparam("after")).order_by(trials.c.id)
_RUNS = runs.select().filter_by(study=sa.bindparam("study")).order_by(runs.c.id)
_RUNS_OF = _RUNS.where(runs.c.id.between(sa.bindparam("first"), sa.bindparam("last")))
_CHANGED_RUNS = _RUNS.where(IS_SHARED, runs.c.version > sa.bindparam("after"))


class Store:
    def __init__(
        self, place: Path | str, is_locked: Callable[[], bool] = lambda: True, writes: bool = True
    ) -> None:
        self.name = store_label(place)
        self.is_shared = is_url(place)
        """Whether other servers may write to it too."""
        self.failures = 0
        """Counts rollbacks of changes. After one, all state in memory must be read again."""
        self._last_failure = ""
        self.loss = ""
        """Why the store can never be used again, once its file or its lock is lost."""
        self._database = open_database(place, is_locked, writes)
        self._connection = self._database.connection
        self.locked: StudyRecord | None = None
        self._unsaved: dict[type, dict[int, Any]] = {}
        self._statements: list[sa.Executable] = []
        self._has_written = False

    def save(self, record: Record) -> None:
        """Write the record, as it is then, before the next read or commit."""
        self._unsaved.setdefault(type(record), {})[id(record)] = record

    def change(self, statement: sa.Executable) -> None:
        """Run the statement before the next read or commit, and before any record is written."""
        self._statements.append(statement)

    def lock(self, record: StudyRecord) -> tuple[int, int] | None:
        """Keep other servers off the study until the next commit, and give its epoch and version.

        What is saved meanwhile gets the study's next version. One study is locked at a time, so
        that servers cannot deadlock.
        """
        self.commit()
        with self._handling_errors("read"):
            stored = self._database.lock(record.name)
        self.locked = record
        return stored

    def create(self, record: StudyRecord) -> None:
        """Save a new study. The write fails if another server has just made one of that name."""
        self.change(studies.insert().values(msgspec.structs.asdict(record)))
        self.save(record)

    def delete(self, study: str) -> None:
        self.locked = None  # or its row would be written again
        self.change(files.update().filter_by(study=study).values(study=None))  # to be purged
        self.change(runs.delete().filter_by(study=study))
        self.change(trials.delete().filter_by(study=study))
        self.change(revisions.delete().filter_by(study=study))
        self.change(studies.delete().filter_by(name=study))

    def flush(self) -> None:
        """Write the changes so far, and leave them uncommitted."""
        if self._unsaved or self._statements:
            self._write(commit=False)

    def commit(self) -> None:
        if self._is_changed:
            self._write(commit=True)
            self._clear()
        elif self.locked:  # a commit would wait for the disk even if it only ended a lock
            self._roll_back()

    def discard(self, cause: str = "a write failed") -> None:
        self._last_failure = f"{self.name}: {cause}."
        self.failures += 1
        self._roll_back()

    def close(self) -> None:
        self._roll_back()
        self._database.close()

    def maintain(self) -> None:
        """Commit, check that the store is still this server's, and bring its file up to date."""
        self.commit()
        with self._handling_errors("write"):
            self._database.maintain()

    def snapshot(self) -> Iterator[bytes]:
        """An SQLite file's size in 8 bytes, and then its parts, whatever is written meanwhile."""
        self.commit()
        with self._handling_errors("read"):
            yield from self._database.snapshot()

    def check_failures(self, before: int) -> None:
        """Raise if changes were dropped since `failures` had that value."""
        if self.failures != before:
            raise StoreLostError(self.loss) if self.loss else UnavailableError(self._last_failure)

    def study_names(self) -> list[str]:
        return sorted(row[0] for row in self.rows(sa.select(studies.c.name)))

    def versions(self) -> dict[str, tuple[int, int]]:
        """Each study's epoch and version."""
        rows = self.rows(sa.select(studies.c.name, studies.c.epoch, studies.c.version))
        return {name: (epoch, version) for name, epoch, version in rows}

    def study(self, name: str) -> StudyRecord | None:
        return next(iter(self.read(StudyRecord, _STUDY, {"name": name})), None)

    def revision(self, study: str, number: int) -> RevisionRecord:
        query = revisions.select().filter_by(study=study, number=number)
        if not (found := self.read(RevisionRecord, query)):
            raise UnavailableError(f'The study "{study}" was deleted just now.')
        return found[0]

    def trials(self, study: str, after: int = 0) -> Iterator[TrialRecord]:
        """In order of id."""
        return self.pages(TrialRecord, trials.select().filter_by(study=study), trials.c.id, after)

    def trial(self, study: str, trial: int) -> TrialRecord:
        return self.read(TrialRecord, _TRIAL, {"study": study, "id": trial})[0]

    def changed_trials(self, study: str, version: int) -> list[TrialRecord]:
        """Those that were written after that version of the study, in order of id."""
        return self.read(TrialRecord, _CHANGED, {"study": study, "after": version})

    def runs(self, study: str, after: int = 0) -> Iterator[RunRecord]:
        """Those of the trials after that id, in order of id."""
        query = runs.select().filter_by(study=study)
        return self.pages(RunRecord, query, runs.c.id, run_id(after + 1, 0))

    def runs_of(self, trial: TrialRecord) -> list[RunRecord]:
        """In order of id."""
        ends = {"first": run_id(trial.id, 1), "last": run_id(trial.id, trial.run_count)}
        return (
            self.read(RunRecord, _RUNS_OF, {"study": trial.study} | ends) if trial.run_count else []
        )

    def changed_runs(self, study: str, version: int) -> list[RunRecord]:
        return self.read(RunRecord, _CHANGED_RUNS, {"study": study, "after": version})

    def pages(
        self, kind: type[Kind], query: Query, key: sa.ColumnElement[int], after: int
    ) -> Iterator[Kind]:
        """In order of `key`, read a page at a time. Large records make short pages."""
        query, size = query.order_by(key), _FIRST_PAGE
        while True:
            start = time.thread_time()
            page = self.read(kind, query.where(key > after).limit(min(size, PAGE)))
            if not page:
                return
            size = int(len(page) * _PAGE_SECONDS / (time.thread_time() - start + 1e-6)) + 1
            yield from page
            after = getattr(page[-1], key.name)

    def read(self, kind: type[Kind], query: Query, values: Values = None) -> list[Kind]:
        return records_of(kind, self.rows(query, values))

    def rows(self, query: Query, values: Values = None) -> Sequence[sa.Row[*tuple[Any, ...]]]:
        """It sees the changes so far, which it leaves uncommitted."""
        self.flush()
        with self._handling_errors("read"):
            return self._connection.execute(query, values).all()

    def begin_snapshot(self) -> None:
        """Until it is closed, reads see the store as it is now, whatever others write."""
        with self._handling_errors("read"):
            self._database.begin_snapshot()

    @property
    def _is_changed(self) -> bool:
        return self._has_written or bool(self._unsaved or self._statements)

    def _write(self, commit: bool) -> None:
        self._has_written = True
        if self.locked and (self._unsaved or self._statements):
            self.locked.version += 1
            self.save(self.locked)
            for kind in TrialRecord, RunRecord:
                for attempt in self._unsaved.get(kind, {}).values():
                    attempt.version = self.locked.version
        changed = {kind: self._unsaved[kind].values() for kind in sorted(self._unsaved, key=_PLACE)}
        with self._handling_errors("write"):
            self._database.write(self._statements, changed, commit)
        self._unsaved, self._statements = {}, []

    @contextlib.contextmanager
    def _handling_errors(self, verb: str) -> Iterator[None]:
        try:
            if self.loss:
                raise StoreLostError(self.loss)
            yield
        except StoreLostError as error:
            self.loss = str(error)
            self.discard()
            raise
        except (Exception, KeyboardInterrupt) as error:
            cause = f"cannot {verb}" + (
                f": {cause_of(error)}" if isinstance(error, DBAPIError) else ""
            )
            # The next connection may reach another node, which lacks what was read from this one.
            is_disconnected = isinstance(error, DBAPIError) and error.connection_invalidated
            self.discard(cause) if self._is_changed or is_disconnected else self._roll_back()
            if isinstance(error, DBAPIError):
                kind = SpecError if isinstance(error, DataError) else UnavailableError
                raise kind(f"{self.name}: {cause}.") from None
            raise

    def _roll_back(self) -> None:
        self._clear()
        with contextlib.suppress(DBAPIError):  # the connection is gone, and the next use makes one
            self._connection.rollback()

    def _clear(self) -> None:
        self._unsaved, self._statements = {}, []
        self._has_written, self.locked = False, None


def open_database(
    place: Path | str, is_locked: Callable[[], bool] = lambda: True, writes: bool = True
) -> Database:
    """An SQLite file or a PostgreSQL URL, in today's format.

    `is_locked` says whether this process still has a file's lock. Unless it `writes`, a standby
    of PostgreSQL will do.
    """
    label, database = store_label(place), None
    try:
        database = _connect(place, is_locked, writes)
        _prepare(database, label)
    except BaseException as error:
        if database:
            database.close()
        if isinstance(error, DBAPIError):
            is_busy = getattr(error.orig, "sqlite_errorname", "") == "SQLITE_BUSY"
            way_out = "End the program that has it open" if is_busy else "Mend that"
            raise SimscoutError(
                f"{label}: cannot open it as a store: {cause_of(error)}. "
                f"{way_out}, or choose another with --store."
            ) from None
        raise
    return database


def cause_of(error: DBAPIError) -> str:
    """The database's own words, without the statement and its values."""
    return str(error.orig).strip().partition("\n")[0].rstrip(".")


def migrate(connection: sa.Connection) -> None:
    """Run the migrations that the store lacks, in the transaction that the connection is in."""
    from alembic import command, config  # slow to import, and seldom needed

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "simscout.server.store:migrations")
    command.upgrade(settings, FORMAT_VERSION)


def _connect(place: Path | str, is_locked: Callable[[], bool], writes: bool) -> Database:
    if not is_url(place):
        return Sqlite(place, is_locked)
    from simscout.server.store.postgres import Postgres  # slow to import

    return Postgres(str(place), writes)


def _prepare(database: Database, label: str) -> None:
    connection = database.connection
    version = _stored_version(connection, label)
    database.configure()
    if version != FORMAT_VERSION:
        database.begin_migration()
        if _stored_version(connection, label):  # asked again, since servers may start together
            migrate(connection)
        else:
            metadata.create_all(connection, checkfirst=False)
            connection.execute(formats.insert().values(version_num=FORMAT_VERSION))
    connection.commit()


def _stored_version(connection: sa.Connection, label: str) -> str | None:
    tables = sa.inspect(connection).get_table_names()
    if not tables:
        return None
    if formats.name not in tables:
        raise SimscoutError(f"{label}: it is another program's database. Choose another --store.")
    version = str(connection.scalar(formats.select()))
    if not version.isdecimal() or int(version) > int(FORMAT_VERSION):
        raise SimscoutError(
            f"{label}: it has format {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade simscout."
        )
    if int(version) < FIRST_FORMAT:
        raise SimscoutError(
            f"{label}: it has format {version}, which no release wrote. Open it once with "
            "simscout 0.1.0, which migrates it."
        )
    return version
