"""From a product's pool to its draft. The command line and the service both go through here."""

from collections import Counter
from collections.abc import Iterable, Sequence

from descgen.check import Checker
from descgen.check.exact import regulated_in
from descgen.check.listing import broken_rule, has_banned_word
from descgen.extract.classify import load_classifier
from descgen.extract.pool import PooledSentence
from descgen.languages import ENGLISH, LANGUAGES, Language, code_of
from descgen.methods import PUBLISHED_ENCODER
from descgen.models.embed import load_encoder
from descgen.product_data import ProductData
from descgen.published.lexrank import select_central
from descgen.settings import Settings
from descgen.style import Style
from descgen.write import Writer
from descgen.write.brief import Brief
from descgen.write.draft import Draft, checked_draft, unchecked_draft, written_sentences
from descgen.write.dropped import Echoes
from descgen.write.select import select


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


def brief_for(checker: Checker, style: Style, variation: int = 0, echoes: Echoes | None = None) -> Brief:
    """Leaves out what the check would only withhold again."""
    product, disputed = checker.product, checker.points.disputed

    def allowed(candidate: PooledSentence) -> bool:
        text, language = candidate.text, LANGUAGES[candidate.language]
        return not (
            has_banned_word(text, style.banned_words)
            or broken_rule(text, language, product.title, but=("personal", "sales_pitch"))
            or regulated_in(text, language) - checker.vouched_terms
            or checker.names_another(text, language)
            or candidate in disputed
            or (echoes and echoes.is_near(candidate))
        )

    selection = select(checker.pool, allowed)
    # The model is too slow for every candidate, and few are regulated.
    if regulated := checker.regulated(selection):
        selection = select(checker.pool, lambda candidate: candidate not in regulated and allowed(candidate))
    return Brief(product.title, product.category, selection, checker.language, style, variation=variation)


def write_draft(
    brief: Brief, writer: Writer, checker: Checker, settings: Settings, echoes: Echoes | None = None
) -> Draft:
    return check_draft(ask_writer(brief, writer, checker), brief, checker, settings, echoes)


def ask_writer(brief: Brief, writer: Writer, checker: Checker) -> list[str]:
    return written_sentences(brief, writer, checker.encoder) if brief.selection else []


def check_draft(
    sentences: Sequence[str], brief: Brief, checker: Checker, settings: Settings, echoes: Echoes | None = None
) -> Draft:
    return checked_draft(sentences, brief, checker, load_classifier(brief.language.code, settings), echoes)


def published_brief(
    product: ProductData, pool: Sequence[PooledSentence], language: Language = ENGLISH
) -> Brief:
    return Brief(product.title, product.category, select_central(pool), language, method="published")


def write_published_draft(brief: Brief, writer: Writer) -> Draft:
    return unchecked_draft(written_sentences(brief, writer, load_encoder(PUBLISHED_ENCODER)))
