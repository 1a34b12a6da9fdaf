"""What a description is to say: each fact once, in its most telling words, and checked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from descgen.check import Checker
from descgen.check.cite import joined
from descgen.check.claims import Claim
from descgen.extract.pool import Quote
from descgen.points.editor import RELATED, THEMES
from descgen.points.statements import Theme
from descgen.settings import Settings
from descgen.style import Style
from descgen.write.offers import Offer, quotes_on_offer, statements_on_offer

_Item = TypeVar("_Item")

_SELLERS_SHARE = 1 / 3
_SAME = 0.8
_POINTS_PER_QUOTE = 2
# A text with fewer of its words than this takes further quotes, if they bring so many new ones.
_FULL, _NEW_WORDS = 0.9, 3
# The writer merges and shortens, so the facts may have more words than the text.
_MOST = 1.1
_OPENING_FACTS = 3
_MOST_DETAILS = 6
_WORDINGS_TRIED = 4


@dataclass(frozen=True)
class Fact:
    claim: Claim
    theme: Theme

    @property
    def text(self) -> str:
        return self.claim.text


def facts_for(
    checker: Checker,
    style: Style,
    is_unwanted: Callable[[Claim], bool],
    settings: Settings,
    *,
    quoting: bool,
    variation: int,
) -> list[Fact]:
    """The weightiest first. With `quoting`, a buyer's sentence may stand for the points that it makes."""
    statements = statements_on_offer(checker, settings)
    quotable = quotes_on_offer(checker, settings) if quoting or settings.lone_remarks else []
    quotes = quotable if quoting else []
    made = {
        quote: [o for o in statements if quote.sentences <= o.sentences][:_POINTS_PER_QUOTE]
        for quote in quotes
    }
    facts: dict[Offer, Fact] = {}

    def words() -> int:
        return sum(len(offer.text.split()) for offer in facts)

    def take(offer: Offer) -> bool:
        has_room = (
            len(facts) < style.max_facts
            and words() + len(offer.text.split()) <= _MOST * style.max_words
            and not (
                offer.line and sum(bool(other.line) for other in facts) >= _SELLERS_SHARE * style.max_facts
            )
        )
        if not has_room or any(_repeats(offer, other) for other in facts):
            return False
        claim = _checked(checker, offer, made.get(offer, []))
        if claim.reason or any(
            is_unwanted(replace(claim, text=text)) for text in {offer.text, *claim.statements}
        ):
            return False
        facts[offer] = Fact(claim, offer.remark.theme)
        return True

    for head, alike in _alike_together(checker, statements).items():
        if any(
            head in made.get(other, ()) and checker.points.implies(other.text, head.text) for other in facts
        ):
            continue
        # What many reviews say must not give way to a narrow remark of a few.
        wordings = [o for o in alike if 4 * o.voices >= head.voices]
        wordings += [
            q
            for q in quotes
            if any(o in alike for o in made[q]) and q.remark.likeness(head.remark) >= RELATED
        ]
        any(map(take, sorted(wordings, key=_merit, reverse=True)[:_WORDINGS_TRIED]))
    lone = [quote for quote in quotable if settings.lone_remarks and not made.get(quote)]
    for quote in (*sorted(filter(made.get, quotes), key=_merit, reverse=True), *_rotated(lone, variation)):
        told = frozenset().union(*(offer.details for offer in facts))
        if words() < _FULL * style.max_words and len(quote.details - told) >= min(
            _NEW_WORDS, len(quote.details)
        ):
            take(quote)
    return list(facts.values())


def in_order(facts: Sequence[Fact], variation: int) -> list[Claim]:
    """The weightiest open the text, or for another variation the next. The others follow by theme."""
    facts = _rotated(facts, variation)
    rest = sorted(facts[_OPENING_FACTS:], key=lambda fact: THEMES.index(fact.theme))
    return [fact.claim for fact in (*facts[:_OPENING_FACTS], *rest)]


def _rotated(items: Sequence[_Item], steps: int) -> list[_Item]:
    start = steps % len(items) if items else 0
    return [*items[start:], *items[:start]]


def _alike_together(checker: Checker, offers: Sequence[Offer]) -> dict[Offer, list[Offer]]:
    """Under the weightiest of each."""

    def is_same(one: Offer, other: Offer) -> bool:
        are_counted = min(len(one.sentences), len(other.sentences)) > 2
        return _repeats(one, other) or (
            one.remark.likeness(other.remark) >= RELATED
            and (not are_counted or _shared(one.sentences, other.sentences) >= 1 / 2)
            and checker.points.implies(one.text, other.text)
        )

    groups: dict[Offer, list[Offer]] = {}
    for offer in offers:
        groups.setdefault(next((head for head in groups if is_same(offer, head)), offer), []).append(offer)
    return groups


def _repeats(one: Offer, other: Offer) -> bool:
    """Related statements are two facts if each has its own words: almonds, and fudge."""
    words, likeness = _shared(one.details, other.details), one.remark.likeness(other.remark)
    is_vague = max(one.remark.vague, other.remark.vague) > 1 / 2
    return likeness >= _SAME or words > 2 / 3 or (likeness >= RELATED and (words >= 1 / 2 or is_vague))


def _shared(one: frozenset[object], other: frozenset[object]) -> float:
    return len(one & other) / min(len(one), len(other))


def _merit(offer: Offer) -> float:
    """As the wording of its fact. A buyer's own sentence is the most natural, and the most particular."""
    manner = (
        max(sentence.quotable for sentence in offer.sentences) * 2 if offer.is_quote else offer.weight / 4
    )
    plainness = 0.3 * offer.is_stock + offer.remark.vague / 2 + 2 * offer.remark.unfit
    return manner + 0.2 * min(len(offer.details), _MOST_DETAILS) - plainness


def _checked(checker: Checker, offer: Offer, points: Sequence[Offer]) -> Claim:
    """A quote has the counts and the statements of its `points`. Its words must not outlive its review."""
    claim = checker.check_statement(offer.text, offer.line)
    if claim.reason or not offer.is_quote:
        return claim
    counted = [checker.check_statement(point.text) for point in points]
    claim = joined(offer.text, counted) if counted else replace(claim, statements=())
    own = (Quote(sentence.review_id, sentence.text) for sentence in offer.sentences)
    return replace(claim, evidence=tuple(dict.fromkeys([*own, *claim.evidence])))
