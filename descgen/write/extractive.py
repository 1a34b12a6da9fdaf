"""The writer with no language model: the best quotable sentences, as their authors wrote them."""

import re

from descgen.languages import ENGLISH
from descgen.write.brief import TARGET_WORDS, Brief
from descgen.write.form import forbidden_reason

# Beyond the best few, a selection's sentences are seldom fit to quote.
MAX_QUOTES = 6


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
    out_of_place = (ENGLISH.personal, ENGLISH.listing, ENGLISH.refusal, ENGLISH.reasoning, ENGLISH.chatter)
    return not (any(rule.search(quote) for rule in out_of_place) or forbidden_reason(quote) or "?" in quote)


def _tidy(sentence: str) -> str:
    sentence = re.sub(r"^[\W_]+|^\d+[.)]\s+|[^\w)\"%?]+$", "", sentence)
    sentence = ENGLISH.leans_on_context.sub("", sentence)
    if sentence.isupper():
        sentence = sentence.lower()
    return f"{sentence[:1].upper()}{sentence[1:]}."
