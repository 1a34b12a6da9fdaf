"""Sentence vectors."""

import threading
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from descgen.models import folder_of, loading

Vectors = NDArray[np.float32]


class Encoder:
    """A sentence-transformers model, from the hub or a folder."""

    def __init__(self, model: str) -> None:
        from sentence_transformers import SentenceTransformer

        self._tokenizer_lock = threading.Lock()
        with loading(model):
            self._model = SentenceTransformer(str(folder_of(model)), model_kwargs={"use_safetensors": True})

    def encode(self, sentences: Sequence[str]) -> Vectors:
        """One row of length 1 for each sentence."""
        if not sentences:
            return np.empty((0, 0), np.float32)
        with self._tokenizer_lock:
            vectors = self._model.encode(
                list(sentences), batch_size=64, normalize_embeddings=True, show_progress_bar=False
            )
        return np.asarray(vectors, dtype=np.float32)


@cache
def load_encoder(model: str) -> Encoder:
    return Encoder(model)
