"""A product's points, from the sentences of its window."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from descgen.extract.pool import PooledSentence, count_reviews
from descgen.languages import Language
from descgen.points.choose import LEAST_REVIEWS, chosen_hazards, chosen_statements
from descgen.points.count import Tally, quotes, tally
from descgen.points.group import Groups
from descgen.points.point import Point, PointKind
from descgen.points.reader import load_reader, read_pool
from descgen.points.statements import Statement, opposites_of
from descgen.settings import Settings

_CAUTION = 0.8
_MOSTLY = 0.6


def find_points(
    pool: Sequence[PooledSentence],
    language: Language,
    settings: Settings,
    *,
    reviews: int = 0,
    alarming: Sequence[PooledSentence] = (),
) -> list[Point]:
    """The hazards first, and then the points that most reviews make.

    `pool` is a window. If the product has more `reviews` than that holds, the counts are scaled up to them.
    `alarming` holds reviews from beyond the window, which count for hazards alone.
    """
    said = Points(pool, settings, reviews)
    points = [
        *_hazards([*said.pool, *read_pool(alarming, settings)], language, settings),
        *said.listed(language),
    ]
    return sorted(points, key=lambda point: (point.kind != "hazard", -point.agree, point.text))


class Points:
    """What one product's reviews praise and complain of. The list of points and the check both ask here."""

    def __init__(self, pool: Sequence[PooledSentence], settings: Settings, reviews: int = 0) -> None:
        self._settings = settings
        self.pool = read_pool(pool, settings)
        self._groups = Groups(self.pool, load_reader(settings.multilingual_encoder))
        self._scale = max(1, reviews / max(1, count_reviews(pool)))

    def listed(self, language: Language) -> Iterator[Point]:
        """The strengths, drawbacks and divided points."""
        chosen = chosen_statements(self._groups, count_reviews(self.pool), self._settings)
        kinds = {statement: kind for statement in chosen if (kind := self._kind(statement))}
        for statement, kind in kinds.items():
            counted = self._tally(statement)
            # A divided point already tells the complaint that makes up most of its other side.
            divided = (
                self._tally(praise) for praise in opposites_of(statement) if kinds.get(praise) == "divided"
            )
            is_told = any(len(counted.supporting) > _MOSTLY * len(other.disputing) for other in divided)
            if len(counted.supporting) >= LEAST_REVIEWS and not is_told:
                yield _point(statement, kind, counted, language)

    def made_by(self, claim: str, language: Language) -> list[tuple[str, Tally]]:
        """The praise that a description's sentence gives, each as its point's text and tally.

        A description does not complain, so "salty" in one is never taken for "It is too salty."
        """
        mentions = load_reader(self._settings.multilingual_encoder).mentions_in(claim)
        statements = self._groups.statements_of([mention for mention in mentions if mention.side == "praise"])
        tallies = [(s.texts[language.code], self._tally(s)) for s in statements if s.texts[language.code]]
        return [(text, counted) for text, counted in tallies if counted.supporting or counted.disputing]

    @cached_property
    def disputed(self) -> set[PooledSentence]:
        """The sentences whose praise too many reviews dispute."""
        praise = (statement for statement in self._groups.own if statement.side == "praise")
        contested = (statement for statement in praise if self._tally(statement).contested(self._settings))
        return {said.sentence for statement in contested for said in self._groups.own[statement]}

    def _kind(self, statement: Statement) -> PointKind | None:
        """`None` for praise that nearly all dispute, which is left to the drawback."""
        if statement.side != "praise":
            return "drawback"
        # Short of contested, since the reader misses more complaints than praise.
        counted, share = self._tally(statement), _CAUTION * self._settings.contested_share
        if counted.share_against > 1 - share:
            return None
        return (
            "divided"
            if len(counted.disputing) >= LEAST_REVIEWS and counted.share_against >= share
            else "strength"
        )

    def _tally(self, statement: Statement) -> Tally:
        return replace(tally(self._groups, statement), scale=self._scale)


def _hazards(pool: Sequence[PooledSentence], language: Language, settings: Settings) -> Iterator[Point]:
    """Their counts are never scaled up, since the likeliest reports are read wherever they stand."""
    groups = Groups(pool, load_reader(settings.multilingual_encoder))
    for statement in chosen_hazards(groups):
        yield _point(statement, "hazard", tally(groups, statement), language)


def _point(statement: Statement, kind: PointKind, counted: Tally, language: Language) -> Point:
    return Point(
        text=statement.texts[language.code],
        aspect=statement.aspects[language.code],
        kind=kind,
        agree=counted.agree,
        disagree=counted.disagree,
        estimated=counted.scale > 1,
        evidence=quotes(counted.supporting),
        against=quotes(counted.disputing),
    )
