"""What the local writer asks of a model, however it is run."""

from collections.abc import Callable, Sequence
from typing import Protocol

TEMPERATURE, TOP_K, TOP_P = 0.7, 50, 0.9


class Generator(Protocol):
    def start(self, opening: Sequence[int], variation: int) -> None:
        """A new text, whose prompt starts with `opening`, as many do. Variation 0 is the likeliest text."""

    def more(self, tokens: Sequence[int], most: int, stops: Callable[[list[int]], bool]) -> list[int]:
        """What follows the prompt and the text so far, until the model ends or `stops` holds for it."""


def shared_length(tokens: Sequence[int], others: Sequence[int]) -> int:
    """For how long the two start alike."""
    differences = (
        place for place, (one, other) in enumerate(zip(tokens, others, strict=False)) if one != other
    )
    return next(differences, min(len(tokens), len(others)))
