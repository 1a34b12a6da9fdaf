"""Whether a sentence is fit for a description, why not, and what it thinks of the product."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from descgen.errors import ModelError
from descgen.languages import LANGUAGES
from descgen.logits import Logits, load_logits, softmax
from descgen.models import WEIGHTS
from descgen.settings import Settings

USABLE_LABELS = ("quotable", "fact")
OBJECTIONS = ("negative", "listing", "doubt", "subjective", "missing_context", "other")
LABELS = (*USABLE_LABELS, *OBJECTIONS)
POLARITIES = ("positive", "neutral", "negative", "mixed")
USABLE_SCORE = 0.5


@dataclass(frozen=True)
class Verdict:
    """The numbers are probabilities."""

    score: float
    objection: str
    """The likeliest reason against the sentence."""
    quotable: float = 0.0
    positive: float = 0.0
    negative: float = 0.0
    mixed: float = 0.0

    @property
    def complaint(self) -> float:
        """That the sentence holds one, whatever else it says."""
        return self.negative + self.mixed

    @property
    def polarity(self) -> float:
        return self.positive - self.negative - self.mixed / 2


class Classifier:
    def __init__(self, logits: Logits) -> None:
        self._logits = logits

    def classify(self, sentences: Sequence[str]) -> list[Verdict]:
        labels, polarities = np.hsplit(np.asarray(self._logits(sentences)), [len(LABELS)])
        verdicts = []
        for row, polarity in zip(softmax(labels).tolist(), softmax(polarities).tolist(), strict=True):
            chances = dict(zip(LABELS, row, strict=True))
            positive, _, negative, mixed = polarity
            score, objection = chances["quotable"] + chances["fact"], max(OBJECTIONS, key=chances.__getitem__)
            verdicts.append(
                Verdict(min(score, 1.0), objection, chances["quotable"], positive, negative, mixed)
            )
        return verdicts


def weights_name(language: str) -> str:
    return f"classifier-{language}.safetensors"


def weights_for(language: str, settings: Settings) -> Path:
    """A platform's own classifier for the languages that it trained, and the shipped one for the others."""
    if not (folder := settings.classifier):
        return WEIGHTS / weights_name(language)
    if not any((folder / weights_name(code)).is_file() for code in LANGUAGES):
        raise ModelError(f"DESCGEN_CLASSIFIER: {folder} holds no classifier; `descgen train` makes one")
    return (folder if (folder / weights_name(language)).is_file() else WEIGHTS) / weights_name(language)


def load_classifier(language: str, settings: Settings) -> Classifier:
    return _loaded(weights_for(language, settings), settings.encoder_for(language))


@cache
def _loaded(weights: Path, base: str) -> Classifier:
    return Classifier(load_logits(weights, base))
