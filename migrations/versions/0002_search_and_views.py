"""Search and views"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0002"
down_revision = "0001"

# The views are public: a later revision may add columns at their ends, and must keep these.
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
               setup ->> 'model' AS model, coalesce(setup -> 'mock' = 'true', false) AS mock, plan
        FROM run""",
    "events": "SELECT run_id, id, at, kind, detail FROM event",
    "queries": "SELECT run_id, id, text, dimension, cycle, purpose, providers, hits, error FROM query",
    "sources": """
        SELECT run_id, source.id, slug, received_at, url, host, site, title, type, reliability, published, retracted,
               local, state, reason, cited, fetched_at, query_id, snapshot
        FROM source JOIN run ON run.id = run_id""",
    "snapshots": "SELECT sha256, title, published, reader, stored_at, text FROM snapshot",
    "findings": """
        SELECT finding.run_id, finding.id, slug, question, received_at, claim, kind, dimension, finding.cycle,
               finding.confidence, passed,
               (SELECT jsonb_object_agg(name, result) FROM finding_check
                WHERE run_id = finding.run_id AND finding_id = finding.id) AS checks,
               url, quote
        FROM finding JOIN run ON run.id = finding.run_id
        LEFT JOIN evidence ON (evidence.run_id, finding_id, position) = (finding.run_id, finding.id, 1)
        LEFT JOIN source ON (source.run_id, source.id) = (evidence.run_id, source_id)""",
    "citations": """
        SELECT evidence.run_id, finding_id, position, source_id, url, site, title, quote, heading, page,
               evidence.snapshot, start_offset, end_offset
        FROM evidence JOIN source ON (source.run_id, source.id) = (evidence.run_id, source_id)""",
    "checks": "SELECT run_id, finding_id, name, result, reason, judge FROM finding_check",
    "contradictions": """
        SELECT pair.run_id, first_id, second_id, one.claim AS first_claim, other.claim AS second_claim, pair.kind,
               severity, reason
        FROM contradiction AS pair
        JOIN finding AS one ON (one.run_id, one.id) = (pair.run_id, first_id)
        JOIN finding AS other ON (other.run_id, other.id) = (pair.run_id, second_id)""",
    "statistics": """
        SELECT statistic.run_id, statistic.id, name, value, written, unit, period, verdict, statistic.reason,
               finding_id, url, quote, statistic.snapshot
        FROM statistic JOIN source ON (source.run_id, source.id) = (statistic.run_id, source_id)""",
    "statements": "SELECT run_id, id, section, text, findings AS finding_ids FROM statement",
    "model_calls": """
        SELECT run_id, made_at, purpose, model, status, cached, prompt_tokens, completion_tokens, cost, saving,
               prompt, reply, error
        FROM model_call WHERE status <> 'reserved' """,
    "fetches": """SELECT fetched_at, url, host, final_url, status, content_type, error FROM "fetch" """,
    "errors": """
        SELECT id AS run_id, 'run' AS stage, '' AS subject, error FROM run WHERE error <> ''
        UNION SELECT id, 'export', '', export_note FROM run WHERE export_note <> '' AND exported_at IS NULL
        UNION SELECT run_id, stage, label, error FROM unit
              WHERE error <> '' AND status <> 'done' AND NOT EXISTS (
                  SELECT FROM source WHERE run_id = unit.run_id AND url = label AND state = 'failed')
        UNION SELECT run_id, 'search', text, error FROM query WHERE error NOT IN ('', 'not searched')
        UNION SELECT run_id, 'fetch', url, reason FROM source WHERE state = 'failed'
        UNION SELECT run_id, 'model', purpose, error FROM model_call WHERE error <> '' """,
}


def upgrade() -> None:
    op.add_column("source", sa.Column("host", sa.Text(), server_default=sa.text("''"), nullable=False))
    op.create_index("source_by_url", "source", ["url"], postgresql_using="hash")
    op.create_table(
        "finding_index",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("run_id", sa.Uuid(), nullable=False),
        sa.Column("finding_id", sa.Integer(), nullable=False),
        sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("confidence", sa.Double(), server_default=sa.text("0"), nullable=False),
        sa.Column("words", postgresql.TSVECTOR(), nullable=False),
        sa.Column("tags", sa.ARRAY(sa.Text()), nullable=False),
        sa.ForeignKeyConstraint(["run_id", "finding_id"], ["finding.run_id", "finding.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("finding_index_by_finding", "finding_index", ["run_id", "finding_id"], unique=True)
    op.create_index(
        "finding_index_by_time", "finding_index", [sa.literal_column("(id / 8192)"), "received_at"], unique=False
    )
    op.create_index(
        "finding_index_by_words",
        "finding_index",
        ["words", "tags", sa.literal_column("(ARRAY[id / 8192])")],
        unique=False,
        postgresql_using="gin",
        postgresql_with={"fastupdate": "off"},
    )
    op.create_table(
        "statistic",
        sa.Column("run_id", sa.Uuid(), nullable=False),
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Double(), server_default=sa.text("0"), nullable=False),
        sa.Column("written", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=False),
        sa.Column("period", sa.Text(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("finding_id", sa.Integer(), nullable=True),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("snapshot", sa.Text(), nullable=False),
        sa.Column("quote", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["run_id", "source_id"], ["source.run_id", "source.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["snapshot"],
            ["snapshot.sha256"],
        ),
        sa.PrimaryKeyConstraint("run_id", "id"),
    )
    op.create_index(op.f("ix_statistic_snapshot"), "statistic", ["snapshot"], unique=False)
    for name, query in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query}")
