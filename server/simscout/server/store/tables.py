"""The tables as they are today. A change here needs a migration, and a new FORMAT_VERSION."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    false,
    text,
)

FIRST_FORMAT = 3
FORMAT_VERSION = "4"

metadata = MetaData()
IS_SHARED = text("version > 0")
"""Trials have versions only in a shared store, so elsewhere this partial index stays empty."""


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _with_default(kind: Any, default: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False, server_default=default) for name in names]


# Alembic keeps the number of the last migration here.
formats = Table("simscout_format", metadata, Column("version_num", String(32), primary_key=True))

studies = Table(
    "studies",
    metadata,
    Column("name", Text, primary_key=True),
    *_required(BigInteger, "revision", "step", "trusted", "resumes"),
    *_required(JSON, "memory"),
    *_required(Text, "broken"),
    *_with_default(BigInteger, "0", "source", "cap", "version", "epoch"),
    *_with_default(Text, "", "halt"),
    *_with_default(Double, "0", "claimed_until"),
    *_with_default(JSON, "{}", "units", "dependencies", "outage"),
    *_with_default(JSON, "[]", "members"),
    *_with_default(JSON, "{}", "reporters", "added_corners"),
    *_with_default(BigInteger, "0", "verifications", "file_bytes", "result_bytes"),
)

revisions = Table(
    "revisions",
    metadata,
    Column("study", Text, ForeignKey("studies.name"), primary_key=True),
    Column("number", BigInteger, primary_key=True),
    *_required(JSON, "spec", "fingerprint", "defaults"),
    *_required(Double, "created_at"),
)

trials = Table(
    "trials",
    metadata,
    Column("study", Text, ForeignKey("studies.name"), primary_key=True),
    Column("id", BigInteger, primary_key=True),
    *_required(BigInteger, "revision"),
    *_required(Text, "state", "origin", "reason", "log", "worker", "lease"),
    *_required(JSON, "parameters", "used", "metrics"),
    *_required(Integer, "losses", "pid"),
    *_required(Double, "lease_seconds"),
    Column("leased_at", Double),
    Column("finished_at", Double),
    *_with_default(Text, "", "host", "holders"),
    *_with_default(BigInteger, "0", "version", "repeats", "run_count"),
    *_with_default(BigInteger, "0", "planned_samples", "test_number"),
    *_with_default(Boolean, false(), "is_split", "is_vouched"),
)
BY_VERSION = Index("ix_trials_by_version", trials.c.study, trials.c.version, sqlite_where=IS_SHARED)

runs = Table(
    "runs",
    metadata,
    Column("study", Text, ForeignKey("studies.name"), primary_key=True),
    Column("id", BigInteger, primary_key=True),
    *_required(Text, "bench", "corner", "fidelity"),
    *_required(Integer, "replicate", "losses", "pid"),
    *_required(Text, "state", "reason", "log", "worker", "lease", "host", "holders"),
    *_required(JSON, "used", "metrics", "sample"),
    *_required(Double, "lease_seconds"),
    Column("leased_at", Double),
    Column("finished_at", Double),
    *_required(BigInteger, "version"),
    Index("ix_runs_by_version", "study", "version", sqlite_where=IS_SHARED),
)

files = Table(
    "files",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("study", Text, ForeignKey("studies.name")),
    *_required(BigInteger, "trial", "run", "size"),
    *_required(Text, "lease", "name", "sha256"),
    *_required(Integer, "chunks", "stored_chunks"),
    Index("ix_files_by_run", "study", "trial", "run", "id"),
)

file_chunks = Table(
    "file_chunks",
    metadata,
    Column("file", BigInteger, ForeignKey("files.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    *_required(LargeBinary, "data"),
)

sources = Table(
    "sources",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("base", Text, index=True),
    *_required(Text, "study"),
    *_required(JSON, "parameters"),
    *_required(Double, "created_at"),
)

kept_trials = Table(
    "kept_trials",
    metadata,
    Column("source", BigInteger, ForeignKey("sources.id", ondelete="CASCADE"), primary_key=True),
    Column("number", BigInteger, primary_key=True),
    *_required(BigInteger, "trial"),
    *_required(Boolean, "is_case"),
    *_required(JSON, "parameters", "metrics"),
    Index("ix_kept_trials_by_kind", "source", "is_case", "number"),
)

views = Table(
    "views",
    metadata,
    Column("study", Text, ForeignKey("studies.name"), primary_key=True),
    Column("source", BigInteger, ForeignKey("sources.id"), primary_key=True, index=True),
    *_required(BigInteger, "last"),
)

tokens = Table(
    "tokens",
    metadata,
    Column("name", Text, primary_key=True),
    *_required(Text, "role"),
    Column("digest", Text, nullable=False, unique=True),
    *_required(Double, "created_at"),
    *_with_default(Double, "0", "expires_at"),
)

users = Table(
    "users",
    metadata,
    Column("name", Text, primary_key=True),
    *_required(BigInteger, "max_studies", "max_bytes"),
    *_required(Double, "max_proposer_seconds", "created_at"),
)

shares = Table(
    "shares",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("subject", "name", "grantee")),
    *_required(Text, "role"),
)

events = Table(
    "events",
    metadata,
    # SQLite numbers the rows only if the type is exactly INTEGER.
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    *_required(Double, "time"),
    *_required(Text, "token", "owner", "subject", "name", "action", "detail"),
    Index("ix_events_by_name", "name", "id"),
    Index("ix_events_by_owner", "owner", "id"),
)
