"""Tokens, a study's controls, and what servers need in order to share a store."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    for table, name, kind, default in [
        ("studies", "halt", sa.Text, ""),
        ("studies", "cap", sa.BigInteger, "0"),
        ("studies", "version", sa.BigInteger, "0"),
        ("studies", "epoch", sa.BigInteger, "0"),
        ("studies", "claimed_until", sa.Double, "0"),
        ("trials", "host", sa.Text, ""),
        ("trials", "holders", sa.Text, ""),
        ("trials", "version", sa.BigInteger, "0"),
    ]:
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
    is_shared = sa.text("version > 0")
    op.create_index(
        "ix_trials_by_version",
        "trials",
        ["study", "version"],
        sqlite_where=is_shared,
        postgresql_where=is_shared,
    )
    op.create_table(
        "tokens",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        sa.Column("created_at", sa.Double, nullable=False),
    )
