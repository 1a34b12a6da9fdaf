"""What no listing may say, however true it is."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise

from descgen.languages import Language
from descgen.languages.language import unaccented
from descgen.text.inflection import base_forms, likeliest_languages
from descgen.text.split import words_of

_Wording = list[frozenset[str]]

_WORD = re.compile(r"[^\W\d_][\w&-]*")
_NAMES_IN_A_ROW = re.compile(r"(?<= )i?[A-Z][\w-]*(?:,? (?:(?:and|or|e|ou) )?i?[A-Z\d][\w-]*)*")
_AFTER_A_BREAK = re.compile(r"(^|[:;.!?\"(–—•*]|\s-)[\s\W\d]*$")


def broken_rule(
    sentence: str, language: Language, title: str | None = None, but: Collection[str] = ()
) -> str | None:
    """The product's name, "Fisher-Price", breaks none."""
    name = set(pairwise(words_of(title or "")))
    for reason, rule in language.forbidden.items():
        for match in rule.finditer(sentence) if reason not in but else ():
            before, after = words_of(sentence[: match.start()])[-1:], words_of(sentence[match.end() :])[:1]
            if reason == "contact" or name.isdisjoint(pairwise([*before, match[0].casefold(), *after])):
                return reason
    return None


def has_banned_word(sentence: str, banned: Collection[str]) -> bool:
    """Whole words in any inflection, in any case, with or without accents."""
    if not banned:
        return False
    for language in likeliest_languages(sentence):
        words = _as_base_forms(sentence, language)
        present = frozenset[str]().union(*words)
        phrases = _phrases(tuple(banned), language)
        if any(_holds(words, phrase) for phrase in phrases if phrase[0] & present):
            return True
    return False


def _as_base_forms(text: str, language: str) -> _Wording:
    return [base_forms(word, language) for word in words_of(unaccented(text))]


@lru_cache(maxsize=64)
def _phrases(banned: tuple[str, ...], language: str) -> list[_Wording]:
    return list(filter(None, (_as_base_forms(phrase, language) for phrase in banned)))


def _holds(words: _Wording, phrase: _Wording) -> bool:
    starts = range(len(words) - len(phrase) + 1)
    return any(all(forms & words[at] for at, forms in enumerate(phrase, start)) for start in starts)


def capitalised_within(text: str, language: Language) -> list[str]:
    """The words that have a capital although they start no sentence. None in a Heading Or Shouting."""
    if text[1:].islower():
        return []
    words = list(_WORD.finditer(text))
    inner = [
        word[0]
        for word in words
        if not _AFTER_A_BREAK.search(text, max(0, word.start() - 8), word.start()) and word.start()
    ]
    if (
        not any(word.islower() and len(word) > 3 for word in inner)
        and len([w for w in inner if w.islower()]) < 2
    ):
        return []
    return [
        w
        for w in inner
        if w[0].isupper()
        and not w.split("-")[0].removesuffix("s").isupper()
        and not language.facts.not_names.match(w)
    ]


def foreign_names(
    sentence: str, language: Language, own_words: Collection[str], known_names: Collection[str] = ()
) -> list[str]:
    """People and brands that the seller's data does not mention.

    Every sentence starts with a capital, so its first word is a name only if it is among `known_names`.
    """
    first = [word for word in _WORD.findall(sentence)[:1] if word in known_names]
    # What a product works with has to be named, and is held to the rule for hard facts.
    cues = language.facts.compatibility.finditer(sentence)
    fitted = " ".join(found[0] for cue in cues if (found := _NAMES_IN_A_ROW.search(sentence, cue.start())))
    names = [name for name in (*first, *capitalised_within(sentence, language)) if name not in fitted]
    rivals = (_WORD.match(sentence, cue.end()) for cue in language.facts.likened_to.finditer(sentence))
    names += [r[0] for r in rivals if r and not (r[0].islower() or language.facts.not_names.match(r[0]))]
    return [name for name in names if not all(word in own_words for word in words_of(unaccented(name)))]
