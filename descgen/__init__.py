"""Product descriptions from customer reviews."""

from descgen.catalogue import Product, Review
from descgen.draft import Claim, Quote
from descgen.errors import DescgenError, InputError, ModelError
from descgen.files import read_products, read_reviews
from descgen.pipeline import Description, ScoredSentence, describe, sentences
from descgen.settings import Settings

__all__ = [
    "Claim",
    "DescgenError",
    "Description",
    "InputError",
    "ModelError",
    "Product",
    "Quote",
    "Review",
    "ScoredSentence",
    "Settings",
    "describe",
    "read_products",
    "read_reviews",
    "sentences",
]
