"""Texts through an encoder, to the mean of their tokens' last states."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from descgen.hardware import limit_threads, threads
from descgen.int8.bert import Bert
from descgen.int8.checkpoint import Checkpoint, json_in
from descgen.int8.deberta import Deberta
from descgen.int8.graph import Floats

Text = str | tuple[str, str]

# More would push a layer's activations out of a core's cache.
_TOKENS_PER_RUN = 384


class Int8Encoder:
    """A text's result does not depend on the texts beside it, since nothing is padded or scaled by batch."""

    def __init__(self, folder: Path, max_tokens: int, changes: Mapping[str, Floats] | None = None) -> None:
        """For a folder that `is_supported`. `changes` are added to the weights of the same names."""
        limit_threads()
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_tokens)
        weights = Checkpoint(folder, changes)
        self._features: int = weights.config["hidden_size"]
        self._model = Bert(weights, self._tokenizer) if Bert.fits(weights.config) else Deberta(weights)

    def means(self, texts: Sequence[Text]) -> Floats:
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        means = np.empty((len(tokens), self._features), np.float32)

        def run(batch: list[int]) -> None:
            means[batch] = self._model.states(np.array([tokens[index] for index in batch])).mean(axis=1)

        with ThreadPoolExecutor(1 if self._model.shares_cores else threads(), "encoder") as cores:
            list(cores.map(run, _of_equal_length(tokens)))
        return means


def is_supported(folder: Path) -> bool:
    config = json_in(folder, "config.json")
    has_files = all((folder / name).is_file() for name in ("tokenizer.json", "model.safetensors"))
    return has_files and (Bert.fits(config) or Deberta.fits(config))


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
