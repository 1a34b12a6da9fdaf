"""BERT, as in the sentence encoders and classifiers."""

from collections.abc import Iterator, Mapping
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from descgen.models.int8.checkpoint import Checkpoint
from descgen.models.int8.graph import CONTRIB, Floats, Graph
from descgen.models.int8.matmul import rounded, rounded_gelu, times

_SAMPLE = "The lid locks with one hand. I love it, but my first one broke after 2 weeks! Chegou muito rápido."
_PLAIN = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}
_INPUTS = {"embedded": np.float32}


class Bert:
    """A few features dwarf the rest, most of all in the first token, and would leave the others few levels.

    A run on a sample finds them, and the weights then take over part of their size (SmoothQuant). For so
    narrow a model, that is cheaper than a rotation.
    """

    shares_cores = False
    """A batch for each core: sharing one batch's small operations would leave the cores waiting."""

    def __init__(self, weights: Checkpoint, tokenizer: Tokenizer) -> None:
        self._words = weights.stored("embeddings.word_embeddings.weight")
        self._positions = (
            weights["embeddings.position_embeddings.weight"]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )
        op = Graph()
        _, inputs = _layers(op, weights, repeat(None))
        peaks = op("Concat", *(op("ReduceMax", op("Abs", x), [0]) for x in inputs), axis=0)
        [found] = op.session(_INPUTS, [peaks]).run(None, self._fed(np.array([tokenizer.encode(_SAMPLE).ids])))
        op = Graph()
        self._session = op.session(_INPUTS, [_layers(op, weights, iter(found))[0]])

    @staticmethod
    def fits(config: Mapping[str, Any]) -> bool:
        return _PLAIN.items() <= {"position_embedding_type": "absolute", **config}.items()

    def states(self, tokens: NDArray[np.int64]) -> Floats:
        states: Floats = self._session.run(None, self._fed(tokens))[0]
        return states

    def _fed(self, tokens: NDArray[np.int64]) -> dict[str, Floats]:
        return {"embedded": self._words[tokens].astype(np.float32) + self._positions[: tokens.shape[1]]}


def normalised(op: Graph, weights: Checkpoint, x: str, name: str) -> str:
    gain, bias = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]
    return op("LayerNormalization", x, gain, bias, epsilon=weights.config.get("layer_norm_eps", 1e-12))


def added(op: Graph, weights: Checkpoint, x: str, product: str, name: str) -> str:
    return normalised(op, weights, op("Add", op("Add", product, weights[f"{name}.dense.bias"]), x), name)


def _layers(op: Graph, weights: Checkpoint, peaks: Iterator[Floats | None]) -> tuple[str, list[str]]:
    """The last states, and the inputs whose features are evened out, each by the next of `peaks`."""
    inputs: list[str] = []
    shape = op("Shape", "embedded")

    def products(x: str, *names: str) -> list[str]:
        inputs.append(x)
        matrices = [weights[f"{name}.weight"] for name in names]
        if (peak := next(peaks)) is not None:
            shift = np.sqrt(peak.clip(min=0.1) / np.linalg.norm(np.vstack(matrices), axis=0).clip(min=1e-3))
            x, matrices = op("Mul", x, 1 / shift), [matrix * shift for matrix in matrices]
        levels = rounded(op, x)
        return [times(op, levels, matrix) for matrix in matrices]

    x = normalised(op, weights, op("Flatten", "embedded", axis=2), "embeddings")
    for number in range(weights.config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        parts = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        context = op(
            "MultiHeadAttention",
            *(op("Reshape", product, shape) for product in products(x, *parts)),
            np.concatenate([weights[f"{part}.bias"] for part in parts]),
            domain=CONTRIB,
            num_heads=weights.config["num_attention_heads"],
        )
        name, levels = f"{layer}.attention.output", rounded(op, op("Flatten", context, axis=2))
        x = added(op, weights, x, times(op, levels, weights[f"{name}.dense.weight"]), name)
        name = f"{layer}.intermediate.dense"
        wide = op("BiasGelu", *products(x, name), weights[f"{name}.bias"], domain=CONTRIB)
        name = f"{layer}.output"
        x = added(op, weights, x, times(op, rounded_gelu(op, wide), weights[f"{name}.dense.weight"]), name)
    return op("Reshape", x, shape), inputs
