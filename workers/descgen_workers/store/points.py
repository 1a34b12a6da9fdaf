"""A product's stored points."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, delete, insert, select
from sqlalchemy.orm import Session

from descgen.points.point import Point
from descgen_workers.store.tables import Product, ProductPoint

_POINT = TypeAdapter(Point)


def stored_points(session: Session, product: Product) -> list[Point]:
    """The hazards first, and then those that most reviews speak of."""
    return _by_product(session, ProductPoint.product == product.id)[product.id]


def stored_hazards(session: Session, products: Collection[int]) -> dict[int, list[Point]]:
    """For each of these products."""
    found = _by_product(session, ProductPoint.product.in_(products) & (ProductPoint.kind == "hazard"))
    return {product: found[product] for product in products}


def replace_points(session: Session, product: Product, points: Sequence[Point]) -> None:
    """The caller holds the product's lock."""
    session.execute(delete(ProductPoint).filter_by(product=product.id))
    if rows := [asdict(point) | {"product": product.id, "position": n} for n, point in enumerate(points)]:
        session.execute(insert(ProductPoint), rows)


def _by_product(session: Session, condition: ColumnElement[bool]) -> defaultdict[int, list[Point]]:
    found: defaultdict[int, list[Point]] = defaultdict(list)
    query = select(ProductPoint.__table__).where(condition).order_by(ProductPoint.position)
    for row in session.execute(query).mappings():
        found[row["product"]].append(_POINT.validate_python(dict(row)))
    return found
