"""The supported languages, each as data in a module of its own, and which one a text is in."""

import re
from functools import cache

import lingua

from descgen.languages.english import ENGLISH
from descgen.languages.language import Language, LanguageCode
from descgen.languages.portuguese import PORTUGUESE

__all__ = [
    "ENGLISH",
    "LANGUAGES",
    "PORTUGUESE",
    "UNKNOWN",
    "Language",
    "LanguageCode",
    "code_of",
    "detect",
    "detect_within",
]

LANGUAGES: dict[str, Language] = {language.code: language for language in (ENGLISH, PORTUGUESE)}
UNKNOWN = "und"

# Languages of the Latin script are told apart by their letter sequences; the others by their script alone.
_KNOWN = "ar cs da de el en es fi fr he hi id it ja ko nl pl pt ro ru sv th tr vi zh".split()  # noqa: SIM905
# A few words fit many languages, so the expected one stands unless another is this many times likelier.
_OVERRULING_ODDS = 4
# At this confidence, a supported language overrules a tag that the detector does not know.
_PLAIN = 0.3
_ENOUGH_CHARACTERS = 1000
# A text with this share of one language's telltale words needs no detector, which is a hundred times slower.
_TELLING_SHARE, _TELLING_WORDS = 0.25, 3
# A sentence is seldom in another language than its review, so less confirms it.
_CONFIRMING_SHARE, _CONFIRMING_WORDS = 0.1, 1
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
    """The code of the text's language, supported or not. `expected` only settles a doubt."""
    return _told_by_its_words(text, _TELLING_SHARE, _TELLING_WORDS) or _detected(text, expected)


def detect_within(sentence: str, of_review: str) -> str:
    """For a sentence of a review whose language was detected."""
    is_confirmed = _told_by_its_words(sentence, _CONFIRMING_SHARE, _CONFIRMING_WORDS) == of_review
    return of_review if is_confirmed else _detected(sentence, of_review)


def _told_by_its_words(text: str, least_share: float, least_words: int) -> str | None:
    text = text.lower()
    if not text.isascii() and _FOREIGN_LETTER.search(text):
        return None
    words = _WORD.findall(text)
    heard = [each for each in LANGUAGES.values() if not each.reading.telltales.isdisjoint(words)]
    if len(heard) != 1:
        return None
    found = list(filter(heard[0].reading.telltales.__contains__, words))
    return (
        heard[0].code if len(found) >= least_share * len(words) and len(set(found)) >= least_words else None
    )


def _detected(text: str, expected: str | None) -> str:
    confidences = {
        found.language.iso_code_639_1.name.lower(): found.value
        for found in _detector().compute_language_confidence_values(text[:_ENOUGH_CHARACTERS])
    }
    likeliest = max(confidences, key=confidences.__getitem__)
    if not confidences[likeliest]:
        return UNKNOWN if any(map(str.isalpha, text)) else expected or UNKNOWN
    if expected and expected not in confidences:
        # The detector cannot weigh a language that it does not know, and would name its nearest neighbour.
        return likeliest if likeliest in LANGUAGES and confidences[likeliest] >= _PLAIN else expected
    favoured = [*([expected] if expected else []), max(LANGUAGES, key=confidences.__getitem__)]
    # One word, such as "ok", tells no more than its script.
    least = confidences[likeliest] / _OVERRULING_ODDS if len(text.split()) > 1 else 1e-9
    return next((code for code in favoured if confidences[code] >= least), likeliest)
