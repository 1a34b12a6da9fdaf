"""The reader's layers above the encoder.

They use only operators that numpy and torch share, so reading and training run the same code.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from descgen.extract.pool import Side

SIDES: tuple[Side, ...] = get_args(Side)
OUTSIDE, BEGINS, CONTINUES = range(3)
"""What a token is to a mention."""
VIEWS = ("own", "previous", "next", "earlier", "later")
"""The sentences of its review that a sentence is seen with."""
CIRCUMSTANCES = 6
TEMPERATURE = 0.05
"""Of the softmax over the cosines between a mention and the statements."""
NO_FIT = 0.42
"""A mention makes no known statement unless its cosine to one is higher."""

Array = Any
Weights = Mapping[str, Array]


class Layers(NamedTuple):
    void: Array
    """A logit for each sentence."""
    features: Array
    """A row for each token, as is `edges`."""
    edges: Array


def views_of(sentences: int) -> NDArray[np.float32]:
    """For each of `VIEWS`, the matrix that averages those sentences of one review."""
    earlier = np.tri(sentences, k=-1)
    views = np.stack([*(np.eye(sentences, k=k) for k in (0, -1, 1)), earlier, earlier.T])
    averaged: NDArray[np.float32] = (views / views.sum(2, keepdims=True).clip(min=1)).astype(np.float32)
    return averaged


def circumstances_of(rating: float | None, titles: Sequence[bool]) -> NDArray[np.float32]:
    """For each sentence of a review, its stars and whether it stands in the title."""
    stars = [rating is not None and round(rating) == star for star in range(1, 6)]
    return np.array([[*stars, is_title] for is_title in titles], np.float32)


def layers(
    weights: Weights, states: Array, owners: Array, means: Array, views: Array, circumstances: Array
) -> Layers:
    """Judges sentences and tokens in their review. `owners` is the sentence of each row of `states`."""
    gist = _dense(weights, "gist", means).clip(min=0)
    around = ((views @ gist) @ weights["views"]).sum(0)
    context = (around + _dense(weights, "circumstances", circumstances)).clip(min=0)
    features = (_dense(weights, "token", states) + _dense(weights, "context", context)[owners]).clip(min=0)
    return Layers(_dense(weights, "void", context)[:, 0], features, _dense(weights, "edge", features))


def mentioned(weights: Weights, spans: Array, states: Array, features: Array) -> tuple[Array, Array]:
    """The logits of each mention's side, and its vector. A row of `spans` averages a mention's tokens."""
    vectors = _dense(weights, "meaning", spans @ states)
    return _dense(weights, "side", spans @ features), unit(vectors)


def unit(vectors: Array) -> Array:
    return vectors / ((vectors**2).sum(-1)[..., None] + 1e-12) ** 0.5


def _dense(weights: Weights, name: str, x: Array) -> Array:
    return x @ weights[name] + weights[f"{name}_bias"]
