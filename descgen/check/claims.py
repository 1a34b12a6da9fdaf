"""A claim, and what the check found for and against it."""

from dataclasses import dataclass
from typing import Literal

ClaimVerdict = Literal["supported", "unsupported", "contested", "forbidden", "unchecked"]


@dataclass(frozen=True)
class Quote:
    review_id: str
    text: str


@dataclass(frozen=True)
class Claim:
    """One sentence of a description. Only the published method leaves it `unchecked`."""

    text: str
    verdict: ClaimVerdict
    evidence: tuple[Quote, ...] = ()
    against: tuple[Quote, ...] = ()
    reason: str | None = None
    """Why it is not supported."""
    product_data: tuple[str, ...] = ()
    """The lines of the seller's data that bear it out or, if that is the reason, contradict it."""
    agree: int = 0
    disagree: int = 0
    """Reviews, on the claim's most disputed point. Estimated from a sample where many speak of it."""
