"""The quotes that a seller sees beside a claim."""

from collections.abc import Sequence

from descgen.check.support import HardFacts
from descgen.extract.pool import Quote
from descgen.points.count import QUOTES_PER_SIDE, Tally, quotes


def backing(tallies: Sequence[Tally], hard: HardFacts) -> tuple[Quote, ...]:
    """A supported claim's quotes: first what each part needs, then more."""
    needed = [*hard.sentences, *(t.supporting[0] for t in tallies if t.supporting)]
    more = [sentence for t in tallies for sentence in t.supporting[1:2]] + tallies[0].supporting[2:]
    return quotes([*needed, *more], max(QUOTES_PER_SIDE, len(set(needed))))
