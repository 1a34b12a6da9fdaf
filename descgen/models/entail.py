"""Whether a premise bears a statement out, says nothing of it, or speaks against it."""

import hashlib
import json
import threading
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache

from descgen.models.hub import WEIGHTS
from descgen.models.logits import Logits, load_logits, softmax
from descgen.settings import Settings

# About 30 MB, and the checks of a few hundred products.
_REMEMBERED_PAIRS = 100_000


class Stance(NamedTuple):
    supports: float
    neutral: float
    disputes: float


def premise_of(name: str, texts: Iterable[str]) -> str:
    """Reviews seldom name their subject, so the product's name comes first."""
    return " | ".join([f"[{name}]", *texts])


class Entailment:
    """A re-check or a new draft asks mostly what the last one did, so answers are kept, but no text."""

    def __init__(self, logits: Logits) -> None:
        self._logits = logits
        self._answers: LRUCache[bytes, Stance] = LRUCache(_REMEMBERED_PAIRS)
        self._lock = threading.Lock()

    def stances(self, pairs: Sequence[tuple[str, str]]) -> list[Stance]:
        """For each premise and statement."""
        keys = {pair: hashlib.blake2b(json.dumps(pair).encode(), digest_size=16).digest() for pair in pairs}
        with self._lock:
            found = {pair: self._answers[key] for pair, key in keys.items() if key in self._answers}
        if new := [pair for pair in keys if pair not in found]:
            found |= zip(new, map(Stance._make, softmax(self._logits(new)).tolist()), strict=True)
            with self._lock:
                self._answers.update({keys[pair]: found[pair] for pair in new})
        return [found[pair] for pair in pairs]


def weights_for(language: str) -> Path:
    return WEIGHTS / f"entailment-{'en' if language == 'en' else 'multilingual'}.safetensors"


def load_entailment(language: str, settings: Settings) -> Entailment:
    """The model for any language but English reads English too."""
    return _loaded(weights_for(language), settings.entailment_model_for(language))


@cache
def _loaded(weights: Path, base: str) -> Entailment:
    return Entailment(load_logits(weights, base))
