"""The products on which docs/quality.md judges finished descriptions.

Usage: python tools/description_sample.py DATA FOLDER
"""

import json
import random
import sys
from collections import defaultdict
from pathlib import Path

import shipped_labels

import descgen

_LEAST_REVIEWS, _MOST_REVIEWS = 60, 200
# A source, a word of the category, and how many products.
_KINDS = (
    *(("household", "hair", 10), ("household", "pacifier", 5), ("household", "microwave", 2)),
    *(("ice-cream", "", 9), ("clothing", "", 8), ("devices", "", 4), ("earphones", "", 2)),
)


def main(data: Path, folder: Path) -> None:
    chance = random.Random(0)  # noqa: S311 - a sample, not a secret
    seen = shipped_labels.products_with_claims(data)
    products: list[descgen.Product] = []
    reviews: list[descgen.Review] = []
    for source, word, count in _KINDS:
        by_product = defaultdict(list)
        for review in descgen.read_reviews(data / f"reviews/{source}/reviews.jsonl.gz"):
            by_product[review.product_id].append(review)
        fitting = [
            product
            for product in descgen.read_products(data / f"reviews/{source}/products.jsonl")
            if (source, product.product_id) not in seen
            and word in (product.category or "").lower()
            and (product.title or product.category)
            and len(by_product[product.product_id]) >= _LEAST_REVIEWS
        ]
        for product in chance.sample(fitting, count):
            own = by_product[product.product_id]
            products.append(product)
            reviews += chance.sample(own, min(len(own), _MOST_REVIEWS))
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in (("products", products), ("reviews", reviews)):
        lines = (json.dumps(row.model_dump(mode="json", exclude_none=True)) for row in rows)
        (folder / f"{name}.jsonl").write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
