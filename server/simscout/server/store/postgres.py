"""A store in a PostgreSQL database, which several servers may share.

A call costs two round trips to the database: one locks and one writes and commits. For that,
transactions are begun by hand, and psycopg binds the values, so that statements are batched.
"""

import operator
import re
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any
from urllib.parse import unquote

import msgspec
import psycopg.sql
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql
from sqlalchemy.exc import ArgumentError

from simscout.problem.errors import SpecError
from simscout.problem.stores import store_label
from simscout.server.store.database import TABLES, Changed, Database, as_upsert, rows_of
from simscout.server.store.records import Record
from simscout.server.store.tables import BY_VERSION, IS_SHARED

# The timeouts bound how long a server that froze with a study locked can hold up the others.
# Until a grown table is analysed, the planner would sort all of a study's trials for each page.
# A stricter isolation, as the database's default, would fail each lock that had to wait.
_SESSION = (
    "SET synchronous_commit = on; SET enable_sort = off; SET lock_timeout = '2s'; "
    "SET idle_in_transaction_session_timeout = '60s'; "
    "SET default_transaction_isolation = 'read committed'"
)
_CONNECTION = {
    "application_name": "simscout",
    "connect_timeout": "3",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "15000",
}
_URL = re.compile(r"(\w+://(?:[^@]*@)?)([^@/?]*)([^@]*)")
_HOST = re.compile(r"(?:\[(.+)\]|([^:]*))(?::(\d*))?")
_MIGRATION_LOCK = int.from_bytes(b"simscout")
_LOCK = "SELECT epoch, version FROM studies WHERE name = $1 FOR NO KEY UPDATE"

# In tables.py, this would make every SQLite store import the PostgreSQL dialect.
BY_VERSION.dialect_options["postgresql"]["where"] = IS_SHARED


class Postgres(Database):
    def __init__(self, url: str, writes: bool) -> None:
        engine = sa.create_engine(
            _read_url(
                url, _CONNECTION | ({"target_session_attrs": "read-write"} if writes else {})
            ),
            poolclass=sa.NullPool,
            isolation_level="AUTOCOMMIT",
            json_deserializer=msgspec.json.decode,
            connect_args={
                "cursor_factory": psycopg.ClientCursor,
                "client_encoding": "utf8",
                "prepare_threshold": None,  # or it keeps the last 100 statements, files' chunks too
            },
        )
        sa.event.listen(engine, "connect", lambda connection, _: connection.execute(_SESSION))
        sa.event.listen(engine, "handle_error", _reconnect_if_read_only)
        self.connection = engine.connect()

    def begin_migration(self) -> None:
        lock = f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
        self.connection.exec_driver_sql(f"BEGIN; SET LOCAL lock_timeout = 0; {lock}")

    def begin_snapshot(self) -> None:
        idle = "SET LOCAL idle_in_transaction_session_timeout = 0"  # while another store is written
        self.connection.exec_driver_sql(f"BEGIN ISOLATION LEVEL REPEATABLE READ; {idle}")

    def lock(self, study: str) -> tuple[int, int] | None:
        # BEGIN also covers the earlier statements of its batch. The first one returns the rows.
        statement = f"{self._prepared('lock_study', _LOCK)}; BEGIN"
        row = self.connection.exec_driver_sql(statement, (study,)).first()
        return row and (row[0], row[1])

    def write(self, statements: Iterable[sa.Executable], changed: Changed, commit: bool) -> None:
        driver: Any = self.connection.connection.driver_connection
        if driver.pgconn.transaction_status == psycopg.pq.TransactionStatus.IDLE:
            self.connection.exec_driver_sql("BEGIN")
        for statement in statements:
            self.connection.execute(statement)
        calls, texts = [], []
        for kind, records in changed.items():
            text, is_quoted = _as_json(kind, records)
            name = f"put_{TABLES[kind].name}" + "_quoted" * is_quoted
            calls.append(self._prepared(name, _upsert(kind, is_quoted)))
            texts.append(text)
        if script := "; ".join(calls + ["COMMIT"] * commit):
            self.connection.exec_driver_sql(script, tuple(texts))

    def _prepared(self, name: str, statement: str) -> str:
        """How to run a statement of one text, which each connection plans only once.

        psycopg's own prepared statements cannot be batched, and are dropped at each rollback.
        """
        if name not in self.connection.info:
            self.connection.exec_driver_sql(f"PREPARE {name}(text) AS {statement}")
            self.connection.info[name] = True
        return f"EXECUTE {name}(%s)"


def _reconnect_if_read_only(context: sa.engine.ExceptionContext) -> None:
    """A primary that was demoted keeps its connections. A new one looks for the next primary."""
    if isinstance(context.original_exception, psycopg.errors.ReadOnlySqlTransaction):
        context.is_disconnect = True


def _read_url(text: str, defaults: dict[str, str]) -> sa.URL:
    """SQLAlchemy takes libpq's HOST:PORT,HOST:PORT and %2FFOLDER only as lists in the query."""
    try:
        start, hosts, end = _groups(_URL, text)  # with a second @, a password could be the host
        if "," in hosts or "%" in hosts:
            nodes = [_groups(_HOST, node) for node in hosts.split(",")]
            names = ",".join(unquote(ipv6 or name) for ipv6, name, _ in nodes)
            defaults = defaults | {"host": names, "port": ",".join(port for *_, port in nodes)}
            text = start + end
        url = sa.make_url(text).set(drivername="postgresql+psycopg")
        return url.update_query_dict(defaults | dict(url.query))
    except (ArgumentError, ValueError):
        raise SpecError(
            f"{store_label(text)}: write postgresql://USER@HOST:PORT/DATABASE, with %40 for "
            "any other @. A password is best put in PGPASSWORD or ~/.pgpass."
        ) from None


def _groups(pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    if not (match := pattern.fullmatch(text)):
        raise ValueError
    return match.groups("")


@cache
def _upsert(kind: type, is_quoted: bool) -> str:
    """It takes all the rows as one JSON text, since a statement for each costs several times more.

    If `is_quoted`, JSON columns travel as text, which the database does not look into for NUL.
    """
    table = TABLES[kind]
    fields = (
        sa.column(c.name, sa.Text if is_quoted and isinstance(c.type, sa.JSON) else c.type)
        for c in table.c
    )
    given = sa.func.json_to_recordset(sa.literal_column("$1::json"))
    rows = given.table_valued(*fields).render_derived(with_types=True)
    defaults = {field.name: _default(field) for field in msgspec.structs.fields(kind)}
    typed = sa.select(*(_filled(rows.c[c.name], c, defaults[c.name]) for c in table.c))
    insert = postgresql.insert(table).from_select(list(table.c), typed)
    return str(as_upsert(insert).compile(dialect=postgresql.dialect()))  # type: ignore[no-untyped-call]


def _default(field: msgspec.structs.FieldInfo) -> Any:
    if field.default_factory is not msgspec.NODEFAULT:
        return field.default_factory()
    return None if field.required else field.default


def _filled(given: sa.ColumnElement[Any], column: sa.Column[Any], default: Any) -> Any:
    """A record may omit its defaults, which saves the database most of its parsing."""
    typed = sa.cast(given, column.type)
    if default is None and not isinstance(column.type, sa.JSON):
        return typed
    is_text = isinstance(column.type, sa.Text)
    text = str(default) if is_text else msgspec.json.encode(default).decode()
    return sa.func.coalesce(typed, sa.literal_column(psycopg.sql.quote(text)))


def _as_json(kind: type, records: Collection[Record]) -> tuple[str, bool]:
    """The rows, and whether their JSON columns are quoted, as they are if any text has a NUL."""
    table = TABLES[kind]
    keys = map(operator.attrgetter(*table.primary_key.c.keys()), records)
    records = list(dict(zip(keys, records, strict=True)).values())  # a row may come only once
    if "\\u0000" not in (text := msgspec.json.encode(records).decode()):
        return text, False
    # A column of text cannot hold NUL, and a simulator's output can.
    rows = (
        [x.replace("\0", "\ufffd") if type(x) is str else x for x in values]
        for values in rows_of(kind, records)
    )
    named = [dict(zip(table.c.keys(), row, strict=True)) for row in rows]
    return msgspec.json.encode(named).decode(), True
