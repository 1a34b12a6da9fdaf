"""Generating with the eight-bit decoder, which checks a few guessed tokens in the time of one."""

from collections.abc import Collection, Sequence

import numpy as np

from descgen.models.int8.graph import Floats
from descgen.models.int8.llama import Llama
from descgen.write.generation import TEMPERATURE, TOP_K, TOP_P, shared_length

_GUESSED = 3
_MATCHED = (3, 2, 1)


class LookupGenerator:
    """A guess counts only if the model picks it, so guessing changes nothing but speed and rounding."""

    def __init__(self, decoder: Llama, ends: Collection[int]) -> None:
        self._decoder, self._ends = decoder, ends
        self._known: list[int] = []

    def reply(self, prompt: Sequence[int], opening: Sequence[int], most: int, variation: int) -> list[int]:
        # Nothing else of an earlier prompt is kept, or a text's last digits would depend on it.
        if shared_length(self._known, opening) < len(opening):
            self._known = []
            self._read(opening, 1)
        del self._known[len(opening) :]
        random, new = np.random.default_rng(variation), list[int]()
        while True:
            guess = _guess(so_far := [*prompt, *new])
            for logits, guessed in zip(
                self._read(so_far + guess, len(guess) + 1), [*guess, None], strict=True
            ):
                new.append(_sampled(logits, random) if variation else int(logits.argmax()))
                if new[-1] in self._ends or len(new) >= most:
                    return new
                if new[-1] != guessed:
                    break

    def _read(self, tokens: Sequence[int], wanted: int) -> Floats:
        kept = shared_length(self._known, tokens[:-wanted])
        del self._known[kept:]  # first, in case the decoder fails half-way
        logits = self._decoder.read(tokens[kept:], kept, wanted)
        self._known = list(tokens)
        return logits


def _guess(tokens: list[int]) -> list[int]:
    """What followed the last few tokens when they last occurred: a description borrows from its facts."""
    for size in _MATCHED:
        ending = tokens[-size:]
        for end in range(len(tokens) - 1, size - 1, -1):
            if tokens[end - size : end] == ending:
                return tokens[end : end + _GUESSED]
    return []


def _sampled(logits: Floats, random: np.random.Generator) -> int:
    best = np.argsort(-logits)[:TOP_K]
    odds = np.exp((logits[best] - logits[best[0]]).astype(np.float64) / TEMPERATURE)
    odds[odds.cumsum() - odds >= TOP_P * odds.sum()] = 0
    return int(random.choice(best, p=odds / odds.sum()))
