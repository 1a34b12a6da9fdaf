"""What buyers praise and complain about, by aspect, with a word for each that a seller can read."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from descgen.extract.pool import PooledSentence, count_reviews
from descgen.languages import LANGUAGES
from descgen.models.embed import Vectors
from descgen.text.split import stems_of, words_of
from descgen.write.select import without_topic

MOST_ASPECTS = 10
_LEAST_REVIEWS = 2
# How much a word's sentences must have in common, as the mean cosine between them.
_LEAST_COHERENCE = 0.08
_SAME_ASPECT = 0.55
_MOSTLY = 0.6
_WORDS_TRIED = 60
_WORDS_PER_ASPECT = 3


@dataclass(frozen=True)
class Opinions:
    words: list[str]
    praise: list[PooledSentence]
    """One sentence for each review, the most typical first. Likewise `complaints`."""
    complaints: list[PooledSentence]


@dataclass
class _Group:
    words: list[str]
    members: set[int]
    centre: Vectors
    worth: float


def opinions(pool: Sequence[PooledSentence], product_name: str) -> list[Opinions]:
    """The most discussed first. Each language has aspects of its own, as it has words and vectors."""
    found = [
        aspect
        for code in LANGUAGES
        for aspect in _in_language(
            [s for s in pool if s.language == code and s.kind != "aside"], product_name
        )
    ]
    return sorted(found, key=lambda aspect: -len(aspect.praise) - len(aspect.complaints))[:MOST_ASPECTS]


def _in_language(sentences: list[PooledSentence], product_name: str) -> list[Opinions]:
    if len(sentences) < _LEAST_REVIEWS:
        return []
    vectors = without_topic(np.stack([sentence.vector for sentence in sentences]))
    groups: list[_Group] = []
    for word, worth, members in _telling_words(sentences, vectors, product_name):
        centre = vectors[sorted(members)].sum(axis=0)
        centre /= np.linalg.norm(centre)
        alike = max(groups, key=lambda group: float(group.centre @ centre), default=None)
        if alike and alike.centre @ centre >= _SAME_ASPECT:
            adds = len(members & alike.members) < _MOSTLY * len(members) and 2 * worth >= alike.worth
            if adds and len(alike.words) < _WORDS_PER_ASPECT:
                alike.words.append(word)
                alike.members |= members
        elif len(groups) < MOST_ASPECTS:
            groups.append(_Group([word], members, centre, worth))

    def side(group: _Group, kind: str) -> list[PooledSentence]:
        typical_first = sorted(
            group.members, key=lambda index: (-float(vectors[index] @ group.centre), index)
        )
        by_review: dict[str, PooledSentence] = {}
        for sentence in (sentences[index] for index in typical_first if sentences[index].kind == kind):
            by_review.setdefault(sentence.original, sentence)
        return list(by_review.values())

    return [Opinions(group.words, side(group, "candidate"), side(group, "complaint")) for group in groups]


def _telling_words(
    sentences: list[PooledSentence], vectors: Vectors, product_name: str
) -> list[tuple[str, float, set[int]]]:
    """With their worth, and the sentences that hold them. "Cord" names a topic, and "though" does not."""
    language = LANGUAGES[sentences[0].language]
    words = [[word for word in words_of(s.text) if len(word) > 2 and word.isalpha()] for s in sentences]
    counts = Counter(word for of_sentence in words for word in of_sentence)
    stems = {word: stem for word in counts for stem in stems_of(word, language)}
    commonest_form = {stems[word]: word for word, _ in reversed(counts.most_common()) if word in stems}
    holding: dict[str, set[int]] = defaultdict(set)
    for index, of_sentence in enumerate(words):
        for word in filter(stems.get, of_sentence):
            holding[stems[word]].add(index)

    worth: dict[str, float] = {}
    for stem in holding.keys() - set(stems_of(f"{product_name} {language.reading.no_aspect}", language)):
        members = sorted(holding[stem])
        if (reviews := count_reviews(sentences[index] for index in members)) >= _LEAST_REVIEWS:
            total, size = vectors[members].sum(axis=0), len(members)
            coherence = (float(total @ total) - size) / (size * (size - 1))
            if coherence >= _LEAST_COHERENCE:
                worth[stem] = (reviews - 1) * coherence
    best = sorted(worth, key=lambda stem: (-worth[stem], stem))[:_WORDS_TRIED]
    return [(commonest_form[stem], worth[stem], holding[stem]) for stem in best]
