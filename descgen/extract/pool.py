"""What is kept of a product's reviews, for selection and for the check."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, groupby
from operator import attrgetter
from typing import Literal

from descgen.languages import Language
from descgen.models.embed import NO_VECTOR, Encoder, Vectors, load_encoder_for
from descgen.settings import Settings
from descgen.text.copies import COPIED_REVIEW_WORDS, COPIED_SENTENCE_WORDS, SeenTexts
from descgen.text.split import fingerprint, words_of

Kind = Literal["candidate", "aside", "complaint", "context"]
"""Only a candidate reaches the writer. Asides and complaints are evidence, for or against.

A `context` sentence has no vector. It is kept because it can change what its neighbours mean: "Yeah, right."
"""
Section = Literal["text", "title", "pros", "cons"]
Side = Literal["praise", "complaint", "hazard"]

# The window holds at most this many sentences for each candidate that it has room for.
SENTENCES_PER_CANDIDATE = 4
# Beyond the window, the reviews of this many complaints are still read, in case they report harm.
ALARMING_COMPLAINTS = 40
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Quote:
    review_id: str
    text: str


@dataclass(frozen=True)
class Mention:
    """The words of a sentence that say one thing about the product."""

    start: int
    end: int
    side: Side
    vector: Vectors = field(repr=False, compare=False)


@dataclass(frozen=True)
class Reading:
    """What the reader made of a sentence, in the light of its whole review."""

    void: bool = False
    """Whether it is no evidence: a joke, praise that is taken back, or words on another product."""
    mentions: tuple[Mention, ...] = ()


@dataclass(frozen=True)
class PooledSentence:
    review_id: str
    text: str
    kind: Kind
    language: str
    score: float
    quotable: float
    original: str
    """Stands for the review's voice. Exact copies share it, unless they are short enough to be chance."""
    vector: Vectors = field(repr=False, compare=False)
    section: Section = "text"
    rating: float | None = None
    """The review's, from 1 to 5."""
    alarm: float = 0.0
    """How near a complaint is to a report of harm. It decides which reviews beyond the window are read."""
    reading: Reading | None = field(default=None, compare=False)
    """`None` until its product is due."""

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.text)


def window(newest_first: Iterable[PooledSentence], candidates: int) -> list[PooledSentence]:
    """The newest whole reviews, up to so many candidates, without copies. Reads no further than it must."""
    return _fitting(distinct_reviews(newest_first), candidates)[0]


def window_and_alarming(
    newest_first: Iterable[PooledSentence], candidates: int
) -> tuple[list[PooledSentence], list[PooledSentence]]:
    """The `window`, and the whole reviews of the most alarming complaints beyond it, newest first."""
    kept, rest = _fitting(distinct_reviews(newest_first), candidates)
    alarms = (
        (sentence.alarm, -age, review)
        for age, review in enumerate(rest)
        for sentence in review
        if sentence.kind == "complaint"
    )
    highest = heapq.nlargest(ALARMING_COMPLAINTS, alarms, key=lambda alarm: alarm[:2])
    by_age = {-newness: review for _, newness, review in highest}
    return kept, [sentence for age in sorted(by_age) for sentence in by_age[age]]


def distinct_reviews(newest_first: Iterable[PooledSentence]) -> Iterator[list[PooledSentence]]:
    """Each review's sentences. Of copies and near copies of a review or a long sentence, the newest stays."""
    originals: set[str] = set()
    reviews, long_sentences = SeenTexts(COPIED_REVIEW_WORDS), SeenTexts(COPIED_SENTENCE_WORDS)
    for (_, original), sentences in groupby(newest_first, attrgetter("review_id", "original")):
        if original in originals:
            continue
        originals.add(original)
        wholes = [(words_of(whole[0].text), whole) for whole in _with_their_halves(sentences)]
        body = [words for words, whole in wholes if whole[0].section != "title"] or [w for w, _ in wholes]
        if reviews.add(list(chain.from_iterable(body))):
            continue
        if own := [s for words, whole in wholes if not long_sentences.add(words) for s in whole]:
            yield own


def _with_their_halves(sentences: Iterable[PooledSentence]) -> list[list[PooledSentence]]:
    wholes: list[list[PooledSentence]] = []
    for sentence in dict.fromkeys(sentences):
        last = wholes[-1][0] if wholes else None
        if last and (last.kind, sentence.kind) == ("complaint", "candidate") and sentence.text in last.text:
            wholes[-1].append(sentence)
        else:
            wholes.append([sentence])
    return wholes


def _fitting(
    reviews: Iterator[list[PooledSentence]], candidates: int
) -> tuple[list[PooledSentence], Iterator[list[PooledSentence]]]:
    """The sentences of the reviews that fit, of which the first always does, and the other reviews."""
    kept: list[PooledSentence] = []
    room = candidates
    for review in reviews:
        room -= sum(sentence.kind == "candidate" for sentence in review)
        if kept and (room < 0 or len(kept) + len(review) > candidates * SENTENCES_PER_CANDIDATE):
            return kept, chain([review], reviews)
        kept += review
    return kept, reviews


def count_reviews(sentences: Iterable[PooledSentence]) -> int:
    return len({sentence.original for sentence in sentences})


def in_one_space(
    pool: Sequence[PooledSentence], language: Language, settings: Settings
) -> tuple[list[PooledSentence], Encoder]:
    """The pool with vectors that compare with each other and with text in `language`, and their encoder.

    No sentence is lost, but a few in another language may become `context`.
    """
    counts = Counter(sentence.language for sentence in pool if sentence.kind != "context")
    if language.code == "en" and (not counts or counts["en"] > _NEARLY_ALL * counts.total()):
        # A few foreign sentences are not worth encoding all the others again.
        sentences = [s if s.language == "en" else replace(s, kind="context", vector=NO_VECTOR) for s in pool]
        return sentences, load_encoder_for(["en"], settings)
    encoder, sentences = load_encoder_for({language.code, *counts}, settings), list(pool)
    english = [index for index, s in enumerate(pool) if s.language == "en" and s.kind != "context"]
    for index, vector in zip(english, encoder.encode([pool[index].text for index in english]), strict=True):
        sentences[index] = replace(pool[index], vector=vector)
    return sentences, encoder
