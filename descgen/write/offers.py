"""All that a description could say: the strengths, the seller's facts, and single buyers' remarks."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from descgen.check import Checker
from descgen.check.listing import broken_rule
from descgen.extract.pool import PooledSentence
from descgen.languages import Language
from descgen.models.phraser import load_phraser
from descgen.points.closest import can_support, complains
from descgen.points.details import Detail
from descgen.points.editor import Remark
from descgen.points.terms import KEY
from descgen.product_data import Line
from descgen.settings import Settings
from descgen.text.quantities import quantities_in
from descgen.text.split import capitalised, roots_of

_ATTRIBUTES_ASKED, _ATTRIBUTE_CHARACTERS, _MOST_COMMAS = 12, 120, 3
# A fact of the seller's weighs as much as a point of so many reviews.
_SELLERS_VOICES = 4
# The fewer reviews make a statement, the likelier it is to be odd, so the less doubt it may raise.
_VOICES, _UNFIT = (2, 5, 15, 30), (0.2, 0.35, 0.6, 1.0)
# Likewise, the less sure the phraser was of a detail's words.
_CHANCES, _LENIENCY = (0.15, 0.5), (0.3, 1.3)
_FEW_VOICES, _MANY_VOICES, _FAINT, _SURE = 3, 15, 0.55, 0.3
_DEFINING = 1.5
_QUOTABLE, _QUOTE_WORDS, _QUOTES_READ = 0.7, range(4, 21), 40
_PLAIN = re.compile(r"[^\W\d][\w ,'-]*")


@dataclass(frozen=True, eq=False)
class Offer:
    text: str
    voices: int
    remark: Remark
    details: frozenset[str]
    """The words that it adds to the product's name."""
    sentences: frozenset[PooledSentence] = frozenset()
    """Those that make a point, or the one that a quote is."""
    line: Line | None = None
    """The seller's, if it is made from one."""
    detail: Detail | None = None
    keyness: float = 0
    """That of its most telling word."""
    topics: frozenset[str] = frozenset()
    """Those of the known statements that it makes."""

    @property
    def is_quote(self) -> bool:
        """A point needs two reviews."""
        return self.voices == 1

    @property
    def is_known(self) -> bool:
        return not (self.detail or self.line or self.is_quote)

    @property
    def is_defining(self) -> bool:
        return bool(self.detail and self.detail.is_defining and self.keyness >= KEY)

    @property
    def is_stopgap(self) -> bool:
        """Whether it says little, or may be an oddity of two or three reviews."""
        if self.detail and self.voices <= _FEW_VOICES:
            return self.keyness < _FAINT or self.detail.chance < _SURE
        return self.remark.vague > 1 / 2 and self.voices < _MANY_VOICES

    @property
    def weight(self) -> float:
        """How much buyers care, and how much it tells a shopper."""
        telling = self.keyness / 3 + _DEFINING * self.is_defining - self.remark.vague
        return math.log1p(self.voices) + telling - self.remark.unfit / 2


def statements_on_offer(checker: Checker, settings: Settings) -> list[Offer]:
    """The weightiest first."""
    points = checker.points
    offers = []
    for point in points.praised:
        if points.is_for_listings(point):
            sentences, detail = points.sentences_making(point.text), points.detail_of(point)
            offers.append(_offer(checker, point.text, point.agree, sentences, detail=detail))
    for text, line in _sellers_statements(checker, settings):
        offers.append(_offer(checker, text, _SELLERS_VOICES, line=line))
    return sorted(filter(_is_fit, offers), key=lambda offer: (offer.is_stopgap, -offer.weight, offer.text))


def _is_fit(offer: Offer) -> bool:
    """An attribute or a title's measure is, as the seller has chosen to give it."""
    is_given = offer.is_defining or (offer.line and (offer.line.key or quantities_in(offer.text)))
    leniency = np.interp(offer.detail.chance, _CHANCES, _LENIENCY) if offer.detail else _LENIENCY[-1]
    most_unfit = leniency * np.interp(offer.voices, _VOICES, _UNFIT)
    return bool(offer.details and (is_given or offer.remark.unfit < most_unfit))


def quotes_on_offer(checker: Checker) -> list[Offer]:
    """Sentences that could be printed nearly as they are, and say nothing that is disputed."""
    language, points = checker.language, checker.points
    quotable = sorted(
        (s for s in checker.pool if _is_quotable(s, language) and points.is_undisputed(s)),
        key=lambda sentence: (-sentence.quotable, sentence.text, sentence.review_id),
    )
    offers = (
        _offer(checker, f"{capitalised(s.text.rstrip(' .!…,;'))}.", 1, frozenset([s]))
        for s in quotable[:_QUOTES_READ]
    )
    return [offer for offer in offers if offer.details and offer.remark.unfit < _UNFIT[0]]


def _offer(
    checker: Checker,
    text: str,
    voices: int,
    sentences: frozenset[PooledSentence] = frozenset(),
    *,
    line: Line | None = None,
    detail: Detail | None = None,
) -> Offer:
    name = checker.points.name
    details = roots_of(text, checker.language) - roots_of(name.phrase, checker.language)
    topics = frozenset(statement.topic for statement in checker.points.statements_in(text))
    keyness = max(checker.points.keyness(text).values(), default=0)
    remark = checker.points.remark_on(text)
    return Offer(text, voices, remark, details, sentences, line, detail, keyness, topics)


def _is_quotable(sentence: PooledSentence, language: Language) -> bool:
    text, grammar = sentence.text, language.grammar
    out_of_place = (language.reading.personal, language.reading.listing, language.replies.anecdote)
    return (
        (sentence.kind, sentence.language) == ("candidate", language.code)
        and sentence.quotable >= _QUOTABLE
        and can_support(sentence)
        and not complains(sentence)
        and len(text.split()) in _QUOTE_WORDS
        and _PLAIN.fullmatch(text.rstrip(" .!…")) is not None
        and not any(rule.search(text) for rule in (*out_of_place, grammar.leans_on_context))
        and not broken_rule(text, language)
    )


def _sellers_statements(checker: Checker, settings: Settings) -> Iterator[tuple[str, Line]]:
    """From the title and the attributes, unless the seller's own description has said it already."""
    product, name, language = checker.product, checker.points.name, checker.language
    lines = [line for line in product.lines(language) if line.key]
    lists = {
        line.key
        for line in lines
        if len(line.text) > _ATTRIBUTE_CHARACTERS or line.text.count(",") > _MOST_COMMAS
    }
    attributes = [line for line in lines if line.key not in lists][:_ATTRIBUTES_ASKED]
    questions = [[name.noun, line.text] for line in attributes]
    answers = load_phraser(settings.phrasing_model).answers("attributes", language.code, questions)
    # The phraser picks those that help, but a value is safest in the seller's own words.
    stated = (
        (answer.fields[0] if line.text.endswith(": yes") else f"{capitalised(line.text.rstrip('.'))}.", line)
        for answer, line in zip(answers, attributes, strict=True)
        if answer.fields
    )
    for text, line in (*((feature, Line(product.name)) for feature in name.features), *stated):
        if not checker.is_described(text):
            yield text, line
