"""A pooled sentence as a row, and back."""

from datetime import datetime
from typing import Any

import numpy as np
from sqlalchemy import Row

from descgen.extract.pool import Mention, PooledSentence, Reading
from descgen.models.embed import Vectors

_VECTOR = np.dtype("<f2")
_AS_THEY_ARE = (
    *("review_id", "text", "kind", "language", "score", "quotable", "original"),
    *("section", "rating", "alarm"),
)


def row_of(
    sentence: PooledSentence, product: int, written_at: datetime | None, position: int
) -> dict[str, Any]:
    """Of a sentence that is not read yet."""
    return {name: getattr(sentence, name) for name in _AS_THEY_ARE} | {
        "product": product,
        "fingerprint": sentence.fingerprint,
        "position": position,
        "vector": _packed(sentence.vector),
        "written_at": written_at,
    }


def reading_columns(reading: Reading) -> dict[str, Any]:
    return {
        "reading": {"void": reading.void, "mentions": [[m.start, m.end, m.side] for m in reading.mentions]},
        "mention_vectors": b"".join(_packed(mention.vector) for mention in reading.mentions),
    }


def sentence_of(row: Row[Any]) -> PooledSentence:
    fields = {name: getattr(row, name) for name in _AS_THEY_ARE}
    return PooledSentence(**fields, vector=_unpacked(row.vector), reading=_reading_of(row))


def _reading_of(row: Row[Any]) -> Reading | None:
    if row.reading is None:
        return None
    spans = row.reading["mentions"]
    vectors = np.split(_unpacked(row.mention_vectors), len(spans)) if spans else []
    mentions = (Mention(start, end, side, v) for (start, end, side), v in zip(spans, vectors, strict=True))
    return Reading(row.reading["void"], tuple(mentions))


def _packed(vector: Vectors) -> bytes:
    return vector.astype(_VECTOR).tobytes()


def _unpacked(stored: bytes) -> Vectors:
    return np.frombuffer(stored, _VECTOR).astype(np.float32)
