"""Standing plans and notices"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0005"
down_revision = "0004"

# Public: a later revision may add columns at its end, and must keep these.
STANDING_PLANS = """
    SELECT standing.slug, plan ->> 'question' AS question, plan ->> 'schedule' AS schedule, timezone, next_at,
           latest.id AS last_run_id, latest.received_at AS last_run_at, latest.status AS last_status, error,
           file_name AS file, intake.received_at, plan
    FROM standing_plan AS standing JOIN intake ON intake.id = intake_id
    LEFT JOIN LATERAL (
        SELECT id, received_at, status FROM run
        WHERE run.slug = standing.slug AND origin <> 'command' ORDER BY received_at DESC LIMIT 1) AS latest ON true"""


def upgrade() -> None:
    op.create_table(
        "standing_plan",
        sa.Column("slug", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("plan", postgresql.JSONB(), nullable=False),
        sa.Column("intake_id", sa.Uuid(), sa.ForeignKey("intake.id"), nullable=False),
        sa.Column("timezone", sa.Text(), nullable=False),
        sa.Column("next_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("error", sa.Text(), server_default=sa.text("''"), nullable=False),
        sa.Column("failed_at", sa.DateTime(timezone=True), nullable=True),
        sa.CheckConstraint("(error = '') = (failed_at IS NULL)", name="standing_plan_fails_with_a_time"),
    )
    op.execute(f"CREATE VIEW standing_plans AS {STANDING_PLANS}")
    op.create_table(
        "notice",
        sa.Column("id", sa.Uuid(), primary_key=True),
        sa.Column("created_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), server_default=sa.text("'pending'"), nullable=False),
        sa.Column("attempts", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("retry_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("not_before", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("error", sa.Text(), server_default=sa.text("''"), nullable=False),
        sa.CheckConstraint("status IN ('pending', 'sent', 'failed')", name="notice_status_known"),
    )
    op.create_index("notice_pending", "notice", ["created_at"], postgresql_where=sa.text("status = 'pending'"))
    op.create_table(
        "notice_mark",
        sa.Column("id", sa.Boolean(), server_default=sa.text("true"), primary_key=True),
        sa.Column("told_until", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.CheckConstraint("id", name="notice_mark_is_one_row"),
    )
    op.create_index("run_exported", "run", ["exported_at"])
