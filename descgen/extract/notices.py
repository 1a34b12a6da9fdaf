"""Removes from a review what its buyer did not write: a shop's reply, notices and a page's furniture."""

import re

from descgen.languages import LANGUAGES
from descgen.languages.language import any_of
from descgen.text.split import words_of

_MARKS = [language.marks for language in LANGUAGES.values()]
# A platform writes in its own language, whatever the review's, so all languages' patterns apply.
_REPLY = any_of(rf"(?:^|(?<=[.!?)\]\n]))[ >*(\[–—-]{{0,6}}(?:{'|'.join(m.reply for m in _MARKS)})")
_NOTICE = any_of(
    rf"[(\[] ?(?:{'|'.join(notice for m in _MARKS for notice in (m.notice, m.lone_notice))})\.? ?[)\]]",
    rf"(?:^|(?<=[.!?\]\n])) ?(?:{'|'.join(m.notice for m in _MARKS)})(?:[.!?]|$|(?=\n| ?(?-i:[A-Z])))",
    rf"(?:^|(?<=\n))(?:{'|'.join(m.lone_notice for m in _MARKS)})(?:$|(?=\n))",
)
_CUES = tuple(cue for marks in _MARKS for cue in marks.cues)
# A link stands apart from the prose: after a sentence's end, on its own line, or glued to the last word.
_LINK = any_of(
    rf"(?:(?:^|(?<=[.!?…\n])) ?[(\[]?"
    rf"|(?<=(?-i:[a-z\u00e0-\u00fc\d,)]))(?=(?-i:[A-Z]))|(?<=[^\x00-\u024f])| [(\[])"
    rf"(?:{'|'.join(m.link for m in _MARKS)})[ )\]>»›]{{0,3}}(?:\.\.\.|…)?$"
)
_LONGEST_LINK = 40
_LAST_SENTENCE_END = re.compile(r".*(?:(?<!\.)[.!?] |\n)", re.DOTALL)


def buyers_words(text: str) -> str:
    lowered = text.lower()
    if any(cue in lowered for cue in _CUES):  # the patterns take far longer
        if reply := _REPLY.search(text):
            text = text[: reply.start()]
        text = _NOTICE.sub("\n", text)
    return "\n".join(filter(None, (_without_link(line.strip()) for line in _joined_to_links(text))))


def _joined_to_links(text: str) -> list[str]:
    """The lines. A link on a line of its own joins the line that it may have cut off."""
    lines: list[str] = []
    for line in text.split("\n"):
        if lines and lines[-1].endswith(("...", "…")) and _LINK.match(line):
            lines[-1] += line
        else:
            lines.append(line)
    return lines


def _without_link(line: str) -> str:
    if not (link := _LINK.search(line, max(0, len(line) - _LONGEST_LINK))):
        return line
    line = line[: link.start()].rstrip()
    if not _is_cut_off(line):
        return line
    whole = _LAST_SENTENCE_END.match(line.rstrip(". …"))
    return whole[0].rstrip() if whole else ""


def _is_cut_off(line: str) -> bool:
    """Some pages put the link after every review, so a missing full stop alone tells nothing."""
    if line.endswith(("...", "…", ",")):
        return True
    last = words_of(line[-_LONGEST_LINK:])[-1:] if line[-1:].isalpha() else []
    return any(word in marks.dangling for marks in _MARKS for word in last)
