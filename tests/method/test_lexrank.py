import tracemalloc

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from descgen.extract.pool import PooledSentence, window
from descgen.published.lexrank import MAX_SIMILARITY, SELECTION_SIZE, centrality, select_central
from tests.method.pools import pool_of


def random_pool(size, seed, dimensions=8):
    vectors = np.random.default_rng(seed).normal(0.3, 1, (size, dimensions)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return [
        PooledSentence(f"r{n}", f"sentence {n}", "candidate", "en", 1, 1, str(n), v)
        for n, v in enumerate(vectors)
    ]


def test_the_window_holds_the_newest_and_spends_no_room_on_copies():
    pool = random_pool(10, 0)
    assert window([pool[0]] * 50 + pool, 3) == pool[:3]


def test_centrality_orders_real_sentences_as_dense_lexrank_does(facts):
    vectors = np.stack([sentence.vector for sentence in pool_of(facts)])
    walk = np.maximum(vectors @ vectors.T, 0)
    walk /= walk.sum(axis=1, keepdims=True)
    rank = np.full(len(vectors), 1 / len(vectors))
    for _ in range(50):
        rank = 0.15 / len(vectors) + 0.85 * rank @ walk
    assert spearmanr(rank, centrality(vectors)).statistic > 0.99


@given(st.integers(1, 80), st.integers(0, 1000), st.randoms(use_true_random=False))
def test_a_selection_is_diverse_and_independent_of_order(size, seed, shuffle):
    pool = random_pool(size, seed)
    selection = select_central(pool)
    chosen = np.stack([candidate.vector for candidate in selection])

    assert len(selection) <= SELECTION_SIZE
    assert np.triu(chosen @ chosen.T, 1).max() < MAX_SIMILARITY
    if len(selection) < SELECTION_SIZE:
        assert all((chosen @ candidate.vector).max() >= MAX_SIMILARITY for candidate in pool)
    assert select_central(shuffle.sample(pool * 2, 2 * size)) == selection


def test_memory_is_linear_in_the_pool():
    pool = random_pool(20_000, 0, dimensions=384)
    tracemalloc.start()
    selection = select_central(pool)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(selection) == SELECTION_SIZE
    assert peak < 4 * sum(candidate.vector.nbytes for candidate in pool)
