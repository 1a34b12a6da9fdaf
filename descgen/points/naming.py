"""What a product is called, from its title, or else from its category and its reviews."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from descgen.extract.pool import PooledSentence
from descgen.languages import Language
from descgen.languages.language import unaccented
from descgen.models.embed import Encoder
from descgen.models.phraser import Answer, load_phraser
from descgen.points.terms import is_in_common_use
from descgen.product_data import ProductData
from descgen.settings import Settings
from descgen.text.clean import plain
from descgen.text.quantities import quantities_in
from descgen.text.split import stems_of, words_of

_FREQUENT_WORDS = 8
_CLOSE = 0.45
_SURE_NOUN, _SURE_PHRASE, _SURE_FEATURE = 0.5, 0.15, 0.06
_PLAIN_CATEGORY = re.compile(r"[^\W\d_]+( [^\W\d_]+){0,3}")
_MODEL_CODE = re.compile(r"\d{5,}|[^\W\d]+-?\d{3,}\w*")


@dataclass(frozen=True)
class Name:
    noun: str
    """Such as "TV"."""
    phrase: str
    """The noun with the title's describing words: "40-inch smart TV"."""
    title: str = ""
    """Without model codes and promises of safety."""
    source: str = ""
    """The seller's title and category."""
    features: tuple[str, ...] = ()
    """Statements of what else the title says. They are not checked yet."""


def name_of(
    product: ProductData,
    pool: Sequence[PooledSentence],
    encoder: Encoder,
    language: Language,
    settings: Settings,
) -> Name:
    own = [sentence for sentence in pool if sentence.language == language.code]
    counts = Counter(word for _, word in {(s.original, w) for s in own for w in words_of(s.text)})
    telling = (w for w in counts if len(w) > 2 and unaccented(w) not in language.reading.stop_words)
    frequent = sorted(telling, key=lambda word: (-counts[word], word))[:_FREQUENT_WORDS]
    title = plain(product.title or "")
    for promise in language.facts.regulated.values():  # or "BPA free" might leave "free" in the name
        title = promise.sub("", title)
    answer, chances = _answer(title, plain(product.category or ""), frequent, language, settings)
    noun, phrase = answer[:2] if len(answer) > 1 else ["", ""]
    features = [*zip(answer, chances, strict=True)][2:]
    if noun and chances[1] < _SURE_PHRASE:
        phrase = noun

    def stems(text: str) -> set[str]:
        return set(stems_of(text.replace("_", " "), language))

    # The phraser may guess, so the seller or the buyers must have used the noun, or words close to it.
    is_used = stems(noun) <= stems(" ".join([product.name, *counts]))
    if not noun or not (is_used or np.prod(encoder.encode([noun, product.name]), axis=0).sum() >= _CLOSE):
        is_plain = _PLAIN_CATEGORY.fullmatch(category := plain(product.category or "").lower())
        noun = phrase = category if is_plain else language.grammar.product_noun
    phrase = _without_codes(phrase) or noun
    if not (stems(noun) <= stems(phrase) and _is_spelt_out_in(phrase, f"{title} {noun}", language)):
        phrase = noun
    sure = (feature for feature, chance in features if title and chance >= _SURE_FEATURE)
    return Name(noun, phrase, _without_codes(title), product.name, tuple(sure))


def _answer(title: str, category: str, frequent: list[str], language: Language, settings: Settings) -> Answer:
    """Where few reviews use the noun, the phraser strays to their other words. Then the title's are added."""

    def asked(words: list[str]) -> Answer:
        question = [title, category, " ".join(words)]
        return load_phraser(settings.phrasing_model).answers("names", language.code, [question])[0]

    def titled(answer: Answer) -> int:
        noun = {word for field in answer.fields[:1] for word in words_of(field)}
        return sum(word in noun and is_in_common_use(word, language) for word in words_of(title))

    first = asked(frequent)
    if not title or (first.fields and first.chances[0] >= _SURE_NOUN):
        return first
    return max(first, asked([*words_of(title)[:_FREQUENT_WORDS], *frequent]), key=titled)


def _without_codes(words: str) -> str:
    return " ".join(word for word in words.split() if not _MODEL_CODE.fullmatch(word.strip("(),")))


def _is_spelt_out_in(phrase: str, title: str, language: Language) -> bool:
    """A number and its unit may be written otherwise: "1875-watt" for "1875W"."""
    written = unaccented(title).casefold()
    stems = stems_of(" ".join(re.findall(r"(?<!\S)(?<!\d )[^\W\d]\S*", phrase)), language)
    stated = quantities_in(title)
    return all(stem[:4] in written for stem in stems) and all(
        q.stated_in(stated) for q in quantities_in(phrase)
    )
