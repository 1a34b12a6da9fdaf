"""All that is measured of a product's texts, but for the judge's verdict."""

from dataclasses import dataclass

import numpy as np
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import DefaultTokenizer

from descgen.evaluate.coverage import coverage
from descgen.evaluate.premises import Premises
from descgen.evaluate.systems import Described
from descgen.methods import PUBLISHED_ENCODER
from descgen.models.embed import Vectors, load_encoder, load_encoder_for
from descgen.settings import Settings

# Without a tokenizer of its own, the scorer logs and so sets up the root logger.
_SCORER = RougeScorer(["rouge1", "rouge2"], tokenizer=DefaultTokenizer(use_stemmer=False))


@dataclass(frozen=True)
class Rouge:
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Measures:
    rouge1: Rouge
    rouge2: Rouge
    coverage: float | None
    redundancy: float | None
    words: int
    premises: list[str]
    """One for each sentence."""


def measure(product: Described, settings: Settings) -> dict[str, Measures]:
    """For each system that has a text."""
    texts = {system: text for system, text in product.texts.items() if text.sentences}
    encoder = load_encoder(PUBLISHED_ENCODER)  # not the checker's, whose choice of evidence would flatter it
    # Either prompt alone would favour the system that wrote from it.
    premises = Premises(
        product.name, [*product.selections["default"], *product.selections["published"]], encoder
    )
    covered = coverage(
        [t.sentences for t in texts.values()], product.aspects, load_encoder_for(["en"], settings)
    )
    measures = {}
    for (system, text), share in zip(texts.items(), covered, strict=True):
        vectors = encoder.encode(text.sentences)
        scores = _SCORER.score(_prompt_content(product, system), text.paragraph)
        measures[system] = Measures(
            *(Rouge(*scores["rouge1"]), Rouge(*scores["rouge2"]), share, _redundancy(vectors)),
            len(text.paragraph.split()),
            [premises.of(sentence, vector) for sentence, vector in zip(text.sentences, vectors, strict=True)],
        )
    return measures


def _prompt_content(product: Described, system: str) -> str:
    """A system that is given no sentences is held against the published method's."""
    if system in {"default", "extractive"}:
        return "\n".join(filter(None, [product.title, product.category, *product.selections["default"]]))
    return "\n".join([product.title or product.category or "", *product.selections["published"]])


def _redundancy(vectors: Vectors) -> float | None:
    similarity = vectors @ vectors.T
    to_an_earlier = [similarity[index, :index].max() for index in range(1, len(vectors))]
    return float(np.mean(to_an_earlier)) if to_an_earlier else None
