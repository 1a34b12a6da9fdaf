"""A draft: the writer's text, checked sentence by sentence, and written again where it fails."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from descgen.check.claims import Claim
from descgen.errors import BadDraftError
from descgen.languages import detect
from descgen.models.embed import Encoder, Vectors
from descgen.style import Layout
from descgen.write import Writer
from descgen.write.brief import Brief
from descgen.write.form import sentences_of, within_limit
from descgen.write.prompt import MAX_WORDS, Prompt

_LEAST_RELATED = 0.4
# A text is no worse without such a sentence, so it is not written again.
_NO_LOSS = {None, "repeats", "no_room"}


@dataclass(frozen=True)
class Draft:
    claims: tuple[Claim, ...]
    withheld: tuple[Claim, ...] = ()
    layout: Layout = "paragraph"

    @property
    def text(self) -> str:
        """Empty when nothing is left to suggest."""
        if self.layout == "bullets":
            return "\n".join(f"- {claim.text}" for claim in self.claims)
        return " ".join(claim.text for claim in self.claims)


def written_sentences(
    prompt: Prompt, writer: Writer, encoder: Encoder, said: Sequence[Vectors] = ()
) -> list[str]:
    """`said` holds the encoder's vectors of further sentences on the product."""
    sentences = sentences_of(writer.write(prompt), prompt.language)
    if not writer.generative:
        return sentences
    # No list of phrases knows every refusal or error page. None of them is about the product.
    given = np.vstack([encoder.encode(prompt.plain.splitlines()), *said])
    if not sentences or (encoder.encode(sentences) @ given.T).max() < _LEAST_RELATED:
        raise BadDraftError("the reply holds no whole sentence about the product")
    if detect(" ".join(sentences), prompt.language.code) != prompt.language.code:
        raise BadDraftError("the reply is in another language")
    if not within_limit(sentences, MAX_WORDS):
        raise BadDraftError("the reply's first sentence is over the word limit")
    return sentences


def unchecked_draft(sentences: list[str]) -> Draft:
    return Draft(tuple(Claim(text, "unchecked") for text in within_limit(sentences, MAX_WORDS)))


def checked_draft(
    brief: Brief, attempt: Callable[[Prompt], list[Claim]], revisions: int, least_facts: int
) -> Draft:
    """`attempt` has a text written, and gives each sentence its verdict. The best attempt is the draft."""
    attempts = [attempt(brief.prompt())]
    while len(attempts) <= revisions and any(claim.reason not in _NO_LOSS for claim in attempts[-1]):
        try:
            attempts.append(attempt(brief.prompt(attempts)))
        except BadDraftError:
            break
    best = max(reversed(attempts), key=_facts_told)
    kept = [claim for claim in best if not claim.reason]
    # What a revision replaced is listed too, so the seller sees all that the check took out.
    failed = {claim.text: claim for tried in attempts for claim in tried if claim.reason}
    withheld = tuple(claim for text, claim in failed.items() if text not in {k.text for k in kept})
    if _facts_told(kept) < least_facts:
        return Draft((), (*withheld, *(Claim(c.text, "forbidden", reason="too_few_facts") for c in kept)))
    if best[0].reason and brief.name.noun.casefold() not in kept[0].text.casefold():
        kept.insert(0, brief.heading)
    return Draft(tuple(kept), withheld, brief.style.layout)


def _facts_told(claims: Sequence[Claim]) -> int:
    """A sentence that was checked against all the evidence counts as one."""
    passed = (claim for claim in claims if not claim.reason and (claim.statements or claim.evidence))
    return len({fact for claim in passed for fact in claim.statements or [claim.text]})
