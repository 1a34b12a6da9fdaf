"""What is enforced on every reply: plain text, whole sentences, the word limit, and no model talk."""

import re

from descgen.clean import clean
from descgen.errors import BadDraftError
from descgen.languages import ENGLISH
from descgen.split import fingerprint, split
from descgen.write.brief import MAX_WORDS

_REASONING_END = re.compile(
    r"[<\[]/(?:think|thinking|thought|reasoning)[>\]]|assistantfinal|<\|message\|>", re.I
)
_REASONING_START = re.compile(r"[<\[](?:think|thinking|thought|reasoning)[>\]]|<\|channel\|>", re.I)
_HEADING = re.compile(r"^(#{1,6} .*|```.*|\*\*[^*]*[^*.]\*\*:?)$")
_LINE_MARKER = re.compile(r"^([-*•>+]|\d+[.)])\s+")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_EMPHASIS = re.compile(r"[*`]|~~|(?<!\w)_+|_+(?!\w)|<\|[^<>]*\|>|[\U0001f000-\U0001faff\u2600-\u27bf\ufe0f]")
_WHOLE = re.compile(r"\w.*(?<!\.\.)[.!][\"')]?$")
_WORD_COUNT = re.compile(r"\(\s*(word count: )?\d+( words)?\s*\)$", re.I)


def sentences_of(reply: str) -> list[str]:
    """The whole, distinct, plain sentences of a reply. Raises `BadDraftError` if it is no description."""
    answer = _REASONING_END.split(reply)[-1]
    if _REASONING_START.search(answer):
        raise BadDraftError("the reply is reasoning with no answer")
    sentences = split("\n".join(_plain_lines(answer)), ENGLISH)
    if any(ENGLISH.reasoning.search(sentence) for sentence in sentences):
        raise BadDraftError("the reply holds the model's reasoning")
    if any(ENGLISH.refusal.search(sentence) for sentence in sentences):
        raise BadDraftError("the model refused")
    distinct: dict[str, str] = {}
    for sentence in sentences:
        if _WHOLE.search(sentence) and not ENGLISH.chatter.search(sentence):
            distinct.setdefault(fingerprint(sentence), sentence)
    return list(distinct.values())


def forbidden_reason(sentence: str) -> str | None:
    """The listing rule that the sentence breaks, if any."""
    return next((reason for reason, rule in ENGLISH.forbidden.items() if rule.search(sentence)), None)


def within_limit(sentences: list[str]) -> list[str]:
    words = 0
    for count, sentence in enumerate(sentences):
        words += len(sentence.split())
        if words > MAX_WORDS:
            return sentences[:count]
    return sentences


def _plain_lines(answer: str) -> list[str]:
    lines: list[str] = []
    for marked in clean(answer).splitlines():
        if _HEADING.match(marked):
            continue
        line = _EMPHASIS.sub("", _LINK.sub(r"\1", _LINE_MARKER.sub("", marked)))
        line = _WORD_COUNT.sub("", ENGLISH.preamble.sub("", line)).strip()
        line = " ".join(re.sub(r"<(?=\S)|(?<=\S)>", " ", line).split())
        if line.startswith('"') and line.count('"') <= 2 and (line.endswith('"') or line.count('"') == 1):
            line = line.strip('"')
        if lines and line[:1].islower() and not _WHOLE.search(lines[-1]):
            lines[-1] += f" {line}"  # wrapped in mid-sentence
        else:
            lines.append(line)
    return lines
