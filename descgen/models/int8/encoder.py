"""Texts through an encoder, to their tokens' last states or the mean of those."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from descgen.models.adapters import Adapter
from descgen.models.hardware import limit_threads, threads
from descgen.models.int8.batches import in_batches, of_equal_length, tokenizer_of
from descgen.models.int8.bert import Bert
from descgen.models.int8.checkpoint import Checkpoint, json_in
from descgen.models.int8.deberta import Deberta
from descgen.models.int8.graph import Floats

Text = str | tuple[str, str]

# More would push a layer's activations out of a core's cache.
_TOKENS_PER_RUN = 384


class Tokens(NamedTuple):
    text: str
    places: list[tuple[int, int]]
    """Each token's characters in the text. Those of the first and the last token are empty."""
    states: Floats


class Int8Encoder:
    """A text's result does not depend on the texts beside it, since nothing is padded or scaled by batch."""

    def __init__(self, folder: Path, max_tokens: int, adapter: Adapter | None = None) -> None:
        """For a folder that `is_supported`."""
        limit_threads()
        self._tokenizer = tokenizer_of(folder, max_tokens)
        weights = Checkpoint(folder, adapter)
        self._features: int = weights.config["hidden_size"]
        self._model = Bert(weights, self._tokenizer) if Bert.fits(weights.config) else Deberta(weights)
        self._at_once = 1 if self._model.shares_cores else threads()

    def means(self, texts: Sequence[Text]) -> Floats:
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        return in_batches(
            lambda batch: self._model.states(batch).mean(axis=1),
            tokens,
            self._features,
            _TOKENS_PER_RUN,
            self._at_once,
        )

    def tokens(self, texts: Sequence[str]) -> list[Tokens]:
        encodings = self._tokenizer.encode_batch(list(texts))
        ids = [encoding.ids for encoding in encodings]
        batches = of_equal_length(ids, _TOKENS_PER_RUN)
        with ThreadPoolExecutor(self._at_once, "encoder") as cores:
            runs = cores.map(lambda batch: self._model.states(np.array([ids[n] for n in batch])), batches)
            states = {
                n: rows
                for batch, run in zip(batches, runs, strict=True)
                for n, rows in zip(batch, run, strict=True)
            }
        return [Tokens(texts[n], encoding.offsets, states[n]) for n, encoding in enumerate(encodings)]


def is_supported(folder: Path) -> bool:
    config = json_in(folder, "config.json")
    has_files = all((folder / name).is_file() for name in ("tokenizer.json", "model.safetensors"))
    return has_files and (Bert.fits(config) or Deberta.fits(config))
