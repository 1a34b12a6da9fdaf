"""A review's passages, each under its section: the title, the text, the pros and the cons."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from descgen.extract.notices import buyers_words
from descgen.extract.pool import Section
from descgen.extract.review import ReviewText
from descgen.languages import LANGUAGES
from descgen.languages.language import any_of
from descgen.text.split import words_of


class Passage(NamedTuple):
    text: str
    section: Section


def _in_any_language(name: str) -> str:
    return "|".join(getattr(language.marks, name) for language in LANGUAGES.values())


_PROS, _CONS, _NEITHER = map(_in_any_language, ("pros", "cons", "neither"))
_SENTENCE_START = r"(?:^|(?<=[.!?;)]))[ *#_•+-]{0,4}"
_HEADING = rf"(?:(?P<neither>{_NEITHER})|(?P<pros>{_PROS})|(?P<cons>{_CONS}))[*_]{{0,2}}"
_AT_SENTENCE_START = (
    rf"{_SENTENCE_START}{_HEADING}(?: ?:[*_-]{{0,2}}| ?[=–—-]{{1,2}}(?= )|(?<=s)[–—-]|\??$)",
    # These are ordinary words too, so only a colon makes them labels.
    rf"{_SENTENCE_START}(?:(?P<pros_word>{_in_any_language('pros_word')})"
    rf"|(?P<cons_word>{_in_any_language('cons_word')}))[*_]{{0,2}} ?:(?![()])[*_]{{0,2}}",
)
# Exports lose line breaks, so a capital may be all that marks a label: "A fine fan Cons: loud".
_NOT_THE_SECOND_OF_A_PAIR = r"(?<!\band )(?<!\bor )(?<!\bno )(?<!\be )(?<![&/])(?<![&/] )(?<!(?-i:[A-Z]))"
_LABEL = any_of(
    *_AT_SENTENCE_START,
    rf"(?=(?-i:[A-Z])){_NOT_THE_SECOND_OF_A_PAIR}(?P<run_on>{_in_any_language('run_on')}) ?:",
)
# After one label, the next needs not even that: "pros: light cons: loud".
_NEXT_LABEL = any_of(
    *_AT_SENTENCE_START, rf"(?:\b|(?=(?-i:[A-Z])))(?P<run_on>{_in_any_language('run_on')}) ?:"
)
_IS_CONS = any_of(_CONS)
_MAY_HOLD_LABEL = re.compile(r"[:=–—]|-(?<=s-)|- ")
_LONGEST_HEADING = 40
_BULLET = re.compile(r"(?:[-+*•·>–—✓✔✗✘]{1,3} ?|\(?\d{1,2}(?:\) ?|\. | ?- ))(?=[^\W\d]|[\"'(])|[-*•] ")
_NOTHING = any_of(rf"(?:{_in_any_language('nothing')})(?:$| ?[.!,;:…(–—-]+ ?)")
_CLOSING = any_of(
    rf"(?:^|(?<=[.!?]) ?|(?<=(?-i:[a-z]))(?=(?-i:[A-Z])))(?=(?:{_in_any_language('closing')})\b)"
)
_STOCK_TITLE = any_of(rf"\W*(?:{_in_any_language('stock_title')})\W*")
_LONGEST_ITEM_WORDS = 30
# Where line breaks were lost, nothing shows a list's end. Past this, the models judge each sentence.
_LONGEST_RUN_ON_LIST = 400
_SENTENCE_END = re.compile(r"(?<=[.!?]) ?(?=[A-ZÀ-Ü])")


def passages_of(review: ReviewText) -> list[Passage]:
    """In the order in which a page shows them, without labels, bullets, replies and notices."""
    fields: tuple[tuple[str, Section], ...] = (
        (review.text, "text"),
        (review.pros, "pros"),
        (review.cons, "cons"),
    )
    body = [passage for text, section in fields if text for passage in _labelled(buyers_words(text), section)]
    title = buyers_words(review.title) if review.title else ""
    if not title or _STOCK_TITLE.fullmatch(title) or _is_excerpt(title, review.text):
        return body
    return [*_labelled(title, "title"), *body]


def _is_excerpt(title: str, text: str) -> bool:
    """Whether it repeats the text's opening, or is a piece that the platform cut out of the text."""
    words = words_of(title)
    if title.startswith(("...", "…")) or title.endswith(("...", "…")):
        return f" {' '.join(words)}" in f" {' '.join(words_of(text))}"
    return words_of(text[: 2 * len(title)])[: len(words)] == words


def _labelled(text: str, field: Section) -> Iterator[Passage]:
    outside: Section = "title" if field == "title" else "text"
    section, items, is_list = field, 0, False
    goes_on = True  # whether the section runs on into lines without a bullet
    for line in text.split("\n"):
        is_item = bool(_BULLET.match(line))
        is_prose = not is_item and (is_list or not goes_on or len(line.split()) > _LONGEST_ITEM_WORDS)
        if items and is_prose:
            section = field
        is_list |= is_item
        for label, piece in _pieces(line, outside):
            if label:
                section, items, is_list, goes_on = label, 0, False, not piece
            if not piece:
                continue
            items += 1
            if section in {"pros", "cons"}:
                listed, piece = _listed(piece, is_first=items == 1)
                yield from [Passage(listed, section)] if listed else []
                section = section if piece is None else outside
            yield from [Passage(piece, section)] if piece else []


def _pieces(line: str, outside: Section) -> Iterator[tuple[Section | None, str | None]]:
    """The line cut at its labels: the section that each opens, and the words after it."""
    section: Section | None = None
    start = 0
    if len(line) <= _LONGEST_HEADING or _MAY_HOLD_LABEL.search(line):
        while label := (_NEXT_LABEL if section else _LABEL).search(line, start):
            yield section, _unbulleted(line[start : label.start()])
            name = label.lastgroup or ""
            is_cons = name.startswith("cons") or (name == "run_on" and _IS_CONS.fullmatch(label[name]))
            section = outside if name == "neither" else "cons" if is_cons else "pros"
            start = label.end()
    yield section, _unbulleted(line[start:])


def _unbulleted(piece: str) -> str:
    piece = piece.strip()
    return piece[bullet.end() :] if (bullet := _BULLET.match(piece)) else piece


def _listed(piece: str, is_first: bool) -> tuple[str, str | None]:
    """What belongs under the label, and what follows if the list ends here."""
    if is_first and (nothing := _NOTHING.match(piece)):
        return "", piece[nothing.end() :]
    ends = _CLOSING.search(piece, int(is_first)), _SENTENCE_END.search(piece, _LONGEST_RUN_ON_LIST)
    if end := min(filter(None, ends), key=lambda found: found.start(), default=None):
        return piece[: end.start()].strip(), piece[end.end() :]
    return piece, None
