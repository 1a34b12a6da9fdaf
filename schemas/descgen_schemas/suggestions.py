"""What descgen tells the seller."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from descgen_schemas.fields import Event, Model

DraftCause = Literal[
    "first",
    "growth",
    "evidence_withdrawn",
    "owner_changed",
    "requested",
    "claim_failed",
    "style_changed",
    "language_changed",
]
WithdrawalReason = Literal[
    "replaced",
    "evidence_withdrawn",
    "owner_changed",
    "product_deleted",
    "claim_failed",
    "style_changed",
    "language_changed",
]
RefusalReason = Literal[
    "unknown_suggestion",
    "unknown_product",
    "unknown_revision",
    "not_owner",
    "already_decided",
    "withdrawn",
    "already_live",
    "outdated",
    "not_ready",
    "unknown_sentence",
    "nothing_left",
]


class Quote(Model):
    review_id: str
    text: str


class Claim(Model):
    text: str
    verdict: Literal["supported", "unsupported", "contested", "forbidden", "unchecked"]
    """`unchecked`: nothing has tested the claim, and `evidence` is merely closest in meaning."""
    evidence: list[Quote]
    against: list[Quote]
    reason: str | None = None
    """Why the claim was withheld."""
    product_data: list[str] = Field(default=[])
    """The lines of the seller's data that bear it out or, if that is the reason, contradict it."""
    agree: int = 0
    """Reviews that agree on the claim's most disputed point. An estimate where many speak of it."""
    disagree: int = 0
    """Reviews that dispute that point."""
    statements: list[str] = Field(default=[])
    """The points and the seller's facts that the claim was written from."""


class _AboutSuggestion(Event):
    suggestion_id: str
    product_id: str
    seller_id: str


class SuggestionCreated(_AboutSuggestion):
    """A text awaits the seller's decision. A product has one such text at most."""

    name = "suggestion.created"

    text: str
    """Plain text."""
    language: str
    claims: list[Claim]
    withheld: list[Claim]
    """Claims of the live or the withdrawn text that no longer hold, then what was taken out of this one."""
    cause: DraftCause
    writer: str
    candidates: int
    """The size of the pool."""


class SuggestionWithdrawn(_AboutSuggestion):
    """The suggestion can no longer be decided on. Drop it and its quotes."""

    name = "suggestion.withdrawn"

    reason: WithdrawalReason


class ClaimsFailed(_AboutSuggestion):
    """Claims of a pending or live text no longer hold. Sent whether or not a new text can be written."""

    name = "claims.failed"

    claims: list[Claim]
    revision: int | None
    """The revision that makes these claims, and stays live. Null for a pending text, which is withdrawn."""


class SuggestionDecided(_AboutSuggestion):
    """A decision took effect."""

    name = "suggestion.decided"

    decision: Literal["approved", "rejected"]
    actor: str
    decided_at: datetime
    edited: bool
    revision: int | None
    """The revision that an approval made."""
    suggested_at: datetime | None = None
    edit_size: float = 0
    """The share of the words that the seller changed, from 0 to 1."""


class DecisionRefused(Event):
    """A decision changed nothing. The fields repeat what the decision said, and reveal nothing else."""

    name = "decision.refused"

    decision: str
    """The type of the refused event."""
    decision_id: str | None
    """Its CloudEvents id."""
    seller_id: str
    actor: str
    suggestion_id: str | None
    product_id: str | None
    reason: RefusalReason
    message: str
