"""What a claim is about. The entailment model takes a desk for a table, so the words are compared."""

from descgen.languages import Language
from descgen.text.split import stems_of

_SUBJECT_WORDS = 4


def subject_of(claim: str, language: Language) -> set[str]:
    """The stems of the claim's subject. None if that is "it", a word that fits any product, or unclear."""
    grammar = language.grammar
    subject = claim[: verb.start()] if (verb := grammar.verb.search(claim)) else ""
    if len(subject.split()) > _SUBJECT_WORDS or not grammar.own_subject.match(subject):
        return set()
    named = set(stems_of(subject, language))
    return named if named.isdisjoint(stems_of(grammar.any_product, language)) else set()
