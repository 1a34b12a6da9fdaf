"""Stage 1: a review's sentences, each with a verdict, and what the pool keeps of them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from descgen.extract.classify import USABLE_SCORE, Verdict, is_skimmed, load_skimming_classifier, weights_for
from descgen.extract.pool import Kind, PooledSentence
from descgen.languages import LANGUAGES, Language, code_of, detect, detect_within
from descgen.methods import PUBLISHED_ENCODER, MethodName
from descgen.models.embed import NO_VECTOR, Vectors, load_encoder, load_encoder_for
from descgen.models.hub import SKIMMER, WEIGHTS
from descgen.published.bayes import NaiveBayes
from descgen.settings import Settings
from descgen.text.split import fingerprint, has_letters, split

MAX_SENTENCE_WORDS = 60
MAX_SENTENCE_CHARACTERS = 500
MAX_POOLED_PER_REVIEW = 25
# Raise it when a change to the code makes stored pools differ from new ones by more than rounding.
_RULES_VERSION = 1
# A candidate is held to more than the likelier side: losing one costs little, a complaint in the text much.
_CLEAR_OF_COMPLAINT = 0.3
_EVIDENCE_SCORE = 0.04
_WORDS_TO_TELL_LANGUAGE = 4
_NO_VERDICT = Verdict(0.0, "other")


class ReviewText(NamedTuple):
    text: str
    """Cleaned."""
    language: str | None = None
    """The review's tag."""


@dataclass(frozen=True)
class Sentence:
    text: str
    language: str
    reason: str | None = None
    """Why it is not usable; `None` if it is."""
    verdict: Verdict = _NO_VERDICT
    candidate: tuple[str, Verdict] | None = None
    """What a writer may see of it: all, or the half that is no complaint."""
    complains: bool = False

    @property
    def score(self) -> float:
        return self.verdict.score if self.reason in {None, self.verdict.objection} else 0.0


@dataclass(frozen=True)
class Extracted:
    language: str
    """The review's, which may be an unsupported one."""
    sentences: list[Sentence]
    _pooled: list[PooledSentence]

    def pooled(self, review_id: str) -> list[PooledSentence]:
        return [replace(sentence, review_id=review_id) for sentence in self._pooled]

    @property
    def polarity(self) -> float:
        """From -1, all complaint, to 1, all praise."""
        return sum(sentence.verdict.polarity for sentence in self.sentences) / max(len(self.sentences), 1)

    @property
    def has_words(self) -> bool:
        """A review without any is in no language."""
        return any(has_letters(sentence.text) for sentence in self.sentences)


class _Kept(NamedTuple):
    text: str
    language: str
    kind: Kind
    verdict: Verdict


def extractor_id(settings: Settings) -> str:
    """Differs whenever the same reviews would give another pool. Loads no model."""
    rules = f"{_RULES_VERSION} {settings.max_per_review} {is_skimmed('en', settings)}"
    digest = hashlib.blake2b(rules.encode(), digest_size=8)
    for weights in (SKIMMER, *(weights_for(language, settings) for language in LANGUAGES)):
        digest.update(weights.read_bytes())
    return digest.hexdigest()


class Extractor:
    """A language's models load when its first sentence comes."""

    def __init__(self, settings: Settings, method: MethodName = "default", vectors: bool = True) -> None:
        """Without `vectors`, pooled sentences have none until they go through `encoded`."""
        self._settings, self._vectors = settings, vectors
        self._published = (
            NaiveBayes.load(WEIGHTS / "published.safetensors") if method == "published" else None
        )

    def extract(self, reviews: Sequence[ReviewText]) -> list[Extracted]:
        """Many reviews at once are much faster than one by one."""
        languages = [self._language_of(review) for review in reviews]
        read = [self._read(review.text, code) for review, code in zip(reviews, languages, strict=True)]
        judged = self._judged([sentence for sentences in read for sentence in sentences])
        read = [[judged[sentence] for sentence in sentences] for sentences in read]
        kept = [self._kept(sentences) for sentences in read]
        vectors = self._vectors_of([sentence for of_review in kept for sentence in of_review])
        extracted = []
        for review, language, sentences, of_review in zip(reviews, languages, read, kept, strict=True):
            original = fingerprint(review.text)
            pooled = [
                PooledSentence("", text, kind, code, v.score, v.quotable, original, vectors[code, text])
                for text, code, kind, v in of_review
            ]
            extracted.append(Extracted(language, sentences, pooled))
        return extracted

    def encoded(self, pools: Sequence[Sequence[PooledSentence]]) -> list[list[PooledSentence]]:
        """With their vectors. Many small pools at once are faster than one by one."""
        vectors = self._encoded((s.language, s.text) for pool in pools for s in pool)
        return [[replace(s, vector=vectors[s.language, s.text]) for s in pool] for pool in pools]

    def _vectors_of(self, kept: Sequence[_Kept]) -> dict[tuple[str, str], Vectors]:
        if not self._vectors:
            return {(k.language, k.text): NO_VECTOR for k in kept}
        vectors = {(k.language, k.text): k.verdict.vector for k in kept}
        return vectors | self._encoded(text for text, vector in vectors.items() if not vector.size)

    def _language_of(self, review: ReviewText) -> str:
        # A shop may tag every review with its own language, so a supported tag is only a hint.
        tag = code_of(review.language)
        return tag if tag and tag not in LANGUAGES else detect(review.text, tag)

    def _supports(self, language: str) -> bool:
        return language == "en" if self._published else language in LANGUAGES

    def _read(self, text: str, code: str) -> list[Sentence]:
        if not self._supports(code):
            reason = "language" if has_letters(text) else "too_short"
            return [Sentence(text, code, reason)] if text else []
        sentences: list[Sentence] = []
        texts = split(text, LANGUAGES[code])
        for sentence in texts:
            own = (
                detect_within(sentence, code)
                if len(texts) > 1 and len(sentence.split()) >= _WORDS_TO_TELL_LANGUAGE
                else code
            )
            # What follows an instruction is its payload.
            if (sentences and sentences[-1].reason == "instruction") or _addresses_model(sentence):
                sentences.append(Sentence(sentence, own, "instruction"))
            elif not self._supports(own):
                sentences.append(Sentence(sentence, own, "language"))
            else:
                sentences.append(Sentence(sentence, own, self._broken_rule(sentence, LANGUAGES[own])))
        return sentences

    def _broken_rule(self, sentence: str, language: Language) -> str | None:
        words = len(sentence.split())
        if words > MAX_SENTENCE_WORDS or len(sentence) > MAX_SENTENCE_CHARACTERS:
            return "too_long"
        if language.forbidden["contact"].search(sentence):
            return "contact"
        if words <= (3 if self._published else 1):
            return "too_short"
        if self._published and language.reading.personal.search(sentence):
            return "personal"
        if self._published and language.reading.listing.search(sentence):
            return "listing"
        return None

    def _judged(self, sentences: Sequence[Sentence]) -> dict[Sentence, Sentence]:
        # One word is no candidate, but it can be a complaint.
        open_ = [s for s in sentences if s.reason in {None, "too_short"} and self._supports(s.language)]
        verdicts = self._classified((s.language, s.text) for s in open_)
        halves = {s: _halves(s) for s in open_ if verdicts[s.language, s.text].score >= USABLE_SCORE}
        verdicts |= self._classified((s.language, half) for s, of_it in halves.items() for half in of_it)
        judged = {sentence: sentence for sentence in sentences}
        for s in open_:
            whole, *its_halves = [(t, verdicts[s.language, t]) for t in (s.text, *halves.get(s, ()))]
            reason = s.reason or (None if whole[1].score >= USABLE_SCORE else whole[1].objection)
            # A gripe can drown in the praise around it, and show only in its own half.
            complains = whole[1].complaint >= _CLEAR_OF_COMPLAINT or any(
                v.complaint > 0.5 for _, v in its_halves
            )
            offered = [] if reason else its_halves if complains else [whole]
            clear = [
                (t, v) for t, v in offered if v.score >= USABLE_SCORE and v.complaint < _CLEAR_OF_COMPLAINT
            ]
            best = max(clear, key=lambda half: half[1].score, default=None)
            judged[s] = Sentence(s.text, s.language, reason, whole[1], best, complains)
        return judged

    def _kept(self, sentences: Sequence[Sentence]) -> list[_Kept]:
        """Only the best few are candidates, so that no single review makes a description."""
        offered = [
            _Kept(s.candidate[0], s.language, "candidate", s.candidate[1]) for s in sentences if s.candidate
        ]
        candidates = _distinct(sorted(offered, key=lambda kept: -kept.verdict.score))
        if self._published:
            return candidates
        sentences = [s for s in sentences if has_letters(s.text)]  # "5/5" speaks of nothing
        complaints = [_Kept(s.text, s.language, "complaint", s.verdict) for s in sentences if s.complains]
        asides = [
            _Kept(s.text, s.language, "aside", s.verdict)
            for s in sentences
            if s.verdict.score >= _EVIDENCE_SCORE
        ]
        return _distinct([*candidates[: self._settings.max_per_review], *complaints, *asides])[
            : max(MAX_POOLED_PER_REVIEW, self._settings.max_per_review)
        ]

    def _classified(self, sentences: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Verdict]:
        verdicts: dict[tuple[str, str], Verdict] = {}
        for language, texts in _by_language(sentences).items():
            classifier = self._published or load_skimming_classifier(language, self._settings)
            verdicts |= {(language, t): v for t, v in zip(texts, classifier.classify(texts), strict=True)}
        return verdicts

    def _encoded(self, sentences: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Vectors]:
        vectors: dict[tuple[str, str], Vectors] = {}
        for language, texts in _by_language(sentences).items():
            encoder = (
                load_encoder(PUBLISHED_ENCODER)
                if self._published
                else load_encoder_for([language], self._settings)
            )
            vectors |= {(language, t): v for t, v in zip(texts, encoder.encode(texts), strict=True)}
        return vectors


def _addresses_model(sentence: str) -> bool:
    return any(language.reading.addresses_model.search(sentence) for language in LANGUAGES.values())


def _halves(sentence: Sentence) -> list[str]:
    """The clauses on either side of a "but", each word for word; none if there is no such break."""
    halves, start = [], 0
    for joint in LANGUAGES[sentence.language].reading.contrast.finditer(sentence.text):
        halves.append(sentence.text[start : joint.start()])
        start = joint.end()
    return [half for half in (*halves, sentence.text[start:]) if halves and len(half.split()) >= 3]


def _distinct(kept: Iterable[_Kept]) -> list[_Kept]:
    first: dict[str, _Kept] = {}
    for sentence in kept:
        first.setdefault(fingerprint(sentence.text), sentence)
    return list(first.values())


def _by_language(sentences: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = defaultdict(list)
    for language, text in dict.fromkeys(sentences):
        texts[language].append(text)
    return texts
