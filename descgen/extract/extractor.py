"""Reads reviews with the models: each sentence gets a verdict, and those for the pool a vector."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from descgen.extract.alarm import alarm_of
from descgen.extract.classify import USABLE_SCORE, Verdict, is_skimmed, load_skimming_classifier, weights_for
from descgen.extract.keep import Kept, best_candidates, kept_of
from descgen.extract.pool import PooledSentence
from descgen.extract.review import ReviewText
from descgen.extract.sentences import Sentence, SplitReview, halves_of, is_supported, split_review
from descgen.languages import LANGUAGES
from descgen.methods import PUBLISHED_ENCODER, MethodName
from descgen.models.embed import NO_VECTOR, Encoder, Vectors, load_encoder, load_encoder_for
from descgen.models.hub import READER, REGULATED, SKIMMER, WEIGHTS
from descgen.published.bayes import NaiveBayes
from descgen.settings import Settings
from descgen.text.copies import is_commonplace
from descgen.text.split import fingerprint, has_letters

# Raise it when a change to the code makes stored pools differ from new ones by more than rounding.
_RULES_VERSION = 2
# A candidate is held to more than the likelier side: losing one costs little, a complaint in the text much.
_CLEAR_OF_COMPLAINT = 0.3
# The skimmer takes some calm reports for no complaint: "The base sparked and burst into flames."
_ALARMING_IN_ANY_TONE = 0.55

_Text = tuple[str, str]
"""A language, and a sentence in it."""


@dataclass(frozen=True)
class Extracted:
    language: str
    """The review's, which may be an unsupported one."""
    sentences: list[Sentence]
    _kept: list[tuple[Kept, Vectors, float]]
    """Each with its vector and its alarm."""
    _stars: float | None
    _original: str | None
    """`None` for a review that is its own buyer's even if others wrote the same."""

    def pooled(self, review_id: str) -> list[PooledSentence]:
        """In the review's order."""
        original = self._original or hashlib.blake2b(f"#{review_id}".encode(), digest_size=16).hexdigest()
        return [
            PooledSentence(
                review_id,
                text,
                kind,
                language,
                v.score,
                v.quotable,
                original,
                vector,
                section,
                self._stars,
                alarm,
            )
            for (text, language, section, kind, v), vector, alarm in self._kept
        ]

    @property
    def polarity(self) -> float:
        """From -1, all complaint, to 1, all praise."""
        return sum(sentence.verdict.polarity for sentence in self.sentences) / max(len(self.sentences), 1)

    @property
    def has_words(self) -> bool:
        """A review without any is in no language."""
        return any(has_letters(sentence.text) for sentence in self.sentences)


def extractor_id(settings: Settings) -> str:
    """Differs whenever the same reviews would give another pool or other verdicts. Loads no model."""
    rules = f"{_RULES_VERSION} {settings.max_per_review} {is_skimmed('en', settings)}"
    digest = hashlib.blake2b(rules.encode(), digest_size=8)
    for weights in (SKIMMER, READER, REGULATED, *(weights_for(language, settings) for language in LANGUAGES)):
        digest.update(weights.read_bytes())
    return digest.hexdigest()


class Extractor:
    """A language's models load when its first sentence comes."""

    def __init__(self, settings: Settings, method: MethodName = "default", vectors: bool = True) -> None:
        """Without `vectors`, a pooled sentence may lack its own until it goes through `encoded`."""
        self._settings, self._vectors = settings, vectors
        self.published = method == "published"
        self._bayes = NaiveBayes.load(WEIGHTS / "published.safetensors") if self.published else None

    def extract(self, reviews: Sequence[ReviewText]) -> list[Extracted]:
        """Many reviews at once are much faster than one by one."""
        return self.judge([split_review(review, self.published) for review in reviews])

    def judge(self, reviews: Sequence[SplitReview]) -> list[Extracted]:
        """The models' part of `extract`."""
        verdicts, halves = self._verdicts([sentence for review in reviews for sentence in review.sentences])
        judged = [
            [_judged(s, verdicts, halves, review.is_rated_low and not self.published) for s in sentences]
            for review, _, sentences in reviews
        ]
        most = self._settings.max_per_review
        kept = [best_candidates(each) if self.published else kept_of(each, most) for each in judged]
        # A complaint's alarm needs its vector now.
        vectors = self._encoded(
            (k.language, k.text)
            for of_review in kept
            for k in of_review
            if not k.verdict.vector.size
            and (k.kind == "complaint" or (self._vectors and k.kind != "context"))
        )
        return [
            Extracted(
                language,
                sentences,
                [self._completed(k, vectors) for k in of_review],
                None if self.published else review.stars,
                self.original_of(review),
            )
            for (review, language, _), sentences, of_review in zip(reviews, judged, kept, strict=True)
        ]

    def original_of(self, review: ReviewText) -> str | None:
        """What the review shares with its exact copies; `None` if it is too short to be taken for one."""
        if self.published:
            return fingerprint(review.text)
        return None if is_commonplace(body := review.body) else fingerprint(body)

    def encoded(self, pools: Sequence[Sequence[PooledSentence]]) -> list[list[PooledSentence]]:
        """With the vectors that they lack. Many small pools at once are faster than one by one."""

        def lacks_vector(sentence: PooledSentence) -> bool:
            return sentence.kind != "context" and not sentence.vector.size

        vectors = self._encoded((s.language, s.text) for pool in pools for s in pool if lacks_vector(s))
        return [
            [replace(s, vector=vectors[s.language, s.text]) if lacks_vector(s) else s for s in pool]
            for pool in pools
        ]

    def _completed(self, kept: Kept, vectors: dict[_Text, Vectors]) -> tuple[Kept, Vectors, float]:
        # A copy, since a row would keep its whole batch in memory.
        vector = vectors.get((kept.language, kept.text), kept.verdict.vector).copy()
        alarm = 0.0
        if kept.kind == "complaint" or (kept.kind != "candidate" and kept.verdict.vector.size):
            alarm = alarm_of(vector, kept.language, self._encoder(kept.language))
        is_heard = kept.kind == "complaint" or alarm >= _ALARMING_IN_ANY_TONE
        return kept, NO_VECTOR if kept.kind == "context" else vector, alarm if is_heard else 0.0

    def _verdicts(self, sentences: Sequence[Sentence]) -> tuple[dict[_Text, Verdict], dict[_Text, list[str]]]:
        """On the sentences that a model may read and on the halves of the usable ones; and those halves."""
        # One word is no candidate, but it can be a complaint.
        open_ = {
            (s.language, s.text): s
            for s in sentences
            if s.reason in {None, "too_short"} and is_supported(s.language, self.published)
        }
        verdicts = self._classified(open_)
        halves = {text: halves_of(s) for text, s in open_.items() if verdicts[text].score >= USABLE_SCORE}
        verdicts |= self._classified((code, half) for (code, _), of_it in halves.items() for half in of_it)
        return verdicts, halves

    def _classified(self, sentences: Iterable[_Text]) -> dict[_Text, Verdict]:
        verdicts: dict[_Text, Verdict] = {}
        for language, texts in _by_language(sentences).items():
            classifier = self._bayes or load_skimming_classifier(language, self._settings)
            verdicts |= {(language, t): v for t, v in zip(texts, classifier.classify(texts), strict=True)}
        return verdicts

    def _encoded(self, sentences: Iterable[_Text]) -> dict[_Text, Vectors]:
        vectors: dict[_Text, Vectors] = {}
        for language, texts in _by_language(sentences).items():
            vectors |= {
                (language, t): v for t, v in zip(texts, self._encoder(language).encode(texts), strict=True)
            }
        return vectors

    def _encoder(self, language: str) -> Encoder:
        return (
            load_encoder(PUBLISHED_ENCODER)
            if self.published
            else load_encoder_for([language], self._settings)
        )


def _judged(
    sentence: Sentence, verdicts: dict[_Text, Verdict], halves: dict[_Text, list[str]], is_rated_low: bool
) -> Sentence:
    text, language, section, reason, *_ = sentence
    if reason not in {None, "too_short"} or not (whole := verdicts.get((language, text))):
        return sentence
    reason = reason or (None if whole.score >= USABLE_SCORE else whole.objection)
    if section == "cons":
        return Sentence(text, language, section, reason or "negative", whole, None, complains=True)
    its_halves = [(half, verdicts[language, half]) for half in halves.get((language, text), ())]
    # A gripe can drown in the praise around it, and show only in its own half.
    complains = whole.complaint >= _CLEAR_OF_COMPLAINT or any(v.complaint > 0.5 for _, v in its_halves)
    offered = [] if reason or is_rated_low else its_halves if complains else [(text, whole)]
    clear = [(t, v) for t, v in offered if v.score >= USABLE_SCORE and v.complaint < _CLEAR_OF_COMPLAINT]
    best = max(clear, key=lambda half: half[1].score, default=None)
    return Sentence(text, language, section, reason, whole, best, complains)


def _by_language(sentences: Iterable[_Text]) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = defaultdict(list)
    for language, text in dict.fromkeys(sentences):
        texts[language].append(text)
    return texts
