"""A product's points, summed up by aspect as praise and complaints."""

from collections import defaultdict
from collections.abc import Sequence

from descgen_schemas import Quote
from descgen_schemas.fields import Model
from descgen_workers.seller.points import Point

QUOTES_PER_SIDE = 5


class Side(Model):
    reviews: int
    """At least so many."""
    quotes: list[Quote]


class Aspect(Model):
    words: list[str]
    """The aspect's name."""
    praise: Side
    complaints: Side


def aspects(points: Sequence[Point]) -> list[Aspect]:
    """The most discussed first."""
    praise: dict[str, list[Side]] = defaultdict(list)
    complaints: dict[str, list[Side]] = defaultdict(list)
    for point in points:
        agreeing, disagreeing = (
            (praise, complaints) if point.kind in {"strength", "divided"} else (complaints, praise)
        )
        agreeing[point.aspect].append(Side(reviews=point.agree, quotes=point.evidence))
        disagreeing[point.aspect].append(Side(reviews=point.disagree, quotes=point.against))
    found = [
        Aspect(words=[name], praise=_merged(praise[name]), complaints=_merged(complaints[name]))
        for name in praise
    ]
    return sorted(found, key=lambda aspect: -aspect.praise.reviews - aspect.complaints.reviews)


def _merged(sides: Sequence[Side]) -> Side:
    """Counts are not added, since one review can stand behind several points of an aspect."""
    by_review: dict[str, Quote] = {}
    for quote in (quote for side in sides for quote in side.quotes):
        by_review.setdefault(quote.review_id, quote)
    reviews = max(len(by_review), *(side.reviews for side in sides))
    return Side(reviews=reviews, quotes=[*by_review.values()][:QUOTES_PER_SIDE])
