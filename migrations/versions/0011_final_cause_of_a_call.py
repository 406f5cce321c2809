"""The final cause of a failed call"""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("model_call", sa.Column("final_cause", sa.Text(), server_default=sa.text("''"), nullable=False))
    op.execute(
        """UPDATE model_call SET final_cause = split_part(error, ': ', 1) WHERE status = 'failed'
           AND error NOT IN ('its reply was empty', 'its reply was not the JSON that was asked for')"""
    )
