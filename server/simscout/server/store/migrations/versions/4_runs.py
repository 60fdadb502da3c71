"""Runs, their files, and repeats; a study's units, dependencies, probes and members; users.

A trial of format 3 holds its own result, as one that a worker takes whole still does.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"


def upgrade() -> None:
    for name in "units", "dependencies", "outage":
        op.add_column("studies", sa.Column(name, sa.JSON, nullable=False, server_default="{}"))
    op.add_column("studies", sa.Column("members", sa.JSON, nullable=False, server_default="[]"))
    for name in "reporters", "added_corners":
        op.add_column("studies", sa.Column(name, sa.JSON, nullable=False, server_default="{}"))
    count = sa.Column("verifications", sa.BigInteger, nullable=False, server_default="0")
    op.add_column("studies", count)
    for name in "repeats", "run_count", "planned_samples", "test_number":
        op.add_column("trials", sa.Column(name, sa.BigInteger, nullable=False, server_default="0"))
    for name in "is_split", "is_vouched":
        column = sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())
        op.add_column("trials", column)
    op.execute("UPDATE trials SET is_vouched = true WHERE state = 'measured'")
    _create_runs()
    _create_files()
    _create_users()


def _create_runs() -> None:
    required = (
        (sa.Text, "bench corner fidelity"),
        (sa.Integer, "replicate losses pid"),
        (sa.Text, "state reason log worker lease host holders"),
        (sa.JSON, "used metrics sample"),
        (sa.Double, "lease_seconds"),
    )
    op.create_table(
        "runs",
        sa.Column("study", sa.Text, sa.ForeignKey("studies.name"), primary_key=True),
        sa.Column("id", sa.BigInteger, primary_key=True),
        *(sa.Column(n, kind(), nullable=False) for kind, names in required for n in names.split()),
        sa.Column("leased_at", sa.Double),
        sa.Column("finished_at", sa.Double),
        sa.Column("version", sa.BigInteger, nullable=False),
    )
    is_shared = sa.text("version > 0")
    op.create_index("ix_runs_by_version", "runs", ["study", "version"], sqlite_where=is_shared)


def _create_files() -> None:
    total = sa.Column("file_bytes", sa.BigInteger, nullable=False, server_default="0")
    op.add_column("studies", total)
    required = (
        (sa.BigInteger, "trial run size"),
        (sa.Text, "lease name sha256"),
        (sa.Integer, "chunks stored_chunks"),
    )
    op.create_table(
        "files",
        sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("study", sa.Text, sa.ForeignKey("studies.name")),
        *(sa.Column(n, kind(), nullable=False) for kind, names in required for n in names.split()),
    )
    op.create_index("ix_files_by_run", "files", ["study", "trial", "run", "id"])
    op.create_table(
        "file_chunks",
        sa.Column("file", sa.BigInteger, sa.ForeignKey("files.id"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )


def _create_users() -> None:
    def required(kind: Any, names: str, **options: Any) -> list[sa.Column[Any]]:
        return [sa.Column(name, kind, nullable=False, **options) for name in names.split()]

    op.add_column("studies", *required(sa.BigInteger, "result_bytes", server_default="0"))
    op.add_column("tokens", *required(sa.Double, "expires_at", server_default="0"))
    op.create_table(
        "users",
        *required(sa.Text, "name", primary_key=True),
        *required(sa.BigInteger, "max_studies max_bytes"),
        *required(sa.Double, "max_proposer_seconds created_at"),
    )
    op.create_table(
        "shares",
        *required(sa.Text, "subject name grantee", primary_key=True),
        *required(sa.Text, "role"),
    )
    op.create_table(
        "events",
        *required(sa.BigInteger().with_variant(sa.Integer, "sqlite"), "id", primary_key=True),
        *required(sa.Double, "time"),
        *required(sa.Text, "token owner subject name action detail"),
    )
    for name in "name", "owner":
        op.create_index(f"ix_events_by_{name}", "events", [name, "id"])
