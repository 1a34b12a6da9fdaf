"""Finding what bears on a statement, by meaning and by words together."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from bm25s import BM25

from descgen.languages import Language
from descgen.models.embed import Encoder, Vectors
from descgen.text.split import stems_of

# What the best match in words adds to a cosine.
_WORD_WEIGHT = 0.3


class Index:
    def __init__(self, texts: Sequence[str], vectors: Vectors, encoder: Encoder, language: Language) -> None:
        self._texts, self._vectors, self._encoder, self._language = texts, vectors, encoder, language

    def relevance(self, parts: Sequence[tuple[str, str]]) -> Vectors:
        """A row for each part of a claim, as its words and its statement, and a column for each text."""
        if not len(self._vectors):
            return np.zeros((len(parts), 0), np.float32)
        # The subject tells which part of the product is meant, but alone it would match every sentence.
        queries = self._encoder.encode([text for part in parts for text in part])
        relevance: Vectors = queries.reshape(len(parts), 2, -1).mean(axis=1) @ self._vectors.T
        for row, (words, _) in zip(relevance, parts, strict=True):
            if (stems := stems_of(words, self._language)) and (scores := self._bm25.get_scores(stems)).any():
                row += _WORD_WEIGHT * scores / scores.max()
        return relevance

    @cached_property
    def _bm25(self) -> BM25:
        index = BM25()
        # A text of stop words alone needs some term.
        index.index([stems_of(text, self._language) or ["-"] for text in self._texts], show_progress=False)
        return index


def best_of_each(relevance: Vectors, each: int, most: int) -> list[int]:
    """Columns: every row's best, then every row's second best, and so on."""
    ranked = np.argsort(-relevance, axis=1, kind="stable")[:, :each]
    return list(dict.fromkeys(ranked.T.ravel().tolist()))[:most]
