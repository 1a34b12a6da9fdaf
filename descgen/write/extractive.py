"""The writer with no language model: the best quotable sentences, as their authors wrote them."""

import re

from descgen.languages import ENGLISH
from descgen.write.brief import TARGET_WORDS, Brief
from descgen.write.form import forbidden_reason

# Beyond the best few, a selection's sentences are seldom fit to quote.
MAX_QUOTES = 6

_BULLET_OR_ENDING = re.compile(r"^(?:[-*•+>]+|\d+[.)])\s+|(?:[:;]-?[)D]|[\s.!…,;:])+$")
_OUT_OF_PLACE = (
    ENGLISH.personal,
    ENGLISH.listing,
    ENGLISH.leans_on_context,
    ENGLISH.refusal,
    ENGLISH.reasoning,
    ENGLISH.chatter,
)


class ExtractiveWriter:
    generative = False

    def write(self, brief: Brief) -> str:
        ranked = sorted(brief.selection, key=lambda candidate: -candidate.quotable)
        quotes = [quote for candidate in ranked if _stands_alone(quote := _tidy(candidate.text))]
        start = brief.variation % len(quotes) if quotes else 0
        chosen: list[str] = []
        for quote in quotes[start:] + quotes[:start]:
            if len(chosen) < MAX_QUOTES and len(" ".join([*chosen, quote]).split()) <= TARGET_WORDS:
                chosen.append(quote)
        return " ".join(chosen)


def _stands_alone(quote: str) -> bool:
    well_formed = quote[0].isalpha() and quote.count("(") == quote.count(")") and "?" not in quote
    return (
        well_formed and not forbidden_reason(quote) and not any(rule.search(quote) for rule in _OUT_OF_PLACE)
    )


def _tidy(sentence: str) -> str:
    """Only capitals and the ends change, never a word or a number."""
    sentence = _BULLET_OR_ENDING.sub("", sentence)
    if sentence.isupper():
        sentence = sentence.lower()
    return f"{sentence[:1].upper()}{sentence[1:]}."
