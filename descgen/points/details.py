"""Statements in the buyers' own words, for what the known statements leave out or say too loosely."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from textwrap import shorten
from typing import NamedTuple

from descgen.extract.pool import PooledSentence
from descgen.languages import Language
from descgen.models.phraser import FIELD_CHARACTERS, Answer, load_phraser
from descgen.points.closest import can_support, complains
from descgen.points.naming import Name
from descgen.settings import Settings
from descgen.text.split import roots_of

_PRAISING_SENTENCES, _COMPLAINING_SENTENCES = 32, 8
_LEAST_WORDS, _MOST_WORDS = 4, 14
_LEAST_CHANCE = 0.08
# The classifier scores whole sentences, and a good clause may stand in a poor one.
_LEAST_WORTH = 0.1
# A word still counts for this much once a chosen sentence has it, since it may be said of something else.
_REPEATED = 0.15


class Detail(NamedTuple):
    text: str
    aspect: str
    chance: float


def details_in(
    pool: Sequence[PooledSentence],
    noun: Callable[[], str],
    language: Language,
    settings: Settings,
    *,
    complaints: bool,
) -> list[Detail]:
    """Of the praise or of the complaints. They are proposals, the surest first, and not yet counted."""
    is_wanted = complains if complaints else _praises
    own = [sentence for sentence in pool if sentence.language == language.code and is_wanted(sentence)]
    chosen = _most_telling(own, language, _COMPLAINING_SENTENCES if complaints else _PRAISING_SENTENCES)
    if not chosen:  # as for most products, which then need no name and no phraser
        return []
    heading = f"{noun()} {'-' if complaints else '+'}"
    questions = [[f"{heading} {sentence.text}"] for sentence in chosen]
    details = _details(load_phraser(settings.phrasing_model).answers("facts", language.code, questions))
    return sorted((d for d in details if d.chance >= _LEAST_CHANCE), key=lambda detail: -detail.chance)


def features_of(name: Name, terms: Collection[str], language: Language, settings: Settings) -> list[Detail]:
    """What sets the product apart, going by its title and its reviews' key terms. These are proposals too."""
    listed = shorten(", ".join(terms), FIELD_CHARACTERS, placeholder="")
    question = [name.noun, name.title, listed.rstrip(",")]
    return _details(load_phraser(settings.phrasing_model).answers("features", language.code, [question]))


def _details(answers: Sequence[Answer]) -> list[Detail]:
    return [
        Detail(text, aspect, chance)
        for fields, chances in answers
        for text, aspect, chance in zip(fields[::2], fields[1::2], chances[::2], strict=False)
        if text.endswith(".") and not aspect.endswith(".") and len(text.split()) <= _MOST_WORDS
    ]


def _praises(sentence: PooledSentence) -> bool:
    mentions = sentence.reading.mentions if sentence.reading else ()
    return can_support(sentence) and (
        sentence.kind == "candidate" or (bool(mentions) and not complains(sentence))
    )


def _most_telling(sentences: Sequence[PooledSentence], language: Language, most: int) -> list[PooledSentence]:
    """Those that together cover the most words that several reviews use."""
    roots = {sentence: roots_of(sentence.text, language) for sentence in sentences}
    voices = Counter(root for _, root in {(s.original, root) for s, own in roots.items() for root in own})
    # A word of very many reviews is one that the known statements have already.
    weights = {root: math.log(min(count, 8)) for root, count in voices.items()}

    def worth(sentence: PooledSentence) -> float:
        own = sorted(weights[root] for root in roots[sentence])
        return (_LEAST_WORTH + sentence.score) * sum(own) / math.sqrt(len(own) + 2)

    left = sorted(
        (s for s in roots if len(s.text.split()) >= _LEAST_WORDS and len(s.text) < FIELD_CHARACTERS),
        key=lambda sentence: (sentence.text, sentence.review_id),
    )
    chosen: list[PooledSentence] = []
    while left and len(chosen) < most and worth(best := max(left, key=worth)):
        chosen.append(best)
        left = [sentence for sentence in left if roots[sentence] != roots[best]]
        weights |= {root: weights[root] * _REPEATED for root in roots[best]}
    return chosen
