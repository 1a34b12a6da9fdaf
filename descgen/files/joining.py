"""A file of reviews with a file of products, which may each know a product by another name."""

import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from descgen.catalogue import Product, Review
from descgen.files import OnBadRow, read_products, read_reviews

PRODUCTS_PREFIX = "products."
# A product that is given twice does no harm, so memory stays flat by forgetting.
_REMEMBERED = 100_000


def read_catalogue(
    reviews: Path,
    products: Path | None,
    on_bad_row: OnBadRow,
    columns: Mapping[str, str],
    left_out: Counter[str],
) -> Iterator[Product | Review]:
    """Products first, and then the reviews with what their rows say of other products."""
    of_reviews = {field: name for field, name in columns.items() if not field.startswith(PRODUCTS_PREFIX)}
    of_products = {
        f.removeprefix(PRODUCTS_PREFIX): name for f, name in columns.items() if f not in of_reviews
    }
    ids: set[tuple[str | None, str]] = set()
    ids_by_name: dict[tuple[str | None, str], str] = {}
    ids_by_handle: dict[str, str] | None = None
    for product in read_products(products, on_bad_row, columns=of_products) if products else ():
        if product.product_id == product.handle:  # Shopify's export has no ids, but its review apps' do
            if ids_by_handle is None:
                ids_by_handle = _ids_by_handle(reviews, of_reviews)
            product = product.model_copy(
                update={"product_id": ids_by_handle.get(product.handle, product.handle)}
            )
        ids.add((product.shop, product.product_id))
        for name in filter(None, (product.handle, *product.skus)):
            ids_by_name.setdefault((product.shop, name), product.product_id)
        yield product

    described: set[tuple[str | None, str]] = set()
    for review in read_reviews(reviews, on_bad_row, columns=of_reviews, left_out=left_out):
        key = review.shop, review.product_id
        names = filter(None, (review.product_handle, review.product_sku, review.product_id))
        named = filter(None, (ids_by_name.get((review.shop, name)) for name in names))
        listed = review.product_id if key in ids else next(named, None)
        if listed not in {None, review.product_id}:
            review = review.model_copy(update={"product_id": listed})
        if not listed and key not in described and (review.product_category or review.product_description):
            described = set() if len(described) > _REMEMBERED else described
            described.add(key)
            yield Product(
                shop=review.shop,
                product_id=review.product_id,
                category=review.product_category,
                description=review.product_description,
            )
        yield review


def _ids_by_handle(reviews: Path, columns: Mapping[str, str]) -> dict[str, str]:
    with warnings.catch_warnings(action="ignore"):  # the second reading reports what is wrong
        return {
            review.product_handle: review.product_id
            for review in read_reviews(reviews, lambda _: None, columns=columns)
            if review.product_handle not in {None, review.product_id} and review.product_handle
        }
