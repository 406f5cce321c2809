"""Night and batches"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0003"
down_revision = "0002"

VIEWS = {
    "runs": """
        SELECT id, slug, question, status, received_at, started_at, finished_at, worked_seconds, cycle AS cycles,
               sources_read, findings, contradictions, confidence,
               CASE WHEN finished_at IS NOT NULL THEN tokens ELSE (
                   SELECT coalesce(sum(prompt_tokens + completion_tokens), 0) FROM model_call
                   WHERE run_id = run.id AND status <> 'reserved') END AS tokens,
               CASE WHEN finished_at IS NOT NULL THEN cost ELSE (
                   SELECT coalesce(sum(cost), 0) FROM model_call
                   WHERE run_id = run.id AND status <> 'reserved') END AS cost,
               summary, warnings, error, stop_reason, stage, origin, setup ->> 'engine' AS engine,
               setup ->> 'model' AS model, coalesce(setup -> 'mock' = 'true', false) AS mock, plan,
               (SELECT coalesce(sum(saving), 0) FROM model_call WHERE run_id = run.id) AS saving, held_for, held_until
        FROM run""",
    "model_calls": """
        SELECT run_id, made_at, purpose, model, status, cached, prompt_tokens, completion_tokens, cost, saving,
               prompt, reply, error, batched
        FROM model_call WHERE status <> 'reserved' """,
}


def upgrade() -> None:
    op.create_table(
        "batch",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("endpoint", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("input_file_id", sa.Text(), nullable=True),
        sa.Column("asked_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("provider_id", sa.Text(), nullable=True),
        sa.Column("status", sa.Text(), server_default=sa.text("''"), nullable=False),
        sa.Column("failures", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("cancelling", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("cancel_tried_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("look_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("batch_open", "batch", ["look_at"], unique=False, postgresql_where=sa.text("ended_at IS NULL"))
    op.create_table(
        "batch_request",
        sa.Column("run_id", sa.Uuid(), nullable=False),
        sa.Column("sitting", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("endpoint", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), server_default=sa.text("''"), nullable=False),
        sa.Column("status", sa.Text(), server_default=sa.text("'waiting'"), nullable=False),
        sa.Column("batch_id", sa.Uuid(), nullable=True),
        sa.Column("most_lines", sa.Integer(), nullable=True),
        sa.Column("queued_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("cancel_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("give_up_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("answer", sa.JSON(), nullable=True),
        sa.Column("answered_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("cause", sa.Text(), server_default=sa.text("''"), nullable=False),
        sa.CheckConstraint("status IN ('waiting', 'sent', 'answered', 'direct')", name="batch_request_status_known"),
        sa.ForeignKeyConstraint(
            ["batch_id"],
            ["batch.id"],
        ),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "sitting", "key"),
    )
    op.create_index(
        "batch_request_open",
        "batch_request",
        ["run_id"],
        unique=False,
        postgresql_where=sa.text("status IN ('waiting', 'sent')"),
    )
    op.create_index(op.f("ix_batch_request_batch_id"), "batch_request", ["batch_id"], unique=False)
    op.create_index(op.f("ix_batch_request_key"), "batch_request", ["key"], unique=False)
    op.add_column("model_call", sa.Column("batched", sa.Boolean(), server_default=sa.text("false"), nullable=False))
    op.create_index(
        "model_call_reserved", "model_call", ["made_at"], unique=False, postgresql_where=sa.text("status = 'reserved'")
    )
    op.add_column("run", sa.Column("at_once", sa.Boolean(), server_default=sa.text("false"), nullable=False))
    op.add_column("run", sa.Column("night", postgresql.JSONB(), nullable=True))
    op.add_column("run", sa.Column("held_for", sa.Text(), nullable=True))
    op.add_column("run", sa.Column("held_until", sa.DateTime(timezone=True), nullable=True))
    op.create_index(
        "run_capped", "run", ["started_at"], unique=False, postgresql_where=sa.text("stop_reason = 'night_cap'")
    )
    for name, query in VIEWS.items():
        op.execute(f"CREATE OR REPLACE VIEW {name} AS {query}")
