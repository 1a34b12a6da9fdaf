"""DeBERTa v3, as in the entailment models.

Its attention also weighs how far apart two tokens are. transformers projects all 512 distances in each layer
of each call. Here that is done once, and a text is compared only with the distances that occur in it.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descgen.models.hardware import threads
from descgen.models.int8.bert import added, normalised
from descgen.models.int8.checkpoint import Checkpoint
from descgen.models.int8.graph import CONTRIB, Floats, Graph
from descgen.models.int8.matmul import rotated, times

_BUCKETS, _POSITIONS = 256, 512
_V3 = {
    "model_type": "deberta-v2",
    "hidden_act": "gelu",
    "relative_attention": True,
    "pos_att_type": ["p2c", "c2p"],
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "position_buckets": _BUCKETS,
    "max_position_embeddings": _POSITIONS,
    "max_relative_positions": -1,
    "type_vocab_size": 0,
}
# A score sums one term for the two contents, and one for the distance as each side sees it.
_TERMS = 3
_INPUTS = {"embedded": np.float32, "distances": np.int64, "nearest": np.int64, "furthest": np.int64}


class Deberta:
    shares_cores = True
    """A check often asks about one long text, and these products are wide enough to split."""

    def __init__(self, weights: Checkpoint) -> None:
        self._words = weights.stored("embeddings.word_embeddings.weight")
        op = Graph()
        self._session = op.session(_INPUTS, [_layers(op, weights)], threads())

    @staticmethod
    def fits(config: Mapping[str, Any]) -> bool:
        return all(config.get(name) == value for name, value in _V3.items()) and not config.get(
            "conv_kernel_size"
        )

    def states(self, tokens: NDArray[np.int64]) -> Floats:
        buckets = _buckets(tokens.shape[1])
        fed = {
            "embedded": self._words[tokens].astype(np.float32),
            "distances": buckets - buckets.min(),
            "nearest": np.array([buckets.min()]),
            "furthest": np.array([buckets.max() + 1]),
        }
        states: Floats = self._session.run(None, fed)[0]
        return states


def _buckets(length: int) -> NDArray[np.int64]:
    """For each two tokens, their row of the distances' embeddings. Far ones share a row."""
    apart, exact = np.subtract.outer(np.arange(length), np.arange(length)), _BUCKETS // 2
    far = np.log(np.abs(apart).clip(min=exact) / exact) / math.log((_POSITIONS - 1) / exact)
    signed = np.where(np.abs(apart) <= exact, apart, np.sign(apart) * (np.ceil(far * (exact - 1)) + exact))
    return (signed + _BUCKETS).clip(0, 2 * _BUCKETS - 1).astype(np.int64)


def _layers(op: Graph, weights: Checkpoint) -> str:
    config = weights.config
    features, heads = config["hidden_size"], config["num_attention_heads"]
    scale = 1 / math.sqrt(features // heads * _TERMS)
    shape = op("Shape", "embedded")
    texts = op("Concat", op("Shape", "embedded", end=1), [heads, 1, 1], axis=0)
    from_query, from_key = (op("Expand", rows, texts) for rows in ("distances", op("Transpose", "distances")))
    distances = _embedded_distances(weights)

    def by_distance(x: str, projection: str, rows: str) -> str:
        projected = (distances @ weights[f"{projection}.weight"].T + weights[f"{projection}.bias"]) * scale
        table = projected.reshape(len(distances), heads, -1).transpose(1, 2, 0)
        by_head = op("Transpose", op("Reshape", x, [0, 0, heads, -1]), perm=[0, 2, 1, 3])
        scores = op("MatMul", by_head, op("Slice", table, "nearest", "furthest", [2]))
        return op("GatherElements", scores, rows, axis=3)

    def dense(x: str, name: str) -> str:
        weight = weights[f"{name}.dense.weight"]
        return times(op, rotated(op, x, weight.shape[1]), weight)

    x = normalised(op, weights, op("Flatten", "embedded", axis=2), "embeddings")
    for number in range(config["num_hidden_layers"]):
        layer, levels = f"encoder.layer.{number}", rotated(op, x, features)
        names = [f"{layer}.attention.self.{part}_proj" for part in ("query", "key", "value")]
        query, key, value = (
            op(
                "Reshape",
                op("Add", times(op, levels, weights[f"{name}.weight"]), weights[f"{name}.bias"]),
                shape,
            )
            for name in names
        )
        of_keys = op("Transpose", by_distance(key, names[0], from_key), perm=[0, 1, 3, 2])
        bias = op("Add", by_distance(query, names[1], from_query), of_keys)
        context = op(
            "MultiHeadAttention",
            query,
            key,
            value,
            "",
            "",
            bias,
            domain=CONTRIB,
            num_heads=heads,
            scale=scale,
        )
        x = added(op, weights, x, dense(context, name := f"{layer}.attention.output"), name)
        name = f"{layer}.intermediate"
        wide = op("BiasGelu", dense(x, name), weights[f"{name}.dense.bias"], domain=CONTRIB)
        x = added(op, weights, x, dense(wide, name := f"{layer}.output"), name)
    return op("Reshape", x, shape)


def _embedded_distances(weights: Checkpoint) -> Floats:
    rows = weights["encoder.rel_embeddings.weight"]
    spread = np.sqrt(rows.var(axis=1, keepdims=True) + weights.config["layer_norm_eps"])
    centred = (rows - rows.mean(axis=1, keepdims=True)) / spread
    embedded: Floats = centred * weights["encoder.LayerNorm.weight"] + weights["encoder.LayerNorm.bias"]
    return embedded
