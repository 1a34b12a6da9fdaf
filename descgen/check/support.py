"""Whether the evidence bears a sentence out, and whether the seller's data allows it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from descgen.check import exact
from descgen.check.evidence import Evidence, Found, Premise
from descgen.extract.pool import PooledSentence, count_reviews
from descgen.languages import LANGUAGES
from descgen.models.entail import Entailment
from descgen.product_data import Line
from descgen.text.quantities import DURATIONS, RATINGS, Quantity, quantities_in
from descgen.text.split import stems_of

REVIEWS_FOR_A_HARD_FACT = 2
_CONTRADICTED = 0.7
_LINES_PER_PART = 2
_LINES_READ = 3
_REVIEWS_READ = 8
_ON_THE_POINT = 0.3
# Low, since a part that is cut out clumsily fails for no fault of the claim.
_PARTS_WEIGHT = 0.15


@dataclass(frozen=True)
class Support:
    chance: float
    premise: Premise


@dataclass(frozen=True)
class HardFacts:
    """The sentence's numbers, materials and regulated terms, and who states them."""

    fault: str | None
    sentences: list[PooledSentence]
    lines: list[str]
    backed_parts: set[int]
    """Those with a hard fact that the seller or two reviews state."""
    settled_parts: set[int]
    """Those that the seller states, which no review overrules."""


def entailed(found: Found, evidence: Evidence, entailment: Entailment) -> Support:
    """The model reads the whole sentence, and each part with its own evidence."""
    whole = evidence.premise(found)
    if any(sentence.language != evidence.language.code for sentence in whole.sentences):
        return Support(min(_alone(found, n, evidence, entailment) for n in range(len(found.parts))), whole)
    parts = found.parts if len(found.parts) > 1 else []
    pairs = [(evidence.premise(found, index).text, part.statement) for index, part in enumerate(parts)]
    chance, *of_parts = (
        stance.supports for stance in entailment.stances([(whole.text, found.sentence), *pairs])
    )
    return Support(chance ** (1 - _PARTS_WEIGHT) * min(of_parts, default=chance) ** _PARTS_WEIGHT, whole)


def _alone(found: Found, part: int, evidence: Evidence, entailment: Entailment) -> float:
    """Across languages the model loses its way in a long premise, so it reads each sentence by itself."""
    premise, statement = evidence.premise(found, part), found.parts[part].statement
    texts = [premise.text, *(s.text for s in premise.sentences), *(line.text for line in premise.lines)]
    return max(stance.supports for stance in entailment.stances([(text, statement) for text in texts]))


def contradicting_lines(found: Found, evidence: Evidence, entailment: Entailment) -> list[str]:
    lines = [Line(evidence.name), *evidence.lines]
    stated = frozenset().union(*(_quantities(line) for line in lines))
    language, sentence = evidence.language, found.sentence
    rated = {q.unit for q in quantities_in(sentence) if q.unit in RATINGS and q not in stated}
    if not language.facts.capacity.search(sentence):
        rated.discard("l")  # a kettle of 1.7 l boils 250 ml too
    against = [line.text for line in lines if rated & {quantity.unit for quantity in _quantities(line)}]

    unlisted = exact.materials_in(sentence, language).difference(*map(_materials, lines))
    if any(exact.says_product_is(sentence, material, evidence.name, language) for material in unlisted):
        against += [line.text for line in lines if _names_the_material(line)]

    pairs = [
        (line.text, part.statement)
        for index, part in enumerate(found.parts)
        for line in evidence.related_lines(found, index)[:_LINES_PER_PART]
    ]
    stances = entailment.stances(pairs)
    against += [text for (text, _), s in zip(pairs, stances, strict=True) if s.disputes >= _CONTRADICTED]
    return list(dict.fromkeys(against))


def stating(lines: Sequence[Line], statement: str, entailment: Entailment) -> list[Line]:
    """Those of the first few lines that say the statement, and do not merely share a word with it."""
    stances = entailment.stances([(line.text, statement) for line in lines[:_LINES_READ]])
    return [line for line, stance in zip(lines, stances, strict=False) if stance.supports > 0.5]


def lines_for(found: Found, part: int, evidence: Evidence) -> list[Line]:
    """The seller's lines that may bear a part out. The product's name is one if they share a word."""
    name, words = (
        set(stems_of(text, evidence.language)) for text in (evidence.name, found.parts[part].words)
    )
    related = [line for line in evidence.related_lines(found, part) if line.vouches]
    return [evidence.vouching[0], *related] if name & words else related


def hard_facts(
    found: Found, evidence: Evidence, entailment: Entailment, assuring: Collection[int]
) -> HardFacts:
    """`assuring` are the parts that promise safety, or freedom from an allergen."""
    language, vouching = evidence.language, evidence.vouching
    faults: list[str] = []
    sentences: list[PooledSentence] = []
    lines: list[str] = []
    backed: set[int] = set()
    settled: set[int] = set()

    def saying(candidates: list[Line], part: int) -> list[Line]:
        return stating(candidates, found.parts[part].statement, entailment)

    def require(fault: str, part: int, by_seller: list[Line], by_reviews: list[PooledSentence]) -> None:
        backed.add(part)
        if by_seller:
            lines.append(by_seller[0].text)
            settled.update([part] if saying(by_seller, part) else [])
        elif count_reviews(by_reviews) < REVIEWS_FOR_A_HARD_FACT:
            faults.append(fault)
        sentences.extend(list({s.original: s for s in by_reviews}.values())[:REVIEWS_FOR_A_HARD_FACT])

    named: set[int] = set()
    for term in sorted(exact.regulated_in(found.sentence, language)):
        # A list can spread a term over its parts: "free of gluten and soy".
        index = next(
            (n for n, p in enumerate(found.parts) if term in exact.regulated_in(p.words, language)), 0
        )
        by_seller = [line for line in vouching if term in regulated_terms(line)]
        require(
            "needs_product_data", index, by_seller if term != exact.STANDARD else saying(by_seller, index), []
        )
        named.add(index)
    for index in set(assuring) - named:
        calm = [line for line in lines_for(found, index, evidence) if not _warns(line)]
        require("needs_product_data", index, saying(calm, index), [])
    for index, part in enumerate(found.parts):
        relevance = found.of_pool[index]
        ranked = np.argsort(-relevance, kind="stable")
        near = [evidence.pool[i] for i in ranked if relevance[i] >= _ON_THE_POINT and evidence.supporting[i]]
        for quantity in quantities_in(part.words):
            by_seller = [line for line in vouching if quantity.stated_in(_quantities(line))]
            by_reviews = [s for s in near if quantity.stated_in(quantities_in(s.text))]
            if quantity.unit in DURATIONS:  # two years of warranty are not how long the battery lasts
                said = set(stems_of(part.statement, language))
                by_seller = [
                    line for line in by_seller if not line.key or said & set(stems_of(line.key, language))
                ]
            require(
                "number",
                index,
                by_seller if quantity.unit in RATINGS else saying(by_seller, index),
                by_reviews,
            )
        for material in exact.materials_in(part.words, language):
            subject = f"{evidence.name} {part.statement}"
            by_reviews = [
                s for s in near if exact.says_made_of(s.text, material, subject, LANGUAGES[s.language])
            ]
            require(
                "material", index, [line for line in vouching if material in _materials(line)], by_reviews
            )
        if language.facts.compatibility.search(part.statement):
            stances = entailment.stances([(s.text, part.statement) for s in near[:_REVIEWS_READ]])
            by_reviews = [s for s, stance in zip(near, stances, strict=False) if stance.supports > 0.5]
            require("compatibility", index, saying(lines_for(found, index, evidence), index), by_reviews)
    return HardFacts(next(iter(faults), None), sentences, lines, backed, settled)


def _quantities(line: Line) -> frozenset[Quantity]:
    """An attribute's name often holds the unit: `capacity (l): 1.7`."""
    value = line.text.removeprefix(f"{line.key}: ")
    unit = "".join((line.key or "").split()[-1:]).strip("()[]")
    return quantities_in(line.text) | quantities_in(f"{value} {unit}")


# A seller's data need not be in the language of the shop.
def _materials(line: Line) -> frozenset[str]:
    named = frozenset().union(*(exact.materials_in(line.text, lang) for lang in LANGUAGES.values()))
    return exact.with_kinds(named)


def regulated_terms(line: Line) -> frozenset[str]:
    return frozenset().union(
        *(exact.regulated_affirmed_in(line.key, line.text, lang) for lang in LANGUAGES.values())
    )


def _warns(line: Line) -> bool:
    return any(language.facts.warning.search(line.text) for language in LANGUAGES.values())


def _names_the_material(line: Line) -> bool:
    is_the_field = any(lang.facts.material_attribute.match(line.key or "") for lang in LANGUAGES.values())
    return is_the_field and bool(_materials(line))
