"""BERT encoders in eight bits on the CPU, through ONNX Runtime and without torch."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from descgen.bert.graph import Floats, session_of
from descgen.hardware import limit_threads, threads

# More would push a layer's activations out of a core's cache.
_TOKENS_PER_RUN = 384
_SAMPLE = "The lid locks with one hand. I love it, but my first one broke after 2 weeks! Chegou muito rápido."
_PLAIN = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}


class Bert:
    """A text's result does not depend on the texts beside it, since nothing is padded or scaled by batch."""

    def __init__(self, folder: Path, max_tokens: int, changes: Mapping[str, Floats] | None = None) -> None:
        """`changes` are added to the weights of the same names."""
        limit_threads()
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_tokens)
        try:
            stored = load_file(folder / "model.safetensors")
        except SafetensorError as error:
            raise ValueError(error) from error
        weights = {n.removeprefix("bert."): w.astype(np.float32, copy=False) for n, w in stored.items()}
        for name, change in (changes or {}).items():
            weights[name] = weights[name] + change
        self._words = weights["embeddings.word_embeddings.weight"]
        self._positions = (
            weights["embeddings.position_embeddings.weight"]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )
        sample = self._embedded([self._tokenizer.encode(_SAMPLE).ids])
        self._session = session_of(weights, json_in(folder, "config.json"), sample)

    def means(self, texts: Sequence[str]) -> Floats:
        """For each text, the mean of its tokens' last states."""
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        means = np.empty((len(tokens), self._words.shape[1]), np.float32)

        def run(batch: list[int]) -> None:
            embedded = self._embedded([tokens[index] for index in batch])
            means[batch] = self._session.run(None, {"embedded": embedded})[0].mean(axis=1)

        # A batch for each core: sharing one batch's small operations would leave the cores waiting.
        with ThreadPoolExecutor(threads(), "bert") as cores:
            list(cores.map(run, _of_equal_length(tokens)))
        return means

    def _embedded(self, tokens: list[list[int]]) -> Floats:
        return self._words[np.array(tokens)] + self._positions[: len(tokens[0])]


def is_plain_bert(folder: Path) -> bool:
    config = {"position_embedding_type": "absolute"} | json_in(folder, "config.json")
    has_files = all((folder / name).is_file() for name in ("tokenizer.json", "model.safetensors"))
    # numpy has no bfloat16.
    readable = "bfloat16" not in {config.get("dtype"), config.get("torch_dtype")}
    return has_files and readable and all(config.get(name) == value for name, value in _PLAIN.items())


def json_in(folder: Path, name: str) -> Any:
    """Empty if there is no such file."""
    return json.loads((folder / name).read_bytes()) if (folder / name).is_file() else {}


def _of_equal_length(tokens: Sequence[Sequence[int]]) -> list[list[int]]:
    """Batches of indexes, the largest first, so that the cores finish together."""
    by_length: dict[int, list[int]] = defaultdict(list)
    for index, row in enumerate(tokens):
        by_length[len(row)].append(index)
    batches = []
    for length, indexes in by_length.items():
        runs = min(len(indexes), -(-len(indexes) * length // _TOKENS_PER_RUN))
        batches += [indexes[start::runs] for start in range(runs)]
    return sorted(batches, key=lambda batch: -len(batch) * len(tokens[batch[0]]))
