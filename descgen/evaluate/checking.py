"""A checker for a product that is known only by its name and a few texts."""

from collections.abc import Iterable

from descgen.catalogue import Product, Review
from descgen.check import Checker
from descgen.extract.collect import read_pools
from descgen.extract.extractor import Extractor
from descgen.extract.pool import window
from descgen.settings import Settings
from descgen.stages import language_of


def checker_for(product: Product, texts: Iterable[str], settings: Settings) -> Checker:
    """Each text is a review of its own, and goes the way of `descgen check`."""
    reviews = [
        Review(product_id=product.product_id, review_id=f"{index:06}", text=text, language=product.language)
        for index, text in enumerate(texts)
    ]
    [reviewed] = read_pools(reviews, [product], Extractor(settings), None)
    pool = window(reviewed.pool, settings.window)
    return Checker(reviewed.data, pool, language_of(product.language, pool, settings), settings)
