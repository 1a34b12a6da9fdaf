"""Which of a review's judged sentences its product's pool keeps, and as what kind."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from descgen.extract.classify import Verdict
from descgen.extract.pool import Kind, Section
from descgen.extract.sentences import Sentence
from descgen.text.split import has_letters, words_of

MAX_POOLED_PER_REVIEW = 25
_EVIDENCE_SCORE = 0.04
_NEVER_POOLED = {"instruction", "contact", "too_long"}
# Over the cap, the last of these go first.
_NEED: dict[Kind, int] = {"candidate": 0, "complaint": 1, "aside": 2, "context": 3}


class Kept(NamedTuple):
    text: str
    language: str
    section: Section
    kind: Kind
    verdict: Verdict


def kept_of(sentences: Sequence[Sentence], most_candidates: int) -> list[Kept]:
    """In the review's order. Only the best few are candidates, so that no one review makes a description."""
    chosen = {candidate.text for candidate in best_candidates(sentences)[:most_candidates]}
    needs: dict[Kept, int] = {}
    for s in sentences:
        if s.reason in _NEVER_POOLED or not has_letters(s.text):  # "5/5" speaks of nothing
            continue
        offered = s.candidate if s.candidate and s.candidate[0] in chosen else None
        if not offered or offered[0] != s.text:
            kind = _kind_of(s)
            # A half must not outlive its whole, which holds the complaint.
            needs[Kept(s.text, s.language, s.section, kind, s.verdict)] = 0 if offered else _NEED[kind]
        if offered:
            needs[Kept(offered[0], s.language, s.section, "candidate", offered[1])] = 0
    if len(needs) == 1:
        return list(needs)
    # Of a sentence that stands twice, the one under the cons tells most.
    by_need = sorted(needs, key=lambda kept: (kept.section != "cons", needs[kept]))
    room = max(MAX_POOLED_PER_REVIEW, list(needs.values()).count(0))
    staying = set(sorted(_distinct(by_need), key=needs.__getitem__)[:room])
    return [kept for kept in needs if kept in staying]


def best_candidates(sentences: Iterable[Sentence]) -> list[Kept]:
    """Best first."""
    offered = [
        Kept(s.candidate[0], s.language, s.section, "candidate", s.candidate[1])
        for s in sentences
        if s.candidate
    ]
    return _distinct(sorted(offered, key=lambda kept: -kept.verdict.score))


def _kind_of(sentence: Sentence) -> Kind:
    if sentence.reason == "language":
        return "context"
    if sentence.complains:
        return "complaint"
    return "aside" if sentence.verdict.score >= _EVIDENCE_SCORE else "context"


def _distinct(kept: Iterable[Kept]) -> list[Kept]:
    first: dict[tuple[str, ...], Kept] = {}
    for sentence in kept:
        first.setdefault(tuple(words_of(sentence.text)), sentence)
    return list(first.values())
