"""A live description beside a new one, with the words that differ marked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches
from itertools import groupby
from typing import NamedTuple

from descgen.languages import LANGUAGES
from descgen.text.clean import plain
from descgen.text.split import split, words_of
from descgen_workers.rules.placement import is_html, without_marker
from descgen_workers.seller.suggestion import Preview

_REWORDED = 0.5
# Beyond these, sentences count as changed whole: comparing their words would take too long.
_MOST_PAIRS = 2500
_LONGEST_WORDS = 100
# A longer stretch with no change is folded, or a seller's own text would push the new one out of sight.
_FOLDED_WORDS = 45


class Span(NamedTuple):
    text: str
    changed: bool


Marked = list[Span]
"""A sentence."""


@dataclass(frozen=True)
class Comparison:
    """Each text is its lines, and each line its sentences."""

    live: dict[str, list[list[Marked]]]
    """By placement."""
    own: list[list[Marked]]
    new: list[list[Marked]]


def readable(description: str) -> str:
    """A shop's HTML is never shown as HTML."""
    return plain(description) if is_html(description) else description


def stretches(lines: list[list[Marked]]) -> Iterator[tuple[list[list[Marked]], list[str]]]:
    """Runs of lines, each with its words if it is to be folded."""
    for changed, group in groupby(lines, lambda line: any(span.changed for s in line for span in s)):
        run = list(group)
        words = [word for line in run for sentence in line for span in sentence for word in span.text.split()]
        yield run, [] if changed or len(words) <= _FOLDED_WORDS else words


def sentences_by_line(text: str, language: str) -> list[list[str]]:
    return [split(line, LANGUAGES[language]) for line in text.splitlines() if line.strip()]


def compare(preview: Preview, new: list[list[str]], language: str) -> Comparison:
    live, own = (sentences_by_line(readable(text), language) for text in (preview.live, preview.own_text))
    return Comparison(
        live={"append": _marked(live, [*own, *new]), "replace": _marked(live, new)},
        own=_marked(own, live),
        new=_marked(new, live),
    )


def _marked(lines: list[list[str]], other_lines: list[list[str]]) -> list[list[Marked]]:
    ours, theirs = ({_words(s) for line in text for s in line} for text in (lines, other_lines))
    unmatched = sorted(words for words in theirs - ours if len(words) <= _LONGEST_WORDS)
    if len(unmatched) * len(ours - theirs) > _MOST_PAIRS:
        unmatched = []
    return [
        [[Span(s, False)] if _words(s) in theirs else _reworded(s, unmatched) for s in line] for line in lines
    ]


def _words(sentence: str) -> tuple[str, ...]:
    return tuple(without_marker(sentence).split())


def _reworded(sentence: str, others: Sequence[Sequence[str]]) -> Marked:
    words, bare = sentence.split(), {tuple(words_of(" ".join(other))): other for other in others}
    if not (closest := get_close_matches(words_of(sentence), list(bare), n=1, cutoff=_REWORDED)):
        return [Span(sentence, True)]
    steps = SequenceMatcher(None, words, bare[tuple(closest[0])], autojunk=False).get_opcodes()
    return [
        Span(" ".join(words[start:end]), kind != "equal") for kind, start, end, *_ in steps if end > start
    ]
