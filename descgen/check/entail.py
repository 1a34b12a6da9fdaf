"""Whether a premise bears a statement out, says nothing of it, or speaks against it."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from descgen.models import WEIGHTS, has_bfloat16_units
from descgen.settings import Settings

if TYPE_CHECKING:
    from descgen.tuned import TunedModel


class Stance(NamedTuple):
    supports: float
    neutral: float
    disputes: float


def premise_of(name: str, texts: Iterable[str]) -> str:
    """Reviews seldom name their subject, so the product's name comes first."""
    return " | ".join([f"[{name}]", *texts])


class Entailment:
    def __init__(self, model: "TunedModel") -> None:
        self._model = model

    def stances(self, pairs: Sequence[tuple[str, str]]) -> list[Stance]:
        """For each premise and statement."""
        return [Stance(*row) for row in self._model.logits(pairs).softmax(1).tolist()]


def weights_for(language: str) -> Path:
    return WEIGHTS / f"entailment-{'en' if language == 'en' else 'multilingual'}.safetensors"


def load_entailment(language: str, settings: Settings) -> Entailment:
    """The model for any language but English reads English too."""
    return _loaded(weights_for(language), settings.entailment_model_for(language))


@cache
def _loaded(weights: Path, base: str) -> Entailment:
    import torch

    from descgen.tuned import TunedModel

    dtype = torch.bfloat16 if has_bfloat16_units() else torch.float32
    return Entailment(TunedModel.load(weights, base).ready(dtype))
