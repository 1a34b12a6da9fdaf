"""The pool role: reviews and products in, pools and jobs up to date."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import delete, select

from descgen.clean import clean
from descgen.extract import Candidate, Sentence
from descgen.languages import ENGLISH
from descgen_schemas import Event, ReviewCreated, ReviewUpdated, Topic
from descgen_workers.bus.messages import Outgoing, Received, digest, review_tag
from descgen_workers.dead_letters import erase_dead_letters
from descgen_workers.roles.jobs import schedule
from descgen_workers.roles.products import update_product
from descgen_workers.roles.suggestions import forget_review, withdraw_evidence
from descgen_workers.rules.reviews import drop_superseded, merge, text_to_pool
from descgen_workers.service import Handler, Service, Transaction
from descgen_workers.store.locks import Key, lock_products, lock_reviews
from descgen_workers.store.pools import replace_candidates
from descgen_workers.store.tables import NO_SHOP, Outbox, Product, ProductReview, Review

TOPICS = (Topic.PRODUCTS, Topic.REVIEWS)

CandidatesOf = Callable[[str, str], list[Candidate]]
"""From a review's id and text."""
_Links = dict[Key, dict[Key, ProductReview]]
"""By review, then by product."""


def prepare(service: Service, events: Sequence[Received]) -> Handler:
    """Run the models now, so that no lock is held while they work."""
    events = [replace(received, event=cleaned(received.event)) for received in events]
    texts = _unpooled_texts(service, [received.event for received in events])
    extracted: dict[str, list[Sentence]] = (
        dict(zip(texts, service.extractor.extract(texts), strict=True)) if texts else {}
    )
    for sentence in (sentence for sentences in extracted.values() for sentence in sentences):
        service.metrics.sentences.labels(sentence.reason or "usable").inc()

    def candidates_of(review_id: str, text: str) -> list[Candidate]:
        if text not in extracted:  # stored text, of a review that is shown again
            [extracted[text]] = service.extractor.extract([text])
        return service.extractor.candidates(review_id, extracted[text])

    return partial(update_pools, events=events, candidates_of=candidates_of)


def cleaned(event: Event) -> Event:
    """A review without markup and contact data, as it may be stored."""
    if not isinstance(event, ReviewCreated | ReviewUpdated):
        return event
    return event.model_copy(
        update={"text": event.text and clean(event.text), "title": event.title and clean(event.title)}
    )


def update_pools(tx: Transaction, events: Sequence[Received], candidates_of: CandidatesOf) -> list[Outgoing]:
    reviews = lock_reviews(tx.session, {key for e in events if (key := _key(e.event, "review_id"))})
    links = _links_of(tx, reviews)
    named = {key for e in events if (key := _key(e.event, "product_id"))}
    products = lock_products(tx.session, named.union(*links.values()))

    outgoing: list[Outgoing] = []
    changed: set[Key] = set()
    for received in events:
        review_key, product_key = _key(received.event, "review_id"), _key(received.event, "product_id")
        if review_key and product_key and product_key not in links[review_key]:
            link = ProductReview(review_id=review_key[1], product=products[product_key].id, version="")
            links[review_key][product_key] = link
            tx.session.add(link)
        if review_key:
            merge(reviews[review_key], links[review_key][product_key] if product_key else None, received)
        if product_key:
            products[product_key].import_id = received.import_id or products[product_key].import_id
            is_news, consequences = update_product(tx, products[product_key], received)
            outgoing += consequences
            changed |= {product_key} if is_news else set()

    for product_key, stale in _stale_links(reviews, links).items():
        outgoing += _refill(tx, products[product_key], stale, candidates_of)
        changed.add(product_key)
    if erased := [key for key, review in reviews.items() if review.erased]:
        for review_key in erased:
            for product_key in links[review_key]:
                outgoing += forget_review(tx, products[product_key], review_key[1])
                changed |= {product_key} if products[product_key].owed else set()
        tx.session.execute(delete(Outbox).where(Outbox.quotes.in_([review_tag(*key) for key in erased])))
        erase_dead_letters(tx, erased)
    for product_key in sorted(changed):
        schedule(tx, products[product_key])
    return outgoing


def _key(event: Event, field: str) -> Key | None:
    value = getattr(event, field, None)
    return (event.shop or NO_SHOP, value) if value else None


def _links_of(tx: Transaction, reviews: dict[Key, Review]) -> _Links:
    links: _Links = {key: {} for key in reviews}
    known = ProductReview.review_id.in_({review_id for _, review_id in reviews})
    query = select(ProductReview, Product.shop, Product.product_id).join(Product).where(known)
    for link, shop, product_id in tx.session.execute(query):
        if (shop, link.review_id) in links:
            links[shop, link.review_id][shop, product_id] = link
    return links


def _stale_links(reviews: dict[Key, Review], links: _Links) -> dict[Key, list[tuple[Review, str | None]]]:
    """By product, the reviews whose candidates no longer match their text."""
    stale: dict[Key, list[tuple[Review, str | None]]] = defaultdict(list)
    for review_key, review in reviews.items():
        drop_superseded(review, links[review_key].values())
        for product_key, link in links[review_key].items():
            text = text_to_pool(review, link)
            if link.pooled != (pooled := text and digest(text)):
                link.pooled = pooled
                stale[product_key].append((review, text))
    return stale


def _refill(
    tx: Transaction, product: Product, stale: list[tuple[Review, str | None]], candidates_of: CandidatesOf
) -> list[Outgoing]:
    by_review = {
        review.review_id: (review.written_at or tx.now, candidates_of(review.review_id, text) if text else [])
        for review, text in stale
    }
    lost = replace_candidates(tx.session, product, by_review)
    return withdraw_evidence(tx, product, lost) if lost else []


def _unpooled_texts(service: Service, events: Sequence[Event]) -> list[str]:
    """Leaves out what a pool already holds, so that a repeat costs no model call."""
    reviews = [event for event in events if isinstance(event, ReviewCreated | ReviewUpdated)]
    known = ProductReview.review_id.in_({review.review_id for review in reviews})
    query = select(Product.product_id, ProductReview.pooled).join(Product).where(known)
    with service.database.read() as session:
        pooled = set(map(tuple, session.execute(query)))
    return sorted(
        {
            review.text
            for review in reviews
            if review.text and not review.hidden and ENGLISH.covers(review.language)
            if (review.product_id, digest(review.text)) not in pooled
        }
    )
