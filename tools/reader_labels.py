"""Reads `labels/reviews/`, whose README gives the format."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from shipped_labels import LABELS, row_of

from descgen.extract.pool import Side
from descgen.languages import ENGLISH, LANGUAGES
from descgen.text.clean import clean
from descgen.text.split import split

FOLDER = LABELS / "reviews"
TITLE_END = " // "
_SIDES: dict[str, Side] = {"+": "praise", "~": "praise", "-": "complaint", "!": "hazard"}
_MARK = re.compile(r"\[([^][|]+)\|(\w+[-+!~]\d?)\]|([{}])")


class Statement(NamedTuple):
    topic: str
    side: Side
    aspect: str
    text: str
    shown: bool


class Span(NamedTuple):
    start: int
    end: int
    side: Side
    statement: Statement | None

    def among(self, places: Sequence[tuple[int, int]]) -> list[int]:
        """Its tokens, given each token's characters."""
        return [n for n, (start, end) in enumerate(places) if start < self.end and self.start < end]


@dataclass
class LabelledSentence:
    text: str
    is_title: bool = False
    void: bool = False
    spans: list[Span] = field(default_factory=list)


@dataclass(frozen=True)
class LabelledReview:
    rating: float | None
    sentences: list[LabelledSentence]


@cache
def statements() -> dict[str, Statement]:
    """By the mark that names each, such as `sizing-2`."""
    by_mark = {}
    for line in (FOLDER / "topics.txt").read_text("utf-8").splitlines():
        key, aspect, *made = map(str.strip, line.removeprefix("@").split("|"))
        signs = [statement[0].replace("~", "+") for statement in made]
        for n, (sign, statement) in enumerate(zip(signs, made, strict=True)):
            mark = f"{key}{sign}{signs[: n + 1].count(sign)}".removesuffix("1")
            by_mark[mark] = Statement(key, _SIDES[sign], aspect, statement[1:].strip(), statement[0] != "~")
    return by_mark


def invented_reviews() -> Iterator[LabelledReview]:
    for path in sorted(FOLDER.glob("invented-*.txt")):
        language = ""
        for line in filter(None, path.read_text("utf-8").splitlines()):
            if line.startswith("#"):
                language = line.rpartition("|")[2].strip()
            else:
                yield _review(language, None if line[0] == "?" else float(line[0]), *_unmarked(line[2:]))


def real_reviews(data: Path) -> Iterator[LabelledReview]:
    for label in map(json.loads, (FOLDER / "real.jsonl").read_text("utf-8").splitlines()):
        row = row_of(data, label["source"], label["row"])
        language = "pt" if label["source"].startswith("pt-") else "en"
        yield _review(language, row.get("rating"), whole_text(row), label["marks"])


def wordings() -> Iterator[LabelledSentence]:
    """Each statement in its own words and in a few others, as sentences that are one mention."""
    lines = (FOLDER / "wordings.txt").read_text("utf-8").splitlines()
    others = {mark: phrases for mark, *phrases in (line.split(" | ") for line in lines)}
    for mark, statement in statements().items():
        for text in (statement.text.removesuffix("."), *others.get(mark, ())):
            yield LabelledSentence(text, spans=[Span(0, len(text), statement.side, statement)])


def whole_text(row: dict[str, Any]) -> str:
    """The text that the offsets of a real review's marks count in."""
    title = clean(row.get("title") or "").replace("\n", " ")
    return f"{title}{TITLE_END if title else ''}{clean(row['text'])}"


def _unmarked(line: str) -> tuple[str, list[tuple[int, int, str]]]:
    text, marks, read, opened = "", [], 0, 0
    for found in _MARK.finditer(line):
        text, read = text + line[read : found.start()], found.end()
        if found[3] == "{":
            opened = len(text)
        elif found[3]:
            marks.append((opened, len(text), "void"))
        else:
            marks.append((len(text), len(text) + len(found[1]), found[2]))
            text += found[1]
    return text + line[read:], marks


def _review(
    language: str, rating: float | None, text: str, marks: list[tuple[int, int, str]]
) -> LabelledReview:
    sentences, end = [], 0
    for piece in split(text.replace(TITLE_END, "\n", 1), LANGUAGES.get(language, ENGLISH)):
        if (start := text.find(piece, end)) < 0:
            continue
        end = start + len(piece)
        sentence = LabelledSentence(piece, end <= text.find(TITLE_END))
        for first, last, mark in marks:
            if mark == "void":
                sentence.void |= first < end and start < last
            elif start <= first < end:
                side = _SIDES[mark.rstrip("0123456789")[-1]]
                span = Span(first - start, min(last, end) - start, side, statements().get(mark))
                sentence.spans.append(span)
        sentence.void &= not sentence.spans
        sentences.append(sentence)
    return LabelledReview(rating, sentences)


def translations() -> dict[str, str]:
    """The Portuguese of each statement and aspect."""
    lines = (FOLDER / "portuguese.tsv").read_text("utf-8").splitlines()
    return {english: portuguese for english, _, portuguese in (line.partition("\t") for line in lines)}
