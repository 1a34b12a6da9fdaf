"""What is kept of a product's reviews, for selection and for the check."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from descgen.languages import Language
from descgen.models.embed import Encoder, Vectors, load_encoder_for
from descgen.settings import Settings
from descgen.text.split import fingerprint

Kind = Literal["candidate", "aside", "complaint", "context"]
"""Only a candidate reaches the writer. Asides and complaints are evidence, for or against.

A `context` sentence has no vector. It is kept because it can change what its neighbours mean: "Yeah, right."
"""
Section = Literal["text", "title", "pros", "cons"]
Side = Literal["praise", "complaint", "hazard"]

# The window holds at most this many sentences for each candidate that it has room for.
SENTENCES_PER_CANDIDATE = 3
# Two people do not come up with a sentence this long independently.
_COPIED_WORDS = 14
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
    """The fingerprint of the review's whole text, which its copies share."""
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
    """The newest sentences, up to so many candidates. Copies of a review or of a long sentence count once."""
    kept: list[PooledSentence] = []
    seen: set[tuple[str, str]] = set()
    room = candidates
    for sentence in newest_first:
        if not room or len(kept) == candidates * SENTENCES_PER_CANDIDATE:
            break
        key = sentence.fingerprint, "" if len(sentence.text.split()) >= _COPIED_WORDS else sentence.original
        if key not in seen:
            seen.add(key)
            kept.append(sentence)
            room -= sentence.kind == "candidate"
    return kept


def count_reviews(sentences: Iterable[PooledSentence]) -> int:
    return len({sentence.original for sentence in sentences})


def in_one_space(
    pool: Sequence[PooledSentence], language: Language, settings: Settings
) -> tuple[list[PooledSentence], Encoder]:
    """The pool with vectors that compare with each other and with text in `language`, and their encoder."""
    own = [sentence for sentence in pool if sentence.language == language.code]
    if language.code == "en" and len(own) > _NEARLY_ALL * len(pool):
        pool = own  # a few foreign sentences are not worth encoding all the others again
    languages = {language.code, *(sentence.language for sentence in pool)}
    encoder, sentences = load_encoder_for(languages, settings), list(pool)
    foreign = [index for index, s in enumerate(pool) if s.language == "en" and len(languages) > 1]
    for index, vector in zip(foreign, encoder.encode([pool[index].text for index in foreign]), strict=True):
        sentences[index] = replace(pool[index], vector=vector)
    return sentences, encoder
