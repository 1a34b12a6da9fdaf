"""What goes in: products and their reviews."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, StringConstraints

MAX_REVIEW_CHARACTERS = 50_000

Id = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255)]
Moment = Annotated[datetime, AfterValidator(lambda time: time if time.tzinfo else time.replace(tzinfo=UTC))]


class _Listed(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, hide_input_in_errors=True)

    product_id: Id
    shop: Id | None = None
    seller_id: Id | None = None
    language: str | None = None
    updated_at: Moment | None = None


class Product(_Listed):
    """A product. It needs a title or a category before anything is written about it."""

    title: str | None = None
    category: str | None = None
    description: str | None = None
    attributes: dict[str, JsonValue] | None = None
    handle: Id | None = None
    """Shopify's name for it. A review may know the product by that, or by one of the `skus`."""
    skus: tuple[str, ...] = ()


class Review(_Listed):
    """A review, as the shopper typed it."""

    review_id: Id
    text: str = Field(default="", max_length=MAX_REVIEW_CHARACTERS)
    title: str | None = None
    pros: str | None = Field(default=None, max_length=MAX_REVIEW_CHARACTERS)
    cons: str | None = Field(default=None, max_length=MAX_REVIEW_CHARACTERS)
    rating: float | None = None
    product_title: str | None = None
    product_category: str | None = None
    product_description: str | None = None
    product_handle: str | None = None
    product_sku: str | None = None
    hidden: bool | None = None
    created_at: Moment | None = None
