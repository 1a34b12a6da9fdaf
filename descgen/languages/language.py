"""What the method needs to know of a language."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

LanguageCode = Literal["en", "pt"]
Rule = re.Pattern[str]


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def any_of(*patterns: str) -> Rule:
    """Ignores case, and takes a letter without its accent too, as shoppers type it."""
    lenient = re.sub("[à-ü]", lambda letter: f"[{letter[0]}{unaccented(letter[0])}]", "|".join(patterns))
    return re.compile(lenient, re.IGNORECASE)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@dataclass(frozen=True)
class Reading:
    """For reviews."""

    telltales: frozenset[str]
    """Common words that no other known language uses much."""
    abbreviation: Rule
    """At the end of a text: its full stop ends no sentence."""
    contrast: Rule
    """Between the halves of a sentence that praises and complains."""
    addresses_model: Rule
    model_cues: frozenset[str]
    """Without accents. Whatever `addresses_model` finds holds one of these words, or a "|"."""
    personal: Rule
    listing: Rule
    stop_words: frozenset[str]
    """Without accents."""
    harms: tuple[str, ...]
    """Short reports of harm, to which complaints are compared."""


@dataclass(frozen=True)
class Marks:
    """The fixed labels and notices in reviews. Each text is a pattern for the words alone."""

    pros: str
    """Headings over a list of merits."""
    cons: str
    neither: str
    """Headings that end such a list."""
    pros_word: str
    """Ordinary words, which are labels only before a colon."""
    cons_word: str
    run_on: str
    """The headings that are labels even in the middle of a sentence, if another came before."""
    nothing: str
    """All that an empty list holds: "None so far"."""
    closing: str
    """How a sentence starts that is no longer part of a list."""
    stock_title: str
    reply: str
    """The label of a shop's reply."""
    notice: str
    """A platform's sentence on promotion, translation, media or votes."""
    lone_notice: str
    """Words that are a notice only in brackets or on a line of their own."""
    cues: frozenset[str]
    """Every reply's label and every notice holds one of these, in lower case."""
    link: str
    """What a page shows at the end of a review that it may have shortened."""
    dangling: frozenset[str]
    """Words that end no whole sentence."""


@dataclass(frozen=True)
class Grammar:
    """For taking a description's sentences apart."""

    verb: Rule
    """The finite verbs that descriptions use most."""
    own_subject: Rule
    """How a clause with a subject of its own starts."""
    products_verb: Rule
    """Captures the verb of a statement whose subject is the product."""
    parts_verb: Rule
    """Captures a word that, as a verb, would be read as a part's: "a spout that pours and keeps"."""
    joint: Rule
    """Between two statements of a sentence."""
    shared_verb: Rule
    """The verbs that govern a whole list: "is light, quiet and small"."""
    unfinished: Rule
    """How a piece ends that still waits for its noun: "a rich" of "a rich and creamy taste"."""
    flourish: Rule
    """How a tail starts that draws a conclusion of the writer's own."""
    connective: Rule
    """Words that tie a sentence to the one before."""
    leans_on_context: Rule
    """How a sentence starts that means nothing without the one before."""
    pronoun: Rule
    """How a sentence starts that cannot open a text."""
    product_noun: str
    any_product: str
    """Nouns that fit a product of any kind, or a property that all have."""
    subject: str
    """Stands for the product in a statement that has no subject."""


@dataclass(frozen=True)
class Facts:
    """For the exact checks. Keys are shared by all languages."""

    numbers: Mapping[str, int]
    units: Mapping[str, str]
    """Patterns, beside the symbols that all languages use."""
    materials: Mapping[str, Rule]
    made_thing: str
    """A pattern around `{material}`, whose group `thing` is the noun that the material qualifies."""
    made_of: Rule
    """How the words end that say what something is made of, and not what it cuts or cleans."""
    the_whole: Rule
    """Nouns that stand for the product itself after a material."""
    material_attribute: Rule
    compatibility: Rule
    regulated: Mapping[str, Rule]
    """Allergens, safety and certification, which only the seller can vouch for."""
    negation: str
    warning: Rule
    """Marks a line of the seller's that names a hazard, and so vouches for no safety."""
    capacity: Rule
    likened_to: Rule
    """Before what the product is compared with."""
    not_names: Rule
    """Words that take a capital, yet name no person or brand."""


@dataclass(frozen=True)
class Replies:
    """For what a model says that is no description."""

    refusal: Rule
    reasoning: Rule
    preamble: Rule
    chatter: Rule
    anecdote: Rule
    """A reviewer's story, retold. A seller's own description may well say "our", so it is no listing rule."""


@dataclass(frozen=True)
class Prompts:
    product: str
    instruction: str
    examples: tuple[tuple[str, tuple[str, ...], str], ...]
    """Each is a product, its facts and its text."""
    demonstratives: tuple[str, ...]
    joining_words: frozenset[str]
    """Those that add no fact to a text."""
    tones: Mapping[str, str]
    voice: str
    banned: str
    rejected: str
    revise: str
    sentences: str
    published_instruction: str
    tokens_per_word: float
    """Of a reply, with some to spare."""


@dataclass(frozen=True)
class Language:
    code: LanguageCode
    name: str
    """In English, as the stemmer knows it."""
    tags: frozenset[str]
    reading: Reading
    marks: Marks
    grammar: Grammar
    facts: Facts
    forbidden: Mapping[str, Rule]
    """The listing rules, by reason."""
    replies: Replies
    prompts: Prompts
