"""What happens to suggestions short of a decision: their sources, withdrawal and erasure."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import NamedTuple

from sqlalchemy import delete, select, update

from descgen.check.claims import Claim
from descgen.extract.pool import Quote
from descgen.languages import LANGUAGES
from descgen.text.split import fingerprint
from descgen_schemas import SuggestionWithdrawn
from descgen_schemas.suggestions import WithdrawalReason
from descgen_workers.bus.messages import Outgoing
from descgen_workers.rules.claims import as_stored, claims_in, has_failed, made_by, quotes_of
from descgen_workers.rules.timing import owe
from descgen_workers.rules.warnings import has_loose_end, is_own_wording, warnings_of
from descgen_workers.rules.wording import mark_of
from descgen_workers.service import Transaction
from descgen_workers.store.points import stored_hazards
from descgen_workers.store.tables import DroppedSentence, Edit, Outbox, Product, Revision, Source, Suggestion


class Standing(NamedTuple):
    """A text that is pending or live."""

    suggestion: Suggestion
    claims: list[Claim]
    """Only those that the seller has not dropped or, in a live text, changed."""
    revision: int | None


def latest_suggestion(tx: Transaction, product: Product) -> Suggestion | None:
    query = select(Suggestion).where(Suggestion.product == product.id)
    return tx.session.scalar(query.order_by(Suggestion.id.desc()).limit(1))


def pending_text(tx: Transaction, product: Product) -> Standing | None:
    latest = latest_suggestion(tx, product)
    if latest is None or latest.status != "pending":
        return None
    theirs = {"product": product.id, "seller_id": latest.seller_id, "dropped": True}
    dropped = set(tx.session.scalars(select(DroppedSentence.mark).filter_by(**theirs)))
    return Standing(latest, [c for c in claims_in(latest.claims) if mark_of(c) not in dropped], None)


def live_text(tx: Transaction, product: Product) -> Standing | None:
    live = tx.session.get(Revision, (product.id, product.revision)) if product.revision else None
    if live is None or live.suggestion is None:
        return None
    suggestion = tx.session.get_one(Suggestion, live.suggestion)
    return Standing(suggestion, made_by(live.text, claims_in(suggestion.claims)), live.revision)


def texts_to_recheck(tx: Transaction, product: Product) -> list[Standing]:
    """Those with a claim that held at the last check, if the pool or the product data has changed since."""
    texts = [] if product.deleted else [live_text(tx, product), pending_text(tx, product)]
    return [
        text
        for text in texts
        if text
        and text.suggestion.checked_changes < product.changes
        and not all(map(has_failed, text.claims))
    ]


def refresh_warnings(tx: Transaction, product: Product) -> None:
    """After a change to the pending text's claims, the live text, the seller's edits or the points."""
    if pending := pending_text(tx, product):
        live, revision = live_text(tx, product), tx.session.get(Revision, (product.id, product.revision))
        written, language = claims_in(pending.suggestion.claims), LANGUAGES[pending.suggestion.language]
        warnings = warnings_of(
            pending.claims,
            loose_end=has_loose_end(written, pending.claims, language),
            replaces_edit=bool(live and revision and is_own_wording(revision.text, live.claims)),
            open_edit=bool(tx.session.scalar(select(Edit.edit_id).filter_by(product=product.id).limit(1))),
            hazard=bool(stored_hazards(tx.session, [product.id])[product.id]),
        )
        pending.suggestion.warnings, pending.suggestion.warned = [*warnings], bool(warnings)


def record_sources(
    tx: Transaction,
    suggestion: Suggestion,
    selection: Iterable[Quote] = (),
    repeats: Suggestion | None = None,
) -> None:
    """So that erasure finds every review whose words it holds. `repeats` is a draft whose claims it shows."""
    known = {(source.review_id, source.fingerprint): source for source in _sources(tx, suggestion)}

    def source(review_id: str, mark: str) -> Source:
        if (review_id, mark) not in known:
            known[review_id, mark] = Source(
                suggestion=suggestion.id, review_id=review_id, fingerprint=mark, selected=False
            )
        return known[review_id, mark]

    for quote in quotes_of(claims_in([*suggestion.claims, *suggestion.withheld])):
        source(quote.review_id, fingerprint(quote.text))
    for quote in selection:
        source(quote.review_id, fingerprint(quote.text)).selected = True
    for earlier in _sources(tx, repeats) if repeats else ():
        source(earlier.review_id, earlier.fingerprint)
    tx.session.add_all(known.values())


def withdraw_pending(tx: Transaction, product: Product, reason: WithdrawalReason) -> list[Outgoing]:
    pending = latest_suggestion(tx, product)
    if pending is None or pending.status != "pending":
        return []
    pending.status, pending.withdrawal_reason, pending.closed_at = "withdrawn", reason, tx.now
    return [
        SuggestionWithdrawn(
            shop=product.shop,
            product_id=product.product_id,
            seller_id=pending.seller_id,
            suggestion_id=pending.suggestion_id,
            reason=reason,
        )
    ]


def withdraw_evidence(
    tx: Transaction, product: Product, still_said: Mapping[str, Collection[str]]
) -> list[Outgoing]:
    """Reviews changed, and hold these fingerprints now. A text that cites any other needs a successor."""

    def is_lost(quote: Quote) -> bool:
        return quote.review_id in still_said and fingerprint(quote.text) not in still_said[quote.review_id]

    _unquote_edits(tx, product, is_lost)
    quoting = select(Suggestion).join(Source).where(Source.review_id.in_(still_said))
    if not (found := set(tx.session.scalars(quoting.where(Suggestion.product == product.id)))):
        return []
    undermined = {
        text.suggestion.id
        for text in filter(None, [pending_text(tx, product), live_text(tx, product)])
        if any(is_lost(quote) for claim in text.claims if not has_failed(claim) for quote in claim.evidence)
    }
    # Or a re-check would take the quotes for aged ones, and a successor would publish them again.
    for suggestion in found:
        suggestion.claims = as_stored(
            _without_quotes(claim, is_lost) for claim in claims_in(suggestion.claims)
        )
    return _undermine(tx, product, undermined)


def forget_review(tx: Transaction, product: Product, review_id: str) -> list[Outgoing]:
    """Remove the review's quotes, and every draft written from it. Wording that a seller approved stays."""
    query = select(Suggestion, Source.selected).join(Source).where(Source.review_id == review_id)
    found = tx.session.execute(query.where(Suggestion.product == product.id)).all()
    # The event that announced a pending text goes with its quotes, so that text cannot stay either.
    lost = {suggestion.id for suggestion, selected in found if selected or suggestion.status == "pending"}
    for suggestion in {suggestion for suggestion, _ in found}:
        claims = [
            _without_quotes(claim, lambda q: q.review_id == review_id)
            for claim in claims_in(suggestion.claims)
        ]
        approved = select(Revision.text).filter_by(product=product.id, suggestion=suggestion.id)
        if suggestion.id in lost and suggestion.text != (wording := tx.session.scalar(approved.limit(1))):
            suggestion.text, claims = None, made_by(wording, claims)
        suggestion.claims, suggestion.withheld = as_stored(claims), []
        tx.session.execute(delete(Source).filter_by(suggestion=suggestion.id, review_id=review_id))
        tx.session.execute(delete(Outbox).filter_by(quotes=suggestion.suggestion_id))
    if lost:
        of_lost = (DroppedSentence.product == product.id) & DroppedSentence.suggestion.in_(lost)
        tx.session.execute(update(DroppedSentence).where(of_lost).values(text=None))
        for edit in tx.session.scalars(select(Edit).filter_by(product=product.id)).all():
            if not lost.isdisjoint(edit.origins):
                tx.session.delete(edit)
        refresh_warnings(tx, product)
    _unquote_edits(tx, product, lambda quote: quote.review_id == review_id)
    return _undermine(tx, product, lost)


def _unquote_edits(tx: Transaction, product: Product, is_lost: Callable[[Quote], bool]) -> None:
    for edit in tx.session.scalars(select(Edit).filter_by(product=product.id)):
        edit.claims = as_stored(_without_quotes(claim, is_lost) for claim in claims_in(edit.claims))


def _sources(tx: Transaction, suggestion: Suggestion) -> Sequence[Source]:
    return tx.session.scalars(select(Source).where(Source.suggestion == suggestion.id)).all()


def _undermine(tx: Transaction, product: Product, suggestions: Collection[int]) -> list[Outgoing]:
    # A sound pending suggestion is already the successor of the live text.
    current = (pending_text(tx, product) or live_text(tx, product)) if suggestions else None
    if current is None or current.suggestion.id not in suggestions:
        return []
    owe(product, "evidence_withdrawn")
    return withdraw_pending(tx, product, "evidence_withdrawn")


def _without_quotes(claim: Claim, is_lost: Callable[[Quote], bool]) -> Claim:
    evidence, against = (tuple(filterfalse(is_lost, side)) for side in (claim.evidence, claim.against))
    return replace(claim, evidence=evidence, against=against)
