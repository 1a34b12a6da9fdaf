"""The words that set a product's reviews apart: "stuffed animal", and not "great"."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from wordfreq import zipf_frequency

from descgen.extract.pool import PooledSentence
from descgen.languages import Language
from descgen.languages.language import unaccented
from descgen.text.split import roots_of

KEY = 1.3
"""From this keyness on, a word is one of the product's own topics."""
_LONGEST = 3
# On the Zipf scale, "love" is near 6 and "mustache" near 3.
_ZIPF, _RARITY = (3.5, 6.0), (1, 0)
# Rarer words are mostly small brands and model names.
_NAME = 2.8
_RUN = re.compile(r"[^\W\d_]+(?:[ '-][^\W\d_]+)*")


class Terms:
    """A word's keyness is its rarity in the language, times the logarithm of the reviews that use it."""

    def __init__(self, sentences: Sequence[PooledSentence], language: Language) -> None:
        self._language = language
        reviews: dict[str, set[str]] = defaultdict(set)
        for sentence in sentences:
            for term in _terms_in(sentence.text.lower(), language):
                reviews[term].add(sentence.original)
        self._voices = {term: len(own) for term, own in reviews.items() if len(own) > 1}
        forms: dict[str, list[str]] = defaultdict(list)
        for word in (term for term in reviews if " " not in term):
            for root in roots_of(word, language):
                forms[root].append(word)
        self._keyness = {
            root: min(map(self._rarity, words)) * math.log(count)
            for root, words in forms.items()
            if (count := len(set[str]().union(*(reviews[word] for word in words)))) > 1
        }

    def __len__(self) -> int:
        return len(self._voices)

    def keyness(self, text: str, noun: str) -> dict[str, float]:
        """For each root of the text that is not the noun's."""
        roots = roots_of(text, self._language) - roots_of(noun, self._language)
        return {root: self._keyness.get(root, 0) for root in roots}

    def ranked(self, noun: str) -> Iterator[str]:
        """Terms of up to three words, the most telling first. Each has a word that no earlier one has."""
        told = set(roots_of(noun, self._language))

        def worth(term: str) -> float:
            own = (word for word in term.split() if roots_of(word, self._language) - told)
            return math.log(self._voices[term]) * sum(map(self._rarity, own))

        for term in sorted(self._voices, key=lambda term: (-worth(term), term)):
            if not (roots := roots_of(term, self._language)) <= told:
                told |= roots
                yield term

    def _rarity(self, word: str) -> float:
        return float(np.interp(zipf_frequency(word, self._language.code), _ZIPF, _RARITY))


def is_in_common_use(word: str, language: Language) -> bool:
    return zipf_frequency(word, language.code) >= _NAME


def _terms_in(text: str, language: Language) -> Iterator[str]:
    for run in _RUN.findall(text):
        words = run.split()
        edges = [n for n, word in enumerate(words) if unaccented(word) not in language.reading.stop_words]
        yield from (" ".join(words[a : z + 1]) for a in edges for z in edges if 0 <= z - a < _LONGEST)
