"""Standing plans that are paused, and the index of stored sources' words"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0015"
down_revision = "0014"

STANDING_PLANS = """
    SELECT standing.slug, plan ->> 'question' AS question, plan ->> 'schedule' AS schedule, timezone, next_at,
           latest.id AS last_run_id, latest.received_at AS last_run_at, latest.status AS last_status, error,
           file_name AS file, intake.received_at, plan, paused
    FROM standing_plan AS standing JOIN intake ON intake.id = intake_id
    LEFT JOIN LATERAL (
        SELECT id, received_at, status FROM run
        WHERE run.slug = standing.slug AND origin <> 'command' ORDER BY received_at DESC LIMIT 1) AS latest ON true"""


def upgrade() -> None:
    op.add_column("standing_plan", sa.Column("paused", sa.Boolean(), server_default=sa.text("false"), nullable=False))
    op.execute(f"CREATE OR REPLACE VIEW standing_plans AS {STANDING_PLANS}")

    op.add_column("snapshot", sa.Column("searchable", sa.Boolean(), server_default=sa.text("false"), nullable=False))
    op.create_index("snapshot_to_index", "snapshot", ["stored_at"], postgresql_where=sa.text("NOT searchable"))
    op.create_table(
        "text_index",
        sa.Column("id", sa.BigInteger(), sa.Identity(), primary_key=True),
        sa.Column("snapshot", sa.Text(), sa.ForeignKey("snapshot.sha256", ondelete="CASCADE"), nullable=False),
        sa.Column("start_offset", sa.Integer(), nullable=False),
        sa.Column("end_offset", sa.Integer(), nullable=False),
        sa.Column("words", postgresql.TSVECTOR(), nullable=False),
    )
    op.create_index("ix_text_index_snapshot", "text_index", ["snapshot"])
    op.create_index("text_index_by_words", "text_index", ["words"], postgresql_using="gin")
