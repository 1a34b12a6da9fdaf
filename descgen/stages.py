"""From a product's pool to its draft. The command line and the service both go through here."""

import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from descgen.check import Checker
from descgen.check.claims import Claim
from descgen.check.listing import broken_rule, has_banned_word
from descgen.extract.classify import load_classifier
from descgen.extract.pool import PooledSentence
from descgen.languages import ENGLISH, LANGUAGES, Language, code_of
from descgen.methods import PUBLISHED_ENCODER
from descgen.models.embed import load_encoder
from descgen.points.naming import Name
from descgen.product_data import ProductData
from descgen.published.lexrank import select_central
from descgen.published.prompt import published_prompt
from descgen.settings import Settings
from descgen.style import Style
from descgen.text.split import capitalised
from descgen.write import Writer
from descgen.write.brief import Brief
from descgen.write.draft import Draft, checked_draft, unchecked_draft, written_sentences
from descgen.write.dropped import Echoes
from descgen.write.extractive import ExtractiveWriter
from descgen.write.facts import facts_for, in_order
from descgen.write.prompt import Prompt
from descgen.write.verdicts import Verdicts

TOO_FEW_FACTS = "too few facts are agreed on and pass the check"
CHECKING = threading.RLock()
"""One check uses every core, so the drafts and re-checks of a process take turns."""


def waiting_for(
    candidates: int, threshold: int, title: str | None, category: str | None, language: str | None
) -> str | None:
    """What keeps a product from its description, if anything."""
    if code_of(language) not in {None, *LANGUAGES}:
        return "the product's language is not supported"
    if candidates < threshold:
        return f"{candidates} of {threshold} sentences"
    if not f"{title or ''}{category or ''}".strip():
        return "the product has no title or category"
    return None


def language_of(tag: str | None, pool: Iterable[PooledSentence], settings: Settings) -> Language:
    """The product's, else the shop's, else that of most of its reviews."""
    if language := LANGUAGES.get(code_of(tag) or settings.language or ""):
        return language
    counts = Counter(sentence.language for sentence in pool)
    return max(LANGUAGES.values(), key=lambda language: counts[language.code])


def brief_for(
    checker: Checker,
    style: Style,
    settings: Settings,
    *,
    variation: int = 0,
    echoes: Echoes | None = None,
    rejection: str | None = None,
) -> Brief:
    """It has no facts if too few are agreed on."""

    def is_unwanted(fact: Claim) -> bool:
        return has_banned_word(fact.text, style.banned_words) or bool(echoes and echoes.holds(fact))

    facts = facts_for(checker, style, is_unwanted, settings, variation)
    if len(facts) < settings.least_facts or not any(fact.claim.evidence for fact in facts):
        facts = []
    name = _allowed_name(checker, style)
    stressed = tuple(checker.points.key_words_in(name.title))
    return Brief(name, in_order(facts, variation), checker.language, style, variation, rejection, stressed)


def _allowed_name(checker: Checker, style: Style) -> Name:
    """A title's describing words are claims too: the "quiet" of a fan may be disputed."""
    name, plainest = checker.points.name, checker.language.grammar.product_noun
    if has_banned_word(name.noun, style.banned_words) or broken_rule(name.noun, checker.language):
        return replace(name, noun=plainest, phrase=plainest, title="")
    is_unfit = name.phrase != name.noun and (
        has_banned_word(name.phrase, style.banned_words)
        or checker.check_statement(f"{capitalised(name.phrase)}.").verdict in {"forbidden", "contested"}
    )
    return (
        replace(name, phrase=name.noun, title="")
        if is_unfit or has_banned_word(name.title, style.banned_words)
        else name
    )


def write_draft(
    brief: Brief, writer: Writer, checker: Checker, settings: Settings, echoes: Echoes | None = None
) -> Draft:
    if not brief.facts:
        return Draft(())
    if brief.style.layout == "bullets":  # a statement is a bullet as it stands
        writer = ExtractiveWriter()
    verdicts = Verdicts(brief, checker, load_classifier(brief.language.code, settings), echoes)

    said = [sentence.vector for sentence in checker.pool if sentence.kind == "candidate"]

    def attempt(prompt: Prompt) -> list[Claim]:
        sentences = written_sentences(prompt, writer, checker.encoder, said)
        with CHECKING:
            return verdicts.of(sentences)

    return checked_draft(brief, attempt, settings.revisions * writer.generative, settings.least_facts)


def published_request(
    product: ProductData, pool: Sequence[PooledSentence], language: Language = ENGLISH
) -> Prompt:
    sentences = [candidate.text for candidate in select_central(pool)]
    return published_prompt(product.title or product.category or "", sentences, language)


def write_published_draft(prompt: Prompt, writer: Writer) -> Draft:
    return unchecked_draft(written_sentences(prompt, writer, load_encoder(PUBLISHED_ENCODER)))
