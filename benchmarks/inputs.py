"""The reviews that the benchmarks run on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import cycle, islice
from pathlib import Path

import descgen
from descgen_schemas import Topic
from descgen_workers.bus.codec import encode, validate
from descgen_workers.bus.messages import Message


@dataclass(frozen=True)
class Inputs:
    data: Path
    baseline: Path | None
    gguf: Path | None
    scale: float

    def size(self, full: int) -> int:
        return max(1, round(full * self.scale))

    def file(self, name: str) -> Path:
        return self.data / "reviews" / name / "reviews.jsonl.gz"

    def reviews(self, name: str) -> list[descgen.Review]:
        return list(descgen.read_reviews(self.file(name)))

    def products(self, name: str) -> list[descgen.Product]:
        return list(descgen.read_products(self.file(name).with_name("products.jsonl")))

    def of_products(self, name: str, products: int, each: int) -> list[descgen.Review]:
        """The first reviews of the first products that have so many."""
        by_product = defaultdict(list)
        for review in self.reviews(name):
            by_product[review.product_id].append(review)
        enough = [reviews[:each] for reviews in by_product.values() if len(reviews) >= each]
        return [review for reviews in enough[:products] for review in reviews]

    def household(self, count: int) -> list[descgen.Review]:
        """Spread evenly over the set. Each further round of it has texts and products of its own."""
        reviews = self.reviews("household")
        if count <= len(reviews):
            return [reviews[n * len(reviews) // count] for n in range(count)]
        numbered = enumerate(islice(cycle(reviews), count))
        return [_in_round(review, n // len(reviews)) for n, review in numbered]

    def warm_up(self) -> list[descgen.Review]:
        """Of other products, and enough to load both languages' models and the language detector's."""
        return [*self.reviews("earphones")[:300], *self.reviews("pt-amazon")[:20]]


def as_events(reviews: Sequence[descgen.Review]) -> list[Message]:
    now = datetime.now(UTC)
    rows = ({"product_title": "A product"} | review.model_dump(exclude_none=True) for review in reviews)
    return [encode(validate(Topic.REVIEWS, None, row), now) for row in rows]


def _in_round(review: descgen.Review, number: int) -> descgen.Review:
    ids = {"review_id": f"{review.review_id}-{number}", "product_id": f"{review.product_id}-{number}"}
    return review.model_copy(update=ids | {"text": f"{number} {review.text}"}) if number else review
