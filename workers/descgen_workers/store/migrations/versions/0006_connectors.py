"""Deliveries to shops, and what polling has seen."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("products", sa.Column("handle", sa.Text()))
    op.add_column("products", sa.Column("changed_in_shop_at", _TIME))
    op.add_column("revisions", sa.Column("may_replace", sa.JSON(), nullable=False, server_default="[]"))
    for table, flag in (
        ("revisions", "overwrites_change"),
        ("revisions", "undelivered"),
        ("outbox", "taken"),
    ):
        op.add_column(table, sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_index(op.f("ix_outbox_topic_taken_id"), "outbox", ["topic", "taken", "id"])
    op.drop_index("ix_outbox_topic_id", "outbox")
    op.create_table(
        "deliveries",
        sa.Column("product", _BIG, autoincrement=False, nullable=False),
        sa.Column("shop", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("update", sa.JSON(none_as_null=True)),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("error", sa.Text()),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("waiting_since", _TIME, nullable=False),
        sa.Column("due_at", _TIME, nullable=False),
        sa.Column("written", sa.Text()),
        sa.Column("written_at", _TIME),
        sa.ForeignKeyConstraint(["product"], ["products.id"], name=op.f("fk_deliveries_product")),
        sa.PrimaryKeyConstraint("product", name=op.f("pk_deliveries")),
    )
    op.create_index(op.f("ix_deliveries_status_shop_due_at"), "deliveries", ["status", "shop", "due_at"])
    op.create_table(
        "polled",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("shop", "kind", "item_id", "digest")),
        sa.PrimaryKeyConstraint("shop", "kind", "item_id", name=op.f("pk_polled")),
    )
