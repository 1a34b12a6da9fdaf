"""What is left of a product's points when reviews that they quote are edited, hidden or erased."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from descgen.points.point import Point


def quoted_reviews(points: Iterable[Point]) -> set[str]:
    return {quote.review_id for point in points for quote in (*point.evidence, *point.against)}


def without_reviews(points: Iterable[Point], lost: Collection[str]) -> list[Point]:
    """A point that quotes one of them goes until the next count, but a hazard must go on warning."""
    return [
        _unquoted(point, lost)
        for point in points
        if point.kind == "hazard" or quoted_reviews([point]).isdisjoint(lost)
    ]


def _unquoted(point: Point, lost: Collection[str]) -> Point:
    evidence, against = (
        tuple(quote for quote in side if quote.review_id not in lost)
        for side in (point.evidence, point.against)
    )
    # A point's text can be a buyer's own clause. Then another buyer's words stand in for it, if any are left.
    clause = point.text.casefold().rstrip(".")
    is_theirs = any(quote.review_id in lost and clause in quote.text.casefold() for quote in point.evidence)
    text = next((quote.text for quote in evidence), "") if is_theirs else point.text
    return replace(point, text=text, evidence=evidence, against=against)
