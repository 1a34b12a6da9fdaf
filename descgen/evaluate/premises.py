"""What the judge reads for a sentence: the lines that bear on it, from evidence that all systems share."""

from collections.abc import Sequence

import numpy as np

from descgen.languages import ENGLISH
from descgen.models.embed import Encoder, Vectors
from descgen.text.split import capitalised, stems_of, words_of

# The judge was trained on short premises, and its time grows with their length.
_LINES = 6
_LINES_BY_WORDS = 4


class Premises:
    def __init__(self, name: str, lines: Sequence[str], encoder: Encoder) -> None:
        self._name, self._lines = name, sorted(set(lines))
        self._vectors = encoder.encode(self._lines)
        self._stems = [set(stems_of(line, ENGLISH)) for line in self._lines]

    def of(self, sentence: str, vector: Vectors) -> str:
        nearest: list[int] = np.argsort(-(self._vectors @ vector), kind="stable").tolist()
        chosen = nearest[:1]
        # The nearest lines may all be about one half of a sentence, so its other words are looked for first.
        wanted = set(stems_of(sentence, ENGLISH)) - set(stems_of(self._name, ENGLISH))
        for _ in range(_LINES_BY_WORDS):
            wanted -= self._stems[chosen[-1]]
            chosen.append(max(nearest, key=lambda index: len(wanted & self._stems[index])))
        lines = [self._lines[index] for index in dict.fromkeys([*chosen, *nearest])][:_LINES]
        # More lines can talk the judge out of even a quotation.
        quoted = [line for line in lines if words_of(line) == words_of(sentence)]
        # Reviews seldom name their subject.
        return " ".join(map(_whole, [f"This product is the {self._name}", *(quoted[:1] or lines)]))


def _whole(line: str) -> str:
    return capitalised(line if line.endswith((".", "!", "?")) else f"{line}.")
