"""What the skimmer learns from. The teachers supply the answers, so any sentence will do."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import shipped_labels

import descgen
from descgen.extract.sentences import MAX_SENTENCE_WORDS
from descgen.languages import ENGLISH
from descgen.text.clean import clean
from descgen.text.split import split

# Clothes and ice cream are narrow, so they are sampled, and part of the sample gets other words.
_AS_THEY_ARE, _VARIED, _SPLICED = 26_000, 12_000, 16_000
_COMMON_WORDS = 400
_WORD = re.compile(r"[A-Za-z']+")


def corpus(data: Path, vocabulary: Sequence[str], chance: random.Random) -> list[str]:
    wide = shipped_labels.wide_ranging_sentences(data)
    words = [word for word in vocabulary if word.isascii() and word.isalpha() and len(word) > 2]
    real, to_vary = list(wide), list(wide)
    for source in ("clothing", "ice-cream"):
        drawn = chance.sample(_sentences(data, source), _AS_THEY_ARE + _VARIED)
        real += drawn[:_AS_THEY_ARE]
        to_vary += drawn[_AS_THEY_ARE:]
    spliced = [_spliced(chance.choice(real), chance.choice(real), chance) for _ in range(_SPLICED)]
    return [*real, *map(_variation(words, wide, chance), to_vary), *spliced, *words]


def _sentences(data: Path, source: str) -> list[str]:
    reviews = descgen.read_reviews(data / f"reviews/{source}/reviews.jsonl.gz")
    found = dict.fromkeys(sentence for review in reviews for sentence in split(clean(review.text), ENGLISH))
    return [sentence for sentence in found if len(sentence.split()) <= MAX_SENTENCE_WORDS]


def _variation(words: Sequence[str], texts: Sequence[str], chance: random.Random) -> Callable[[str], str]:
    """Swaps half of the rarer words for others with the same ending, as another category would."""
    counts = Counter(word.lower() for text in texts for word in _WORD.findall(text))
    common = {word for word, _ in counts.most_common(_COMMON_WORDS)}
    by_ending: dict[str, list[str]] = defaultdict(list)
    for word in words:
        by_ending[_ending(word)] += [word] * min(1 + counts[word], 20) * (word not in common)

    def swapped(found: re.Match[str]) -> str:
        word = found[0].lower()
        stays = word in common or "'" in word or chance.random() < 0.5
        return found[0] if stays else chance.choice(by_ending[_ending(word)])

    return lambda text: _WORD.sub(swapped, text)


def _ending(word: str) -> str:
    return next((ending for ending in ("ing", "ed", "ly", "s") if word.endswith(ending)), "")


def _spliced(first: str, second: str, chance: random.Random) -> str:
    start, end = first.split(), second.split()
    return " ".join([*start[: chance.randint(1, len(start))], *end[chance.randrange(len(end)) :]])
