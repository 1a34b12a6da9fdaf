"""Row locks, taken in one order so that workers queue instead of deadlocking."""

from collections.abc import Collection

from sqlalchemy import select, tuple_
from sqlalchemy.orm import Session

from descgen_workers.store.database import insert_missing
from descgen_workers.store.tables import Product, Review

Key = tuple[str, str]
"""A shop, and an id in it."""


def lock_reviews(session: Session, keys: Collection[Key]) -> dict[Key, Review]:
    """Creates the rows that are missing."""
    insert_missing(
        session, Review, [{"shop": shop, "review_id": review_id} for shop, review_id in sorted(keys)]
    )
    query = select(Review).where(tuple_(Review.shop, Review.review_id).in_(keys))
    rows = session.scalars(query.order_by(Review.shop, Review.review_id).with_for_update())
    return {(row.shop, row.review_id): row for row in rows}


def lock_products(session: Session, keys: Collection[Key]) -> dict[Key, Product]:
    """Creates the rows that are missing."""
    insert_missing(
        session, Product, [{"shop": shop, "product_id": product_id} for shop, product_id in sorted(keys)]
    )
    return lock_known_products(session, keys)


def lock_known_products(session: Session, keys: Collection[Key]) -> dict[Key, Product]:
    query = select(Product).where(tuple_(Product.shop, Product.product_id).in_(keys))
    rows = session.scalars(query.order_by(Product.id).with_for_update())
    return {(row.shop, row.product_id): row for row in rows}
