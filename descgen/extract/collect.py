"""Reviews at hand become each product's pool: what the service does over time, done at once."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from descgen.catalogue import Product, Review
from descgen.extract.extractor import Extracted, Extractor, ReviewText
from descgen.extract.pool import PooledSentence, window
from descgen.product_data import ProductData
from descgen.text.clean import clean
from descgen.text.split import fingerprint

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the work done and the work in all."""

_ProductKey = tuple[str | None, str]
_BATCH = 1024
_SENTENCES_PER_BATCH = 4096
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Reviewed:
    product: Product
    pool: list[PooledSentence] = field(default_factory=list)
    """Newest first."""
    languages: Counter[str] = field(default_factory=Counter)
    """Of its reviews."""

    @property
    def candidates(self) -> int:
        return len({sentence.fingerprint for sentence in self.pool if sentence.kind == "candidate"})

    @property
    def data(self) -> ProductData:
        """A file does not tell whose words its description holds, so that can contradict but not support."""
        product = self.product
        return ProductData(product.title, product.category, product.attributes, product.description)


def read_pools(
    reviews: Iterable[Review], products: Iterable[Product], extractor: Extractor, progress: Progress | None
) -> list[Reviewed]:
    """One for each product that is listed or reviewed."""
    reviews = list(reviews)
    pools = {key: Reviewed(product) for key, product in _catalogue(products, reviews).items()}
    newest_first = sorted(
        current(reviews), key=lambda r: (r.created_at or _LONG_AGO, r.review_id), reverse=True
    )
    for review, extracted in extract_all(newest_first, extractor, progress):
        reviewed = pools[review.shop, review.product_id]
        reviewed.pool.extend(extracted.pooled(review.review_id))
        reviewed.languages.update([extracted.language] if extracted.has_words else [])
    return list(pools.values())


def encoded_windows(pools: Iterable[Reviewed], extractor: Extractor, candidates: int) -> Iterator[Reviewed]:
    """Each pool cut to its window, which alone gets vectors. Only a batch of them is in memory at once."""
    batch: list[Reviewed] = []

    def encoded() -> Iterator[Reviewed]:
        for reviewed, pool in zip(batch, extractor.encoded([each.pool for each in batch]), strict=True):
            yield replace(reviewed, pool=pool)

    for reviewed in pools:
        batch.append(replace(reviewed, pool=window(reviewed.pool, candidates)))
        if sum(len(each.pool) for each in batch) >= _SENTENCES_PER_BATCH:
            yield from encoded()
            batch.clear()
    yield from encoded()


def current(reviews: Iterable[Review]) -> list[Review]:
    """The newest version of each review, unless it is hidden."""
    newest: dict[tuple[str | None, str, str], Review] = {}
    for review in reviews:
        key = review.shop, review.product_id, review.review_id
        if (review.updated_at or _LONG_AGO) >= (newest.get(key, review).updated_at or _LONG_AGO):
            newest[key] = review
    return [review for review in newest.values() if not review.hidden]


def extract_all(
    reviews: Sequence[Review], extractor: Extractor, progress: Progress | None
) -> Iterator[tuple[Review, Extracted]]:
    """Leaves out a review that repeats an earlier one of its product."""
    seen: set[tuple[str | None, str, str]] = set()
    for start in range(0, len(reviews), _BATCH):
        batch: list[tuple[Review, ReviewText]] = []
        for review in reviews[start : start + _BATCH]:
            text = clean(review.text)
            if (key := (review.shop, review.product_id, fingerprint(text))) not in seen:
                seen.add(key)
                batch.append((review, ReviewText(text, review.language)))
        yield from zip(
            [review for review, _ in batch], extractor.extract([text for _, text in batch]), strict=True
        )
        if progress:
            progress("Reading reviews", min(start + _BATCH, len(reviews)), len(reviews))


def _catalogue(products: Iterable[Product], reviews: Sequence[Review]) -> dict[_ProductKey, Product]:
    by_age = sorted(products, key=lambda product: product.updated_at or _LONG_AGO)
    catalogue = {(product.shop, product.product_id): product for product in by_age}
    for review in reviews:
        key = review.shop, review.product_id
        if key not in catalogue:
            catalogue[key] = Product(shop=review.shop, product_id=review.product_id)
        if review.product_title and not catalogue[key].title:
            catalogue[key] = catalogue[key].model_copy(update={"title": review.product_title})
    return catalogue
