"""A store in an SQLite file, which one server owns."""

import sqlite3
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import cast

import msgspec
import sqlalchemy as sa
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError

from simscout.server.store.database import Changed, Database, replacing
from simscout.server.store.rows import TABLES, rows_of

# FULL syncs the log at every commit, so that a result survives a loss of power.
# macOS flushes the drive's own cache only with fullfsync.
_PRAGMAS = "journal_mode=WAL", "synchronous=FULL", "fullfsync=ON", "foreign_keys=ON"


class Sqlite(Database):
    def __init__(self, path: Path | str) -> None:
        url = sa.URL.create("sqlite", database=str(path))
        engine = sa.create_engine(url, poolclass=sa.NullPool, json_deserializer=msgspec.json.decode)
        self.connection = engine.connect()
        self._driver = cast(sqlite3.Connection, self.connection.connection.driver_connection)

    def adopt(self) -> None:
        for pragma in _PRAGMAS:
            self.connection.exec_driver_sql(f"PRAGMA {pragma}")

    def begin_migration(self) -> None:
        self.connection.exec_driver_sql("BEGIN IMMEDIATE")  # sqlite3 opens none for CREATE or ALTER

    def begin_snapshot(self) -> None:
        self.connection.exec_driver_sql("BEGIN")

    def write(self, statements: Iterable[sa.Executable], changed: Changed, commit: bool) -> None:
        for statement in statements:
            self.connection.execute(statement)
        if not self.connection.in_transaction():
            self.connection.begin()  # so that its rollback reaches the driver
        # SQLAlchemy's own work for a statement would be a twentieth of the cost of a trial.
        try:
            for kind, records in changed.items():
                self._driver.executemany(_upsert(kind), rows_of(kind, records))
            if commit:
                self._driver.commit()
        except sqlite3.Error as error:
            raise DBAPIError.instance(None, None, error, sqlite3.Error) from None


@cache
def _upsert(kind: type) -> str:
    """Compiled once, so that the values can go straight to the driver."""
    return str(replacing(sqlite.insert(TABLES[kind])).compile(dialect=sqlite.dialect()))
