"""The messages and change notifications of a commercetools subscription."""

from typing import Any

from descgen.languages import code_of
from descgen_schemas import Event
from descgen_workers.connectors.records import (
    Blanks,
    Json,
    product_deleted,
    product_event,
    review_cells,
    review_deleted,
    review_event,
)
from descgen_workers.errors import BadEventError

_READ = {"ReviewCreated", "ReviewStateTransition", "ProductCreated", "ProductPublished"}


def events_of(payload: Json, locale: str, blanks: Blanks) -> list[Event]:
    if "includedInStatistics" in payload and "notificationType" not in payload and "resource" not in payload:
        return [_review(payload, blanks)]  # as the API gives it, which is the only way to learn of an edit
    resource = payload.get("resource") or {}
    kind = payload.get("type") or payload.get("notificationType")
    blanks = {
        **blanks,
        "updated_at": payload.get("modifiedAt") or payload.get("createdAt") or blanks["updated_at"],
    }
    if (left_out := (payload.get("payloadNotIncluded") or {}).get("payloadType")) in _READ:
        raise BadEventError("oversized", f"commercetools left the payload of a {left_out} out")
    match kind, resource.get("typeId"):
        case "ReviewCreated", _:
            return [_review(payload["review"], blanks)]
        case "ReviewStateTransition", _:
            shown = [payload["newIncludedInStatistics"]]
            return [review_event({"review_id": resource["id"], "published": shown}, blanks)]
        case "ResourceDeleted", "review":
            return [review_deleted(resource["id"], blanks)]
        case "ProductCreated" | "ProductPublished", _:
            return [_product(payload["productProjection"], locale, blanks)]
        case "ProductDeleted" | "ResourceDeleted", "product":
            return [product_deleted(resource["id"], blanks)]
    return []


def _review(review: Json, blanks: Blanks) -> Event:
    """A rating runs from -100 to 100, and one below 0 is not kept."""
    return review_event({"text": None, "product_id": None} | review_cells(review), blanks)


def _product(projection: Json, locale: str, blanks: Blanks) -> Event:
    # A variant's own attributes, such as its colour, do not hold for the product.
    variants = [projection.get("masterVariant") or {}, *projection.get("variants", ())]
    first, *others = (variant.get("attributes", []) for variant in variants)
    shared = [*projection.get("attributes", ()), *(a for a in first if all(a in other for other in others))]
    cells = {
        "product_id": projection["id"],
        "title": _in_locale(projection["name"], locale) or next(iter(projection["name"].values()), None),
        "description": _in_locale(projection.get("description"), locale),
        "attributes": {
            a["name"]: said for a in shared if (said := _in_locale(a["value"], locale)) is not None
        },
    }
    return product_event(cells, blanks)


def _in_locale(value: Any, locale: str) -> Any:
    """Of a localized text or an enum's label. References and prices come to nothing."""
    if isinstance(value, list):
        return [said for entry in value if (said := _in_locale(entry, locale)) is not None] or None
    if not isinstance(value, dict):
        return value
    if "label" in value:
        return _in_locale(value["label"], locale)
    return value.get(locale) or next((v for tag, v in value.items() if code_of(tag) == code_of(locale)), None)
