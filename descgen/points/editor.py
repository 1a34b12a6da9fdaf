"""A model that reads plain statements as an editor would: is one fit to print, and do two say the same?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, get_args

import numpy as np

from descgen.models.embed import Vectors
from descgen.models.hub import EDITOR
from descgen.models.logits import Logits, load_logits, softmax
from descgen.points.network import unit
from descgen.points.statements import Theme
from descgen.settings import Settings

Worth = Literal["specific", "vague", "unfit"]
THEMES: tuple[Theme, ...] = get_args(Theme)
WORTHS: tuple[Worth, ...] = get_args(Worth)
VERDICTS = len(THEMES) + len(WORTHS)
"""The model's first outputs. The others are the statement's vector."""
RELATED = 0.6
"""Training puts the cosine of two statements above this if they may say the same."""


@dataclass(frozen=True, eq=False)
class Remark:
    theme: Theme
    vague: float
    """The chance that the statement is fit to print, but says little."""
    unfit: float
    vector: Vectors

    def likeness(self, other: "Remark") -> float:
        return float(self.vector @ other.vector)


def remarks_on(noun: str, statements: Sequence[str], settings: Settings) -> list[Remark]:
    if not statements:
        return []
    outputs = np.asarray(load_editor(settings.multilingual_encoder)([as_read(noun, s) for s in statements]))
    themes, worths, vectors = np.split(outputs, [len(THEMES), VERDICTS], axis=1)
    return [
        Remark(THEMES[theme], vague, unfit, vector)
        for theme, (_, vague, unfit), vector in zip(
            themes.argmax(axis=1), softmax(worths).tolist(), unit(vectors), strict=True
        )
    ]


def as_read(noun: str, statement: str) -> str:
    """What is worth saying depends on the kind of product: a lid is no news of a pot."""
    return f"{noun}: {statement}"


@cache
def load_editor(base: str) -> Logits:
    return load_logits(EDITOR, base)
