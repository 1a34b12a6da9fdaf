"""Small sets of clauses from different reviews that seem to say one thing, whatever it is."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from descgen.extract.pool import Mention, PooledSentence
from descgen.languages import Language
from descgen.models.embed import Encoder, Vectors
from descgen.points.network import unit
from descgen.text.split import stems_of

_QUOTES = 3
_BREAK = re.compile(r"[,;:!?(){}]|\.+(?= |$)| [-–—]+ ")
_SHORT_SENTENCE_WORDS = 14
_LEAST_WORDS, _MOST_WORDS = 3, 24
_MOST_CLAUSES = 800
# All of a product's reviews speak of the product, so most of what they share is taken out.
_TOPIC_REMOVED = 0.7
# Meaning alone takes almonds for pecans, and words alone miss a paraphrase.
_SHARE_OF_WORDS = 0.4
# The classifier scores whole sentences, and a good clause may stand in a poor one.
_LEAST_WORTH = 0.2
_ALIKE, _COVERED = 0.4, 0.4


@dataclass(frozen=True, eq=False)
class Clause:
    sentence: PooledSentence
    text: str


def clauses_of(sentence: PooledSentence, mentions: Iterable[Mention], *, whole: bool) -> Iterator[Clause]:
    """Each mention with the words up to the marks around it. A short sentence may stay `whole`."""
    text = sentence.text
    breaks = [found.span() for found in _BREAK.finditer(text)]
    spans = {
        (
            max((end for _, end in breaks if end <= mention.start), default=0),
            min((start for start, _ in breaks if start >= mention.end), default=len(text)),
        )
        for mention in mentions
    }
    is_whole = whole and (len(text.split()) <= _SHORT_SENTENCE_WORDS or not spans)
    for words in [text] if is_whole else [text[start:end].strip() for start, end in sorted(spans)]:
        if _LEAST_WORDS <= len(words.split()) <= _MOST_WORDS:
            yield Clause(sentence, words)


def clusters_of(
    clauses: Sequence[Clause], encoder: Encoder, language: Language, most: int
) -> list[list[Clause]]:
    """Two or three clauses each. What many reviews say, and say concretely, comes first."""
    ranked = sorted(clauses, key=lambda c: (-c.sentence.score, c.text, c.sentence.review_id))
    clauses = [clause for clause in ranked if stems_of(clause.text, language)][:_MOST_CLAUSES]
    if len(clauses) < 2:
        return []
    likeness = _likeness([clause.text for clause in clauses], encoder, language)
    voices = np.unique([clause.sentence.original for clause in clauses], return_inverse=True)[1]
    alike = np.where((likeness >= _ALIKE) & (voices[:, None] != voices), likeness, 0)
    worth = np.array(
        [(_LEAST_WORTH + c.sentence.score) * min(1, len(stems_of(c.text, language)) / 4) for c in clauses]
    )
    found: list[list[Clause]] = []
    while len(found) < most and alike.any():
        head = int(np.argmax(np.log1p(alike @ worth) * worth))
        members = [head]
        while len(members) < _QUOTES and (open_ := alike[head] * ~np.isin(voices, voices[members])).any():
            members.append(int(np.argmax(open_ * (1 + worth))))
        found.append([clauses[member] for member in members])
        covered = likeness[members].mean(axis=0) >= _COVERED
        covered[members] = True
        alike[covered] = alike[:, covered] = 0
    return [cluster for cluster in found if len(cluster) > 1]


def _likeness(texts: Sequence[str], encoder: Encoder, language: Language) -> Vectors:
    from sklearn.feature_extraction.text import TfidfVectorizer  # which takes a second to import

    vectors = encoder.encode(texts)
    # In a small pool, the mean would be the very thing that two reviews share.
    vectors = unit(vectors - _TOPIC_REMOVED * vectors.sum(axis=0) / max(len(texts), 50))
    words = TfidfVectorizer(analyzer=lambda text: stems_of(text, language), binary=True).fit_transform(texts)
    likeness: Vectors = (1 - _SHARE_OF_WORDS) * vectors @ vectors.T + _SHARE_OF_WORDS * (
        words @ words.T
    ).toarray()
    return likeness
