"""Stage 1: a review's sentences, each with a verdict. The usable ones are its candidates."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from descgen.classify import WEIGHTS, Classifier
from descgen.embed import Vectors, load_encoder
from descgen.languages import ENGLISH
from descgen.methods import DEFAULT, Method
from descgen.settings import Settings
from descgen.split import fingerprint, split

USABLE_SCORE = 0.5
MAX_SENTENCE_WORDS = 60
MAX_SENTENCE_CHARACTERS = 500


@dataclass(frozen=True)
class Sentence:
    text: str
    score: float = 0.0
    reason: str | None = None
    """Why it is not usable; `None` if it is."""
    quotable: float = 0.0
    vector: Vectors | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Candidate:
    review_id: str
    text: str
    score: float
    quotable: float
    vector: Vectors = field(repr=False, compare=False)

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.text)


class Extractor:
    def __init__(self, settings: Settings, method: Method = DEFAULT) -> None:
        self._method = method
        self._max_per_review = settings.max_per_review if method.caps_reviews else None
        self._classifier = Classifier.load(WEIGHTS / f"{method.name}.safetensors")
        self._encoder = load_encoder(method.encoder_in(settings))
        if self._classifier.probe is not None:
            self._classifier.require_same_encoder(self._encoder)

    def extract(self, texts: Sequence[str]) -> list[list[Sentence]]:
        """The sentences of each cleaned review text. Many texts at once are much faster than one by one."""
        split_texts = [split(text, ENGLISH) for text in texts]
        distinct = dict.fromkeys(sentence for sentences in split_texts for sentence in sentences)
        judged = {text: Sentence(text, reason=self._broken_rule(text)) for text in distinct}
        if passed := [text for text, sentence in judged.items() if sentence.reason is None]:
            judged |= {sentence.text: sentence for sentence in self._classify(passed)}
        return [[judged[sentence] for sentence in sentences] for sentences in split_texts]

    def candidates(self, review_id: str, sentences: Sequence[Sentence]) -> list[Candidate]:
        """The best few distinct usable sentences, so that no single review makes a description."""
        distinct: dict[str, Candidate] = {}
        for sentence in sorted(sentences, key=lambda sentence: -sentence.score):
            if sentence.vector is not None:
                candidate = Candidate(
                    review_id, sentence.text, sentence.score, sentence.quotable, sentence.vector
                )
                distinct.setdefault(candidate.fingerprint, candidate)
        return list(distinct.values())[: self._max_per_review]

    def _broken_rule(self, sentence: str) -> str | None:
        words = len(sentence.split())
        if words <= (3 if self._method.strict_rules else 2):
            return "too_short"
        if words > MAX_SENTENCE_WORDS or len(sentence) > MAX_SENTENCE_CHARACTERS:
            return "too_long"
        if ENGLISH.forbidden["contact"].search(sentence):
            return "contact"
        if self._method.strict_rules and ENGLISH.personal.search(sentence):
            return "personal"
        if self._method.strict_rules and ENGLISH.listing.search(sentence):
            return "listing"
        return None

    def _classify(self, texts: list[str]) -> list[Sentence]:
        vectors = None if self._classifier.probe is None else self._encoder.encode(texts)
        sentences = []
        for text, verdict in zip(texts, self._classifier.classify(texts, vectors), strict=True):
            if verdict.score < USABLE_SCORE:
                sentences.append(Sentence(text, verdict.score, verdict.objection))
            elif not ENGLISH.may_have_written(text):
                sentences.append(Sentence(text, reason="language"))
            else:
                sentences.append(Sentence(text, verdict.score, quotable=verdict.quotable))
        usable = [index for index, sentence in enumerate(sentences) if sentence.reason is None]
        kept = (
            self._encoder.encode([texts[index] for index in usable]) if vectors is None else vectors[usable]
        )
        for index, vector in zip(usable, kept, strict=True):
            sentences[index] = replace(sentences[index], vector=vector)
        return sentences
