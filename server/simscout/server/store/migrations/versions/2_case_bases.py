"""Case bases: what each study adds to one, and what each study saw of one."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("studies", sa.Column("source", sa.BigInteger, nullable=False, server_default="0"))
    op.create_table(
        "sources",
        sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("base", sa.Text, index=True),
        sa.Column("study", sa.Text, nullable=False),
        sa.Column("parameters", sa.JSON, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_table(
        "kept_trials",
        sa.Column(
            "source",
            sa.BigInteger,
            sa.ForeignKey("sources.id", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("trial", sa.BigInteger, nullable=False),
        sa.Column("is_case", sa.Boolean, nullable=False),
        sa.Column("parameters", sa.JSON, nullable=False),
        sa.Column("metrics", sa.JSON, nullable=False),
    )
    op.create_index("ix_kept_trials_by_kind", "kept_trials", ["source", "is_case", "number"])
    op.create_table(
        "views",
        sa.Column("study", sa.Text, sa.ForeignKey("studies.name"), primary_key=True),
        sa.Column(
            "source", sa.BigInteger, sa.ForeignKey("sources.id"), primary_key=True, index=True
        ),
        sa.Column("last", sa.BigInteger, nullable=False),
    )
