"""Which words are forms of one word, by simplemma's dictionaries."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

import Stemmer

from descgen.languages import LANGUAGES
from descgen.languages.language import unaccented, word_set
from descgen.text.split import words_of

# Whoever bans "best" does not mean "good", nor "news" by "new".
_WORDS_OF_THEIR_OWN = word_set("better best worse worst more most less least news evening")
_PLURAL_ENDINGS = (re.compile(r"(?<=..[^s])s$"), re.compile(r"(?:(?<=..[sxz])|(?<=.[cs]h))es$"))
_ACCENTS = {"a": "áâã", "e": "éê", "i": "í", "o": "óôõ", "u": "ú"}
_LONGEST_WORD = 30
_CACHED_WORDS = 20_000


def likeliest_languages(text: str) -> list[str]:
    """Those that know the most of its words. "Date" and "data" are forms of one word only in Portuguese."""
    words = words_of(text)
    known = {code: sum(_is_known(word, code) for word in words) for code in LANGUAGES}
    return [code for code in known if known[code] == max(known.values())]


@lru_cache(maxsize=_CACHED_WORDS)
def base_forms(word: str, language: str) -> frozenset[str]:
    """Two forms of a word share one. All are in lower case and without accents, as `word` must be."""
    if word in _WORDS_OF_THEIR_OWN or len(word) > _LONGEST_WORD:
        return frozenset([word])
    # What the language does not know may be a loan from another.
    readings = (_readings(word, code) for code in sorted(LANGUAGES, key=lambda code: code != language))
    # No dictionary has a brand's plural, and "sales" is a headword.
    singulars = (ending.sub("", word) for ending in _PLURAL_ENDINGS)
    guessed = _portuguese_forms(word) if language == "pt" else ()
    forms = {*singulars, *next(filter(None, readings), guessed)}
    return frozenset(unaccented(form).casefold() for form in forms)


def _readings(word: str, language: str) -> set[str]:
    """A dictionary gives a form one headword, "leave" for "leaves", so rules propose the others."""
    dictionary = _dictionary(language)
    spellings = _with_accents(word) if language == "pt" else [word]
    known = set(filter(dictionary.__contains__, spellings))
    other_forms = _portuguese_forms if language == "pt" else _english_forms
    known |= {form for spelling in known for form in other_forms(spelling) if form in dictionary}
    return {word, *known, *(dictionary[form] for form in known)} if known else set()


def _english_forms(word: str) -> Iterator[str]:
    yield re.sub(r"(lea|hal|cal|shel)ves$", r"\1f", word)
    yield re.sub(r"(li|kni)ves$", r"\1fe", word)
    # "Mixed" and "writing" are headwords too.
    if participle := re.fullmatch(r"(.*[aeiouy].*)(ed|ing)", word):
        stem = Stemmer.Stemmer("english").stemWord(word)
        if len(stem) >= len(participle[1]) - 1:  # no more than a doubled letter is lost
            yield stem
        if len(participle[1]) > 2:
            yield f"{participle[1]}ed"


def _portuguese_forms(word: str) -> Iterator[str]:
    yield re.sub(r"(?<=[aeiou]r)es$", "", word)
    singular = word.removesuffix("s")
    # A feminine that is its own headword is mostly a noun: "bolsa" is no form of "bolso".
    is_adjective = re.search(r"..(os|ad|an|id|iv|ic|eir|or)a$", singular)
    if is_adjective or _dictionary("pt").get(singular) != singular:
        yield re.sub(r"(?<=...)a$", "o", singular)
        yield re.sub(r"(?<=..or)a$", "", singular)


def _with_accents(word: str) -> Iterator[str]:
    """Nearly every Portuguese word has at most one cedilla and one accented vowel."""
    cedillas = [f"{word[: c.start()]}ç{word[c.end() :]}" for c in re.finditer("c(?=[aou])", word)]
    for spelling in (word, *cedillas):
        yield spelling
        for at, letter in enumerate(spelling):
            yield from (spelling[:at] + accent + spelling[at + 1 :] for accent in _ACCENTS.get(letter, ""))


@lru_cache(maxsize=_CACHED_WORDS)
def _is_known(word: str, language: str) -> bool:
    return word in _dictionary(language)


@cache
def _dictionary(language: str) -> Mapping[str, str]:
    # Imported late, as most sellers ban nothing. The default factory would take six times the memory.
    from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

    return LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(language)
