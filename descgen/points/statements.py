"""The statements that the reader knows, in each supported language."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal

from pydantic import TypeAdapter

from descgen.extract.pool import Side
from descgen.languages import LANGUAGES
from descgen.models.hub import STATEMENTS

Theme = Literal["result", "senses", "features", "look", "build", "comfort", "size", "ease", "uses"]
"""What a strength is about, in the order in which a description takes them up."""


@dataclass(frozen=True, eq=False)
class Statement:
    row: int
    """Its place in the list, and among the reader's vectors."""
    topic: str
    """A property of a product. Its praise and its complaints dispute each other."""
    side: Side
    theme: Theme | Literal[""]
    """Empty for a complaint, and for praise that belongs in no description, such as that of the price."""
    texts: Mapping[str, str]
    """By language, as are `aspects`. Both are empty for praise that is too vague to show."""
    aspects: Mapping[str, str]


@cache
def known_statements() -> list[Statement]:
    with STATEMENTS.open(encoding="utf-8", newline="") as file:
        rows = [
            row
            | {"row": number}
            | {f"{name}s": {code: row[f"{name}_{code}"] for code in LANGUAGES} for name in ("text", "aspect")}
            for number, row in enumerate(csv.DictReader(file, dialect="excel-tab"))
        ]
    return TypeAdapter(list[Statement]).validate_python(rows)


@cache
def opposites_of(statement: Statement) -> list[Statement]:
    """Praise is disputed by its topic's complaints, and a complaint by its topic's praise."""
    of_topic = (other for other in known_statements() if other.topic == statement.topic)
    return [other for other in of_topic if (other.side == "praise") != (statement.side == "praise")]
