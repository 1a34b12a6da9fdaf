"""Training the sentence classifier."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import torch
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from descgen.errors import InputError
from descgen.extract.classify import LABELS, POLARITIES, USABLE_SCORE, Classifier, weights_name
from descgen.languages import LANGUAGES, detect
from descgen.models.hub import WEIGHTS
from descgen.models.tuned import TunedModel
from descgen.settings import Settings
from descgen.text.split import fingerprint
from descgen.train.labels import LabelledSentence
from descgen.train.loop import Example, Schedule, fit

LEAST_OF_EACH_KIND = 25
_HELD_OUT_PERCENT = 15
_ADAPTER = {"r": 48, "lora_alpha": 96, "target_modules": r"encoder\..*\.(query|key|value|dense)"}
FROM_SCRATCH = Schedule(epochs=3, learning_rate=6e-4, tokens_per_batch=768)
_FROM_SHIPPED = Schedule(epochs=2, learning_rate=2e-4, tokens_per_batch=384)


@dataclass(frozen=True)
class Figures:
    auc: float
    precision: float
    recall: float


@dataclass(frozen=True)
class Trained:
    language: str
    trained_on: int
    held_out: int
    shipped: Figures
    """On the held-out sentences, as is `new`."""
    new: Figures


def untrained(language: str, settings: Settings) -> TunedModel:
    torch.manual_seed(0)
    return TunedModel(settings.encoder_for(language), len(LABELS) + len(POLARITIES), 96, _ADAPTER)


def fit_classifier(
    model: TunedModel,
    sentences: Sequence[LabelledSentence],
    schedule: Schedule,
    on_step: Callable[[int, int], None],
) -> None:
    examples = [
        Example(
            s.text, [*(label in s.labels for label in LABELS), *(s.polarity in {p, None} for p in POLARITIES)]
        )
        for s in sentences
    ]
    fit(model, examples, [len(LABELS), len(POLARITIES)], schedule, on_step)


def measure(classifier: Classifier, sentences: Sequence[LabelledSentence]) -> Figures:
    usable = [sentence.usable for sentence in sentences]
    scores = [verdict.score for verdict in classifier.classify([sentence.text for sentence in sentences])]
    precision, recall, *_ = precision_recall_fscore_support(
        usable, [score >= USABLE_SCORE for score in scores], average="binary", zero_division=0
    )
    return Figures(float(roc_auc_score(usable, scores)), float(precision), float(recall))


def by_language(sentences: Sequence[LabelledSentence]) -> dict[str, list[LabelledSentence]]:
    """A repeated sentence keeps its last label, so that none is both learnt and held out."""
    groups: dict[str, dict[str, LabelledSentence]] = defaultdict(dict)
    for sentence in sentences:
        groups[sentence.language or detect(sentence.text)][fingerprint(sentence.text)] = sentence
    return {language: list(group.values()) for language, group in groups.items()}


def shortfall(language: str, sentences: Sequence[LabelledSentence]) -> str | None:
    """Why these sentences can train no classifier, if they cannot."""
    if language not in LANGUAGES:
        return "the language is not supported"
    usable = sum(sentence.usable for sentence in sentences)
    if min(usable, len(sentences) - usable) < LEAST_OF_EACH_KIND:
        return f"{usable} usable and {len(sentences) - usable} not; {LEAST_OF_EACH_KIND} of each are needed"
    return None


def train_classifier(
    language: str,
    sentences: Sequence[LabelledSentence],
    folder: Path,
    settings: Settings,
    progress: Callable[[str, int, int], None],
    epochs: int | None = None,
) -> Trained:
    """Goes on from the shipped weights, so that a few hundred labels are enough."""
    if reason := shortfall(language, sentences):
        raise InputError(f"cannot train for {language}: {reason}")
    training, held_out = _split(sentences)
    model = TunedModel.load(WEIGHTS / weights_name(language), settings.encoder_for(language))
    shipped = measure(Classifier(model.logits), held_out)
    schedule = replace(_FROM_SHIPPED, epochs=epochs or _FROM_SHIPPED.epochs)
    fit_classifier(
        model, _with_polarity(model, training), schedule, partial(progress, f"Training {language}")
    )
    with tempfile.TemporaryDirectory(dir=folder) as scratch:  # a worker must never read half a file
        model.save(written := Path(scratch, weights_name(language)))
        written.chmod(0o644)
        written.replace(folder / written.name)
    return Trained(
        language, len(training), len(held_out), shipped, measure(Classifier(model.logits), held_out)
    )


def _split(sentences: Sequence[LabelledSentence]) -> tuple[list[LabelledSentence], list[LabelledSentence]]:
    """By product where there are enough of them, since one product's sentences resemble each other."""
    by_product = [int(fingerprint(s.product_id or s.text), 16) % 100 < _HELD_OUT_PERCENT for s in sentences]
    kinds = {(held, sentence.usable) for held, sentence in zip(by_product, sentences, strict=True)}
    if len(kinds) == 4 and sum(by_product) <= len(sentences) / 3:
        held = {sentence for sentence, out in zip(sentences, by_product, strict=True) if out}
    else:
        held = set(
            sorted(sentences, key=lambda s: (s.usable, fingerprint(s.text)))[:: 100 // _HELD_OUT_PERCENT]
        )
    return [s for s in sentences if s not in held], [s for s in sentences if s in held]


def _with_polarity(model: TunedModel, sentences: Sequence[LabelledSentence]) -> list[LabelledSentence]:
    """The check rests on polarity, which the model would forget if no label kept it up."""
    known = model.logits([sentence.text for sentence in sentences])[:, len(LABELS) :].argmax(1).tolist()
    return [replace(s, polarity=s.polarity or POLARITIES[n]) for s, n in zip(sentences, known, strict=True)]
