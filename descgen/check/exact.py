"""Materials and regulated terms. A model takes nylon for polyester, so these are compared exactly."""

import re

from descgen.languages import Language
from descgen.text.split import stems_of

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
