"""How many of the aspects that buyers discuss a text touches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from descgen.check.parts import parts_of
from descgen.evaluate.aspects import SAME_ASPECT, TOPIC_REMOVED, aspects
from descgen.extract.pool import PooledSentence
from descgen.languages import ENGLISH
from descgen.models.embed import Encoder, Vectors


@dataclass(frozen=True)
class Aspects:
    heads: list[str]
    """Each aspect's best sentence."""
    topic: list[float]
    """The pool's mean vector, which stands for the product itself."""


def aspects_of(pool: Sequence[PooledSentence]) -> Aspects:
    english = [sentence for sentence in pool if sentence.language == ENGLISH.code]
    topic = np.mean([sentence.vector for sentence in english], axis=0).tolist() if english else []
    return Aspects([sentence.text for sentence in aspects(english)], topic)


def coverage(texts: Sequence[Sequence[str]], discussed: Aspects, encoder: Encoder) -> list[float | None]:
    """For each text, given as its sentences. `encoder` made the pool's vectors."""
    if not discussed.heads:
        return [None] * len(texts)

    def without_topic(sentences: Sequence[str]) -> Vectors:
        vectors = encoder.encode(sentences) - TOPIC_REMOVED * np.array(discussed.topic, np.float32)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)

    heads = without_topic(discussed.heads)
    shares: list[float | None] = []
    for sentences in texts:
        # A sentence that lists three features is near none of them, so its parts count too.
        parts = [part.statement for sentence in sentences for part in parts_of(sentence, ENGLISH)]
        closeness = heads @ without_topic(list(dict.fromkeys([*sentences, *parts]))).T
        shares.append(float((closeness.max(axis=1) >= SAME_ASPECT).mean()))
    return shares
