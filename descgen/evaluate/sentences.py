"""Both methods' first stage against labelled sentences."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sklearn.metrics import roc_auc_score

from descgen.errors import InputError
from descgen.evaluate.identity import method_id
from descgen.evaluate.share import Share, share_of
from descgen.evaluate.workspace import Workspace
from descgen.extract.extractor import Extractor
from descgen.extract.review import ReviewText
from descgen.files import OnBadRow
from descgen.methods import MethodName, models_of
from descgen.train.labels import LabelledSentence, read_labels

_BATCH = 256


@dataclass(frozen=True)
class SentenceSet:
    name: str
    sentences: list[LabelledSentence]


@dataclass(frozen=True)
class Scored:
    score: float
    reason: str | None
    language: str


@dataclass(frozen=True)
class Separation:
    """How well one method tells the usable sentences from the others."""

    auc: float | None
    precision: Share | None
    recall: Share | None
    reason: Share | None


@dataclass(frozen=True)
class SourceFigures:
    sentences: int
    usable: int
    default: Separation
    published: Separation | None


@dataclass(frozen=True)
class SentenceFigures:
    name: str
    sources: dict[str, SourceFigures]
    overall: SourceFigures


def read_sentences(path: Path, on_bad_row: OnBadRow | None = None) -> SentenceSet:
    if not (sentences := list(read_labels(path, on_bad_row))):
        raise InputError(f"{path}: no labelled sentences could be read")
    return SentenceSet(str(path), sentences)


def measure_sentences(labelled: SentenceSet, workspace: Workspace) -> SentenceFigures:
    sources: dict[str, list[LabelledSentence]] = defaultdict(list)
    for sentence in labelled.sentences:
        sources[sentence.source or "no source"].append(sentence)
    default = _scored(labelled.sentences, "default", labelled.name, workspace)
    # The published method reads English alone. In an English source, a sentence that it cannot read counts.
    english = [
        sentence
        for group in sources.values()
        if 2 * sum(default[s].language == "en" for s in group) > len(group)
        for sentence in group
    ]
    published = _scored(english, "published", labelled.name, workspace) if english else {}

    def figures(group: Sequence[LabelledSentence]) -> SourceFigures:
        applies = all(sentence in published for sentence in group)
        return SourceFigures(
            len(group),
            sum(sentence.usable for sentence in group),
            separation(group, [default[s] for s in group]),
            separation(group, [published[s] for s in group], with_reason=False) if applies else None,
        )

    by_source = {source: figures(group) for source, group in sorted(sources.items())}
    return SentenceFigures(labelled.name, by_source, figures(labelled.sentences))


def separation(
    labelled: Sequence[LabelledSentence], scored: Sequence[Scored], *, with_reason: bool = True
) -> Separation:
    pairs, usable = list(zip(labelled, scored, strict=True)), [sentence.usable for sentence in labelled]
    # A plain "no" names no reason.
    rejected = [(s, ours) for s, ours in pairs if ours.reason and not s.usable and len(s.labels) == 1]
    return Separation(
        float(roc_auc_score(usable, [ours.score for ours in scored])) if len(set(usable)) == 2 else None,
        share_of(s.usable for s, ours in pairs if ours.reason is None),
        share_of(ours.reason is None for s, ours in pairs if s.usable),
        share_of(ours.reason in s.labels for s, ours in rejected) if with_reason else None,
    )


def _scored(
    sentences: Sequence[LabelledSentence], method: MethodName, name: str, workspace: Workspace
) -> dict[LabelledSentence, Scored]:
    settings = workspace.settings
    context = method_id(settings, models_of(method, settings, checking=False))
    cache, extractor = (
        workspace.cache("sentences", list[Scored], method, context),
        Extractor(settings, method, vectors=False),
    )
    texts = [ReviewText(sentence.text, sentence.language) for sentence in sentences]
    batches = [texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)]
    scored = [
        result
        for batch in workspace.each(f"Scoring {name} by the {method} method", batches)
        for result in cache.get_or(batch, partial(_best_of_each, batch, extractor))
    ]
    return dict(zip(sentences, scored, strict=True))


def _best_of_each(texts: Sequence[ReviewText], extractor: Extractor) -> list[Scored]:
    """The splitter may cut a labelled sentence in two, and then its best piece stands for it."""
    return [
        max(
            (Scored(piece.score, piece.reason, extracted.language) for piece in extracted.sentences),
            key=lambda scored: scored.score,
            default=Scored(0.0, "too_short", extracted.language),
        )
        for extracted in extractor.extract(texts)
    ]
