"""A product's points, from the sentences of its window."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property

from descgen.extract.classify import load_classifier
from descgen.extract.pool import PooledSentence, count_reviews
from descgen.languages import Language
from descgen.points.choose import LEAST_REVIEWS, chosen_hazards, chosen_statements
from descgen.points.closest import SUPPORTS, Closest
from descgen.points.count import Tally, quotes, tally, tally_of
from descgen.points.details import Detail, details_in, features_of, praising
from descgen.points.editor import RELATED, Remark, remarks_on
from descgen.points.group import Groups
from descgen.points.naming import Name, name_of
from descgen.points.point import Point, PointKind
from descgen.points.reader import load_reader, read_pool
from descgen.points.statements import Statement, opposites_of
from descgen.points.terms import KEY, Terms, is_in_common_use
from descgen.product_data import ProductData
from descgen.settings import Settings
from descgen.text.split import roots_of, words_of

_CAUTION = 0.8
_MOSTLY = 0.6
# A buyer whose product broke seldom says that it is not well made.
_SOUNDNESS, _FAILURES = {"build", "lifespan"}, {"build", "lifespan", "dead_on_arrival", "works"}
_UNFIT, _PLAINLY_UNFIT, _USELESS = 0.7, 0.9, 0.06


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
        self._details: dict[str, Detail] = {}
        self._remarks: dict[str, Remark] = {}
        self._tallies: dict[tuple[str, bool], Tally] = {}
        self._mentions_in = cache(self._reader.mentions_in)
        self._scale = max(1, reviews / max(1, count_reviews(pool)))

    @cached_property
    def name(self) -> Name:
        return name_of(self._product, self.pool, self.closest.encoder, self._language, self._settings)

    @cached_property
    def _terms(self) -> Terms:
        return Terms(praising(self.closest.pool, self._language), self._language)

    def keyness(self, text: str) -> dict[str, float]:
        """For each root of the text, how much it is one of this product's own topics."""
        return self._terms.keyness(text, self.name.noun)

    def key_words_in(self, title: str) -> list[str]:
        """Those that the buyers make much of too, unless they are divided over them."""
        disputed = {root for p in self.praised if p.kind != "strength" for root in self.keyness(p.text)}
        return [
            word
            for word in words_of(title)
            if is_in_common_use(word, self._language)
            and any(keyness >= KEY and root not in disputed for root, keyness in self.keyness(word).items())
        ]

    def detail_of(self, point: Point) -> Detail | None:
        """What the phraser proposed, unless the point is a known statement."""
        return self._details.get(point.text)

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
        remarks = self.remarks_on([point.text for point in ranked])
        kept: dict[Remark, Point] = {}
        for point, remark in zip(ranked, remarks, strict=True):
            if not any(
                remark.likeness(r) >= RELATED and self.implies(other.text, point.text)
                for r, other in kept.items()
            ):
                kept[remark] = point
        return list(kept.values())

    def remarks_on(self, texts: Sequence[str]) -> list[Remark]:
        if new := [*dict.fromkeys(text for text in texts if text not in self._remarks)]:
            self._remarks |= zip(new, remarks_on(self.name.noun, new, self._settings), strict=True)
        return [self._remarks[text] for text in texts]

    def remark_on(self, text: str) -> Remark:
        return self.remarks_on([text])[0]

    def statements_in(self, claim: str, side: str = "praise") -> list[Statement]:
        """The known statements that a sentence from outside the reviews makes.

        A description does not complain, so "salty" in one is never taken for "It is too salty."
        """
        return self._groups.statements_of([m for m in self._mentions_in(claim) if m.side == side])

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
        broader = max(self._disputes_over(text), key=lambda counted: counted.share_against, default=None)
        return broader or self._counted(text)

    def sentences_making(self, text: str) -> frozenset[PooledSentence]:
        """All that make a point of praise, where its tally has one for each review."""
        known = self._known_as(text)
        return frozenset(
            [said.sentence for said in self._groups.saying(known)]
            if known
            else self.tally_of(text).supporting
        )

    def is_for_listings(self, point: Point) -> bool:
        """Never praise that is contested, or is of the price or the delivery."""
        known = self._known_as(point.text)
        if (known and not known.theme) or self._is_belied_by_failures(point.text):
            return False
        return point.kind == "strength" or not self.tally_of(point.text).contested(self._settings)

    def _is_belied_by_failures(self, praise: str) -> bool:
        if _SOUNDNESS.isdisjoint(statement.topic for statement in self.statements_in(praise)):
            return False
        failures = (
            said.sentence
            for statement, own in self._groups.own.items()
            if statement.side == "complaint" and statement.topic in _FAILURES
            for said in own
        )
        return tally_of(self.tally_of(praise).supporting, failures).contested(self._settings)

    def is_undisputed(self, sentence: PooledSentence) -> bool:
        """Whether none of its praise is divided."""
        return sentence not in self._unwelcome

    @cached_property
    def _unwelcome(self) -> set[PooledSentence]:
        code = self._language.code
        welcome = {point.text for point in self._known if point.kind == "strength"}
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
        points, language = list(known), self._language
        details = [
            *([] if complaints else features_of(lambda: self.name, self._terms, language, self._settings)),
            *details_in(
                self.closest.pool, lambda: self.name, language, self._settings, complaints=complaints
            ),
        ]
        self.remarks_on([*(point.text for point in known if details), *(detail.text for detail in details)])
        for detail in details:
            text, is_unfit = detail.text, not complaints and self._is_poor_praise(detail)
            if is_unfit or self._is_said(text, points) or self._is_told(text, complaints):
                continue
            counted = self._counted(text, complaints)
            kind = "drawback" if complaints else self._kind(counted)
            if kind and len(counted.supporting) >= max(LEAST_REVIEWS, complaints * len(counted.disputing)):
                self._details[text] = detail
                points.append(_point(text, detail.aspect, kind, counted))
        return points

    def _is_poor_praise(self, detail: Detail) -> bool:
        """Garbled, empty, or a complaint after all. The classifier takes all praise of a look for empty."""
        remark, classifier = self.remark_on(detail.text), load_classifier(self._language.code, self._settings)
        if detail.is_defining:  # which is unusual, so the editor may well find it odd
            return remark.unfit >= _PLAINLY_UNFIT
        return remark.unfit >= _UNFIT or (
            remark.theme != "look" and classifier.classify([detail.text])[0].score < _USELESS
        )

    def _is_said(self, detail: str, points: Sequence[Point]) -> bool:
        """Whether a point has all its words, or says as much in other words."""
        roots, remark = (
            roots_of(detail, self._language) - roots_of(self.name.noun, self._language),
            self.remark_on(detail),
        )
        return any(roots <= roots_of(point.text, self._language) for point in points) or any(
            remark.likeness(self.remark_on(point.text)) >= RELATED and self.implies(point.text, detail)
            for point in points
        )

    def _is_told(self, detail: str, complaint: bool) -> bool:
        """Whether it is only a part of a dispute, or of a drawback, that the reader has counted in full."""
        if complaint:
            return any(map(self._is_listed_fault, self.statements_in(detail, "complaint")))
        return bool(self._disputes_over(detail))

    def _disputes_over(self, praise: str) -> list[Tally]:
        made = (s for s in self.statements_in(praise) if self._is_listed_fault(s))
        return [
            self._tally(s) for s in made if self._is_divided(self._tally(s)) and self._bears_on(s, praise)
        ]

    def _bears_on(self, disputed: Statement, praise: str) -> bool:
        """A dispute over the fit is none over holding a dinner plate, unless it speaks of plates."""
        broad = roots_of(disputed.texts[self._language.code], self._language)
        own = {root for root, keyness in self.keyness(praise).items() if keyness >= KEY} - broad
        against = [s for s in self._tally(disputed).disputing if own & roots_of(s.text, self._language)]
        return not own or self._is_divided(tally_of(self._counted(praise).supporting, against))

    def _is_listed_fault(self, statement: Statement) -> bool:
        """Whether its topic has a drawback or a divided point. Other tallies may be all misreadings."""
        listed = {point.text for point in self._known if point.kind != "strength"}
        return any(s.texts[self._language.code] in listed for s in (statement, *opposites_of(statement)))

    def _counted(self, detail: str, complaint: bool = False) -> Tally:
        if (detail, complaint) not in self._tallies:
            counted = self.closest.tally(detail, is_complaint=complaint)
            self._tallies[detail, complaint] = replace(counted, scale=self._scale)
        return self._tallies[detail, complaint]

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
