"""What happens to suggestions short of a decision: withdrawal and erasure."""

from collections.abc import Collection

from sqlalchemy import delete, select, tuple_

from descgen_schemas import SuggestionWithdrawn
from descgen_schemas.suggestions import WithdrawalReason
from descgen_workers.bus.messages import Outgoing
from descgen_workers.service import Transaction
from descgen_workers.store.tables import Outbox, Product, Revision, Source, Suggestion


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
    """Sentences (review id, fingerprint) left the pool. What was written from them needs a successor."""
    query = select(Suggestion).join(Source).where(Suggestion.product == product.id)
    undermined = tx.session.scalars(query.where(tuple_(Source.review_id, Source.fingerprint).in_(lost))).all()
    if any(suggestion.status == "pending" for suggestion in undermined):
        product.owed = "evidence_withdrawn"
        return withdraw_pending(tx, product, "evidence_withdrawn")
    live = tx.session.get(Revision, (product.id, product.revision))
    if live and live.suggestion in {suggestion.id for suggestion in undermined}:
        latest = latest_suggestion(tx, product)
        if not (latest and latest.status == "pending"):
            product.owed = "evidence_withdrawn"
    return []


def forget_review(tx: Transaction, product: Product, review_id: str) -> None:
    """Remove every draft written from the review. Of an approved one, only the approved wording stays."""
    query = (
        select(Suggestion).join(Source).where(Suggestion.product == product.id, Source.review_id == review_id)
    )
    for suggestion in tx.session.scalars(query).unique().all():
        approved = select(Revision.text).where(
            Revision.product == product.id, Revision.suggestion == suggestion.id
        )
        suggestion.withheld = []
        if suggestion.status == "approved" and suggestion.text in tx.session.scalars(approved).all():
            suggestion.claims = [
                claim
                | {
                    side: [q for q in claim[side] if q["review_id"] != review_id]
                    for side in ("evidence", "against")
                }
                for claim in suggestion.claims
            ]
        else:
            suggestion.text, suggestion.claims = None, []
        tx.session.execute(
            delete(Source).where(Source.suggestion == suggestion.id, Source.review_id == review_id)
        )
        tx.session.execute(delete(Outbox).where(Outbox.quotes == suggestion.suggestion_id))
