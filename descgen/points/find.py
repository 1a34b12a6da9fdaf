"""A product's points, from the sentences of its window."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from descgen.extract.pool import PooledSentence, count_reviews
from descgen.languages import Language
from descgen.points.choose import LEAST_REVIEWS, chosen_hazards, chosen_statements
from descgen.points.closest import SUPPORTS, Closest
from descgen.points.count import Tally, quotes, tally
from descgen.points.details import details_in
from descgen.points.editor import RELATED, Remark, remarks_on
from descgen.points.group import Groups
from descgen.points.naming import Name, name_of
from descgen.points.point import Point, PointKind
from descgen.points.reader import load_reader, read_pool
from descgen.points.statements import Statement, opposites_of
from descgen.product_data import ProductData
from descgen.settings import Settings
from descgen.text.split import roots_of

_CAUTION = 0.8
_MOSTLY = 0.6
_MAIN_POINTS = 3
_UNFIT = 0.7


def find_points(
    product: ProductData,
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
    said = Points(product, pool, language, settings, reviews)
    hazards = _hazards([*said.pool, *read_pool(alarming, settings)], language, settings)
    points = [*hazards, *said.distinct(said.praised), *said.distinct(said.faulted)]
    return sorted(points, key=lambda point: (point.kind != "hazard", -point.agree, point.text))


class Points:
    """What one product's reviews praise and complain of. The chart, the writer and the check all ask here."""

    def __init__(
        self,
        product: ProductData,
        pool: Sequence[PooledSentence],
        language: Language,
        settings: Settings,
        reviews: int = 0,
    ) -> None:
        self._product, self._language, self._settings = product, language, settings
        self._reader = load_reader(settings.multilingual_encoder)
        self.pool = read_pool(pool, settings)
        self.closest = Closest(self.pool, language, settings)
        self._groups = Groups(self.pool, self._reader)
        self.chances: dict[str, float] = {}
        """For each detail found so far, how sure the phraser was of its words."""
        self._scale = max(1, reviews / max(1, count_reviews(pool)))

    @cached_property
    def name(self) -> Name:
        return name_of(self._product, self.pool, self.closest.encoder, self._language, self._settings)

    @cached_property
    def praised(self) -> list[Point]:
        """The strengths and the divided points. A detail may put an earlier one more precisely."""
        return self._with_details([p for p in self._known if p.kind != "drawback"], complaints=False)

    @cached_property
    def faulted(self) -> list[Point]:
        """The drawbacks."""
        return self._with_details([p for p in self._known if p.kind == "drawback"], complaints=True)

    def distinct(self, points: Sequence[Point]) -> list[Point]:
        """Of those that say the same, the one that most reviews make."""
        if len(points) < 2:
            return list(points)
        ranked = sorted(points, key=lambda point: -point.agree)
        remarks = remarks_on(self.name.noun, [point.text for point in ranked], self._settings)
        kept: dict[Remark, Point] = {}
        for point, remark in zip(ranked, remarks, strict=True):
            if not any(
                remark.likeness(r) >= RELATED and self.implies(other.text, point.text)
                for r, other in kept.items()
            ):
                kept[remark] = point
        return list(kept.values())

    def statements_in(self, claim: str, side: str = "praise") -> list[Statement]:
        """The known statements that a sentence from outside the reviews makes.

        A description does not complain, so "salty" in one is never taken for "It is too salty."
        """
        return self._groups.statements_of([m for m in self._reader.mentions_in(claim) if m.side == side])

    def made_by(self, claim: str) -> list[tuple[str, Tally]]:
        """The praise that a description's sentence gives, each as its point's text and tally."""
        code = self._language.code
        tallies = [(s.texts[code], self._tally(s)) for s in self.statements_in(claim) if s.texts[code]]
        return [(text, counted) for text, counted in tallies if counted.supporting or counted.disputing]

    def tally_of(self, text: str) -> Tally:
        """For one plain statement of praise: a known one, a detail, or one of the seller's."""
        if known := self._known_as(text):
            return self._tally(known)
        # A dispute over the cord is one over how it retracts too, and only the reader has counted it in full.
        broader = (counted for _, counted in self.made_by(text) if self._is_divided(counted))
        return max(broader, key=lambda counted: counted.share_against, default=None) or replace(
            self.closest.tally(text), scale=self._scale
        )

    def sentences_making(self, text: str) -> frozenset[PooledSentence]:
        """All that make a point of praise, where its tally has one for each review."""
        known = self._known_as(text)
        return frozenset(
            [said.sentence for said in self._groups.saying(known)]
            if known
            else self.tally_of(text).supporting
        )

    def is_for_listings(self, point: Point) -> bool:
        """A strength, or a main point that is not contested. Never praise of the price or the delivery."""
        known = self._known_as(point.text)
        if known and not known.theme:
            return False
        is_main = (
            sum(other.agree > point.agree for other in self._known if other.kind != "drawback") < _MAIN_POINTS
        )
        return point.kind == "strength" or bool(
            known and is_main and not self._tally(known).contested(self._settings)
        )

    def is_undisputed(self, sentence: PooledSentence) -> bool:
        """Whether none of its praise is divided."""
        return sentence not in self._unwelcome

    @cached_property
    def _unwelcome(self) -> set[PooledSentence]:
        code = self._language.code
        welcome = {point.text for point in self._known if self.is_for_listings(point)}
        return {
            said.sentence
            for statement, own in self._groups.own.items()
            if statement.side == "praise"
            and statement.texts[code] not in welcome
            and self._is_divided(self._tally(statement))
            for said in own
        }

    def _known_as(self, text: str) -> Statement | None:
        return next((s for s in self._groups.own if s.texts[self._language.code] == text), None)

    def implies(self, statement: str, other: str) -> bool:
        return self.closest.entailment.stances([(statement, other)])[0].supports >= SUPPORTS

    @cached_property
    def _known(self) -> list[Point]:
        chosen = chosen_statements(self._groups, count_reviews(self.pool), self._settings)
        kinds = {s: self._kind(self._tally(s)) if s.side == "praise" else "drawback" for s in chosen}
        points = []
        for statement, kind in kinds.items():
            counted = self._tally(statement)
            # A divided point already tells the complaint that makes up most of its other side.
            divided = (self._tally(s) for s in opposites_of(statement) if kinds.get(s) == "divided")
            is_told = any(len(counted.supporting) > _MOSTLY * len(other.disputing) for other in divided)
            if kind and len(counted.supporting) >= LEAST_REVIEWS and not is_told:
                points.append(_known_point(statement, kind, counted, self._language))
        return points

    def _with_details(self, known: list[Point], *, complaints: bool) -> list[Point]:
        points, closest, language = list(known), self.closest, self._language
        details = details_in(
            closest.pool,
            lambda: self.name.noun,
            closest.encoder,
            language,
            self._settings,
            complaints=complaints,
        )
        if not details:
            return points
        remarks = remarks_on(self.name.noun, [detail.text for detail in details], self._settings)
        for (text, aspect, chance), remark in zip(details, remarks, strict=True):
            stems = roots_of(text, language) - roots_of(self.name.noun, language)
            is_new = not any(stems.issubset(roots_of(point.text, language)) for point in points)
            # To the editor every complaint is unfit.
            if not is_new or (remark.unfit >= _UNFIT and not complaints) or self._is_told(text, complaints):
                continue
            counted = replace(closest.tally(text, is_complaint=complaints), scale=self._scale)
            kind = "drawback" if complaints else self._kind(counted)
            if kind and len(counted.supporting) >= max(LEAST_REVIEWS, complaints * len(counted.disputing)):
                self.chances[text] = chance
                points.append(_point(text, aspect, kind, counted))
        return points

    def _is_told(self, detail: str, complaint: bool) -> bool:
        """Whether it is only a part of a dispute, or of a drawback, that the reader has counted in full."""
        if not complaint:
            return any(self._is_divided(counted) for _, counted in self.made_by(detail))
        listed = {point.text for point in self._known if point.kind != "strength"}
        made = self.statements_in(detail, "complaint")
        return any(s.texts[self._language.code] in listed for own in made for s in (own, *opposites_of(own)))

    def _kind(self, praise: Tally) -> PointKind | None:
        """`None` if nearly all dispute it, which is left to the drawback."""
        if praise.share_against > 1 - _CAUTION * self._settings.contested_share:
            return None
        return "divided" if self._is_divided(praise) else "strength"

    def _is_divided(self, praise: Tally) -> bool:
        """Short of contested, since the reader misses more complaints than praise."""
        share = _CAUTION * self._settings.contested_share
        return len(praise.disputing) >= LEAST_REVIEWS and praise.share_against >= share

    def _tally(self, statement: Statement) -> Tally:
        return replace(tally(self._groups, statement), scale=self._scale)


def _hazards(pool: Sequence[PooledSentence], language: Language, settings: Settings) -> Iterator[Point]:
    """Their counts are never scaled up, since the likeliest reports are read wherever they stand."""
    groups = Groups(pool, load_reader(settings.multilingual_encoder))
    for statement in chosen_hazards(groups):
        yield _known_point(statement, "hazard", tally(groups, statement), language)


def _known_point(statement: Statement, kind: PointKind, counted: Tally, language: Language) -> Point:
    return _point(statement.texts[language.code], statement.aspects[language.code], kind, counted)


def _point(text: str, aspect: str, kind: PointKind, counted: Tally) -> Point:
    return Point(
        text=text,
        aspect=aspect,
        kind=kind,
        agree=counted.agree,
        disagree=counted.disagree,
        estimated=counted.scale > 1,
        evidence=quotes(counted.supporting),
        against=quotes(counted.disputing),
    )
