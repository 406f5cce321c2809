"""A run's verdict, and the findings that were cut from its report"""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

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
              AND (run.finished_at IS NOT NULL OR starts_with(key, 'lost '))) AS uncertain_cost,
           verdict, answer_source
    FROM run"""
FINDINGS = """
    SELECT finding.run_id, finding.id, slug, question, received_at, claim, kind, dimension, finding.cycle,
           finding.confidence, passed,
           (SELECT jsonb_object_agg(name, result) FROM finding_check
            WHERE run_id = finding.run_id AND finding_id = finding.id) AS checks,
           url, quote, cut
    FROM finding JOIN run ON run.id = finding.run_id
    LEFT JOIN evidence ON (evidence.run_id, finding_id, position) = (finding.run_id, finding.id, 1)
    LEFT JOIN source ON (source.run_id, source.id) = (evidence.run_id, source_id)"""


def upgrade() -> None:
    op.add_column("run", sa.Column("verdict", sa.Text(), nullable=True))
    op.add_column("run", sa.Column("answer_source", sa.Text(), server_default=sa.text("''"), nullable=False))
    op.create_check_constraint("run_verdict_known", "run", "verdict IN ('answered', 'partly', 'disputed', 'not_found')")
    op.add_column("finding", sa.Column("cut", sa.Boolean(), server_default=sa.text("false"), nullable=False))
    op.execute(f"CREATE OR REPLACE VIEW runs AS {RUNS}")
    op.execute(f"CREATE OR REPLACE VIEW findings AS {FINDINGS}")
