"""Opening a store: refuse what is not ours, make commits durable, migrate older formats."""

from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError

from simscout.problem.errors import SimscoutError, SpecError
from simscout.problem.stores import is_url, store_label
from simscout.server.store.tables import FORMAT_VERSION

# FULL syncs the log at every commit, so that a result survives a loss of power.
# macOS flushes the drive's own cache only with fullfsync.
_PRAGMAS = "journal_mode=WAL", "synchronous=FULL", "fullfsync=ON", "foreign_keys=ON"
# The timeouts bound how long a server that froze with a study locked can hold up the others.
# Until a grown table is analysed, the planner would sort all of a study's trials for each page.
_SESSION = (
    "SET synchronous_commit = on; SET enable_sort = off; SET lock_timeout = '2s'; "
    "SET idle_in_transaction_session_timeout = '60s'"
)
_CONNECTION = {
    "application_name": "simscout",
    "connect_timeout": "3",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "15000",
}
_MIGRATION_LOCK = int.from_bytes(b"simscout")


def open_database(place: Path | str) -> sa.Connection:
    """An SQLite file or a PostgreSQL URL, in today's format."""
    label, connection = store_label(place), None
    try:
        connection = _engine(place).connect()
        _prepare(connection, label)
    except BaseException as error:
        if connection:
            connection.close()
        if isinstance(error, DBAPIError):
            raise SimscoutError(
                f"{label}: cannot open it as a store: {cause_of(error)}. "
                "Mend that, or choose another with --store."
            ) from None
        raise
    return connection


def cause_of(error: DBAPIError) -> str:
    """The database's own words, without the statement and its values."""
    return str(error.orig).strip().partition("\n")[0].rstrip(".")


def _engine(place: Path | str) -> sa.Engine:
    options: dict[str, Any] = {"poolclass": sa.NullPool, "json_deserializer": msgspec.json.decode}
    if not is_url(place):
        url = sa.URL.create("sqlite", database=str(place))
        return sa.create_engine(url, paramstyle="named", **options)
    try:
        url = sa.make_url(str(place)).set(drivername="postgresql+psycopg")
        if str(place).count("@") > 1:  # part of the password would be taken for the host
            raise ValueError
        url = url.update_query_dict(_CONNECTION | dict(url.query))
        # psycopg drops its prepared statements at each rollback, which is how reads end.
        settings = {"prepare_threshold": None, "client_encoding": "utf8"}
        engine = sa.create_engine(url, connect_args=settings, **options)
    except (ArgumentError, ValueError):
        raise SpecError(
            f"{store_label(place)}: write postgresql://USER@HOST:PORT/DATABASE, with %40 for "
            "any other @. A password is best put in PGPASSWORD or ~/.pgpass."
        ) from None

    @sa.event.listens_for(engine, "connect")
    def set_up(connection: Any, _: object) -> None:
        connection.execute(_SESSION)
        connection.commit()

    return engine


def _prepare(connection: sa.Connection, label: str) -> None:
    is_sqlite = connection.dialect.name == "sqlite"
    if not is_sqlite:  # servers that start together take turns
        connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
    version = _stored_version(connection, label)
    for pragma in _PRAGMAS if is_sqlite else ():
        connection.exec_driver_sql(f"PRAGMA {pragma}")
    if version != FORMAT_VERSION:
        from alembic import command, config  # slow to import, and seldom needed

        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "simscout.server.store:migrations")
        if is_sqlite:
            connection.exec_driver_sql("BEGIN IMMEDIATE")  # sqlite3 opens none for CREATE or ALTER
        command.upgrade(settings, FORMAT_VERSION)
    connection.commit()


def _stored_version(connection: sa.Connection, label: str) -> str | None:
    tables = sa.inspect(connection).get_table_names()
    if not tables:
        return None
    if "simscout_format" not in tables:
        raise SimscoutError(f"{label}: it is another program's database. Choose another --store.")
    version = str(connection.scalar(sa.text("SELECT version_num FROM simscout_format")))
    if not version.isdecimal() or int(version) > int(FORMAT_VERSION):
        raise SimscoutError(
            f"{label}: it has format {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade simscout."
        )
    return version
