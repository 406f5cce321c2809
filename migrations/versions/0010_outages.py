"""Outages"""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    moments = [
        sa.Column(name, sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False)
        for name in ("since", "failed_at", "quiet_until", "probe_at")
    ]
    op.create_table(
        "outage",
        sa.Column("service", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("refused", sa.Boolean(), nullable=False),
        *moments,
        sa.Column("prober", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("service"),
    )
    op.add_column("unit", sa.Column("awaits", sa.ARRAY(sa.Text()), server_default=sa.text("'{}'"), nullable=False))
