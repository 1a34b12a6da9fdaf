"""A writer's reply, put into form and cut into claims."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from descgen.embed import Encoder
from descgen.errors import BadDraftError
from descgen.write import Writer
from descgen.write.brief import Brief
from descgen.write.form import forbidden_reason, sentences_of, within_limit

QUOTES_PER_CLAIM = 3
LEAST_RELATED = 0.4


@dataclass(frozen=True)
class Quote:
    review_id: str
    text: str


@dataclass(frozen=True)
class Claim:
    """One sentence of a draft.

    `unchecked` says that nothing has tested whether the evidence bears the claim out: `evidence` holds
    the selected sentences closest in meaning, for the seller to compare.
    """

    text: str
    verdict: Literal["unchecked", "forbidden"]
    evidence: tuple[Quote, ...] = ()
    against: tuple[Quote, ...] = ()
    reason: str | None = None


@dataclass(frozen=True)
class Draft:
    claims: tuple[Claim, ...]
    withheld: tuple[Claim, ...]

    @property
    def text(self) -> str:
        """Empty when nothing is left to suggest."""
        return " ".join(claim.text for claim in self.claims)


def write_draft(brief: Brief, writer: Writer, encoder: Encoder) -> Draft:
    sentences = sentences_of(writer.write(brief))
    reasons = {
        sentence: forbidden_reason(sentence) if brief.method.withholds else None for sentence in sentences
    }
    kept = within_limit([sentence for sentence, reason in reasons.items() if not reason])
    withheld = tuple(Claim(text, "forbidden", reason=reason) for text, reason in reasons.items() if reason)
    if not (kept or withheld) and writer.generative:
        raise BadDraftError("the reply holds no whole sentence within the word limit")
    selected = np.stack([candidate.vector for candidate in brief.selection])
    claims = []
    for text, vector in zip(kept, encoder.encode(kept), strict=True):
        closeness = selected @ vector
        closest = [
            index for index in np.argsort(-closeness)[:QUOTES_PER_CLAIM] if closeness[index] >= LEAST_RELATED
        ]
        quotes = tuple(
            Quote(brief.selection[index].review_id, brief.selection[index].text) for index in closest
        )
        claims.append(Claim(text, "unchecked", quotes))
    return Draft(tuple(claims), withheld)
