"""Texts through an encoder, to the mean of their tokens' last states."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from descgen.models.hardware import limit_threads, threads
from descgen.models.int8.batches import in_batches, tokenizer_of
from descgen.models.int8.bert import Bert
from descgen.models.int8.checkpoint import Checkpoint, json_in
from descgen.models.int8.deberta import Deberta
from descgen.models.int8.graph import Floats

Text = str | tuple[str, str]

# More would push a layer's activations out of a core's cache.
_TOKENS_PER_RUN = 384


class Int8Encoder:
    """A text's result does not depend on the texts beside it, since nothing is padded or scaled by batch."""

    def __init__(self, folder: Path, max_tokens: int, changes: Mapping[str, Floats] | None = None) -> None:
        """For a folder that `is_supported`. `changes` are added to the weights of the same names."""
        limit_threads()
        self._tokenizer = tokenizer_of(folder, max_tokens)
        weights = Checkpoint(folder, changes)
        self._features: int = weights.config["hidden_size"]
        self._model = Bert(weights, self._tokenizer) if Bert.fits(weights.config) else Deberta(weights)

    def means(self, texts: Sequence[Text]) -> Floats:
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        at_once = 1 if self._model.shares_cores else threads()
        return in_batches(
            lambda batch: self._model.states(batch).mean(axis=1),
            tokens,
            self._features,
            _TOKENS_PER_RUN,
            at_once,
        )


def is_supported(folder: Path) -> bool:
    config = json_in(folder, "config.json")
    has_files = all((folder / name).is_file() for name in ("tokenizer.json", "model.safetensors"))
    return has_files and (Bert.fits(config) or Deberta.fits(config))
