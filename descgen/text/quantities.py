"""Numbers with their units. A model takes "three" for "two", so these are compared exactly."""

import re
from dataclasses import dataclass
from functools import cache

from descgen.languages import LANGUAGES
from descgen.languages.language import unaccented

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
