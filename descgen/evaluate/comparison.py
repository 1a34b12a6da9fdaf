"""The published comparison, of six systems on the same products."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from statistics import fmean, median

from descgen.evaluate.identity import method_id
from descgen.evaluate.judge import CONSISTENT_CHANCE, Judge, Pair
from descgen.evaluate.measures import Measures, Rouge, measure
from descgen.evaluate.share import Share, share_of
from descgen.evaluate.systems import SYSTEMS, Described, Text, comparison_models
from descgen.evaluate.workspace import Workspace


@dataclass(frozen=True)
class AsPublished:
    """What Gutierrez (2024) reports for the published method, on other products and with other models."""

    rouge1: Rouge = Rouge(0.72, 0.35, 0.47)  # noqa: RUF009 - frozen
    consistent_sentences: float = 0.918
    consistent_descriptions: float = 0.652


@dataclass(frozen=True)
class JudgedSentence:
    text: str
    chance: float
    consistent: bool


@dataclass(frozen=True)
class JudgedText:
    sentences: list[JudgedSentence]
    measures: Measures | None
    missing: str | None


@dataclass(frozen=True)
class JudgedProduct:
    product_id: str
    shop: str | None
    name: str
    texts: dict[str, JudgedText]


@dataclass(frozen=True)
class SystemFigures:
    """Over the products for which the system has a text."""

    texts: int
    missing: dict[str, int]
    """How often each reason kept it from one."""
    rouge1: Rouge | None
    rouge2: Rouge | None
    consistent_sentences: Share | None
    consistent_descriptions: Share | None
    coverage: float | None
    redundancy: float | None
    median_words: float | None
    most_words: int | None
    median_sentences: float | None


@dataclass(frozen=True)
class Comparison:
    writer: str
    judge: str
    systems: dict[str, SystemFigures]
    as_published: AsPublished
    products: list[JudgedProduct]


def compare(described: Sequence[Described], judge: Judge, workspace: Workspace) -> Comparison:
    settings = workspace.settings
    cache = workspace.cache("measures", dict[str, Measures], method_id(settings, comparison_models(settings)))
    measured = [
        cache.get_or(product, partial(measure, product, settings))
        for product in workspace.each("Measuring descriptions", described)
    ]
    chances = judge.chances(
        pair
        for product, of_product in zip(described, measured, strict=True)
        for system, measures in of_product.items()
        for pair in zip(measures.premises, product.texts[system].sentences, strict=True)
    )
    products = [
        JudgedProduct(
            *(product.product_id, product.shop, product.name),
            {system: _judged(product.texts[system], of_product.get(system), chances) for system in SYSTEMS},
        )
        for product, of_product in zip(described, measured, strict=True)
    ]
    systems = {system: _figures([product.texts[system] for product in products]) for system in SYSTEMS}
    local = settings.local_model or f"the composer, and {settings.chat_model} for the yardsticks"
    writer = {"local": local, "openai": settings.llm_model}.get(settings.writer)
    return Comparison(writer or settings.writer, judge.name, systems, AsPublished(), products)


def _judged(text: Text, measures: Measures | None, chances: dict[Pair, float]) -> JudgedText:
    sentences = []
    for sentence, premise in zip(text.sentences, measures.premises if measures else [], strict=True):
        chance = chances[premise, sentence]
        sentences.append(JudgedSentence(sentence, chance, chance >= CONSISTENT_CHANCE))
    return JudgedText(sentences, measures, text.missing)


def _figures(texts: Sequence[JudgedText]) -> SystemFigures:
    written = [text.sentences for text in texts if text.sentences]
    measures = [text.measures for text in texts if text.measures]
    return SystemFigures(
        texts=len(written),
        missing=dict(Counter(text.missing for text in texts if text.missing)),
        rouge1=_mean_rouge([m.rouge1 for m in measures]),
        rouge2=_mean_rouge([m.rouge2 for m in measures]),
        consistent_sentences=share_of(s.consistent for sentences in written for s in sentences),
        consistent_descriptions=share_of(all(s.consistent for s in sentences) for sentences in written),
        coverage=_mean(m.coverage for m in measures),
        redundancy=_mean(m.redundancy for m in measures),
        median_words=median(m.words for m in measures) if measures else None,
        most_words=max((m.words for m in measures), default=None),
        median_sentences=median(map(len, written)) if written else None,
    )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _mean_rouge(scores: Sequence[Rouge]) -> Rouge | None:
    return Rouge(*map(fmean, zip(*map(astuple, scores), strict=True))) if scores else None
