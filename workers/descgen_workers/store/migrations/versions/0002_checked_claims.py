"""Pools of all kinds of sentence, re-checks, languages and styles.

Every pool is left with no extractor, which makes the pool role rebuild it.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    # Every handler of the release before reads this column. Under a new name, a worker that still runs
    # waits as in an outage, and neither takes an event nor changes a row by the old rules.
    op.alter_column("products", "candidates", new_column_name="candidate_count")
    op.add_column("products", sa.Column("extractor", sa.Text()))
    op.add_column("products", _filled("changes", sa.Integer(), "0"))
    op.add_column("products", sa.Column("rechecked_at", TIME))
    op.add_column("products", sa.Column("unwritten", sa.Text()))
    op.create_index(op.f("ix_products_extractor"), "products", ["extractor"])

    op.add_column("product_reviews", sa.Column("extractor", sa.Text()))
    op.add_column("product_reviews", sa.Column("language", sa.Text()))
    op.add_column("suggestions", _filled("checked_changes", sa.Integer(), "0"))
    _turn_candidates_into_sentences()
    _widen_key("jobs", _filled("kind", sa.Text(), "draft"), ["product", "kind"])
    _widen_key("sources", _filled("selected", sa.Boolean(), "1"), ["suggestion", "review_id", "fingerprint"])
    op.create_table(
        "styles",
        sa.Column("shop", sa.Text(), nullable=False),
        sa.Column("seller_id", sa.Text(), nullable=False),
        sa.Column("chosen", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("versions", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("shop", "seller_id", name=op.f("pk_styles")),
    )


def _turn_candidates_into_sentences() -> None:
    """In place, since this is by far the largest table."""
    op.drop_index("ix_candidates_product_fingerprint", "candidates")
    op.drop_index("ix_candidates_product_written_at", "candidates")
    op.rename_table("candidates", "sentences")
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ALTER TABLE sentences RENAME CONSTRAINT pk_candidates TO pk_sentences")
        op.execute("ALTER TABLE sentences RENAME CONSTRAINT fk_candidates_product TO fk_sentences_product")
        op.alter_column("sentences", "review_id", type_=sa.Text(collation="C"))
    op.add_column("sentences", _filled("position", sa.Integer(), "0"))
    for name, value in (("kind", "candidate"), ("language", "en"), ("original", "")):
        op.add_column("sentences", _filled(name, sa.Text(), value))
    for columns in (["product", "fingerprint"], ["product", "written_at", "review_id"]):
        op.create_index(op.f(f"ix_sentences_{'_'.join(columns)}"), "sentences", columns)


def _widen_key(table: str, column: sa.Column[Any], key: list[str]) -> None:
    with op.batch_alter_table(table) as batch:
        batch.add_column(column)
        batch.drop_constraint(op.f(f"pk_{table}"), type_="primary")
        batch.create_primary_key(op.f(f"pk_{table}"), key)


def _filled(name: str, type_: sa.types.TypeEngine[Any], value: str) -> sa.Column[Any]:
    return sa.Column(name, type_, nullable=False, server_default=value)
