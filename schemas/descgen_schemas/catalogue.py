"""What the platform tells descgen: products and reviews."""

from typing import Annotated

from pydantic import Field, JsonValue, StringConstraints

from descgen_schemas.fields import (
    MAX_DESCRIPTION_CHARACTERS,
    MAX_REVIEW_CHARACTERS,
    Event,
    Id,
    Label,
    OptionalId,
    OptionalMoment,
    Storable,
)

ReviewText = Annotated[str, StringConstraints(max_length=MAX_REVIEW_CHARACTERS), Storable]


class ProductUpserted(Event):
    """A product was created or changed. A field that is absent or null keeps its value; "" clears it."""

    name = "product.upserted"

    product_id: Id
    seller_id: OptionalId = None
    """The owner. A change withdraws the pending suggestion."""
    title: Label | None = None
    category: Label | None = None
    attributes: Annotated[dict[str, JsonValue], Storable] | None = None
    description: Annotated[str, StringConstraints(max_length=MAX_DESCRIPTION_CHARACTERS), Storable] | None = (
        None
    )
    """The description now in the shop, as text or HTML."""
    language: Label | None = None
    handle: OptionalId = None
    """Shopify's name for the product, which its import file needs."""
    updated_at: OptionalMoment = None


class ProductDeleted(Event):
    """A product left the shop. A newer `product.upserted` brings it back."""

    name = "product.deleted"

    product_id: Id
    updated_at: OptionalMoment = None


class _Review(Event):
    review_id: Id
    rating: float | None = Field(default=None, ge=0)
    title: Label | None = None
    language: Label | None = None
    hidden: bool | None = None
    """A hidden review counts for nothing until an update shows it again. Absent: no change."""
    created_at: OptionalMoment = None
    updated_at: OptionalMoment = None
    product_title: Label | None = None
    """Used if the product has no title."""
    seller_id: OptionalId = None
    """Used if the product has no owner."""


class ReviewCreated(_Review):
    """A new review. Send it once for each product that it belongs to. It never undoes an edit or a delete."""

    name = "review.created"

    product_id: Id
    text: ReviewText | None
    """Null for a rating with no words."""


class ReviewUpdated(_Review):
    """A review was edited, hidden or shown again, for every product that it belongs to."""

    name = "review.updated"

    product_id: OptionalId = None
    text: ReviewText | None = None
    """Absent: no change to the text, title, rating or language."""


class ReviewDeleted(Event):
    """Erase a review for good, from every product that it belongs to."""

    name = "review.deleted"

    review_id: Id
    product_id: OptionalId = None
    """Not needed."""
