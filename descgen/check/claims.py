"""A claim, and what the check found for and against it."""

import re
from dataclasses import dataclass
from typing import Literal

from descgen.extract.pool import Quote
from descgen.languages import Language
from descgen.text.clean import clean
from descgen.text.split import split, words_of

ClaimVerdict = Literal["supported", "unsupported", "contested", "forbidden", "unchecked"]

_BULLET = re.compile(r"^[-*•·✓✔►]+\s*", re.MULTILINE)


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
    statements: tuple[str, ...] = ()
    """The points and the seller's facts that it was written from. None for a text from elsewhere."""


def prose_of(description: str | None) -> str:
    """A shop's description without markup or bullets."""
    return _BULLET.sub("", clean(description or ""))


def claim_texts(prose: str, language: Language) -> list[str]:
    return [sentence for sentence in split(prose, language) if words_of(sentence)]
