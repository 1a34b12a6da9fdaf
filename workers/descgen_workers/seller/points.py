"""What buyers say about a seller's product."""

from dataclasses import asdict

import descgen
from descgen.points.point import PointKind
from descgen_schemas import Quote
from descgen_schemas.fields import Model
from descgen_workers.seller.scope import Seller, product_of
from descgen_workers.service import Transaction
from descgen_workers.store.points import stored_points


class Point(Model):
    text: str
    """One plain statement. A hazard's may be empty for a moment, after the reviews behind it have changed."""
    aspect: str
    kind: PointKind
    agree: int
    """The reviews that say it. Likewise `disagree`, for those that say otherwise."""
    disagree: int
    estimated: bool
    """Whether the counts are scaled up from the newest reviews."""
    evidence: list[Quote]
    against: list[Quote]

    @classmethod
    def of(cls, point: descgen.Point) -> "Point":
        return cls.model_validate(asdict(point))


class ProductPoints(Model):
    language: str | None
    """That of the statements. Null until the points are first counted."""
    points: list[Point]
    """The hazards first, and then those that most reviews speak of."""


def product_points(tx: Transaction, seller: Seller, product_id: str) -> ProductPoints:
    product = product_of(tx, seller, product_id)
    points = stored_points(tx.session, product)
    return ProductPoints(language=product.points_language, points=[*map(Point.of, points)])
