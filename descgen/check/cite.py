"""The quotes that a seller sees beside a claim."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from descgen.check.claims import Claim
from descgen.check.support import HardFacts
from descgen.extract.pool import Quote
from descgen.points.count import QUOTES_PER_SIDE, Tally, quotes


def backing(tallies: Sequence[Tally], hard: HardFacts) -> tuple[Quote, ...]:
    """A supported claim's quotes: first what each part needs, then more."""
    needed = [*hard.sentences, *(t.supporting[0] for t in tallies if t.supporting)]
    more = [sentence for t in tallies for sentence in t.supporting[1:2]] + tallies[0].supporting[2:]
    return quotes([*needed, *more], max(QUOTES_PER_SIDE, len(set(needed))))


def joined(sentence: str, statements: Sequence[Claim], excused: Collection[str] = ()) -> Claim:
    """The claim of a sentence that makes these statements. It fails with the first that is not `excused`."""
    if failed := [claim for claim in statements if claim.reason and claim.reason not in excused]:
        return replace(failed[0], text=sentence)
    reviewed = [claim for claim in statements if claim.evidence and not claim.product_data] or statements
    weakest = max(reviewed, key=lambda c: (c.disagree / max(1, c.agree + c.disagree), -c.agree))
    by_rank = [
        quote for rank in range(QUOTES_PER_SIDE) for c in statements for quote in c.evidence[rank : rank + 1]
    ]
    return replace(
        weakest,
        text=sentence,
        verdict="supported",
        reason=None,
        evidence=tuple(dict.fromkeys(by_rank))[: max(QUOTES_PER_SIDE, 2 * len(statements))],
        product_data=tuple(dict.fromkeys(line for claim in statements for line in claim.product_data)),
        statements=tuple(dict.fromkeys(text for claim in statements for text in claim.statements)),
    )
