"""A text's structure by reader version, and each reading's identity and notices"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "snapshot_structure",
        sa.Column("snapshot", sa.Text(), sa.ForeignKey("snapshot.sha256", ondelete="CASCADE"), primary_key=True),
        sa.Column("reader", sa.Text(), primary_key=True),
        sa.Column("structure", sa.JSON(), nullable=False),
    )
    op.execute("INSERT INTO snapshot_structure SELECT sha256, reader, layout FROM snapshot")
    op.drop_column("snapshot", "layout")
    for name in ("issuer", "dated", "version"):
        op.add_column("reading", sa.Column(name, sa.Text(), server_default=sa.text("''"), nullable=False))
    op.add_column("reading", sa.Column("notices", postgresql.JSONB(), server_default=sa.text("'[]'"), nullable=False))
