"""A review's sentences, each with its language and the rule that it breaks, before any model reads them."""

from collections.abc import Sequence
from typing import NamedTuple

from descgen.extract.classify import Verdict
from descgen.extract.pool import Section
from descgen.extract.review import ReviewText
from descgen.extract.sections import Passage, passages_of
from descgen.languages import ENGLISH, LANGUAGES, code_of, detect, detect_within
from descgen.text.split import has_letters, split, words_of

MAX_SENTENCE_WORDS = 60
MAX_SENTENCE_CHARACTERS = 500
_WORDS_TO_TELL_LANGUAGE = 4
_MODEL_CUES = frozenset(cue for language in LANGUAGES.values() for cue in language.reading.model_cues)
_NO_VERDICT = Verdict(0.0, "other")


class Sentence(NamedTuple):
    text: str
    language: str
    section: Section = "text"
    reason: str | None = None
    """Why it is not usable; `None` if it is."""
    verdict: Verdict = _NO_VERDICT
    candidate: tuple[str, Verdict] | None = None
    """What a writer may see of it: all, or the half that is no complaint."""
    complains: bool = False

    @property
    def score(self) -> float:
        return self.verdict.score if self.reason in {None, self.verdict.objection} else 0.0


class SplitReview(NamedTuple):
    review: ReviewText
    language: str
    sentences: list[Sentence]


def split_review(review: ReviewText, published: bool) -> SplitReview:
    """Needs no model. The published method reads the text alone, as it stands."""
    passages = [Passage(review.text, "text")] if published else passages_of(review)
    code = detect("\n".join(passage.text for passage in passages), code_of(review.language))
    language = LANGUAGES.get(code, ENGLISH)
    texts = [(text, section) for passage, section in passages for text in split(passage, language)]
    is_mixable = len(texts) > 1 and code in LANGUAGES
    sentences: list[Sentence] = []
    is_payload = False  # what follows an instruction is its payload
    for text, section in texts:
        words = text.split()
        own = detect_within(text, code) if is_mixable and len(words) >= _WORDS_TO_TELL_LANGUAGE else code
        is_payload = is_payload or _addresses_model(text)
        reason = "instruction" if is_payload else _broken_rule(text, words, own, published)
        sentences.append(Sentence(text, own, section, reason))
    return SplitReview(review, code, sentences)


def is_supported(language: str, published: bool) -> bool:
    return language == "en" if published else language in LANGUAGES


def halves_of(sentence: Sentence) -> list[str]:
    """The clauses on either side of a "but", each word for word; none if there is no such break."""
    halves, start = [], 0
    for joint in LANGUAGES[sentence.language].reading.contrast.finditer(sentence.text):
        halves.append(sentence.text[start : joint.start()])
        start = joint.end()
    return [half for half in (*halves, sentence.text[start:]) if halves and len(half.split()) >= 3]


def _addresses_model(sentence: str) -> bool:
    if sentence.isascii() and "|" not in sentence and _MODEL_CUES.isdisjoint(words_of(sentence)):
        return False  # the patterns take ten times as long
    return any(language.reading.addresses_model.search(sentence) for language in LANGUAGES.values())


def _broken_rule(sentence: str, words: Sequence[str], code: str, published: bool) -> str | None:
    language = LANGUAGES.get(code, ENGLISH)
    if len(words) > MAX_SENTENCE_WORDS or len(sentence) > MAX_SENTENCE_CHARACTERS:
        return "too_long"
    if language.forbidden["contact"].search(sentence):
        return "contact"
    if not is_supported(code, published):
        return "language" if has_letters(sentence) else "too_short"
    if len(words) <= (3 if published else 1):
        return "too_short"
    if published and language.reading.personal.search(sentence):
        return "personal"
    if published and language.reading.listing.search(sentence):
        return "listing"
    return None
