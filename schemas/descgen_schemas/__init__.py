"""descgen's events, as pydantic models."""

from descgen_schemas.catalogue import (
    ProductDeleted,
    ProductUpserted,
    ReviewCreated,
    ReviewDeleted,
    ReviewUpdated,
)
from descgen_schemas.decisions import (
    DescriptionReverted,
    DescriptionUpdated,
    SentenceDropped,
    StyleUpdated,
    SuggestionApproved,
    SuggestionRejected,
    SuggestionRequested,
    SuggestionsPaused,
)
from descgen_schemas.deliveries import DeliveryConflicted, DeliveryFailed, DeliverySucceeded
from descgen_schemas.fields import Event
from descgen_schemas.suggestions import (
    Claim,
    ClaimsFailed,
    DecisionRefused,
    Quote,
    SuggestionCreated,
    SuggestionDecided,
    SuggestionWithdrawn,
)
from descgen_schemas.topics import EVENTS, Topic, product_key

__all__ = [
    "EVENTS",
    "Claim",
    "ClaimsFailed",
    "DecisionRefused",
    "DeliveryConflicted",
    "DeliveryFailed",
    "DeliverySucceeded",
    "DescriptionReverted",
    "DescriptionUpdated",
    "Event",
    "ProductDeleted",
    "ProductUpserted",
    "Quote",
    "ReviewCreated",
    "ReviewDeleted",
    "ReviewUpdated",
    "SentenceDropped",
    "StyleUpdated",
    "SuggestionApproved",
    "SuggestionCreated",
    "SuggestionDecided",
    "SuggestionRejected",
    "SuggestionRequested",
    "SuggestionWithdrawn",
    "SuggestionsPaused",
    "Topic",
    "product_key",
]
