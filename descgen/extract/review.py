"""A review as the method reads it."""

from typing import NamedTuple, Self

from descgen.catalogue import Review
from descgen.text.clean import clean

_MOST_STARS = 5
_FEW_STARS = 2.5


class ReviewText(NamedTuple):
    """Its words are cleaned."""

    text: str
    language: str | None = None
    """The review's tag."""
    title: str = ""
    rating: float | None = None
    """As the platform gave it."""
    pros: str = ""
    cons: str = ""

    @classmethod
    def of(cls, review: Review) -> Self:
        title, pros, cons = (clean(part) if part else "" for part in (review.title, review.pros, review.cons))
        return cls(clean(review.text), review.language, title, review.rating, pros, cons)

    @property
    def body(self) -> str:
        """What its copies share, whatever their titles. Of a review with only a title, that."""
        return "\n".join(filter(None, (self.text, self.pros, self.cons))) or self.title

    @property
    def stars(self) -> float | None:
        """`None` for a rating on another scale."""
        return self.rating if self.rating is not None and 1 <= self.rating <= _MOST_STARS else None

    @property
    def is_rated_low(self) -> bool:
        return self.stars is not None and self.stars < _FEW_STARS
