"""The systems of the comparison, and what each says of a product."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from descgen.catalogue import Product, Review
from descgen.check import Checker
from descgen.check.claims import claim_texts, prose_of
from descgen.errors import BadDraftError, InputError
from descgen.evaluate.cache import digest
from descgen.evaluate.coverage import Aspects, aspects_of
from descgen.evaluate.identity import method_id
from descgen.evaluate.replies import KeptReplies
from descgen.evaluate.workspace import Workspace
from descgen.extract.collect import Reviewed, read_pools
from descgen.extract.extractor import Extractor
from descgen.extract.pool import window
from descgen.languages import ENGLISH
from descgen.methods import MethodName, models_of
from descgen.published.prompt import PUBLISHED_WORDS
from descgen.settings import Settings
from descgen.stages import (
    brief_for,
    language_of,
    published_request,
    waiting_for,
    write_draft,
    write_published_draft,
)
from descgen.text.clean import clean
from descgen.write.draft import Draft, unchecked_draft
from descgen.write.extractive import ExtractiveWriter
from descgen.write.form import sentences_of
from descgen.write.prompt import Prompt, user

SYSTEMS = {
    "extractive": "Extractive",
    "published": "Published method",
    "default": "Default method",
    "title_only": "Title only",
    "original": "Seller's original",
    "other_product": "Another product's text",
}

_TITLE_ONLY = f"Write an objective and informative description of this product in {PUBLISHED_WORDS} words."


@dataclass(frozen=True)
class Text:
    sentences: tuple[str, ...] = ()
    missing: str | None = None
    """Why there are none."""

    @property
    def paragraph(self) -> str:
        return " ".join(self.sentences)


@dataclass(frozen=True)
class Described:
    product_id: str
    shop: str | None
    title: str | None
    category: str | None
    selections: dict[MethodName, list[str]]
    aspects: Aspects
    texts: dict[str, Text]

    @property
    def name(self) -> str:
        return " ".join(clean(self.title or self.category or "").split())


def comparison_models(settings: Settings) -> list[str]:
    return [*models_of("default", settings), *models_of("published", settings)]


def describe_all(
    reviews: Sequence[Review], products: Sequence[Product], limit: int | None, workspace: Workspace
) -> list[Described]:
    """The English products that reach the threshold in both methods."""
    settings, writer = workspace.settings, KeptReplies(workspace)
    cache = workspace.cache(
        "drafts", list[Described], method_id(settings, comparison_models(settings)), writer.id
    )
    catalogue = _by_product(reviews, products, settings)
    described: list[Described] = []
    for done, (own_reviews, listings) in enumerate(catalogue):
        if len(described) == limit:
            break
        workspace.progress(
            "Writing descriptions", *((len(described), limit) if limit else (done, len(catalogue)))
        )
        if (result := cache.get((own_reviews, listings))) is None:
            unanswered = writer.unanswered
            result = _described(own_reviews, listings, writer, settings)
            if writer.unanswered == unanswered:
                cache.put((own_reviews, listings), result)
        described += result
    if not described:
        raise InputError(
            f"nothing to compare: no English product has a title or category, and {settings.threshold} "
            "candidates in both methods"
        )
    return [
        replace(product, texts=product.texts | {"other_product": _text_of_another(index, described)})
        for index, product in enumerate(described)
    ]


def _by_product(
    reviews: Sequence[Review], products: Sequence[Product], settings: Settings
) -> list[tuple[list[Review], list[Product]]]:
    """In the order of a hash, so that a limit takes a fair sample, and a higher one only adds to it."""
    grouped: dict[str, tuple[list[Review], list[Product]]] = defaultdict(lambda: ([], []))
    for review in reviews:
        grouped[digest(review.shop, review.product_id)][0].append(review)
    for product in products:
        grouped[digest(product.shop, product.product_id)][1].append(product)
    return [
        grouped[key]
        for key in sorted(grouped)
        if len(grouped[key][0]) * settings.max_per_review >= settings.threshold
    ]


def _described(
    reviews: list[Review], listings: list[Product], writer: KeptReplies, settings: Settings
) -> list[Described]:
    """One, or none if the product is not ready."""
    if not (ours := _ready(reviews, listings, "default", settings)):
        return []
    if not (theirs := _ready(reviews, listings, "published", settings)):
        return []
    product, checker = ours.product, Checker(ours.data, ours.pool, ENGLISH, settings)
    brief, published = (
        brief_for(checker, settings.style, settings),
        published_request(theirs.data, theirs.pool),
    )
    heading = published.chat[0]["content"].partition("\n")[0]
    title_only = Prompt((user(f"{heading}\n\n{_TITLE_ONLY}"),))
    original = tuple(claim_texts(prose_of(product.description), ENGLISH))
    texts = {
        "extractive": _text(lambda: write_draft(brief, ExtractiveWriter(), checker, settings)),
        "published": _text(lambda: write_published_draft(published, writer)),
        "default": _text(lambda: write_draft(brief, writer, checker, settings)),
        "title_only": _text(lambda: unchecked_draft(sentences_of(writer.write(title_only), ENGLISH)))
        if writer.generative
        else Text(missing="the extractive writer cannot write from a title"),
        "original": Text(original, None if original else "the product has no description"),
    }
    selections: dict[MethodName, list[str]] = {
        "default": [fact.text for fact in brief.facts],
        "published": published.plain.splitlines(),
    }
    identity = product.product_id, product.shop, product.title, product.category
    return [Described(*identity, selections, aspects_of(ours.pool), texts)]


def _ready(
    reviews: list[Review], listings: list[Product], method: MethodName, settings: Settings
) -> Reviewed | None:
    """With its pool cut to the window."""
    [reviewed] = read_pools(reviews, listings, Extractor(settings, method), None)
    product, pool = reviewed.product, window(reviewed.pool, settings.window)
    if waiting_for(
        reviewed.candidates, settings.threshold, product.title, product.category, product.language
    ):
        return None
    return replace(reviewed, pool=pool) if language_of(product.language, pool, settings) is ENGLISH else None


def _text(write: Callable[[], Draft]) -> Text:
    """A bad draft is a result. An endpoint that is down is none, so its error ends the run."""
    try:
        sentences = tuple(claim.text for claim in write().claims)
    except BadDraftError as error:
        return Text(missing=str(error))
    return Text(sentences, None if sentences else "no sentence is fit for a listing")


def _text_of_another(index: int, described: Sequence[Described]) -> Text:
    others = (other.texts["default"] for other in (*described[index + 1 :], *described[:index]))
    return next((text for text in others if text.sentences), Text(missing="no other product has a text"))
