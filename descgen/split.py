"""Sentences, and when two of them are the same."""

import hashlib
import re

from sentencex import segment

from descgen.languages import Language

_MISSING_SPACE = re.compile(r"(?<=[a-z]{2}[.!?])(?=[A-Z](?:[a-z]| ))")


def split(text: str, language: Language) -> list[str]:
    lines = _MISSING_SPACE.sub(" ", text).splitlines()
    return [
        sentence.strip() for line in lines for sentence in segment(language.code, line) if sentence.strip()
    ]


def fingerprint(text: str) -> str:
    """Equal for texts that differ only in case, spacing and punctuation."""
    words = " ".join(re.findall(r"\w+", text.casefold()))
    return hashlib.blake2b(words.encode(), digest_size=16).hexdigest()
