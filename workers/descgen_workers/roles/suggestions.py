"""What happens to suggestions short of a decision: withdrawal and erasure."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, delete, select, tuple_

from descgen_schemas import SuggestionWithdrawn
from descgen_schemas.suggestions import WithdrawalReason
from descgen_workers.bus.messages import Outgoing
from descgen_workers.service import Transaction
from descgen_workers.store.tables import Json, Outbox, Product, Revision, Source, Suggestion


def latest_suggestion(tx: Transaction, product: Product) -> Suggestion | None:
    query = select(Suggestion).where(Suggestion.product == product.id)
    return tx.session.scalar(query.order_by(Suggestion.id.desc()).limit(1))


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


def withdraw_evidence(tx: Transaction, product: Product, lost: Collection[tuple[str, str]]) -> list[Outgoing]:
    """Sentences (review id, fingerprint) left the pool. A text that cites one needs a successor."""
    citing = _written_from(tx, product, Source.cited & tuple_(Source.review_id, Source.fingerprint).in_(lost))
    return _undermine(tx, product, citing)


def forget_review(tx: Transaction, product: Product, review_id: str) -> list[Outgoing]:
    """Remove every draft whose writer saw the review. Of an approved one, the approved wording stays."""
    suggestions = _written_from(tx, product, Source.review_id == review_id)
    for suggestion in suggestions:
        approved = select(Revision.text).filter_by(product=product.id, suggestion=suggestion.id)
        suggestion.withheld = []
        if suggestion.text in tx.session.scalars(approved).all():
            suggestion.claims = [_without_quotes(claim, review_id) for claim in suggestion.claims]
        else:
            suggestion.text, suggestion.claims = None, []
        tx.session.execute(delete(Source).filter_by(suggestion=suggestion.id, review_id=review_id))
        tx.session.execute(delete(Outbox).filter_by(quotes=suggestion.suggestion_id))
    return _undermine(tx, product, suggestions)


def _written_from(tx: Transaction, product: Product, sources: ColumnElement[bool]) -> Sequence[Suggestion]:
    query = select(Suggestion).join(Source).where(Suggestion.product == product.id, sources)
    return tx.session.scalars(query).unique().all()


def _undermine(tx: Transaction, product: Product, suggestions: Sequence[Suggestion]) -> list[Outgoing]:
    if not suggestions:
        return []
    latest, live = latest_suggestion(tx, product), tx.session.get(Revision, (product.id, product.revision))
    # A sound pending suggestion is already the successor of the live text.
    current = latest.id if latest and latest.status == "pending" else live and live.suggestion
    if current not in {suggestion.id for suggestion in suggestions}:
        return []
    product.owed = "evidence_withdrawn"
    return withdraw_pending(tx, product, "evidence_withdrawn")


def _without_quotes(claim: Json, review_id: str) -> Json:
    sides = ("evidence", "against")
    return claim | {side: [q for q in claim[side] if q["review_id"] != review_id] for side in sides}
