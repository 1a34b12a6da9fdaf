"""The words that set a product's reviews apart: "stuffed animal", and not "great"."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from wordfreq import zipf_frequency

from descgen.extract.pool import PooledSentence
from descgen.languages import Language
from descgen.languages.language import unaccented
from descgen.text.split import roots_of

_LONGEST, _LEAST_REVIEWS = 3, 2
# On the Zipf scale, where "love" is near 6 and "mustache" near 3. A rarer word is mostly a name or a typo.
_COMMON, _RARE = 6.0, 3.5
_RUN = re.compile(r"[^\W\d_]+(?:[ '-][^\W\d_]+)*")


def _rarity(word: str, language: Language) -> float:
    """From 0 to 1."""
    return min(max((_COMMON - zipf_frequency(word, language.code)) / (_COMMON - _RARE), 0), 1)


def key_terms(sentences: Sequence[PooledSentence], noun: str, language: Language, most: int) -> dict[str, int]:
    """The most telling first, each with the number of reviews that use it."""
    reviews: dict[str, set[str]] = defaultdict(set)
    for sentence in sentences:
        for term in _terms_in(sentence.text.lower(), language):
            reviews[term].add(sentence.original)
    named = roots_of(noun, language)

    def worth(term: str) -> float:
        own = sorted(_rarity(word, language) for word in term.split() if roots_of(word, language) - named)
        return math.log(len(reviews[term])) * (own[-1] + sum(own[:-1])) if own else 0

    terms, told = dict[str, int](), set(named)
    for term in sorted((t for t in reviews if len(reviews[t]) >= _LEAST_REVIEWS), key=lambda t: (-worth(t), t)):
        if len(terms) < most and not (roots := roots_of(term, language)) <= told:
            terms[term] = len(reviews[term])
            told |= roots
    return terms


def _terms_in(text: str, language: Language) -> Iterator[str]:
    for run in _RUN.findall(text):
        words = run.split()
        edges = [n for n, word in enumerate(words) if unaccented(word) not in language.reading.stop_words]
        yield from (" ".join(words[a : z + 1]) for a in edges for z in edges if 0 <= z - a < _LONGEST)
