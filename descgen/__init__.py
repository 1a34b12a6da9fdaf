"""Product descriptions from customer reviews."""

from descgen.catalogue import Product, Review
from descgen.check.claims import Claim
from descgen.errors import DescgenError, InputError, ModelError
from descgen.extract.pool import Quote
from descgen.files import read_products, read_reviews
from descgen.pipeline import (
    CheckedDescription,
    Description,
    ProductPoints,
    ScoredSentence,
    check_descriptions,
    describe,
    points_of,
    sentences,
)
from descgen.points.point import Point
from descgen.settings import Settings

__all__ = [
    "CheckedDescription",
    "Claim",
    "DescgenError",
    "Description",
    "InputError",
    "ModelError",
    "Point",
    "Product",
    "ProductPoints",
    "Quote",
    "Review",
    "ScoredSentence",
    "Settings",
    "check_descriptions",
    "describe",
    "points_of",
    "read_products",
    "read_reviews",
    "sentences",
]
