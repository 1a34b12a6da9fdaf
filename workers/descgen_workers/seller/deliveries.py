"""Approved descriptions on their way to the shop, and those that did not get there."""

from typing import Literal

from sqlalchemy import select

from descgen_schemas import Topic, product_key
from descgen_schemas.deliveries import FailureReason
from descgen_schemas.fields import Model
from descgen_workers.seller.scope import Seller, owned, product_of
from descgen_workers.service import Service, Transaction
from descgen_workers.store.tables import Delivery, Outbox, Product

SHOWN = 20


class DeliveryDetail(Model):
    product_id: str
    title: str | None
    revision: int
    status: Literal["pending", "delivered", "conflict", "failed", "dismissed", "skipped"]
    """`conflict`: it was changed in the shop. After that or `failed`, a revert sends it again."""
    reason: FailureReason | None
    """Why it failed or, while it is pending, why the last try did."""


def delivery_of(tx: Transaction, product: Product) -> DeliveryDetail | None:
    """Of the latest revision. None where descgen does not write to the shop."""
    if product.shop not in tx.settings.connectors.published or not product.revision or product.deleted:
        return None
    delivery = tx.session.get(Delivery, product.id)
    is_queued = delivery is not None and delivery.revision == product.revision
    return _detail(product, delivery if delivery and is_queued else Delivery(status="pending"))


def undelivered(tx: Transaction, seller: Seller) -> list[DeliveryDetail]:
    """The latest conflicts and failures that the seller has not answered."""
    query = select(Product, Delivery).join(Delivery).where(Delivery.status.in_(["conflict", "failed"]))
    query = query.where(Delivery.shop == seller.shop, Delivery.revision == Product.revision, ~Product.deleted)
    rows = tx.session.execute(query.where(owned(tx, seller)).order_by(Delivery.due_at.desc()).limit(SHOWN))
    return [_detail(product, delivery) for product, delivery in rows]


def dismiss(service: Service, seller: Seller, product_id: str, revision: int) -> None:
    """The seller keeps what the shop shows."""
    with service.transaction() as tx:
        delivery = tx.session.get(Delivery, product_of(tx, seller, product_id, lock=True).id)
        if delivery and delivery.revision == revision and delivery.status in {"conflict", "failed"}:
            delivery.status, delivery.update = "dismissed", None


def is_relaying(tx: Transaction, product: Product) -> bool:
    key = product_key(product.shop, product.product_id).encode()
    unsent = select(Outbox.id).filter_by(sent_at=None, topic=Topic.DESCRIPTION_UPDATES, key=key)
    return bool(tx.settings.kafka_bootstrap_servers and tx.session.scalar(unsent.limit(1)))


def _detail(product: Product, delivery: Delivery) -> DeliveryDetail:
    return DeliveryDetail(
        product_id=product.product_id,
        title=product.known_title,
        revision=product.revision,
        status=delivery.status,
        reason=delivery.reason if delivery.status in {"pending", "failed"} else None,
    )
