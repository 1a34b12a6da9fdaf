"""All that is known of one product, and the few lines of it that bear on a sentence."""

from dataclasses import dataclass

import numpy as np

from descgen.check.parts import Part, parts_of
from descgen.extract.pool import PooledSentence
from descgen.languages import Language
from descgen.models.embed import Vectors
from descgen.models.entail import premise_of
from descgen.points.closest import Closest, can_support
from descgen.points.retrieve import Index, best_of_each
from descgen.product_data import Line, ProductData

_SENTENCES_PER_PART = 4
_SENTENCES_PER_PREMISE = 10
_PREMISE_CHARACTERS = 1000
_LINES_PER_PREMISE = 2
_RELATED_LINE = 0.35
# Support is looked for in complaints last.
_COMPLAINT_PENALTY = 0.08


@dataclass(frozen=True)
class Found:
    """What bears on a sentence. The arrays have a row for each part, and a last one for the whole."""

    sentence: str
    parts: list[Part]
    of_pool: Vectors
    of_lines: Vectors


@dataclass(frozen=True)
class Premise:
    text: str
    sentences: list[PooledSentence]
    lines: list[Line]


class Evidence:
    def __init__(self, product: ProductData, closest: Closest, language: Language) -> None:
        self.name, self.lines, self.language = product.name, product.lines(language), language
        self.vouching = [Line(self.name), *(line for line in self.lines if line.vouches)]
        self.pool, self._pool_index = closest.pool, closest.index
        texts = [line.text for line in self.lines]
        self._line_index = Index(texts, closest.encoder.encode(texts), closest.encoder, language)
        self.supporting = np.array([can_support(sentence) for sentence in self.pool], bool)
        self._penalties = np.array(
            [_COMPLAINT_PENALTY * (s.kind == "complaint") for s in self.pool], np.float32
        )

    def find(self, sentence: str, *, in_parts: bool = True) -> Found:
        parts = parts_of(sentence, self.language) if in_parts else [Part(sentence, sentence)]
        queries = [*parts, Part(sentence, sentence)]
        return Found(
            sentence, parts, self._pool_index.relevance(queries), self._line_index.relevance(queries)
        )

    def premise(self, found: Found, part: int | None = None) -> Premise:
        """For one part, or for the whole sentence."""
        rows = slice(None) if part is None else slice(part, part + 1)
        lines = [line for line in self.related_lines(found, part) if line.vouches][:_LINES_PER_PREMISE]
        each = _SENTENCES_PER_PART + (part is None and len(found.parts) == 1)
        sentences: list[PooledSentence] = []
        room = _PREMISE_CHARACTERS - sum(len(line.text) for line in lines) // 2
        relevance = np.where(self.supporting, found.of_pool[rows] - self._penalties, -np.inf)
        for index in best_of_each(relevance, each, _SENTENCES_PER_PREMISE):
            sentence = self.pool[index]
            if (
                self.supporting[index]
                and len(sentence.text) <= room
                and not any(sentence.text in s.text or s.text in sentence.text for s in sentences)
            ):
                sentences.append(sentence)
                room -= len(sentence.text)
        texts = [*(line.text for line in lines), *(sentence.text for sentence in sentences)]
        return Premise(premise_of(self.name, texts), sentences, lines)

    def related_lines(self, found: Found, part: int | None = None) -> list[Line]:
        relevance = found.of_lines.max(axis=0) if part is None else found.of_lines[part]
        ranked = np.argsort(-relevance, kind="stable")
        return [self.lines[index] for index in ranked if relevance[index] >= _RELATED_LINE]
