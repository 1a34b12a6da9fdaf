"""The writer with no language model: the best quotable sentences, as their authors wrote them."""

import re

from descgen.check.listing import broken_rule
from descgen.languages import Language
from descgen.text.split import capitalised
from descgen.write.brief import Brief

# Below this, a sentence is quoted only if there are too few better ones.
_QUOTABLE = 0.35

_BULLET_OR_ENDING = re.compile(r"^(?:[-*•+>]+|\d+[.)])\s+|(?:[:;]-?[)D]|[\s.!…,;:])+$")


class ExtractiveWriter:
    generative = False

    def write(self, brief: Brief) -> str:
        own_language = [
            candidate for candidate in brief.selection if candidate.language == brief.language.code
        ]
        ranked = sorted(own_language, key=lambda candidate: -min(candidate.quotable, _QUOTABLE))
        quotes = [
            quote for candidate in ranked if _stands_alone(quote := _tidy(candidate.text), brief.language)
        ]
        start = brief.variation % len(quotes) if quotes else 0
        # More than fit, since the check withholds some.
        return "\n".join((quotes[start:] + quotes[:start])[: 2 * brief.style.target_sentences])


def _stands_alone(quote: str, language: Language) -> bool:
    well_formed = quote[0].isalpha() and quote.count("(") == quote.count(")") and "?" not in quote
    reading, grammar, replies = language.reading, language.grammar, language.replies
    out_of_place = (reading.personal, reading.listing, replies.refusal, replies.reasoning, replies.chatter)
    return (
        well_formed
        and not broken_rule(quote, language)
        and not any(rule.search(quote) for rule in out_of_place)
        and not any(rule.match(quote) for rule in (grammar.connective, grammar.leans_on_context))
    )


def _tidy(sentence: str) -> str:
    """Only capitals and the ends change, never a word or a number."""
    sentence = _BULLET_OR_ENDING.sub("", sentence)
    return f"{capitalised(sentence.lower() if sentence.isupper() else sentence)}."
