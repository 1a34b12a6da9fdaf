"""Mending a text that has lost sentences, or that pastes the product's title."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from descgen.languages import Language
from descgen.product_data import ProductData
from descgen.text.split import capitalised, words_of

# A title's words in a row that count as pasting it, even if it has more.
_PASTED_WORDS = 4


def noun_for(product: ProductData, language: Language, written: str = "") -> str:
    """A plain word for the product: its category or its title's noun, if others call it so too."""
    title, category = words_of(product.title or ""), " ".join(words_of(product.category or ""))
    # Not the "smart" of "smart TV", which never stands alone, nor a brand, which has a capital.
    if (
        language.grammar.noun_first
        and len(title) > 1
        and re.search(rf"\b{title[0]}\b(?! (?i:{title[1]}))", written)
    ):
        return title[0]
    # Not the "phone" of a phone case, whose category is "Phones".
    grammar, name = language.grammar, " ".join(["", *_name_in(product, language)])
    for noun in filter(None, (category.removesuffix("s"), category.removesuffix("es"))):
        called = rf"\b({grammar.demonstrative}) {noun}( ({grammar.verb.pattern})|[.,!])"
        ends_the_name = re.search(rf" {noun}( \d\w*( \w+)?){{0,3}}$", name)  # or but for a size: "1.7 l"
        if (ends_the_name and not grammar.noun_first) or re.search(called, written, re.IGNORECASE):
            return noun
    return grammar.product_noun


def _name_in(product: ProductData, language: Language) -> list[str]:
    """The title up to what the product has or is for. A brand or a pack size may stand apart before it."""
    title = product.title or ""
    ends = (found.start() for found in language.grammar.after_the_name.finditer(title))
    return words_of(title[: next((end for end in ends if len(words_of(title[:end])) > 1), len(title))])


def without_title(sentence: str, product: ProductData, noun: str, language: Language) -> str:
    """The page shows the title already. "The Acme Turbo 2000 Kettle boils" becomes "The kettle boils"."""
    title, grammar = words_of(product.title or ""), language.grammar
    words = list(re.finditer(r"\w+", sentence))
    folded = [word[0].casefold() for word in words]
    run = SequenceMatcher(None, folded, title, autojunk=False).find_longest_match()
    if run.size < max(min(len(title), _PASTED_WORDS), len(noun.split()) + 1, 2):
        return sentence
    if run.b >= len(_name_in(product, language)):  # the "iPhone 15 Pro Max" that a case is for
        return sentence
    last = run.a + run.size - 1
    plurals = {f"{noun.split()[-1]}{ending}" for ending in ("s", "es")}
    of_the_name = {*title, *noun.split(), *plurals} - language.reading.stop_words
    while folded[last + 1 :] and folded[last + 1] in of_the_name:
        last += 1
    before, name = sentence[: words[run.a].start()], sentence[words[run.a].start() : words[last].end()]
    after = sentence[words[last].end() :].lstrip("®™")
    third_person = re.match(r" \w+[^s]s ", after)  # a verb, unless one follows: "the Acme X1 buds are"
    is_subject = bool(
        grammar.verb.match(after, 1) or (third_person and not grammar.verb.match(after, third_person.end()))
    )
    # In "a natural vanilla taste" and "this coffee maker", a short title's words are no name.
    if (len(title) <= 2 and name[1:].islower()) or not (is_subject or not re.match(r" \w", after)):
        return sentence
    determiner = grammar.determiner.search(before)
    if grammar.noun_first:  # adjectives agree with the title's noun, so no other can take its place
        return f"{before}{noun}{after}" if determiner and noun == folded[run.a] else sentence
    if folded[last] in plurals or re.match(r" (are|have)\b", after) or before.lower().endswith("these "):
        noun = folded[last]
    if not before and is_subject:
        return f"{'The' if noun == folded[last] and noun.endswith('s') else 'This'} {noun}{after}"
    return (
        f"{before}{noun}{after}" if determiner and not re.match("an? ", determiner[0].lower()) else sentence
    )


def pastes_title(sentence: str, product: ProductData, noun: str, language: Language) -> bool:
    title = words_of(product.title or "")
    is_just_a_noun = len(set(title) - language.reading.stop_words) <= max(len(noun.split()), 2)
    return not is_just_a_noun and f" {' '.join(title)} " in f" {' '.join(words_of(sentence))} "


def plural_subjects(sentences: Sequence[str], language: Language) -> Iterator[str | None]:
    """For each sentence, what an opening "They" stands for: the last subject, or the text's first."""
    grammar = language.grammar
    opening = grammar.plural_subject.match(" ".join(sentences))
    of_product = opening[0] if opening and re.match(grammar.demonstrative, opening[0].lower()) else None
    subject = None
    for sentence in sentences:
        yield subject
        if found := grammar.plural_subject.match(sentence):
            subject = found[0]
        elif not grammar.plural_pronoun.match(grammar.connective.sub("", sentence)):
            subject = of_product


def standing_alone(sentence: str, noun: str, language: Language, *, first: bool) -> str | None:
    """For a sentence whose predecessor is gone, or never was. `None` if it means nothing without that one."""
    grammar = language.grammar
    sentence = capitalised(grammar.connective.sub("", sentence))
    if grammar.leans_on_context.search(sentence):
        return None
    pronoun, _, rest = sentence.partition(" ")
    if first and pronoun in grammar.pronouns and not grammar.empty_subject.match(sentence):
        return capitalised(f"{grammar.pronouns[pronoun].format(noun=noun)} {rest}".strip())
    return sentence
