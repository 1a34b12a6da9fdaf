"""The supported languages, each as data in a module of its own, and which one a text is in."""

import re
from functools import cache

import lingua

from descgen.languages.english import ENGLISH
from descgen.languages.language import Language, LanguageCode
from descgen.languages.portuguese import PORTUGUESE

__all__ = ["ENGLISH", "LANGUAGES", "PORTUGUESE", "UNKNOWN", "Language", "LanguageCode", "code_of", "detect"]

LANGUAGES: dict[str, Language] = {language.code: language for language in (ENGLISH, PORTUGUESE)}
UNKNOWN = "und"

# Languages of the Latin script are told apart by their letter sequences; the others by their script alone.
_KNOWN = "ar cs da de el en es fi fr he hi id it ja ko nl pl pt ro ru sv th tr vi zh".split()  # noqa: SIM905
# A few words fit many languages, so the expected one stands unless another is this many times likelier.
_OVERRULING_ODDS = 4
# A text with this share of one language's telltale words needs no detector, which is a hundred times slower.
_TELLING_SHARE, _TELLING_WORDS = 0.2, 2
_FOREIGN_LETTER = re.compile(r"[^\W\d_a-záàâãçéêíóôõú]")
_WORD = re.compile(r"[^\W\d]+(?:'\w+)?")


@cache
def _detector() -> lingua.LanguageDetector:
    codes = [lingua.IsoCode639_1.from_str(code) for code in _KNOWN]
    return lingua.LanguageDetectorBuilder.from_iso_codes_639_1(*codes).build()


def code_of(tag: str | None) -> str | None:
    """`pt` for `pt-BR`, `pt_PT` or `Portuguese`. `None` for a tag that says nothing."""
    code = re.split(r"[\W_]", (tag or "").strip().lower())[0]
    known = next((language.code for language in LANGUAGES.values() if code in language.tags), code)
    return known if known and known != UNKNOWN else None


def detect(text: str, expected: str | None = None) -> str:
    """The code of the text's language, supported or not. With none expected, any supported one is."""
    return _told_by_its_words(text, expected) or _detected(text, expected)


def _told_by_its_words(text: str, expected: str | None) -> str | None:
    if _FOREIGN_LETTER.search(text := text.lower()):
        return None
    words = _WORD.findall(text)
    least = _TELLING_SHARE * len(words)
    for language in LANGUAGES.values():
        found = [word for word in words if word in language.reading.telltales]
        if len(found) >= least and len(set(found)) >= _TELLING_WORDS and expected in {None, language.code}:
            return language.code
    return None


def _detected(text: str, expected: str | None) -> str:
    confidences = {
        found.language.iso_code_639_1.name.lower(): found.value
        for found in _detector().compute_language_confidence_values(text)
    }
    likeliest = max(confidences, key=confidences.__getitem__)
    if not confidences[likeliest]:
        return UNKNOWN if any(map(str.isalpha, text)) else expected or UNKNOWN
    favoured = [*([expected] if expected else []), max(LANGUAGES, key=confidences.__getitem__)]
    # One word, such as "ok", tells no more than its script.
    least = confidences[likeliest] / _OVERRULING_ODDS if len(text.split()) > 1 else 1e-9
    return next((code for code in favoured if confidences[code] >= least), likeliest)
