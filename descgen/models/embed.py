"""Sentence vectors."""

import threading
from collections.abc import Callable, Collection, Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from descgen.models.hardware import gpu_has_room, limit_threads
from descgen.models.hub import folder_of, loading
from descgen.settings import Settings

Vectors = NDArray[np.float32]
NO_VECTOR: Vectors = np.empty(0, np.float32)
_Run = Callable[[Sequence[str]], Vectors]


class Encoder(Protocol):
    def encode(self, sentences: Sequence[str]) -> Vectors:
        """One row of length 1 for each sentence."""


class PretrainedEncoder:
    """A sentence-transformers model, from the hub or a folder."""

    def __init__(self, model: str) -> None:
        with loading(model):
            folder = folder_of(model)
            on_gpu = gpu_has_room()
            self._run = (None if on_gpu else _in_eight_bits(folder)) or _in_torch(folder, on_gpu)

    def encode(self, sentences: Sequence[str]) -> Vectors:
        if not sentences:
            return np.empty((0, 0), np.float32)
        vectors = self._run(sentences)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


@cache
def load_encoder(model: str) -> Encoder:
    return PretrainedEncoder(model)


def load_encoder_for(languages: Collection[str], settings: Settings) -> Encoder:
    """The one for a pool in those languages."""
    from descgen.models.skim import load_skimmer

    if set(languages) == {"en"}:
        return load_skimmer(settings.encoder)
    return load_encoder(settings.multilingual_encoder)


def _in_eight_bits(folder: Path) -> _Run | None:
    """`None` unless the model is the mean of a BERT's token vectors, as the multilingual one is."""
    from descgen.models.int8.checkpoint import json_in
    from descgen.models.int8.encoder import Int8Encoder, is_supported

    modules = {module["type"].rpartition(".")[2] for module in json_in(folder, "modules.json")}
    pooling = json_in(folder, "1_Pooling/config.json")
    modes = [name for name, is_on in pooling.items() if name.startswith("pooling_mode") and is_on]
    max_tokens = json_in(folder, "sentence_bert_config.json").get("max_seq_length")
    is_mean = modules - {"Normalize"} == {"Transformer", "Pooling"} and modes == ["pooling_mode_mean_tokens"]
    return Int8Encoder(folder, max_tokens).means if is_mean and max_tokens and is_supported(folder) else None


def _in_torch(folder: Path, on_gpu: bool) -> _Run:
    from sentence_transformers import SentenceTransformer

    limit_threads()
    model = SentenceTransformer(
        str(folder), device="cuda" if on_gpu else "cpu", model_kwargs={"use_safetensors": True}
    )
    tokenizer_lock = threading.Lock()

    def run(sentences: Sequence[str]) -> Vectors:
        with tokenizer_lock:
            vectors = model.encode(list(sentences), batch_size=64, show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float32)

    return run
