"""Numbers, materials and regulated terms. A model takes "three" for "two"; these are compared exactly."""

import re
from dataclasses import dataclass
from functools import cache

from descgen.languages import LANGUAGES, Language
from descgen.languages.language import unaccented
from descgen.text.split import stems_of

_SYMBOLS = {
    **{symbol: symbol for symbol in ("W", "V", "ml", "l", "kg", "g", "mg", "cm", "mm", "m", "oz", "ft", "%")},
    **{symbol: symbol for symbol in ("kW", "mAh", "GB", "TB", "MP", "Hz", "kHz", "GHz", "dB", "rpm")},
    "lb": "lbs?",
    "in": r'"|in\.',
    "h": "h|hs|hrs?",
    "min": "mins?",
    "°": "[°º] ?[cf]?",
}
_CONVERSIONS = {
    "kW": (1000, "W"),
    "ml": (0.001, "l"),
    "kg": (1000, "g"),
    "cm": (10, "mm"),
    "m": (1000, "mm"),
    "ft": (12, "in"),
    "h": (60, "min"),
    "TB": (1000, "GB"),
}
# A product has one of each, whereas it has several lengths and durations.
RATINGS = frozenset({"W", "mAh", "l", "MP"})
DURATIONS = frozenset({"s", "min", "day", "week", "month", "year"})
# This term covers many different marks, so it alone proves nothing.
STANDARD = "standard"
_LIKENESS = re.compile(r"-?(like|look|style|free|soft|smooth|effect|toned?|colou?red)\b", re.IGNORECASE)
# Not the "non" of a "non-stick ceramic pan", nor the "sem" of "sem glúten e vegano".
_DENIAL = re.compile(
    r"(\b((can)?not|never|if|avoid|like|n[aã]o|nem|nunca|jamais|evite|tipo|parece|imita\w*)|n't)\b"
    r"[\w' %-]{0,16}$|"
    r"\b(no|non|without|faux|fake|sem)\b(?![- ](stick|slip|skid|show|drip|spill|toxic|mangas?|fio|costura) )"
    r"((?! (and|e) )[\w' %-]){0,16}$",
    re.IGNORECASE,
)
_NO = re.compile(r"(no|n|false|n[aã]o|0)\W*$", re.IGNORECASE)
_YES = re.compile(r"(yes|y|true|sim|s|1)\b", re.IGNORECASE)
_KINDS = {
    "metal": {"aluminium", "brass", "bronze", "chrome", "copper", "iron", "steel", "titanium"},
    "wood": {"bamboo", "mdf", "oak"},
}
# After "a" or "um", these are far more often no measure: a cup holder, a foot pedal, a second pocket.
_NO_MEASURE = {"cup", "ft", "s"}
_LARGEST_DENOMINATOR = 16


@dataclass(frozen=True)
class Quantity:
    value: float
    unit: str | None

    def stated_in(self, quantities: frozenset["Quantity"]) -> bool:
        """A claim's bare number fits any unit."""
        return any(q.value == self.value and (q.unit == self.unit or not self.unit) for q in quantities)


@cache
def _patterns() -> tuple[re.Pattern[str], dict[str, re.Pattern[str]], dict[str, int]]:
    """For all languages at once, since evidence and claim may differ in theirs."""
    units = dict(_SYMBOLS)
    for language in LANGUAGES.values():
        for unit, spelling in language.facts.units.items():
            units[unit] = "|".join(filter(None, [spelling, units.get(unit)]))
    words = {word: value for language in LANGUAGES.values() for word, value in language.facts.numbers.items()}
    spelled = rf"(?:{'|'.join(words)})(?:-(?:{'|'.join(words)}))?|(?:half )?an?|meia|meio"
    fraction = rf"\d{{1,2}}/(?:{'|'.join(map(str, range(_LARGEST_DENOMINATOR, 1, -1)))})\b"
    digits = r"\d{1,9}(?:[.,]\d{1,9}){0,3}|[.]\d{1,9}"
    number = rf"(?:(?<![\w.,])|(?<=\dx))({fraction}|{digits}|(?:{spelled})\b)"
    quantity = re.compile(rf"{number}(?:[ -]?({'|'.join(units.values())})(?![a-z]))?", re.IGNORECASE)
    return quantity, {unit: re.compile(spelling, re.IGNORECASE) for unit, spelling in units.items()}, words


def quantities_in(text: str) -> frozenset[Quantity]:
    pattern, units, words = _patterns()
    found = set()
    for match in pattern.finditer(unaccented(text)):
        spelled = match[1].lower()
        unit = next((unit for unit, spelling in units.items() if spelling.fullmatch(match[2] or "")), None)
        if not spelled[0].isalpha():
            value = _value(spelled)
        else:
            value = (
                0.5
                if spelled.startswith(("half", "mei"))
                else sum(words.get(w, 1) for w in spelled.split("-"))
            )
        # "One" and "a" count only before a unit, and the letters of "am" or "as" are not "a metre".
        if spelled[0].isalpha() and value <= 1 and (not unit or unit in _NO_MEASURE or len(match[2]) < 3):
            continue
        factor, unit = _CONVERSIONS.get(unit or "", (1, unit))
        found.add(Quantity(round(value * factor, 6), unit))
    return frozenset(found)


def _value(digits: str) -> float:
    """Shoppers use the point and the comma either way, so three digits after one mean thousands."""
    if "/" in digits:
        above, below = map(int, digits.split("/"))
        return above / below
    whole, _, decimals = (
        re.sub(r"(?<=\d)(?<!^0)[.,](?=\d{3}(?!\d))", "", digits).replace(",", ".").partition(".")
    )
    return float(f"0{whole}.{decimals.replace('.', '')}")


def materials_in(text: str, language: Language) -> frozenset[str]:
    """Those that something is said to be made of: not "feels like silk", nor "no plastic"."""
    return frozenset(
        material
        for material, rule in language.facts.materials.items()
        for match in rule.finditer(text)
        if not _LIKENESS.match(text, match.end()) and not _is_denied(match)
    )


def with_kinds(materials: frozenset[str]) -> frozenset[str]:
    """Steel is a metal too."""
    return materials.union(kind for kind, members in _KINDS.items() if materials & members)


def says_made_of(review: str, material: str, subject: str, language: Language) -> bool:
    """Whether it gives the material to something that `subject` names: "metal loops" are no "metal laces"."""
    if material not in materials_in(review, language):
        return False
    facts, named = language.facts, set(stems_of(subject, language))
    pattern = facts.made_thing.format(material=facts.materials[material].pattern)
    things = [match["thing"] for match in re.finditer(pattern, review, re.IGNORECASE)]
    return not things or any(
        facts.the_whole.fullmatch(t) or named.issuperset(stems_of(t, language)) for t in things
    )


def says_product_is(sentence: str, material: str, name: str, language: Language) -> bool:
    """Not "it drills through wood"."""
    matches = language.facts.materials[material].finditer(sentence)
    cued = any(language.facts.made_of.search(sentence[: match.start()]) for match in matches)
    return cued and says_made_of(sentence, material, name, language)


def regulated_in(text: str, language: Language) -> frozenset[str]:
    return frozenset(term for term, rule in language.facts.regulated.items() if rule.search(text))


def regulated_affirmed_in(key: str | None, text: str, language: Language) -> frozenset[str]:
    """Of a line of the seller's. "Gluten free: unknown" and "not dishwasher safe" vouch for nothing."""
    value, of_key = text.removeprefix(f"{key}: "), regulated_in(key or "", language)
    if key and _YES.match(value):
        affirmed = of_key
    elif key and _NO.match(value):  # "contains gluten: no"
        affirmed = regulated_in(f"{language.facts.negation} {key}", language) - of_key
    elif key and not of_key and (value.lower() == "free" or regulated_in(f"{key} gluten", language)):
        affirmed = regulated_in(f"{key} {value}", language)  # "BPA: free", "free from: gluten, soy"
    else:
        affirmed = _undenied(value, language)
    return affirmed - {STANDARD} if language.facts.warning.search(text) else affirmed


def _undenied(text: str, language: Language) -> frozenset[str]:
    return frozenset(
        term
        for term, rule in language.facts.regulated.items()
        for match in rule.finditer(text)
        if not _is_denied(match)
    )


def _is_denied(match: re.Match[str]) -> bool:
    return bool(_DENIAL.search(match.string, max(0, match.start() - 30), match.start()))
