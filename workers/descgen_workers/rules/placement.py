"""Putting approved text into the seller's description, and telling the two apart when they come back."""

import html
import re
from collections.abc import Iterable
from typing import Protocol

from descgen_schemas.decisions import Placement

_MARKUP = re.compile(r"</[a-z][a-z0-9]*>|<(br|hr|img|p|li|div)\b[^<>]*>", re.IGNORECASE)
_ENTITY = r"&#?\w{1,10};"
_GAP = r"(?:\s|&nbsp;|&#160;|<[^<>]*>)++"
# A text this short could also stand in the seller's own sentences, so it counts only as a block of its own.
_FEW_WORDS = 8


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


def own_text_in(description: str, own_text: str, newest_first: Iterable[Published]) -> str:
    """The seller's part of a description that the shop reports: everything but descgen's block."""
    if description == own_text:
        return own_text
    for revision in newest_first:
        if description == compose(revision.own_text, revision.text, revision.placement):
            return revision.own_text
        rest = _without(description, revision.text) if revision.text else None
        if rest is not None:
            # Under `replace` the shop no longer shows the seller's text, which must not make us forget it.
            hidden = (
                revision.own_text if revision.placement == "replace" and revision.own_text not in rest else ""
            )
            return "\n\n".join(part for part in (hidden, rest) if part.strip())
    return description


def _without(description: str, text: str) -> str | None:
    """Shops wrap a text in tags, escape it, curl its quotes and change its white space."""
    words = _GAP.join("".join(map(_spellings, word)) for word in text.split())
    if len(text.split()) < _FEW_WORDS:
        words = rf"(?<![^\n>]){words}(?![^\r\n<])"
    matches = list(re.finditer(rf"<(p|div)\b[^<>]*>\s*{words}\s*</\1>|{words}", description))
    if not matches:
        return None
    before, after = description[: matches[-1].start()].strip(), description[matches[-1].end() :].strip()
    return "\n\n".join(part for part in (before, after) if part)


def _spellings(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    itself = character if character.isalnum() else r"[\W_]"
    return f"(?:{_ENTITY}|{itself})"
