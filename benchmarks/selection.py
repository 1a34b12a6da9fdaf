"""The published method's selection from 20,000 real candidates, beside dense LexRank."""

import statistics
import timeit
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from itertools import islice

import numpy as np

import descgen
from benchmarks.inputs import Inputs
from descgen.extract.collect import extract_all
from descgen.extract.extractor import Extractor
from descgen.extract.pool import PooledSentence
from descgen.models.embed import Vectors
from descgen.published.lexrank import MAX_SIMILARITY, SELECTION_SIZE, select_central


def dense_lexrank(vectors: Vectors) -> list[int]:
    walk = vectors @ vectors.T
    np.maximum(walk, 0, out=walk)
    walk /= walk.sum(axis=1, keepdims=True)
    rank: Vectors = np.full(len(vectors), 1 / len(vectors), np.float32)
    for _ in range(30):
        rank[:] = 0.15 / len(vectors) + 0.85 * (rank @ walk)
    taken: list[int] = []
    for index in np.argsort(-rank).tolist():
        if (vectors[taken] @ vectors[index] < MAX_SIMILARITY).all():
            taken.append(index)
        if len(taken) == SELECTION_SIZE:
            break
    return taken


def candidates(inputs: Inputs) -> list[PooledSentence]:
    """Found by the published method's classifier, which takes seconds, and given the default vectors."""
    finder, size = Extractor(descgen.Settings(), "published", vectors=False), inputs.size(20_000)
    reviews = [review for name in ("devices", "household", "clothing") for review in inputs.reviews(name)]
    found = (s for r, extracted in extract_all(reviews, finder, None) for s in extracted.pooled(r.review_id))
    return Extractor(descgen.Settings()).encoded([list(islice(found, size))])[0]


def run(inputs: Inputs) -> None:
    pool = candidates(inputs)
    vectors = np.stack([sentence.vector for sentence in pool])
    dense = min(timeit.repeat(lambda: dense_lexrank(vectors), number=1, repeat=2))
    print(f"dense LexRank of {len(pool):,} candidates: {dense:.2f} s; the aim is 50 times faster, in 200 MB")
    copies = [[replace(sentence) for sentence in pool] for _ in range(6)]  # with no cached fingerprints
    seconds = statistics.median(_seconds(select_central, fresh) for fresh in copies[1:])
    tracemalloc.start()
    select_central(copies[0])
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(
        f"--method published: {seconds * 1000:.0f} ms, {dense / seconds:.0f} times faster, {megabytes:.0f} MB"
    )


def _seconds(choose: Callable[[list[PooledSentence]], object], pool: list[PooledSentence]) -> float:
    return timeit.timeit(lambda: choose(pool), number=1)
