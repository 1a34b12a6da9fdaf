"""A writer's reply, put into form, checked claim by claim, and mended."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial

from descgen.check import SUPPORTED_CHANCE, Checker
from descgen.check.claims import Claim
from descgen.check.listing import has_banned_word
from descgen.check.parts import cut_before_tails
from descgen.errors import BadDraftError
from descgen.extract.classify import Classifier
from descgen.languages import detect
from descgen.models.embed import Encoder
from descgen.product_data import ProductData
from descgen.style import Layout, Style
from descgen.text.split import stems_of, words_of
from descgen.write import Writer
from descgen.write.brief import MAX_WORDS, Brief
from descgen.write.dropped import Echoes
from descgen.write.form import sentences_of, within_limit
from descgen.write.repair import noun_for, pastes_title, plural_subjects, standing_alone, without_title

_LEAST_RELATED = 0.4
# A writer can try again, so its claims are held to more than a description that is merely checked.
# The multilingual model is seldom as sure, and strict enough as it is.
_DRAFT_CHANCE = {"en": 0.9, "pt": SUPPORTED_CHANCE}
# Of the sentences that are asked for.
_ENOUGH = 0.6
_SPECIFIC_SCORE = 0.35
_COMPLAINT = 0.5
_MOST_REPAIRS = 2


@dataclass(frozen=True)
class Draft:
    claims: tuple[Claim, ...]
    withheld: tuple[Claim, ...] = ()
    layout: Layout = "paragraph"

    @property
    def text(self) -> str:
        """Empty when nothing is left to suggest."""
        if self.layout == "bullets":
            return "\n".join(f"- {claim.text}" for claim in self.claims)
        return " ".join(claim.text for claim in self.claims)


def written_sentences(brief: Brief, writer: Writer, encoder: Encoder) -> list[str]:
    """`encoder` made the selection's vectors."""
    sentences = sentences_of(writer.write(brief), brief.language)
    # No list of phrases knows every refusal or error page. None of them is about the product.
    if writer.generative and not any(_is_related(sentence, brief, encoder) for sentence in sentences):
        raise BadDraftError("the reply holds no whole sentence about the product")
    if writer.generative and detect(" ".join(sentences), brief.language.code) != brief.language.code:
        raise BadDraftError("the reply is in another language")
    if sentences and not within_limit(sentences, MAX_WORDS):
        raise BadDraftError("the reply's first sentence is over the word limit")
    return sentences


def unchecked_draft(sentences: list[str]) -> Draft:
    return Draft(tuple(Claim(text, "unchecked") for text in within_limit(sentences, MAX_WORDS)))


def checked_draft(
    sentences: Sequence[str],
    brief: Brief,
    checker: Checker,
    classifier: Classifier,
    echoes: Echoes | None = None,
) -> Draft:
    said = " ".join([*sentences, *(candidate.text for candidate in brief.selection)])
    noun = noun_for(checker.product, brief.language, said)
    judged = cache(partial(_judged, noun=noun, style=brief.style, checker=checker, classifier=classifier))

    @cache
    def is_new(said: tuple[str, ...], sentence: str) -> bool:
        new_words = set(stems_of(sentence, brief.language)).difference(
            stems_of(" ".join(said), brief.language)
        )
        repeats = not new_words or (said and checker.follows_from(said, sentence))
        return not (repeats or (echoes and echoes.repeats(sentence)))

    mended = partial(_mended, sentences, noun, brief, checker.product, judged, is_new)
    draft, origins = mended(())
    enough = math.ceil(brief.style.target_sentences * _ENOUGH)
    if len(draft.claims) <= enough:
        return draft
    # A lone remark is the likeliest to be odd or misread, so it gives way to claims that reviews agree on.
    lone = [o for o, claim in zip(origins, draft.claims, strict=True) if checker.rests_on_one_review(claim)]
    spare = len(draft.claims) - max(enough, len(lone))
    return mended(lone[-spare:])[0] if lone and spare else draft


def _judged(sentence: str, noun: str, style: Style, checker: Checker, classifier: Classifier) -> Claim:
    # In reviews, "this product" starts mere praise, and the classifier has learnt that.
    grammar = checker.language.grammar
    unnamed = rf"^({grammar.demonstrative}) {grammar.product_noun}(?= )"
    [verdict] = classifier.classify([re.sub(unnamed, grammar.subject, sentence, flags=re.IGNORECASE)])
    faults = {
        "banned_word": has_banned_word(sentence, style.banned_words),
        "title": pastes_title(sentence, checker.product, noun, checker.language),
        "personal": bool(checker.language.replies.anecdote.search(sentence)),
    }
    if reason := checker.forbidden(sentence) or next(filter(faults.get, faults), None):
        return Claim(sentence, "forbidden", reason=reason)
    if verdict.score < _SPECIFIC_SCORE and verdict.objection == "subjective":
        return Claim(sentence, "forbidden", reason="empty_praise")
    claim = checker.weigh(sentence, _DRAFT_CHANCE[checker.language.code])
    if claim.verdict == "supported" and verdict.complaint >= _COMPLAINT:
        return Claim(sentence, "forbidden", reason="complaint")
    if claim.verdict == "supported" and verdict.score < _SPECIFIC_SCORE:
        return Claim(sentence, "forbidden", reason="unfit")
    return claim


def _mended(
    sentences: Sequence[str],
    noun: str,
    brief: Brief,
    product: ProductData,
    judged: Callable[[str], Claim],
    is_new_after: Callable[[tuple[str, ...], str], bool],
    left_out: Collection[str],
) -> tuple[Draft, list[str]]:
    """With the written sentence that each claim comes from."""
    language, style = brief.language, brief.style
    kept: list[Claim] = []
    withheld: list[Claim] = []
    origins: list[str] = []

    def has_room(sentence: str) -> bool:
        text = Draft((*kept, Claim(sentence, "unchecked")), layout=style.layout).text
        return len(kept) < style.target_sentences and len(text.split()) <= style.max_words

    def is_new(sentence: str) -> bool:
        return is_new_after(tuple(claim.text for claim in kept), sentence)

    follows_on = False
    for written, plural in zip(sentences, plural_subjects(sentences, language), strict=True):
        sentence: str | None = _without_flourish(without_title(written, product, noun, language), brief)
        if sentence and (not follows_on or style.layout == "bullets"):
            sentence = language.grammar.plural_pronoun.sub(plural, sentence) if plural else sentence
            sentence = standing_alone(sentence, noun, language, first=not kept)
        follows_on = False
        if written in left_out or not (sentence and has_room(sentence) and is_new(sentence)):
            continue
        claim = judged(sentence)
        if claim.verdict != "supported":
            withheld.append(claim)
            shorter = (judged(head) for head, _ in cut_before_tails(sentence, language)[:_MOST_REPAIRS])
            claim = next((repaired for repaired in shorter if repaired.verdict == "supported"), claim)
        if claim.verdict == "supported" and is_new(claim.text):
            kept.append(claim)
            origins.append(written)
            follows_on = claim.text == sentence
    return Draft(tuple(kept), tuple(withheld), style.layout), origins


def _without_flourish(sentence: str, brief: Brief) -> str:
    """Models end on a conclusion of their own: ", making it ideal for busy mornings"."""
    noted = {stem for candidate in brief.selection for stem in stems_of(candidate.text, brief.language)}
    for head, tail in cut_before_tails(sentence, brief.language):
        if brief.language.grammar.flourish.match(tail) and not noted.issuperset(
            stems_of(tail, brief.language)[1:]
        ):
            sentence = head
    return sentence


def _is_related(sentence: str, brief: Brief, encoder: Encoder) -> bool:
    # Reviews say "it" where a description gives the name, and a name outweighs the rest of a vector.
    name = set(words_of(brief.title or ""))
    nameless = " ".join(word for word in sentence.split() if not name.issuperset(words_of(word)))
    vectors = encoder.encode([sentence, nameless or sentence])
    return any((vectors @ candidate.vector).max() >= _LEAST_RELATED for candidate in brief.selection)
