"""How a seller wants descriptions to read."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

Length = Literal["short", "medium", "long"]
Tone = Literal["neutral", "friendly", "formal"]
Layout = Literal["paragraph", "bullets"]

# The sentences and words that are asked for, and the words that are allowed.
_LENGTHS: dict[Length, tuple[int, int, int]] = {
    "short": (5, 45, 50),
    "medium": (10, 95, 110),
    "long": (14, 135, 150),
}


def _listed(words: object) -> object:
    return [word for word in words.split(",") if word.strip()] if isinstance(words, str) else words


BannedWords = Annotated[
    tuple[Annotated[str, StringConstraints(strip_whitespace=True, max_length=100, pattern=r"\S")], ...],
    Field(max_length=200),
    BeforeValidator(_listed),
]


class Style(BaseModel):
    model_config = ConfigDict(frozen=True)

    length: Length = "medium"
    tone: Tone = "neutral"
    layout: Layout = "paragraph"
    banned_words: BannedWords = ()

    @property
    def target_sentences(self) -> int:
        return _LENGTHS[self.length][0]

    @property
    def target_words(self) -> int:
        return _LENGTHS[self.length][1]

    @property
    def max_words(self) -> int:
        return _LENGTHS[self.length][2]
