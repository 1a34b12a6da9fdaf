"""The sentences that a seller has dropped, and whether another says the same."""

from dataclasses import dataclass

from descgen.check import Checker
from descgen.check.claims import Claim
from descgen.text.split import fingerprint, mark

# Below this, two sentences are not worth a question to the entailment model.
_RELATED = 0.3


@dataclass(frozen=True)
class Dropped:
    texts: tuple[str, ...] = ()
    marks: frozenset[str] = frozenset()
    """These outlive the erasure of a review, which the texts do not."""
    evidence: frozenset[str] = frozenset()
    """The marks of the review sentences that they cited."""


class Echoes:
    def __init__(self, dropped: Dropped, checker: Checker) -> None:
        self._dropped, self._checker = dropped, checker
        self._vectors = checker.encoder.encode(dropped.texts)

    def holds(self, fact: Claim) -> bool:
        """Whether a dropped sentence told this fact. One whose text is erased is known by its quotes."""
        cited = [mark(fingerprint(quote.text)) in self._dropped.evidence for quote in fact.evidence[:2]]
        is_erased = len(self._dropped.marks) > len(self._dropped.texts)
        return (is_erased and any(cited)) or self.repeats(fact.text)

    def repeats(self, sentence: str) -> bool:
        """In the same words or in others, in part or with more."""
        if mark(fingerprint(sentence)) in self._dropped.marks:
            return True
        if not self._dropped.texts:
            return False
        closeness, follows = (
            self._vectors @ self._checker.encoder.encode([sentence])[0],
            self._checker.follows_from,
        )
        related = (
            text for text, close in zip(self._dropped.texts, closeness, strict=True) if close >= _RELATED
        )
        return any(follows([text], sentence) or follows([sentence], text) for text in related)
