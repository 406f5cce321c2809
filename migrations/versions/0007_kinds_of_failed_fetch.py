"""The kind of a failed fetch"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("fetch", sa.Column("failure", sa.Text(), nullable=True))
