"""The published method's selection: the most central candidates that do not repeat each other."""

from collections.abc import Iterable

import numpy as np

from descgen.extract.pool import PooledSentence
from descgen.models.embed import Vectors

SELECTION_SIZE = 20
MAX_SIMILARITY = 0.73


def centrality(vectors: Vectors) -> Vectors:
    """LexRank in linear memory.

    A random walk on an undirected graph visits each node in proportion to its degree, and the degrees of
    the cosine graph are `X @ X.sum(0)`, so the square matrix is never built.
    """
    degrees: Vectors = vectors @ vectors.sum(axis=0)
    return degrees


def select_central(pool: Iterable[PooledSentence]) -> list[PooledSentence]:
    """The same pool gives the same selection, in whatever order it arrives."""
    distinct: dict[str, PooledSentence] = {}
    for candidate in sorted(pool, key=lambda candidate: (candidate.text, candidate.review_id)):
        distinct.setdefault(candidate.fingerprint, candidate)
    if not distinct:
        return []
    candidates = list(distinct.values())
    vectors = np.stack([candidate.vector for candidate in candidates])
    rank = centrality(vectors)
    available = np.ones(len(candidates), dtype=bool)
    selection: list[PooledSentence] = []
    while available.any() and len(selection) < SELECTION_SIZE:
        best = int(np.argmax(np.where(available, rank, -np.inf)))
        selection.append(candidates[best])
        available &= vectors @ vectors[best] < MAX_SIMILARITY
    return selection
