"""A point: one plain statement about a product, with the reviews for and against it."""

from dataclasses import dataclass
from typing import Literal

from descgen.extract.pool import Quote

PointKind = Literal["strength", "drawback", "divided", "hazard"]


@dataclass(frozen=True)
class Point:
    text: str
    aspect: str
    """A short name that a shopper would use, such as "Battery life"."""
    kind: PointKind
    agree: int
    """The reviews that say it. Likewise `disagree`, for those that say otherwise."""
    disagree: int
    estimated: bool
    """Whether the counts are scaled up from the newest reviews."""
    evidence: tuple[Quote, ...]
    against: tuple[Quote, ...]
