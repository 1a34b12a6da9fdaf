"""A small network that gives an English sentence its vector and a first verdict.

It is distilled from the encoder and the classifier, and borrows the encoder's vocabulary. An LSTM reads the
tokens in both directions. The vector is a weighted mean of the tokens' meanings, corrected for context.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from descgen.errors import ModelError
from descgen.models.hardware import limit_threads, threads
from descgen.models.hub import SKIMMER, folder_of, loading
from descgen.models.int8.batches import in_batches, tokenizer_of
from descgen.models.int8.checkpoint import Checkpoint
from descgen.models.int8.graph import Floats, Graph

PROBED_TOKENS = slice(2000, 2004)
"""The file holds the base's vectors for these, by which another base is noticed."""

_MAX_TOKENS = 128
# After each run a thread waits for the interpreter's lock, so runs are long.
_TOKENS_PER_RUN = 4096
# torch orders an LSTM's gates input, forget, cell, output; ONNX input, output, forget, cell.
_GATES = [0, 3, 1, 2]


class Skimmer:
    def __init__(self, base: str, path: Path = SKIMMER) -> None:
        limit_threads()
        try:
            weights = {name: tensor.astype(np.float32) for name, tensor in load_file(path).items()}
        except (OSError, SafetensorError):
            raise ModelError(f"{path} is not a file of descgen's weights") from None
        with loading(base):
            self._tokenizer, words = vocabulary_of(folder_of(base))
        probe, expected = words[PROBED_TOKENS], weights["probe"]
        if probe.shape != expected.shape or not np.allclose(probe, expected, atol=0.05):
            raise ModelError(f"{base} is not the model that {path.name} was trained on")
        op = Graph()
        self._session = op.session({"tokens": np.int64}, [_network(op, weights, words)])
        self._logits, self._features = len(weights["logits.bias"]), words.shape[1]

    def encode(self, sentences: Sequence[str]) -> Floats:
        return self.read(sentences)[:, self._logits :].copy()

    def read(self, sentences: Sequence[str]) -> Floats:
        """For each, logits like the classifier's, and then its vector."""
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(sentences))]
        return in_batches(self._run, tokens, self._logits + self._features, _TOKENS_PER_RUN, threads())

    def _run(self, tokens: NDArray[np.int64]) -> Floats:
        # One row alone would go through another kernel, and differ in its last digits.
        rows = tokens.repeat(2, axis=0) if len(tokens) == 1 else tokens
        read: Floats = self._session.run(None, {"tokens": np.ascontiguousarray(rows.T)})[0]
        return read[: len(tokens)]


@cache
def load_skimmer(base: str) -> Skimmer:
    return Skimmer(base)


def vocabulary_of(folder: Path) -> tuple[Tokenizer, Floats]:
    """The base's tokenizer, and its vector for each token, standardised."""
    words = Checkpoint(folder)["embeddings.word_embeddings.weight"]
    standard = (words - words.mean(axis=1, keepdims=True)) / np.sqrt(words.var(axis=1, keepdims=True) + 1e-5)
    return tokenizer_of(folder, _MAX_TOKENS), standard


def _network(op: Graph, weights: Mapping[str, Floats], words: Floats) -> str:
    """From a column of tokens for each text, to a row of logits and then the vector."""

    def dense(x: str, name: str) -> str:
        return op("Add", op("MatMul", x, weights[f"{name}.weight"].T), weights[f"{name}.bias"])

    def gates(name: str) -> Floats:
        both = (np.split(weights[f"lstm.{name}_l0{direction}"], 4) for direction in ("", "_reverse"))
        return np.stack([np.concatenate([parts[gate] for gate in _GATES]) for parts in both])

    features, meanings = (op("Gather", table, "tokens") for table in _tables(weights, words))
    recurrent, biases = gates("weight_hh"), np.hstack([gates("bias_ih"), gates("bias_hh")])
    shape = {"hidden_size": recurrent.shape[2], "direction": "bidirectional"}
    states = op("LSTM", features, gates("weight_ih"), recurrent, biases, **shape)
    states = op("Reshape", op("Transpose", states, perm=[0, 2, 1, 3]), [0, 0, -1])
    shares = op("Softmax", dense(states, "attention"), axis=0)
    bag = op("LpNormalization", op("ReduceSum", op("Mul", meanings, shares), [0], keepdims=0))
    pooled = [op(how, states, [0], keepdims=0) for how in ("ReduceMean", "ReduceMax")]
    hidden = op("Gelu", dense(op("Concat", *pooled, op("Mul", bag, np.float32(6)), axis=1), "hidden"))
    vector = op("LpNormalization", op("Add", bag, op("Div", dense(hidden, "context"), np.float32(10))))
    return op("Concat", dense(hidden, "logits"), vector, axis=1)


def _tables(weights: Mapping[str, Floats], words: Floats) -> tuple[Floats, Floats]:
    """What depends on a token alone is worked out once: what the LSTM reads of it, and its meaning."""

    def dense(x: Floats, name: str) -> Floats:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    wide = np.hstack([words, dense(words, "widen").clip(min=0)])
    return dense(wide, "features"), dense(wide, "meaning")
