"""Beam search, in which the caller has a say in how good a text is."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from descgen.models.int8.llama import Llama, likely_tokens

_WIDTH = 8
# A text that is this far behind a finished one is given up.
_HOPELESS = 6.0

Judge = Callable[[Sequence[int]], tuple[float, Hashable]]
"""For the tokens so far: what to add to the logarithm of their chance, and what they have said."""


class _Text(NamedTuple):
    score: float
    log_chance: float
    tokens: tuple[int, ...]
    parent: int


def best_reply(decoder: Llama, prompt: Sequence[int], most: int, judge: Judge) -> tuple[int, ...]:
    """With the token that ends it. If no reply has ended by `most`, it is the best one so far."""
    logits, extend = decoder.fork(prompt, _WIDTH, most)
    texts, best = [_Text(0, 0, (), 0)], _Text(-math.inf, 0, (), 0)
    for _ in range(most):
        # Of texts that have said the same and stand at the same words, only the best needs a place.
        longer: dict[Hashable, _Text] = {}
        for place, (text, of_text) in enumerate(zip(texts, logits, strict=True)):
            for token, chance in likely_tokens(of_text).items():
                merit, said = judge(tokens := (*text.tokens, token))
                log_chance = text.log_chance + math.log(chance)
                new = _Text(log_chance + merit, log_chance, tokens, place)
                if token == decoder.end:
                    best = max(best, new)
                else:
                    longer[said, tokens[-2:]] = max(new, longer.get((said, tokens[-2:]), new))
        texts = [
            t for t in sorted(longer.values(), reverse=True)[:_WIDTH] if t.score > best.score - _HOPELESS
        ]
        if not texts:
            break
        logits = extend([text.parent for text in texts], [text.tokens[-1] for text in texts])
    return best.tokens or texts[0].tokens
