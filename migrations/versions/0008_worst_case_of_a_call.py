"""The worst case of a call"""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

RUNS = """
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
           (SELECT coalesce(sum(saving), 0) FROM model_call WHERE run_id = run.id) AS saving, held_for, held_until,
           (SELECT coalesce(sum(most_cost), 0) FROM model_call
            WHERE run_id = run.id AND status = 'reserved' AND NOT cached
              AND (run.finished_at IS NOT NULL OR starts_with(key, 'lost '))) AS uncertain_cost
    FROM run"""


def upgrade() -> None:
    op.add_column("model_call", sa.Column("most_tokens", sa.Integer(), server_default=sa.text("0"), nullable=False))
    op.add_column("model_call", sa.Column("most_cost", sa.Double(), server_default=sa.text("0"), nullable=False))
    op.execute(
        """UPDATE model_call SET most_tokens = 3.5 * prompt_tokens + completion_tokens, most_cost = 3.5 * cost
           WHERE status = 'reserved'"""
    )
    op.create_index("shared_call_held", "shared_call", ["kind"], postgresql_where=sa.text("lease_until IS NOT NULL"))
    op.execute(f"CREATE OR REPLACE VIEW runs AS {RUNS}")
