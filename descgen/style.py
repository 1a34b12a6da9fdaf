"""How a seller wants descriptions to read."""

import json
import re
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

Length = Literal["short", "medium", "long"]
Tone = Literal["neutral", "friendly", "formal"]
Layout = Literal["paragraph", "bullets"]

# The facts that a writer is given at most, and the words that it is allowed.
_LENGTHS: dict[Length, tuple[int, int]] = {"short": (6, 55), "medium": (12, 110), "long": (16, 150)}


def _listed(words: object) -> object:
    return [word for word in words.split(",") if word.strip()] if isinstance(words, str) else words


BannedWords = Annotated[
    tuple[Annotated[str, StringConstraints(strip_whitespace=True, max_length=100, pattern=r"\S")], ...],
    Field(max_length=200),
    BeforeValidator(_listed),
]


def _samples(voice: object) -> object:
    """Samples hold commas, so several come as a JSON list. "[New] Meet the kettle" is a plain text."""
    if not isinstance(voice, str):
        return voice
    if not re.match(r"""\s*\[\s*["'\]]""", voice):
        return [voice] if voice.strip() else []
    try:
        return json.loads(voice, strict=False)
    except json.JSONDecodeError as error:
        raise ValueError(f"starts as a JSON list, but is not one ({error})") from None


Voice = Annotated[
    tuple[Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000, pattern=r"\S")], ...],
    Field(max_length=3),
    BeforeValidator(_samples),
]


class Style(BaseModel):
    model_config = ConfigDict(frozen=True)

    length: Length = "medium"
    tone: Tone = "neutral"
    layout: Layout = "paragraph"
    banned_words: BannedWords = ()
    voice: Voice = ()
    """Samples of the brand's own writing. They lend manner, and never facts."""

    @property
    def has_manner(self) -> bool:
        return self.tone != "neutral" or bool(self.voice)

    @property
    def max_facts(self) -> int:
        return _LENGTHS[self.length][0]

    @property
    def max_words(self) -> int:
        return _LENGTHS[self.length][1]
