"""What the seller says of a product, which outranks any review."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from textwrap import wrap

from pydantic import JsonValue

from descgen.languages import Language
from descgen.text.clean import plain
from descgen.text.split import split

MAX_LINES = 200
_LINE_CHARACTERS = 300


@dataclass(frozen=True)
class Line:
    text: str
    key: str | None = None
    """The attribute's name, if it is one."""
    vouches: bool = True
    """Whether it may support a claim. Any line may contradict one."""


@dataclass(frozen=True)
class ProductData:
    title: str | None = None
    category: str | None = None
    attributes: dict[str, JsonValue] | None = None
    description: str | None = None
    description_vouches: bool = False
    """Only a description that is known to be the seller's own, with none of descgen's words, is evidence."""

    @property
    def name(self) -> str:
        known = (
            " ".join(plain(part).split())[:_LINE_CHARACTERS] for part in (self.title, self.category) if part
        )
        return ", ".join(filter(None, known))

    def lines(self, language: Language) -> list[Line]:
        """All but the name, attributes first."""
        attributes = (
            Line(f"{key}: {piece}", key)
            for key, value in _flattened("", self.attributes)
            for piece in wrap(value, _LINE_CHARACTERS)
        )
        sentences = split(plain(self.description or ""), language)
        described = [Line(s[:_LINE_CHARACTERS], vouches=self.description_vouches) for s in sentences]
        return [*islice(attributes, MAX_LINES), *described[:MAX_LINES]]


def _flattened(key: str, value: JsonValue) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flattened(f"{key} {name.replace('_', ' ')}".strip()[:100], inner)
    elif isinstance(value, list) and any(isinstance(inner, dict | list) for inner in value):
        for inner in value:
            yield from _flattened(key, inner)
    elif isinstance(value, list):
        yield key, plain(", ".join(map(str, value)))
    elif isinstance(value, bool):
        yield key, "yes" if value else "no"
    elif value is not None:
        yield key, plain(str(value))
