"""The approval role: a seller's decision becomes a description update, or is refused with the reason."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from functools import partial

from sqlalchemy import select

from descgen.languages import ENGLISH
from descgen_schemas import (
    DecisionRefused,
    DescriptionReverted,
    DescriptionUpdated,
    StyleUpdated,
    SuggestionApproved,
    SuggestionDecided,
    SuggestionRejected,
    SuggestionRequested,
    Topic,
)
from descgen_schemas.decisions import Decision, Placement
from descgen_schemas.suggestions import RefusalReason
from descgen_workers.bus.messages import Outgoing, Received, digest
from descgen_workers.roles.jobs import forgive_failures, schedule
from descgen_workers.roles.styles import apply_style, update_styles
from descgen_workers.roles.suggestions import latest_suggestion
from descgen_workers.rules.placement import compose, is_html
from descgen_workers.rules.timing import obstacle
from descgen_workers.service import Handler, Service, Transaction
from descgen_workers.store.locks import Key, lock_known_products
from descgen_workers.store.tables import NO_SHOP, HandledDecision, Product, Revision, Suggestion

TOPICS = (Topic.DECISIONS,)


class _RefusedError(Exception):
    def __init__(self, reason: RefusalReason, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def prepare(service: Service, events: Sequence[Received]) -> Handler:
    return partial(decide, events=events)


def decide(tx: Transaction, events: Sequence[Received]) -> list[Outgoing]:
    # Styles are locked before products, but act on them last: an approval that came first still counts.
    styles = [e for e in events if isinstance(e.event, StyleUpdated) and _is_first_delivery(tx, e)]
    restyled = update_styles(tx, styles)
    decisions = [
        (received, received.event)
        for received in events
        if isinstance(received.event, Decision) and not isinstance(received.event, StyleUpdated)
    ]
    targets = [_target(tx, decision) for _, decision in decisions]
    products = lock_known_products(tx.session, {target for target in targets if target} | restyled)
    outgoing: list[Outgoing] = []
    for (received, decision), target in zip(decisions, targets, strict=True):
        if not _is_first_delivery(tx, received):
            continue
        try:
            outgoing += _apply(tx, products.get(target) if target else None, decision, received)
        except _RefusedError as refusal:
            said = decision.model_dump(include={"shop", "seller_id", "actor", "suggestion_id", "product_id"})
            outgoing.append(
                DecisionRefused(
                    **{"suggestion_id": None, "product_id": None} | said,
                    decision=decision.type(),
                    decision_id=received.event_id,
                    reason=refusal.reason,
                    message=str(refusal),
                )
            )
    for key in sorted(restyled):
        outgoing += apply_style(tx, products[key])
    return outgoing


def _is_first_delivery(tx: Transaction, received: Received) -> bool:
    if tx.session.get(HandledDecision, identity := _identity(received)):
        return False
    tx.session.add(HandledDecision(digest=identity, handled_at=tx.now))
    return True


def _target(tx: Transaction, decision: Decision) -> Key | None:
    shop = decision.shop or NO_SHOP
    if not isinstance(decision, SuggestionApproved | SuggestionRejected):
        return shop, decision.model_dump()["product_id"]
    query = select(Product.product_id).join(Suggestion).where(Product.shop == shop)
    product_id = tx.session.scalar(query.where(Suggestion.suggestion_id == decision.suggestion_id))
    return (shop, product_id) if product_id and decision.product_id in {None, product_id} else None


def _identity(received: Received) -> str:
    """The same for every delivery of one decision."""
    said = received.event.name, received.event.model_dump(exclude_none=True)
    if received.event_id:
        return digest(said, received.source, received.event_id)
    # A suggestion is decided once, but a seller may well say anything else twice in the same words.
    repeatable = isinstance(received.event, SuggestionRequested | DescriptionReverted | StyleUpdated)
    return digest(said, received.time, received.sequence) if repeatable else digest(said)


def _apply(
    tx: Transaction, product: Product | None, decision: Decision, received: Received
) -> list[Outgoing]:
    if product is None and isinstance(decision, SuggestionApproved | SuggestionRejected):
        raise _RefusedError("unknown_suggestion", "There is no such suggestion.")
    if product is None:
        raise _RefusedError("unknown_product", "There is no such product.")
    if decision.seller_id != product.owner(tx.settings.default_seller):
        raise _RefusedError("not_owner", "The seller does not own the product.")
    outgoing: list[Outgoing] = []
    if isinstance(decision, SuggestionApproved | SuggestionRejected):
        outgoing = _close_suggestion(tx, product, decision, received.time)
    elif product.deleted:
        raise _RefusedError("unknown_product", "The product is deleted.")
    elif isinstance(decision, DescriptionReverted):
        outgoing = [_revert(tx, product, decision, received)]
    elif waiting := obstacle(product, tx.settings):
        raise _RefusedError("not_ready", f"Nothing can be written yet: {waiting}.")
    else:
        product.owed = "requested"
        forgive_failures(tx, product)
    schedule(tx, product)
    return outgoing


def _close_suggestion(
    tx: Transaction, product: Product, decision: SuggestionApproved | SuggestionRejected, time: datetime
) -> list[Outgoing]:
    suggestion = tx.session.scalars(
        select(Suggestion).where(Suggestion.suggestion_id == decision.suggestion_id)
    ).one()
    if suggestion.status == "withdrawn":
        raise _RefusedError("withdrawn", f"The suggestion was withdrawn: {suggestion.withdrawal_reason}.")
    if suggestion.status != "pending":
        raise _RefusedError("already_decided", f"The suggestion was already {suggestion.status}.")
    suggestion.actor, suggestion.closed_at = decision.actor, tx.now
    update = None
    if isinstance(decision, SuggestionApproved):
        suggestion.status = "approved"
        update = _publish(
            tx, product, decision, time, decision.text or suggestion.text, decision.placement, suggestion
        )
    else:
        suggestion.status, suggestion.rejection_reason = "rejected", decision.reason
    decided = SuggestionDecided(
        shop=product.shop,
        product_id=product.product_id,
        seller_id=decision.seller_id,
        suggestion_id=suggestion.suggestion_id,
        decision="approved" if update else "rejected",
        actor=decision.actor,
        decided_at=tx.now,
        edited=update is not None and update.text != suggestion.text,
        revision=update.revision if update else None,
    )
    return [update, decided] if update else [decided]


def _revert(
    tx: Transaction, product: Product, decision: DescriptionReverted, received: Received
) -> DescriptionUpdated:
    if decision.revision > product.revision:
        raise _RefusedError("unknown_revision", f"The latest revision is {product.revision}.")
    latest = tx.session.get(Revision, (product.id, product.revision))
    if decision.from_revision is None:
        outdated = latest is not None and received.time < latest.decided_at
    else:
        outdated = decision.from_revision != product.revision
    if outdated:
        raise _RefusedError("outdated", f"Revision {product.revision} has gone live since.")
    earlier = tx.session.get(Revision, (product.id, decision.revision)) or Revision()
    if compose(product.own_text, earlier.text, earlier.placement) == product.live_description:
        raise _RefusedError("already_live", "That description is live already.")
    suggestion = tx.session.get(Suggestion, earlier.suggestion) if earlier.suggestion else None
    return _publish(tx, product, decision, received.time, earlier.text, earlier.placement, suggestion)


def _publish(
    tx: Transaction,
    product: Product,
    decision: Decision,
    time: datetime,
    text: str | None,
    placement: Placement | None,
    suggestion: Suggestion | None,
) -> DescriptionUpdated:
    base = product.live_description
    cause = "reverted" if isinstance(decision, DescriptionReverted) else "approved"
    generative = suggestion is not None and suggestion.generative
    product.revision += 1
    product.live_description = compose(product.own_text, text, placement)
    shared = {
        "revision": product.revision,
        "text": text,
        "placement": placement,
        "cause": cause,
        "actor": decision.actor,
    }
    tx.session.add(
        Revision(
            **shared,
            product=product.id,
            own_text=product.own_text,
            suggestion=suggestion.id if suggestion else None,
            decided_at=min(time, tx.now),
        )
    )
    return DescriptionUpdated(
        **shared,
        shop=product.shop,
        product_id=product.product_id,
        seller_id=decision.seller_id,
        description=product.live_description,
        description_format="html" if is_html(product.own_text) else "text",
        base_sha256=hashlib.sha256(base.encode()).hexdigest(),
        suggestion_id=suggestion.suggestion_id if suggestion else None,
        language=suggestion.language if suggestion else _language_of_own_text(tx, product),
        digital_source_type="trained_algorithmic_media" if generative else "default",
    )


def _language_of_own_text(tx: Transaction, product: Product) -> str:
    latest = latest_suggestion(tx, product)
    return product.language or tx.settings.language or (latest.language if latest else ENGLISH.code)
