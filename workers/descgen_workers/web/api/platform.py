"""Products and reviews over HTTP, for a platform that does not write to Kafka."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Body, Query

from descgen_schemas import (
    Event,
    ProductDeleted,
    ProductUpserted,
    ReviewCreated,
    ReviewDeleted,
    ReviewUpdated,
)
from descgen_schemas.fields import Model, OptionalId
from descgen_workers.bus.codec import untyped
from descgen_workers.connectors.config import Shop
from descgen_workers.intake import accept
from descgen_workers.service import Service
from descgen_workers.web.api import TheService, TheShop, problems
from descgen_workers.web.fields import InPath
from descgen_workers.web.visit import ForgedError

MAX_EVENTS = 500

_BATCH = Body(min_length=1, max_length=MAX_EVENTS)
_Shop = Annotated[OptionalId, Query()]

router = APIRouter(
    prefix="/platform",
    tags=["platform"],
    responses=problems(400, 401, 403, 404, 413, 422, 503),
)


class Accepted(Model):
    accepted: int
    """Stored, and on their way to the pool role. A request is taken whole or not at all."""


@router.post("/products", status_code=202)
def upsert_products(
    service: TheService, caller: TheShop, events: Annotated[list[ProductUpserted], _BATCH]
) -> Accepted:
    return _accept(service, caller, events)


@router.delete("/products/{product_id:path}", status_code=202)
def delete_product(service: TheService, caller: TheShop, product_id: InPath, shop: _Shop = None) -> Accepted:
    return _accept(service, caller, [ProductDeleted(product_id=product_id, shop=shop)])


@router.post("/reviews", status_code=202)
def create_reviews(
    service: TheService, caller: TheShop, events: Annotated[list[ReviewCreated], _BATCH]
) -> Accepted:
    """One that has `updated_at` counts as an update."""
    return _accept(service, caller, list(map(untyped, events)))


@router.patch("/reviews", status_code=202)
def update_reviews(
    service: TheService, caller: TheShop, events: Annotated[list[ReviewUpdated], _BATCH]
) -> Accepted:
    return _accept(service, caller, events)


@router.delete("/reviews/{review_id:path}", status_code=202)
def erase_review(service: TheService, caller: TheShop, review_id: InPath, shop: _Shop = None) -> Accepted:
    return _accept(service, caller, [ReviewDeleted(review_id=review_id, shop=shop)])


def _accept(service: Service, caller: Shop | None, events: Sequence[Event]) -> Accepted:
    if caller:
        if any(event.shop not in {None, caller.id} for event in events):
            raise ForgedError("This key is another shop's.")
        events = [_of_shop(caller, event) for event in events]
    accept(service, events)
    return Accepted(accepted=len(events))


def _of_shop(shop: Shop, event: Event) -> Event:
    is_unowned = getattr(event, "seller_id", "") is None
    return event.model_copy(
        update={"shop": shop.id or None} | ({"seller_id": shop.seller} if is_unowned else {})
    )
