"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "dead_letters",
        sa.Column("dead_letter_id", sa.Text(), nullable=False),
        sa.Column("partition", sa.Integer(), nullable=False),
        sa.Column("offset", sa.BigInteger(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("truncated", sa.Boolean(), nullable=False),
        sa.Column("failed_at", TIME, nullable=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=True),
        sa.Column("value", sa.LargeBinary(), nullable=True),
        sa.Column("headers", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("time", TIME, nullable=False),
        sa.Column("quotes", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("dead_letter_id", name=op.f("pk_dead_letters")),
    )
    op.create_index(op.f("ix_dead_letters_failed_at"), "dead_letters", ["failed_at"], unique=False)
    op.create_index(op.f("ix_dead_letters_quotes"), "dead_letters", ["quotes"], unique=False)
    op.create_table(
        "handled_decisions",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("handled_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_handled_decisions")),
    )
    op.create_table(
        "imports",
        sa.Column("import_id", sa.Text(), nullable=False),
        sa.Column("sent", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("handled", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("active_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("import_id", name=op.f("pk_imports")),
    )
    op.create_table(
        "leases",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("until", TIME, nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_leases")),
    )
    op.create_table(
        "outbox",
        sa.Column("id", BIG, nullable=False),
        sa.Column("sent_at", TIME, nullable=True),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=True),
        sa.Column("value", sa.LargeBinary(), nullable=True),
        sa.Column("headers", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("time", TIME, nullable=False),
        sa.Column("quotes", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_outbox")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_outbox_quotes"), "outbox", ["quotes"], unique=False)
    op.create_index(op.f("ix_outbox_topic_id"), "outbox", ["topic", "id"], unique=False)
    op.create_index(
        "unsent",
        "outbox",
        ["id"],
        unique=False,
        sqlite_where=sa.text("sent_at IS NULL"),
        postgresql_where=sa.text("sent_at IS NULL"),
    )
    op.create_table(
        "products",
        sa.Column("id", BIG, nullable=False),
        sa.Column("shop", sa.Text(), nullable=False),
        sa.Column("product_id", sa.Text(), nullable=False),
        sa.Column("seller_id", sa.Text(), nullable=True),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("category", sa.Text(), nullable=True),
        sa.Column("attributes", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("language", sa.Text(), nullable=True),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.Column("versions", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("review_seller_id", sa.Text(), nullable=True),
        sa.Column("review_title", sa.Text(), nullable=True),
        sa.Column("own_text", sa.Text(), nullable=False),
        sa.Column("live_description", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("candidates", sa.Integer(), nullable=False),
        sa.Column("owed", sa.Text(), nullable=True),
        sa.Column("drafted_candidates", sa.Integer(), nullable=False),
        sa.Column("drafted_selection", sa.JSON(), nullable=False),
        sa.Column("import_id", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_products")),
        sa.UniqueConstraint("shop", "product_id", name=op.f("uq_products_shop_product_id")),
    )
    op.create_table(
        "reviews",
        sa.Column("shop", sa.Text(), nullable=False),
        sa.Column("review_id", sa.Text(), nullable=False),
        sa.Column("written_at", TIME, nullable=True),
        sa.Column("edit", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("edit_version", sa.Text(), nullable=False),
        sa.Column("hidden", sa.Boolean(), nullable=False),
        sa.Column("hidden_version", sa.Text(), nullable=False),
        sa.Column("erased", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("shop", "review_id", name=op.f("pk_reviews")),
    )
    op.create_table(
        "candidates",
        sa.Column("product", BIG, nullable=False),
        sa.Column("review_id", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("quotable", sa.Double(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.Column("written_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["product"], ["products.id"], name=op.f("fk_candidates_product")),
        sa.PrimaryKeyConstraint("product", "review_id", "fingerprint", name=op.f("pk_candidates")),
    )
    op.create_index(
        op.f("ix_candidates_product_fingerprint"), "candidates", ["product", "fingerprint"], unique=False
    )
    op.create_index(
        op.f("ix_candidates_product_written_at"), "candidates", ["product", "written_at"], unique=False
    )
    op.create_table(
        "jobs",
        sa.Column("product", BIG, autoincrement=False, nullable=False),
        sa.Column("due_at", TIME, nullable=False),
        sa.Column("waiting_since", TIME, nullable=False),
        sa.Column("retry_at", TIME, nullable=True),
        sa.Column("lease", sa.Text(), nullable=True),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["product"], ["products.id"], name=op.f("fk_jobs_product")),
        sa.PrimaryKeyConstraint("product", name=op.f("pk_jobs")),
    )
    op.create_index(op.f("ix_jobs_due_at"), "jobs", ["due_at"], unique=False)
    op.create_table(
        "product_reviews",
        sa.Column("review_id", sa.Text(), nullable=False),
        sa.Column("product", BIG, nullable=False),
        sa.Column("original", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("pooled", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["product"], ["products.id"], name=op.f("fk_product_reviews_product")),
        sa.PrimaryKeyConstraint("review_id", "product", name=op.f("pk_product_reviews")),
    )
    op.create_index(op.f("ix_product_reviews_product"), "product_reviews", ["product"], unique=False)
    op.create_table(
        "suggestions",
        sa.Column("id", BIG, nullable=False),
        sa.Column("suggestion_id", sa.Text(), nullable=False),
        sa.Column("product", BIG, nullable=False),
        sa.Column("seller_id", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("claims", sa.JSON(), nullable=False),
        sa.Column("withheld", sa.JSON(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("writer", sa.Text(), nullable=False),
        sa.Column("generative", sa.Boolean(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("closed_at", TIME, nullable=True),
        sa.Column("actor", sa.Text(), nullable=True),
        sa.Column("withdrawal_reason", sa.Text(), nullable=True),
        sa.Column("rejection_reason", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["product"], ["products.id"], name=op.f("fk_suggestions_product")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_suggestions")),
        sa.UniqueConstraint("suggestion_id", name=op.f("uq_suggestions_suggestion_id")),
    )
    op.create_index(op.f("ix_suggestions_product"), "suggestions", ["product"], unique=False)
    op.create_index(
        "one_pending_suggestion",
        "suggestions",
        ["product"],
        unique=True,
        sqlite_where=sa.text("status = 'pending'"),
        postgresql_where=sa.text("status = 'pending'"),
    )
    op.create_table(
        "revisions",
        sa.Column("product", BIG, nullable=False),
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("placement", sa.Text(), nullable=True),
        sa.Column("own_text", sa.Text(), nullable=False),
        sa.Column("suggestion", BIG, nullable=True),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("decided_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["product"], ["products.id"], name=op.f("fk_revisions_product")),
        sa.ForeignKeyConstraint(["suggestion"], ["suggestions.id"], name=op.f("fk_revisions_suggestion")),
        sa.PrimaryKeyConstraint("product", "revision", name=op.f("pk_revisions")),
    )
    op.create_table(
        "sources",
        sa.Column("suggestion", BIG, nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("review_id", sa.Text(), nullable=False),
        sa.Column("cited", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["suggestion"], ["suggestions.id"], name=op.f("fk_sources_suggestion")),
        sa.PrimaryKeyConstraint("suggestion", "fingerprint", name=op.f("pk_sources")),
    )
    op.create_index(op.f("ix_sources_review_id"), "sources", ["review_id"], unique=False)
