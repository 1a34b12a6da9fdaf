"""What the local writer asks of a model, however it is run."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Protocol

import numpy as np

from descgen.models.int8.graph import Floats

TEMPERATURE, TOP_K, TOP_P = 0.7, 20, 0.9
# A token that the model finds 150 times less likely than its best is where a sentence turns to nonsense.
_MOST_SURPRISE = 5.0

Test = Callable[[list[int]], bool]
"""Of the tokens that are new so far."""


class Generator(Protocol):
    def start(self, opening: Sequence[int], variation: int) -> None:
        """A new text, whose prompt starts with `opening`, as many do. Variation 0 is the likeliest text."""

    def more(self, tokens: Sequence[int], most: int, stops: Test, allows: Test | None = None) -> list[int]:
        """What follows the prompt and the text so far, until the model ends or `stops` holds for it.

        Each token is the model's pick among those that `allows` holds for. If there is none, it ends too.
        """


def allowed(logits: Floats, new: list[int], allows: Test | None, most: int) -> list[int]:
    """The likeliest few tokens that may follow the `new` ones, in that order."""
    likeliest = np.flatnonzero(logits >= logits.max() - _MOST_SURPRISE)
    ranked = likeliest[np.argsort(-logits[likeliest], kind="stable")].tolist()
    return list(islice((token for token in ranked if not allows or allows([*new, token])), most))


def shared_length(tokens: Sequence[int], others: Sequence[int]) -> int:
    """For how long the two start alike."""
    differences = (
        place for place, (one, other) in enumerate(zip(tokens, others, strict=False)) if one != other
    )
    return next(differences, min(len(tokens), len(others)))
