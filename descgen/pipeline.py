"""The stages in a row, for reviews at hand: no state and no service."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import Literal

from descgen.catalogue import Product, Review
from descgen.clean import clean
from descgen.draft import Claim, write_draft
from descgen.embed import load_encoder
from descgen.errors import WriterAccessError, WriterError
from descgen.extract import Candidate, Extractor, Sentence
from descgen.languages import ENGLISH
from descgen.methods import METHODS, MethodName
from descgen.select import select
from descgen.settings import Settings
from descgen.split import fingerprint
from descgen.write import load_writer
from descgen.write.brief import Brief

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the work done and the work in all."""

_ProductKey = tuple[str | None, str]
_BATCH = 256
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Description:
    product_id: str
    shop: str | None
    status: Literal["suggested", "waiting", "withheld", "failed"]
    language: str
    candidates: int
    text: str | None = None
    claims: tuple[Claim, ...] = ()
    withheld: tuple[Claim, ...] = ()
    reason: str | None = None
    """Why there is no text."""


@dataclass(frozen=True)
class ScoredSentence:
    product_id: str
    review_id: str
    text: str
    usable: bool
    score: float
    reason: str | None


def describe(
    reviews: Iterable[Review],
    products: Iterable[Product] = (),
    *,
    method: MethodName = "default",
    settings: Settings | None = None,
    progress: Progress | None = None,
) -> Iterator[Description]:
    """One result for each product that is listed or reviewed, as soon as it is written."""
    settings, steps = settings or Settings.from_environment(), METHODS[method]
    reviews = list(reviews)
    catalogue = _catalogue(products, reviews)
    writer = cache(lambda: load_writer(settings))
    if settings.writer != "local":
        writer()  # a wrong setting shows now; the local model is loaded only if a product needs it

    extractor = Extractor(settings, steps)
    pools: dict[_ProductKey, list[Candidate]] = defaultdict(list)
    newest_first = sorted(
        _current(reviews), key=lambda r: (r.created_at or _LONG_AGO, r.review_id), reverse=True
    )
    for review, extracted in _extract(newest_first, extractor, progress):
        pools[review.shop, review.product_id] += extractor.candidates(review.review_id, extracted)

    results = {key: _assess(product, pools[key], settings) for key, product in catalogue.items()}
    written, due = 0, sum(result.reason is None for result in results.values())
    no_access: str | None = None
    for key, result in results.items():
        if result.reason:
            yield result
            continue
        if progress:
            progress("Writing descriptions", written, due)
        written += 1
        if no_access:
            yield replace(result, status="failed", reason=no_access)
            continue
        brief = Brief(
            catalogue[key].title, catalogue[key].category, select(pools[key][: settings.window]), steps
        )
        try:
            draft = write_draft(brief, writer(), load_encoder(steps.encoder_in(settings)))
        except WriterError as error:
            no_access = str(error) if isinstance(error, WriterAccessError) else None
            yield replace(result, status="failed", reason=str(error))
            continue
        result = replace(result, claims=draft.claims, withheld=draft.withheld)
        if draft.text:
            yield replace(result, status="suggested", text=draft.text)
        else:
            yield replace(result, status="withheld", reason="no sentence is fit for a listing")
    if progress and due:
        progress("Writing descriptions", due, due)


def sentences(
    reviews: Iterable[Review],
    *,
    method: MethodName = "default",
    settings: Settings | None = None,
    progress: Progress | None = None,
) -> Iterator[ScoredSentence]:
    """Each sentence with its score and verdict, in the order of the reviews."""
    current = _current(reviews)
    extractor = Extractor(settings or Settings.from_environment(), METHODS[method])
    for review, extracted in _extract(current, extractor, progress):
        for sentence in extracted:
            usable, score = sentence.reason is None, round(sentence.score, 4)
            yield ScoredSentence(
                review.product_id, review.review_id, sentence.text, usable, score, sentence.reason
            )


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


def _current(reviews: Iterable[Review]) -> list[Review]:
    """The newest version of each review, unless it is hidden."""
    newest: dict[tuple[str | None, str, str], Review] = {}
    for review in reviews:
        key = review.shop, review.product_id, review.review_id
        if (review.updated_at or _LONG_AGO) >= (newest.get(key, review).updated_at or _LONG_AGO):
            newest[key] = review
    return [review for review in newest.values() if not review.hidden]


def _extract(
    reviews: Sequence[Review], extractor: Extractor, progress: Progress | None
) -> Iterator[tuple[Review, list[Sentence]]]:
    """Leaves out a review that repeats an earlier one of its product."""
    seen: set[tuple[str | None, str, str]] = set()
    for start in range(0, len(reviews), _BATCH):
        batch: list[tuple[Review, str]] = []
        for review in reviews[start : start + _BATCH]:
            text = clean(review.text)
            if (key := (review.shop, review.product_id, fingerprint(text))) not in seen:
                seen.add(key)
                batch.append((review, text))
        extracted = iter(
            extractor.extract([text for review, text in batch if ENGLISH.covers(review.language)])
        )
        for review, text in batch:
            yield (
                review,
                next(extracted) if ENGLISH.covers(review.language) else [Sentence(text, reason="language")],
            )
        if progress:
            progress("Reading reviews", min(start + _BATCH, len(reviews)), len(reviews))


def _assess(product: Product, pool: Sequence[Candidate], settings: Settings) -> Description:
    """A product's result before writing. It has a reason unless the product is ready to be written about."""
    count = len({candidate.fingerprint for candidate in pool})
    reason = waiting_for(count, settings.threshold, product.title, product.category, product.language)
    return Description(product.product_id, product.shop, "waiting", ENGLISH.code, count, reason=reason)


def waiting_for(
    candidates: int, threshold: int, title: str | None, category: str | None, language: str | None
) -> str | None:
    """What keeps a product from its description, if anything."""
    if not ENGLISH.covers(language):
        return "the product's language is not supported"
    if candidates < threshold:
        return f"{candidates} of {threshold} sentences"
    if not f"{title or ''}{category or ''}".strip():
        return "the product has no title or category"
    return None
