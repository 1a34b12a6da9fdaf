"""The quotes that a seller sees beside a claim."""

from collections.abc import Iterable, Sequence

from descgen.check.contest import Tally
from descgen.check.evidence import Premise
from descgen.check.support import HardFacts
from descgen.extract.pool import PooledSentence, Quote

QUOTES_PER_SIDE = 4


def quotes(sentences: Iterable[PooledSentence], most: int = QUOTES_PER_SIDE) -> tuple[Quote, ...]:
    return tuple(dict.fromkeys(Quote(sentence.review_id, sentence.text) for sentence in sentences))[:most]


def backing(
    tallies: Sequence[Tally], hard: HardFacts, premise: Premise, product_name: str
) -> tuple[tuple[Quote, ...], tuple[str, ...]]:
    """A supported claim's quotes and lines of product data: first what each part needs, then more."""
    needed = [*hard.sentences, *(t.supporting[0] for t in tallies if t.supporting)]
    lines = list(hard.lines)
    # A part that no sentence states by itself rests on what the model read for the whole.
    if not all(t.supporting for t in tallies):
        lines += [line.text for line in premise.lines]
        if not (hard.lines and len(tallies) == 1):
            read = [s for s in premise.sentences if not any(s in t.disputing for t in tallies)]
            needed += read[: len(tallies) + 1]
    more = [sentence for t in tallies for sentence in t.supporting[1:2]] + tallies[0].supporting[2:]
    return (
        quotes([*needed, *more], max(QUOTES_PER_SIDE, len(set(needed)))),
        tuple(dict.fromkeys(lines if lines or needed else [product_name])),
    )
