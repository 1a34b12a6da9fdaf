"""Putting approved text into the seller's description, and telling the two apart when they come back."""

import html
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Protocol

from descgen.split import words_of
from descgen_schemas.decisions import Placement

_MARKUP = re.compile(r"</[a-z][a-z0-9]*>|<(br|hr|img|p|li|div)\b[^<>]*>", re.IGNORECASE)
_ENTITY = r"&#?\w{1,10};"
_GAP = r"(?:\s|&nbsp;|&#160;|<[^<>]*>)++"
# A text this short could also stand in the seller's own sentences, so it counts only as a block of its own.
_FEW_WORDS = 8
_SENTENCE = re.compile(r"<[^<>]*>|(?:[^<\n.!?]|[.!?](?=\w))+[.!?]* *")
_EMPTY_BLOCK = re.compile(r"<(p|div)\b[^<>]*>\s*</\1>")
_ALIKE = 0.75


class Published(Protocol):
    @property
    def text(self) -> str | None: ...
    @property
    def placement(self) -> Placement | None: ...
    @property
    def own_text(self) -> str: ...


def is_html(own_text: str) -> bool:
    return bool(_MARKUP.search(own_text))


def compose(own_text: str, text: str | None, placement: Placement | None) -> str:
    if text is None:
        return own_text
    block = (
        "<p>{}</p>".format(html.escape(text, quote=False).replace("\n", "<br>"))
        if is_html(own_text)
        else text
    )
    return f"{own_text}\n\n{block}" if placement == "append" and own_text.strip() else block


def own_text_in(description: str, own_text: str, newest_first: Sequence[Published]) -> str:
    """The seller's part of a description that the shop reports: everything but descgen's block."""
    if description == own_text:
        return own_text
    for revision in newest_first:
        if description == compose(revision.own_text, revision.text, revision.placement):
            return revision.own_text
    for age, revision in enumerate(newest_first):
        text, replaced = revision.text, revision.placement == "replace"
        # The seller may have approved words of their own, which stay theirs wherever their text is shown.
        if not text or (_without_copy(revision.own_text, text) is not None and (age or not replaced)):
            continue
        rest = _without_copy(description, text)
        if rest is None and age == 0:
            rest = _without_rewording(description, text, revision.own_text)
        if rest is not None:
            # Under `replace` the shop no longer shows the seller's text, which must not make us forget it.
            return _joined(revision.own_text if replaced and revision.own_text not in rest else "", rest)
    return description


def _without_copy(description: str, text: str) -> str | None:
    """Shops wrap a text in tags, escape it, curl its quotes and change its white space."""
    words = _GAP.join("".join(map(_spellings, word)) for word in text.split())
    if len(text.split()) < _FEW_WORDS:
        words = rf"(?<![^\n>]){words}(?![^\r\n<])"
    matches = list(re.finditer(rf"<(p|div)\b[^<>]*>\s*{words}\s*</\1>|{words}", description))
    if not matches:
        return None
    return _joined(description[: matches[-1].start()].strip(), description[matches[-1].end() :].strip())


def _without_rewording(description: str, text: str, own_text: str) -> str | None:
    """Sellers touch the block up in the shop. Its sentences are still ours; those they add are theirs."""
    ours, theirs = ([_words(found[0]) for found in _SENTENCE.finditer(part)] for part in (text, own_text))

    def is_ours(sentence: str) -> bool:
        words = _words(sentence)
        alike = (SequenceMatcher(None, words, other).ratio() >= _ALIKE for other in ours)
        return bool(words) and not sentence.startswith("<") and words not in theirs and any(alike)

    if 2 * sum(is_ours(found[0]) for found in _SENTENCE.finditer(description)) < len(ours):
        return None
    rest = _SENTENCE.sub(lambda found: "" if is_ours(found[0]) else found[0], description)
    return _EMPTY_BLOCK.sub("", rest).strip()


def _words(sentence: str) -> list[str]:
    return words_of(html.unescape(sentence))


def _joined(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part.strip())


def _spellings(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    itself = character if character.isalnum() else r"[\W_]"
    return f"(?:{_ENTITY}|{itself})"
