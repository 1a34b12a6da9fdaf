"""Sentences and words, and when two of them are the same."""

import hashlib
import re

from sentencex import segment
from Stemmer import Stemmer

from descgen.languages.language import Language, unaccented

_MISSING_SPACE = re.compile(r"(?<=[a-zà-ü]{2}[.!?])(?=[A-ZÀ-Ü](?:[a-zà-ü]| ))")
# The segmenter would take two inch marks for one quotation, and not split between them.
_INCH_MARK = re.compile(r'(?<=\d)"')
_MEASURE = re.compile(r"\d ?(cm|mm|m|kg|g|ml|l|min|h|hs|hrs?|oz|lbs?|ft|in)\.$", re.IGNORECASE)
_LONGEST_ABBREVIATION = 12


def split(text: str, language: Language) -> list[str]:
    sentences: list[str] = []
    for line in _INCH_MARK.sub("″", _MISSING_SPACE.sub(" ", text)).splitlines():
        ending = ""
        for piece in filter(None, map(str.strip, segment(language.code, line))):
            if language.reading.abbreviation.search(ending) or (
                _MEASURE.search(ending) and piece[0].islower()
            ):
                sentences[-1] += f" {piece}"
            else:
                sentences.append(piece)
            ending = piece[-_LONGEST_ABBREVIATION:]
    return [sentence.replace("″", '"') for sentence in sentences]


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def stems_of(text: str, language: Language) -> list[str]:
    """The words that carry meaning, without accents or endings."""
    words = [word for word in words_of(unaccented(text)) if word not in language.reading.stop_words]
    stems: list[str] = Stemmer(language.name, 0).stemWords(words)
    return stems


def fingerprint(text: str) -> str:
    """Equal for texts that differ only in case, spacing and punctuation."""
    return hashlib.blake2b(" ".join(words_of(text)).encode(), digest_size=16).hexdigest()


def mark(fingerprint: str) -> str:
    """Enough to tell one product's sentences apart, too little to recognise one by after its erasure."""
    return fingerprint[:5]


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
