"""The aspects that buyers discuss, found without the points, so that they can measure a text's coverage."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from descgen.extract.pool import PooledSentence
from descgen.models.embed import Vectors

_MOST_ASPECTS = 20
# Between vectors from which the pool's common topic, the product itself, is taken out.
SAME_ASPECT = 0.42
_CLOSE_TO_AN_ASPECT = 0.3
TOPIC_REMOVED = 0.8
# Only the most specific sentences can head an aspect, which keeps time and memory linear in the pool.
_MOST_HEADS = 400
# So many sentences are compared with the heads at once, which stays in the cache.
_SLICE = 1024
_BEST_WORDS = (6, 22)


def specificity(candidate: PooledSentence) -> float:
    words = len(candidate.text.split())
    length = min(1, words / _BEST_WORDS[0], _BEST_WORDS[1] / words)
    return candidate.score**2 * (0.7 + 0.3 * candidate.quotable) * length


def aspects(pool: Iterable[PooledSentence]) -> list[PooledSentence]:
    """Each aspect's best sentence, the most agreed and specific first. The pool's order plays no part."""
    sentences = sorted(set(pool), key=lambda s: (-specificity(s), s.text, s.review_id))
    candidates = (index for index, s in enumerate(sentences) if s.kind == "candidate")
    heads = [index for index, _ in zip(candidates, range(_MOST_HEADS), strict=False)]
    if not heads:
        return []
    head_of, member, among_heads = _near(sentences, heads)
    complains = np.array([sentence.kind == "complaint" for sentence in sentences])
    complaints = np.bincount(head_of[complains[member]], minlength=len(heads))
    praises = np.array([sentence.kind == "candidate" for sentence in sentences])[member]
    head_of, member = head_of[praises], member[praises]
    members = np.bincount(head_of, minlength=len(heads))
    # A review that says a thing three times has one voice in all.
    numbers: dict[str, int] = {}
    reviews = np.array([numbers.setdefault(sentence.original, len(numbers)) for sentence in sentences])
    heard = np.zeros((len(heads), len(numbers)), bool)
    heard[head_of, reviews[member]] = True
    voices = np.array([np.count_nonzero(row) for row in heard])
    worth = np.array([specificity(sentences[head]) for head in heads]) * np.sqrt(
        members / (members + complaints)
    )

    found: list[PooledSentence] = []
    uncovered, overlap = np.ones(len(sentences), bool), np.zeros(len(heads))
    while len(found) < _MOST_ASPECTS and (open_ := uncovered[heads]).any():
        agreement = np.bincount(head_of, minlength=len(heads)) * voices / members
        novelty = np.where(overlap >= _CLOSE_TO_AN_ASPECT, 0.6, 1)
        best = int(np.argmax(np.where(open_, np.log1p(agreement) * worth * novelty, -1)))
        uncovered[member[head_of == best]] = False
        found.append(sentences[heads[best]])
        left = uncovered[member]
        head_of, member = head_of[left], member[left]
        overlap = np.maximum(overlap, among_heads[best])
    return found


def _near(
    sentences: list[PooledSentence], heads: list[int]
) -> tuple[NDArray[np.intp], NDArray[np.intp], Vectors]:
    """Each pair of a head and a sentence on its aspect, as two columns; and how close the heads are."""
    vectors = without_topic(np.array([sentence.vector for sentence in sentences]))
    of_heads = vectors[heads]
    pairs = [
        np.flatnonzero(vectors[start : start + _SLICE] @ of_heads.T >= SAME_ASPECT) + start * len(heads)
        for start in range(0, len(vectors), _SLICE)
    ]
    member, head_of = np.divmod(np.concatenate(pairs), len(heads))
    return head_of, member, of_heads @ of_heads.T


def without_topic(vectors: Vectors) -> Vectors:
    vectors -= TOPIC_REMOVED * vectors.mean(axis=0)
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return vectors
