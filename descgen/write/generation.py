"""What the local writer asks of a chat model, however it is run."""

from collections.abc import Sequence
from typing import Protocol

TEMPERATURE, TOP_K, TOP_P = 0.7, 20, 0.9


class Generator(Protocol):
    def reply(self, prompt: Sequence[int], opening: Sequence[int], most: int, variation: int) -> list[int]:
        """The prompt starts with `opening`, as many do. Variation 0 is the likeliest reply."""


def shared_length(tokens: Sequence[int], others: Sequence[int]) -> int:
    """For how long the two start alike."""
    differences = (
        place for place, (one, other) in enumerate(zip(tokens, others, strict=False)) if one != other
    )
    return next(differences, min(len(tokens), len(others)))
