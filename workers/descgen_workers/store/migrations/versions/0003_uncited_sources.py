"""Whether a claim rests on a source is read from the claim, which an edit or a re-check can take away."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.drop_column("sources", "cited")
