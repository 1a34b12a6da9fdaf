import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from descgen.extract.pool import PooledSentence, window
from descgen.published.lexrank import centrality, select_central
from descgen.write.select import MAX_SIMILARITY, SELECTION_SIZE, aspects, select
from tests.method.pools import KETTLE, pool_of

CORD = [
    *(
        "The cord retracts at the push of a button.",
        "I love that the cord retracts.",
        "The retractable cord is handy.",
    ),
    *(
        "The cord winds itself back in.",
        "Its cord is retractable and stores neatly.",
        "The cord retracts smoothly.",
    ),
]


def random_pool(size, seed, dimensions=8):
    vectors = np.random.default_rng(seed).normal(0.3, 1, (size, dimensions)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return [
        PooledSentence(f"r{n}", f"sentence {n}", "candidate", "en", 1, 1, str(n), v)
        for n, v in enumerate(vectors)
    ]


def test_the_most_agreed_aspect_comes_first_and_every_other_before_it_comes_again():
    pool = pool_of([*KETTLE[2:], *CORD])
    selection = [candidate.text for candidate in select(pool)]
    assert selection[0] in CORD
    assert set(selection[1:6]) == set(KETTLE[2:])
    # Some of the cord's sentences lie on the line between one aspect and two, so the count has a margin.
    first, *others = aspects(pool)
    assert first.reviews >= 3
    assert {aspect.reviews for aspect in others if aspect.sentences[0].text not in CORD} == {1}


def test_neither_copies_nor_one_talkative_review_make_agreement():
    quiet = ["It is very quiet while it heats.", "The kettle is quiet when boiling."]
    pool = pool_of([*quiet, " ".join(CORD), *[KETTLE[3]] * 9])
    assert select(pool)[0].text in quiet


def test_no_complaint_or_complaining_half_is_selected():
    texts = ["The lid leaks badly.", "The handle is sturdy and easy to clean, though a bit heavy."]
    assert [candidate.text for candidate in select(pool_of(texts))] == [
        "The handle is sturdy and easy to clean"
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


@pytest.mark.parametrize("choose", [select, select_central])
@given(st.integers(1, 80), st.integers(0, 1000), st.randoms(use_true_random=False))
def test_a_selection_is_diverse_and_independent_of_order(choose, size, seed, shuffle):
    pool = random_pool(size, seed)
    selection = choose(pool)
    chosen = np.stack([candidate.vector for candidate in selection])

    assert len(selection) <= SELECTION_SIZE
    assert np.triu(chosen @ chosen.T, 1).max() < MAX_SIMILARITY
    if len(selection) < SELECTION_SIZE:
        assert all((chosen @ candidate.vector).max() >= MAX_SIMILARITY for candidate in pool)
    assert choose(shuffle.sample(pool * 2, 2 * size)) == selection


@pytest.mark.parametrize("choose", [select, select_central])
def test_memory_is_linear_in_the_pool(choose):
    pool = random_pool(20_000, 0, dimensions=384)
    tracemalloc.start()
    selection = choose(pool)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(selection) == SELECTION_SIZE
    assert peak < 4 * sum(candidate.vector.nbytes for candidate in pool)
