"""Which sentences are fit for a description: a linear model over TF-IDF and, optionally, sentence vectors."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save_file

from descgen.embed import Encoder, Vectors
from descgen.errors import ModelError

WEIGHTS = Path(__file__).parent / "weights"
USABLE_LABELS = ("quotable", "fact")
PROBE = "The lid locks with one hand."


@dataclass(frozen=True)
class Verdict:
    score: float
    quotable: float
    objection: str
    """The likeliest reason against the sentence."""


def vectorizer(token_pattern: str, **options: Any) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=token_pattern, **options)


@dataclass(frozen=True)
class Classifier:
    """Stored as plain arrays, so the weights open with any version of scikit-learn."""

    labels: list[str]
    tfidf: Any
    weights: NDArray[np.float32]
    """A row for each label: term weights, then vector weights if the model has any."""
    bias: NDArray[np.float32]
    probe: Vectors | None = None
    """`PROBE` as the encoder used in training saw it."""

    def classify(self, sentences: list[str], vectors: Vectors | None) -> list[Verdict]:
        from scipy.special import softmax

        terms = len(self.tfidf.idf_)
        logits = self.tfidf.transform(sentences) @ self.weights[:, :terms].T + self.bias
        if vectors is not None:
            logits += vectors @ self.weights[:, terms:].T
        verdicts = []
        for row in softmax(logits, axis=1).tolist():
            chances = dict(zip(self.labels, row, strict=True))
            quotable, fact = (chances.pop(label, 0.0) for label in USABLE_LABELS)
            verdicts.append(Verdict(quotable + fact, quotable, max(chances, key=chances.__getitem__)))
        return verdicts

    def require_same_encoder(self, encoder: Encoder) -> None:
        """Another encoder's vectors would give meaningless scores and no error."""
        seen = encoder.encode([PROBE])[0]
        if self.probe is None or seen.shape != self.probe.shape or seen @ self.probe < 0.99:
            raise ModelError("the encoder is not the one that the classifier was trained with")

    def save(self, path: Path) -> None:
        arrays = {"weights": self.weights, "bias": self.bias, "idf": self.tfidf.idf_, "probe": self.probe}
        header = {
            "labels": self.labels,
            "token_pattern": self.tfidf.token_pattern,
            "terms": self.tfidf.get_feature_names_out().tolist(),
        }
        stored = {name: np.ascontiguousarray(a, np.float32) for name, a in arrays.items() if a is not None}
        save_file(stored, path, metadata={"classifier": json.dumps(header)})

    @classmethod
    def load(cls, path: Path) -> Self:
        with safe_open(path, framework="numpy") as file:
            header = json.loads(file.metadata()["classifier"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 - not a dict
        tfidf = vectorizer(header["token_pattern"], vocabulary=header["terms"])
        tfidf.idf_ = arrays["idf"]
        return cls(header["labels"], tfidf, arrays["weights"], arrays["bias"], arrays.get("probe"))
