"""Sentences, and when two of them are the same."""

import hashlib
import re

from sentencex import segment

from descgen.languages import Language

_MISSING_SPACE = re.compile(r"(?<=[a-z]{2}[.!?])(?=[A-Z](?:[a-z]| ))")
# The segmenter would take two inch marks for one quotation, and not split between them.
_INCH_MARK = re.compile(r'(?<=\d)"')


def split(text: str, language: Language) -> list[str]:
    lines = _INCH_MARK.sub("″", _MISSING_SPACE.sub(" ", text)).splitlines()
    sentences = (sentence.strip() for line in lines for sentence in segment(language.code, line))
    return [sentence.replace("″", '"') for sentence in sentences if sentence]


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def fingerprint(text: str) -> str:
    """Equal for texts that differ only in case, spacing and punctuation."""
    return hashlib.blake2b(" ".join(words_of(text)).encode(), digest_size=16).hexdigest()
