"""What the entailment model learns from: labelled claims, with premises as the check builds them."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from descgen.check.evidence import Evidence
from descgen.check.parts import parts_of
from descgen.extract.pool import PooledSentence
from descgen.languages import LANGUAGES
from descgen.models.embed import load_encoder_for
from descgen.models.entail import premise_of
from descgen.points.closest import Closest
from descgen.product_data import ProductData
from descgen.settings import Settings
from descgen.train.loop import Example

SUPPORTS, NEUTRAL, DISPUTES = (True, False, False), (False, True, False), (False, False, True)
_NOT_SUPPORTED = (False, True, True)


@dataclass(frozen=True)
class Point:
    """A single statement, with the indexes of every sentence for it and against it."""

    text: str
    supporting: list[int]
    disputing: list[int]
    read: list[int] | None = None
    """The sentences that were judged, if not all of the set."""


@dataclass(frozen=True)
class Compound:
    """A description's sentence, with the indexes of the sentences that it needs or comes closest to."""

    text: str
    supported: bool
    closest: list[int]
    read: list[int] | None = None


@dataclass(frozen=True)
class ClaimSet:
    title: str | None
    category: str | None
    language: str
    sentences: list[str]
    points: list[Point]
    compounds: list[Compound]


def examples_of(claims: ClaimSet, settings: Settings, chance: random.Random) -> Iterator[Example]:
    claims = _with_reading_lists(claims, settings)
    name, texts = ProductData(claims.title, claims.category).name, claims.sentences

    def premise(indexes: Sequence[int]) -> str:
        return premise_of(name, [texts[index] for index in chance.sample(indexes, len(indexes))])

    for compound in claims.compounds:
        shown = list(dict.fromkeys([*compound.closest, *(compound.read or ())]))
        shown = shown[: max(len(compound.closest), chance.randint(3, 10))]
        yield Example((premise(shown), compound.text), SUPPORTS if compound.supported else _NOT_SUPPORTED)
        parts = parts_of(compound.text, LANGUAGES[claims.language])
        if compound.supported and len(parts) > 1 and chance.random() < 0.4:
            yield Example(
                (premise(shown[: len(compound.closest) + 2]), chance.choice(parts).statement), SUPPORTS
            )
    for point in claims.points:
        silent = [index for index in point.read or () if index not in point.supporting + point.disputing]
        sides = ((point.supporting, 1, SUPPORTS), (point.disputing, 2, DISPUTES), (silent, 3, NEUTRAL))
        for indexes, most, right in sides:
            for index in chance.sample(indexes, min(most, len(indexes))):
                yield Example((texts[index], point.text), right)
        if point.supporting and chance.random() < 0.2:
            yield Example((premise([chance.choice(point.supporting), *silent[:3]]), point.text), SUPPORTS)
        elif not point.supporting and silent and chance.random() < 0.4:
            yield Example((premise(silent[:4]), point.text), _NOT_SUPPORTED)


def _with_reading_lists(claims: ClaimSet, settings: Settings) -> ClaimSet:
    """Where the whole set was judged, a claim is shown with what the check would retrieve for it."""
    if all(compound.read is not None for compound in claims.compounds):
        return claims
    encoder, texts = load_encoder_for([claims.language], settings), claims.sentences
    pool = [
        PooledSentence(str(index), text, "aside", claims.language, 0, 0, str(index), vector)
        for index, (text, vector) in enumerate(zip(texts, encoder.encode(texts), strict=True))
    ]
    language = LANGUAGES[claims.language]
    evidence = Evidence(
        ProductData(claims.title, claims.category), Closest(pool, language, settings), language
    )
    points = [
        replace(point, read=np.argsort(-evidence.find(point.text).of_pool[-1])[:8].tolist())
        for point in claims.points
    ]
    compounds = [
        replace(c, read=[int(s.review_id) for s in evidence.premise(evidence.find(c.text)).sentences])
        for c in claims.compounds
    ]
    return replace(claims, points=points, compounds=compounds)
