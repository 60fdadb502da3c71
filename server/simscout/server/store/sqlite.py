"""A store in an SQLite file, which one process owns.

A commit is one sync of the write-ahead log. The log's index is usually in a shared memory file,
which does not work on a network file system. The `unix-excl` VFS keeps the index on the heap, and
keeps other processes out with one lock (sqlite.org/vfs.html; sqlite.org/wal.html, section 8).
"""

import contextlib
import fcntl
import glob
import os
import secrets
import shlex
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import cast

import msgspec
import sqlalchemy as sa
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError

from simscout.problem.errors import SimscoutError, StoreLostError, UnavailableError
from simscout.problem.stores import is_still_at
from simscout.server.store.database import TABLES, Changed, Database, as_upsert, rows_of

# FULL syncs the log at every commit, so that a result survives a loss of power.
# macOS flushes the drive's own cache only with fullfsync.
_PRAGMAS = (
    *("journal_mode=WAL", "synchronous=FULL", "fullfsync=ON", "foreign_keys=ON"),
    "wal_autocheckpoint=0",  # so that the file changes only in `_checkpoint`
)
_CHECKPOINT_SECONDS = 0.75
_HEADER_BYTES = 100
_CHUNK_BYTES = 2**20
_LOCK_BYTES = 512, 2**30
"""The length and start of the range that SQLite locks (sqlite.org/fileformat.html, 1.4)."""


class Sqlite(Database):
    def __init__(self, path: Path | str, is_locked: Callable[[], bool]) -> None:
        self._path = Path(path).resolve()
        self._log = self._path.with_name(f"{self._path.name}-wal")
        self._is_locked = is_locked
        _check_not_lost(self._path)
        engine = sa.create_engine(
            "sqlite://",
            creator=lambda: self._connect("rwc"),
            poolclass=sa.NullPool,
            json_deserializer=msgspec.json.decode,
        )
        self.connection = engine.connect()
        self._driver = cast(sqlite3.Connection, self.connection.connection.driver_connection)
        # It reaches the file wherever that goes. Closing it would drop SQLite's POSIX lock too.
        self._file = self._path.open("r+b" if os.access(self._path, os.W_OK) else "rb", buffering=0)
        self._opened: dict[Path, os.stat_result] = {}
        self._header = b""
        self._needs_checkpoint = False
        """Whether the log has commits that the file lacks."""
        self._is_sending_snapshot = False
        self._next_checkpoint = 0.0

    def configure(self) -> None:
        for pragma in _PRAGMAS:
            self.connection.exec_driver_sql(f"PRAGMA {pragma}")
        self.connection.exec_driver_sql("PRAGMA schema_version").all()  # a read opens the log
        self._opened = {self._path: os.fstat(self._file.fileno()), self._log: self._log.stat()}
        self._header = self._read_header()
        self._needs_checkpoint = self._opened[self._log].st_size > 0

    def begin_migration(self) -> None:
        self.connection.exec_driver_sql("BEGIN IMMEDIATE")  # sqlite3 opens none for CREATE or ALTER
        self._needs_checkpoint = True

    def begin_snapshot(self) -> None:
        self.connection.exec_driver_sql("BEGIN")

    def write(self, statements: Iterable[sa.Executable], changed: Changed, commit: bool) -> None:
        with _driver_errors():
            self._check_files()
            for statement in statements:
                self.connection.execute(statement)
            if not self.connection.in_transaction():
                self.connection.begin()  # so that its rollback reaches the driver
            # The driver would parse its own BEGIN and COMMIT anew each time. These it caches.
            if not self._driver.in_transaction:
                self._driver.execute("BEGIN")
            # SQLAlchemy's own work for a statement would be a twentieth of the cost of a trial.
            for kind, records in changed.items():
                self._driver.executemany(_upsert(kind), rows_of(kind, records))
            if commit:
                self._driver.execute("COMMIT")
                self._needs_checkpoint = True

    def maintain(self) -> None:
        with _driver_errors():
            self._check_files()
            is_due = time.monotonic() >= self._next_checkpoint
            if self._needs_checkpoint and is_due and not self._is_sending_snapshot:
                self._checkpoint()

    def snapshot(self) -> Iterator[bytes]:
        with _driver_errors():
            self._check_files()
            self._checkpoint()
            if self._needs_checkpoint:
                raise UnavailableError(f"{self._path}: other code in its server is reading it.")
            self._is_sending_snapshot = True  # meanwhile commits go only to the log
            try:
                size = os.fstat(self._file.fileno()).st_size
                yield size.to_bytes(8)
                for offset in range(0, size, _CHUNK_BYTES):
                    if self._file.closed:
                        raise UnavailableError(f"{self._path}: its server has stopped.")
                    yield os.pread(self._file.fileno(), _CHUNK_BYTES, offset)
            finally:
                self._is_sending_snapshot = False

    def close(self) -> None:
        self.connection.close()
        self._file.close()

    def _connect(self, mode: str) -> sqlite3.Connection:
        return sqlite3.connect(f"{self._path.as_uri()}?vfs=unix-excl&mode={mode}", uri=True)

    def _read_header(self) -> bytes:
        return os.pread(self._file.fileno(), _HEADER_BYTES, 0)

    def _checkpoint(self) -> None:
        """Copy the log into the file, with a mark that tells it from every copy of the file."""
        self._next_checkpoint = time.monotonic() + _CHECKPOINT_SECONDS
        self._driver.execute(f"PRAGMA user_version = {secrets.randbits(31)}")
        try:
            _, logged, copied = self._driver.execute("PRAGMA wal_checkpoint").fetchone()
        finally:
            self._header = self._read_header()
        self._needs_checkpoint = copied < logged

    def _check_files(self) -> None:
        """Raises StoreLostError, once it has saved what it can and closed the database."""
        gone = [path for path, opened in self._opened.items() if not is_still_at(path, opened)]
        is_locked = self._is_locked()
        if is_locked and not gone and self._file.writable():
            self._renew_posix_lock()
        if self._path not in gone and self._read_header() != self._header:
            self._close_without_checkpoint()
            if is_locked:  # or else the log belongs to the server that has taken over
                self._log.unlink(missing_ok=True)
            cause = "another program overwrote it" if is_locked else "another server took it over"
            raise StoreLostError(
                f"{self._path}: {cause}, so the server has stopped. Run the command again to go "
                "on with what the file holds now."
            )
        if is_locked and not gone:
            return
        name = gone[0].name if gone else f"{self._path.name}.lock"
        try:
            self._driver.rollback()
            # The log is left empty, or it would be applied to whatever file next has this name.
            self._driver.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            if self._path in gone:
                way_out = (
                    f"Every stored result is saved in {self._save_copy()}. To go on, move it to "
                    "the store's path."
                )
            else:
                way_out = "Every stored result is in the store. Run the command again."
        except (OSError, sqlite3.Error) as error:
            way_out = f"Its results could not be saved: {error}. Go on from a backup."
        self.close()
        raise StoreLostError(
            f"{self._path}: {name} was moved, deleted or replaced, so the server has stopped. "
            + way_out
        )

    def _renew_posix_lock(self) -> None:
        """A process loses its POSIX lock when any of its code closes the file, as a copy does.

        A program that opened the store then would corrupt it, since it sees no later commits.
        """
        try:
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, *_LOCK_BYTES)
        except (BlockingIOError, PermissionError):
            raise OSError("another program has it open. End that program") from None

    def _save_copy(self) -> str:
        """Copy the file to a new one, in the nearest folder above it that takes one."""
        folders = (folder for folder in self._path.parents if os.access(folder, os.W_OK))
        prefix, folder = f"{self._path.stem}-saved-", next(folders, None)
        descriptor, name = tempfile.mkstemp(self._path.suffix, prefix, folder)
        with os.fdopen(descriptor, "wb") as saved:
            shutil.copyfileobj(self._file, saved)
            saved.flush()
            os.fsync(descriptor)
        return name

    def _close_without_checkpoint(self) -> None:
        """The last connection to close copies the log into the file, unless it is read-only."""
        with contextlib.closing(self._connect("ro")) as last:
            with contextlib.suppress(sqlite3.Error):
                last.execute("PRAGMA schema_version")
            self.connection.close()
        self._file.close()


def _check_not_lost(path: Path) -> None:
    """An empty store in place of a lost one would simulate everything again."""
    pattern = f"{glob.escape(path.stem)}-saved-????????{glob.escape(path.suffix)}"
    if not path.exists() and (saved := list(path.parent.glob(pattern))):
        newest = max(saved, key=lambda file: file.stat().st_mtime)
        raise SimscoutError(
            f"{path}: it was lost during a run, and its results are saved in {newest.name}. To go "
            f"on, run `{shlex.join(['mv', str(newest), str(path)])}`. To start with an empty "
            "store, give the saved one another name, or delete it."
        )


@contextlib.contextmanager
def _driver_errors() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise DBAPIError(None, None, error) from None


@cache
def _upsert(kind: type) -> str:
    """Compiled once, so that the values can go straight to the driver."""
    return str(as_upsert(sqlite.insert(TABLES[kind])).compile(dialect=sqlite.dialect()))
