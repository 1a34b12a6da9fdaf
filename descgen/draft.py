"""A writer's reply, put into form and cut into claims."""

from dataclasses import dataclass
from typing import Literal

from descgen.embed import Encoder
from descgen.errors import BadDraftError
from descgen.split import words_of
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
    verdict: Literal["unchecked", "unsupported", "forbidden"]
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
    claims = [Claim(text, "unchecked", _closest(brief, text, encoder)) for text in sentences]
    # No list of phrases knows every refusal, error page or language. None of them is about the product.
    if writer.generative and not any(claim.evidence for claim in claims):
        raise BadDraftError("the reply holds no whole sentence about the product")
    if brief.method.withholds:
        claims = [_judged(claim, brief.title) for claim in claims]
    kept = [claim for claim in claims if not claim.reason]
    fitting = len(within_limit([claim.text for claim in kept]))
    if kept and not fitting:
        raise BadDraftError("the reply's first sentence is over the word limit")
    return Draft(tuple(kept[:fitting]), tuple(claim for claim in claims if claim.reason))


def _closest(brief: Brief, sentence: str, encoder: Encoder) -> tuple[Quote, ...]:
    # Reviews say "it" where a description gives the name, and a name outweighs the rest of a vector.
    name = set(words_of(brief.title or ""))
    nameless = " ".join(word for word in sentence.split() if not name.issuperset(words_of(word)))
    vectors = encoder.encode([sentence, nameless or sentence])
    closeness = {Quote(c.review_id, c.text): float((vectors @ c.vector).max()) for c in brief.selection}
    ranked = sorted(closeness, key=closeness.__getitem__, reverse=True)[:QUOTES_PER_CLAIM]
    return tuple(quote for quote in ranked if closeness[quote] >= LEAST_RELATED)


def _judged(claim: Claim, title: str | None) -> Claim:
    if reason := forbidden_reason(claim.text, title):
        return Claim(claim.text, "forbidden", reason=reason)
    return claim if claim.evidence else Claim(claim.text, "unsupported", reason="unrelated")
