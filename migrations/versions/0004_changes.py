"""Changes between runs"""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.execute(
        """CREATE TABLE comparison (
               run_id uuid PRIMARY KEY REFERENCES run (id) ON DELETE CASCADE,
               tally json NOT NULL,
               snapshots text[] NOT NULL)"""
    )
    op.execute(
        """CREATE TABLE model_memory (
               slug text NOT NULL,
               key text NOT NULL,
               value json NOT NULL,
               used_at timestamptz NOT NULL DEFAULT now(),
               PRIMARY KEY (slug, key))"""
    )
