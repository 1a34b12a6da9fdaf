"""Mending a text that has lost sentences, or that pastes the product's title."""

import re
from difflib import SequenceMatcher

from descgen.check.product_data import ProductData
from descgen.languages import Language
from descgen.split import capitalised, words_of

# A title's words in a row that count as pasting it, even if it has more.
_PASTED_WORDS = 4


def noun_for(product: ProductData, language: Language, written: str = "") -> str:
    """A plain word for the product: its category, if the title or the writer calls it so."""
    title, category = words_of(product.title or ""), " ".join(words_of(product.category or ""))
    if language.grammar.noun_first and title and title[0].isalpha():
        return title[0]
    said = f" {' '.join([*title, *words_of(written)])} "
    singulars = [category.removesuffix("s"), category.removesuffix("es")]
    return next((noun for noun in singulars if noun and f" {noun} " in said), language.grammar.product_noun)


def without_title(sentence: str, product: ProductData, noun: str, language: Language) -> str:
    """The page shows the title already. "The Acme Turbo 2000 Kettle boils" becomes "The kettle boils"."""
    title = words_of(product.title or "")
    words = list(re.finditer(r"\w+", sentence))
    run = SequenceMatcher(None, [w[0].casefold() for w in words], title, autojunk=False).find_longest_match()
    if run.size < max(min(len(title), _PASTED_WORDS), len(noun.split()) + 1, 2):
        return sentence
    start, end = words[run.a].start(), words[run.a + run.size - 1].end()
    verb = language.grammar.verb.search(sentence, end)
    opening = language.grammar.determiner.match(sentence[: words[1].start()]) if run.a else None
    if verb and run.a - bool(opening) <= 1 and len(sentence[end : verb.start()].split()) <= 4:
        # The title is the subject, with perhaps a few more words of the name around it.
        rest = words_of(sentence[end : verb.start()])
        own_noun = rest[-1] if rest and not language.grammar.noun_first and rest[-1].isalpha() else None
        plain = noun if not own_noun or noun.endswith(own_noun) else own_noun
        if language.grammar.noun_first and not opening:
            return capitalised(sentence[verb.start() :])
        return f"{opening[0] if opening else 'This '}{plain} {sentence[verb.start() :]}"
    # In "a natural vanilla taste", the title's words are no name.
    ends_the_phrase = not re.match(r" \w", sentence[end:]) or (verb and verb.start() == end + 1)
    if (
        run.size < len(title)
        or not ends_the_phrase
        or not language.grammar.determiner.search(sentence[:start])
    ):
        return sentence
    return sentence[:start] + noun + sentence[end:].lstrip("®™!")


def pastes_title(sentence: str, product: ProductData, noun: str) -> bool:
    title = words_of(product.title or "")
    is_just_a_noun = len(title) <= max(len(noun.split()), 2)
    return not is_just_a_noun and f" {' '.join(title)} " in f" {' '.join(words_of(sentence))} "


def standing_alone(sentence: str, noun: str, language: Language, *, first: bool) -> str | None:
    """For a sentence whose predecessor is gone, or never was. `None` if it means nothing without that one."""
    grammar = language.grammar
    sentence = capitalised(grammar.connective.sub("", sentence))
    if grammar.leans_on_context.search(sentence):
        return None
    pronoun, _, rest = sentence.partition(" ")
    if first and pronoun in grammar.pronouns:
        return capitalised(f"{grammar.pronouns[pronoun].format(noun=noun)} {rest}".strip())
    return sentence
