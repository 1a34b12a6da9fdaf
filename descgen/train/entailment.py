"""Training the entailment model, on premises built just as the check builds them."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from descgen.check.entail import Stance, premise_of
from descgen.check.evidence import Evidence
from descgen.check.product_data import ProductData
from descgen.embed import load_encoder
from descgen.languages import LANGUAGES
from descgen.pool import PooledSentence
from descgen.settings import Settings
from descgen.train.loop import Example, Schedule, fit
from descgen.tuned import TunedModel

SUPPORTS, NEUTRAL, DISPUTES = (True, False, False), (False, True, False), (False, False, True)
_NOT_SUPPORTED = (False, True, True)
# The lowest four layers stay as they are, which saves a fifth of the time.
_ADAPTER = {
    "r": 16,
    "lora_alpha": 32,
    "target_modules": r"encoder\.layer\.([4-9]|1[01])\..*(query_proj|value_proj|dense)",
}
_SCHEDULES = {
    "en": Schedule(epochs=1, learning_rate=3e-4, tokens_per_batch=900, head_batches=25),
    "pt": Schedule(epochs=1, learning_rate=5e-4, tokens_per_batch=1100),
}


@dataclass(frozen=True)
class Point:
    """A single statement, with the indexes of every sentence for it and against it."""

    text: str
    supporting: list[int]
    disputing: list[int]


@dataclass(frozen=True)
class Compound:
    """A description's sentence, with the indexes of the sentences that it needs or comes closest to."""

    text: str
    supported: bool
    closest: list[int]


@dataclass(frozen=True)
class ClaimSet:
    title: str | None
    category: str | None
    language: str
    sentences: list[str]
    points: list[Point]
    compounds: list[Compound]


def examples_of(claims: ClaimSet, settings: Settings, chance: random.Random) -> Iterator[Example]:
    encoder, texts = load_encoder(settings.encoder_for(claims.language)), claims.sentences
    pool = [
        PooledSentence(str(index), text, "aside", claims.language, 0, 0, str(index), vector)
        for index, (text, vector) in enumerate(zip(texts, encoder.encode(texts), strict=True))
    ]
    evidence = Evidence(ProductData(claims.title, claims.category), pool, encoder, LANGUAGES[claims.language])

    def premise(indexes: Sequence[int]) -> str:
        return premise_of(evidence.name, [texts[index] for index in chance.sample(indexes, len(indexes))])

    for compound in claims.compounds:
        found = evidence.find(compound.text)
        retrieved = [int(sentence.review_id) for sentence in evidence.premise(found).sentences]
        shown = list(dict.fromkeys([*compound.closest, *retrieved]))[
            : max(len(compound.closest), chance.randint(3, 6))
        ]
        yield Example((premise(shown), compound.text), SUPPORTS if compound.supported else _NOT_SUPPORTED)
        if compound.supported and len(found.parts) > 1 and chance.random() < 0.4:
            yield Example((premise(compound.closest), chance.choice(found.parts).statement), SUPPORTS)
    for point in claims.points:
        ranked = np.argsort(-evidence.find(point.text).of_pool[-1]).tolist()
        silent = [index for index in ranked if index not in point.supporting + point.disputing]
        sides = ((point.supporting, 1, SUPPORTS), (point.disputing, 2, DISPUTES), (silent[:4], 2, NEUTRAL))
        for indexes, most, right in sides:
            for index in chance.sample(indexes, min(most, len(indexes))):
                yield Example((texts[index], point.text), right)
        if chance.random() < 0.4:
            yield Example((premise(silent[:3]), point.text), NEUTRAL)


def train_entailment(
    language: str, examples: Sequence[Example], settings: Settings, on_step: Callable[[int, int], None]
) -> TunedModel:
    torch.manual_seed(0)
    model = TunedModel(settings.entailment_model_for(language), len(Stance._fields), 384, _ADAPTER)
    fit(model, examples, [len(Stance._fields)], _SCHEDULES[language], on_step)
    return model
