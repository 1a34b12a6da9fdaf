"""A tuned model, run in the fastest way that this machine and its base allow."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from descgen.models.adapters import PROBE, Adapter, read_adapter
from descgen.models.hardware import gpu_has_room
from descgen.models.hub import folder_of, loading

if TYPE_CHECKING:
    from descgen.models.int8.encoder import Int8Encoder

Logits = Callable[[Sequence[str] | Sequence[tuple[str, str]]], ArrayLike]


def load_logits(weights: Path, base: str) -> Logits:
    from descgen.models.int8.encoder import is_supported

    with loading(base):
        folder, on_gpu = folder_of(base), gpu_has_room()
        if is_supported(folder) and not on_gpu:
            return _in_eight_bits(read_adapter(weights), base, folder)
    from descgen.models.tuned import TunedModel

    return TunedModel.load(weights, base).ready().to("cuda" if on_gpu else "cpu").logits


def softmax(logits: ArrayLike) -> NDArray[np.float64]:
    rows = np.asarray(logits, np.float64)
    odds = np.exp(rows - rows.max(axis=1, keepdims=True))
    chances: NDArray[np.float64] = odds / odds.sum(axis=1, keepdims=True)
    return chances


def tuned_encoder(adapter: Adapter, base: str, folder: Path) -> "Int8Encoder":
    """The base with the adapter folded in, in eight bits."""
    from descgen.models.int8.encoder import Int8Encoder

    adapter.require_base(base, _probe_of(folder))
    return Int8Encoder(folder, adapter.header["max_tokens"], adapter)


@cache
def _probe_of(folder: Path) -> NDArray[np.float32]:
    from descgen.models.int8.encoder import Int8Encoder

    [probe] = Int8Encoder(folder, len(PROBE)).means([PROBE])
    unit: NDArray[np.float32] = probe / np.linalg.norm(probe)
    return unit


def _in_eight_bits(adapter: Adapter, base: str, folder: Path) -> Logits:
    encoder = tuned_encoder(adapter, base, folder)
    weight, bias = adapter.head["weight"], adapter.head["bias"]
    # Not `@`, whose last digits depend on the batch, and whose threads spin while the encoder works.
    return lambda texts: np.einsum("tf,of->to", encoder.means(texts), weight) + bias
