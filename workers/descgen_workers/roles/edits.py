"""Checking a seller's edit. Patterns answer at once; what needs a model is a job for the writer role."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from sqlalchemy import delete, select

from descgen.check.claims import Claim, claim_texts
from descgen.check.listing import broken_rule, has_banned_word
from descgen.languages import LANGUAGES
from descgen.product_data import ProductData
from descgen_schemas.decisions import Placement
from descgen_workers.bus.messages import Outgoing, digest
from descgen_workers.roles import jobs
from descgen_workers.roles.styles import style_of
from descgen_workers.roles.suggestions import refresh_warnings
from descgen_workers.rules.claims import as_stored, claims_in, quotes_of
from descgen_workers.rules.placement import without_marker
from descgen_workers.rules.product_data import product_data
from descgen_workers.service import Service, Transaction
from descgen_workers.store.database import insert_missing
from descgen_workers.store.pools import all_in_pool
from descgen_workers.store.tables import Edit, Job, Product, Suggestion
from descgen_workers.store.windows import Window, read_window

EDITS_KEPT = 5
# Each takes a writer about two seconds. Further ones stay unchecked.
MAX_CHECKED_SENTENCES = 30

_Sentence = tuple[str, str]
"""With its language."""


@dataclass(frozen=True)
class Case:
    data: ProductData
    window: Window
    sentences: dict[str, list[_Sentence]]
    """By edit."""


def save(
    tx: Transaction, product: Product, suggestion: Suggestion, actor: str, text: str, placement: Placement
) -> Edit:
    """The caller holds the product's lock."""
    language = LANGUAGES[suggestion.language]
    banned = style_of(tx, product.shop, suggestion.seller_id).banned_words
    unchanged = {claim.text: claim for claim in claims_in(suggestion.claims)}

    def at_first_sight(sentence: str) -> Claim:
        if has_banned_word(sentence, banned):
            return Claim(sentence, "forbidden", reason="banned_word")
        if sentence in unchanged:
            return unchanged[sentence]
        reason = broken_rule(sentence, language, product.known_title)
        return Claim(sentence, "forbidden" if reason else "unchecked", reason=reason)

    edit_id = digest(suggestion.suggestion_id, actor, text, banned, product.changes)
    if not (edit := tx.session.get(Edit, edit_id)):
        prose = "\n".join(map(without_marker, text.splitlines()))  # markup too, since it goes live as typed
        claims = list(map(at_first_sight, claim_texts(prose, language)))
        earlier = tx.session.scalars(select(Edit.origins).filter_by(product=product.id)).all()
        edit = Edit(edit_id=edit_id, product=product.id, suggestion=suggestion.id, actor=actor, text=text)
        edit.origins = sorted({suggestion.id}.union(*earlier))
        edit.claims, edit.checked = as_stored(claims), all(claim.verdict != "unchecked" for claim in claims)
    edit.placement, edit.saved_at = placement, tx.now
    tx.session.add(edit)
    others = select(Edit.edit_id).filter_by(product=product.id, actor=actor).where(Edit.edit_id != edit_id)
    oldest = tx.session.scalars(others.order_by(Edit.saved_at.desc()).offset(EDITS_KEPT - 1)).all()
    tx.session.execute(delete(Edit).where(Edit.edit_id.in_(oldest)))
    refresh_warnings(tx, product)
    _schedule(tx, product)
    return edit


def discard(tx: Transaction, product: Product, actor: str) -> None:
    tx.session.execute(delete(Edit).filter_by(product=product.id, actor=actor))
    refresh_warnings(tx, product)


def discard_approved(tx: Transaction, product: Product, actor: str, wording: str, *, is_edit: bool) -> None:
    """With the steps that led to it. An approval of the plain text, as from another tab, leaves edits be."""
    authors = set(tx.session.scalars(select(Edit.actor).filter_by(product=product.id, text=wording)))
    for author in authors | ({actor} if is_edit else set()):
        discard(tx, product, author)


def read_case(tx: Transaction, claimed: jobs.Claimed) -> Case:
    product = tx.session.get_one(Product, claimed.product)
    waiting = (
        select(Edit, Suggestion.language).join(Suggestion).where(Edit.product == product.id, ~Edit.checked)
    )
    sentences = {
        edit.edit_id: [(c.text, language) for c in claims_in(edit.claims) if c.verdict == "unchecked"]
        for edit, language in tx.session.execute(waiting)
        if product.extractor == claimed.extractor
    }
    window = read_window(tx.session, product, tx.settings.window) if sentences else Window()
    return Case(product_data(product), window, sentences)


def judge(service: Service, case: Case) -> Mapping[str, Claim]:
    checker_for = cache(lambda language: service.models.checker(case.data, case.window, LANGUAGES[language]))
    asked = {sentence for of_edit in case.sentences.values() for sentence in of_edit[:MAX_CHECKED_SENTENCES]}
    return {text: checker_for(language).check(text) for text, language in asked}


def finish(
    tx: Transaction, claimed: jobs.Claimed, case: Case, verdicts: Mapping[str, Claim]
) -> list[Outgoing]:
    if not (product := jobs.close(tx, claimed)):
        return []
    if all_in_pool(tx.session, product, quotes_of(verdicts.values())):  # or one was erased meanwhile
        for edit in tx.session.scalars(select(Edit).where(Edit.edit_id.in_(case.sentences))):
            edit.claims = as_stored(verdicts.get(claim.text, claim) for claim in claims_in(edit.claims))
            edit.checked = True
    _schedule(tx, product)
    return []


def _schedule(tx: Transaction, product: Product) -> None:
    if tx.session.scalar(select(Edit.edit_id).where(Edit.product == product.id, ~Edit.checked).limit(1)):
        job = {"product": product.id, "kind": "edit", "due_at": tx.now, "waiting_since": tx.now}
        insert_missing(tx.session, Job, [job | {"seller": jobs.seller_of(tx, product), "rank": 0}])
