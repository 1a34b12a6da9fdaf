"""The published method's classifier: naive Bayes over TF-IDF."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save_file

from descgen.extract.classify import Verdict


def _vectorizer(**options: Any) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, **options)


@dataclass(frozen=True)
class NaiveBayes:
    """Stored as plain arrays, so the weights open with any version of scikit-learn."""

    tfidf: Any
    weights: NDArray[np.float32]
    """Each term's log odds for a usable sentence."""
    bias: NDArray[np.float32]

    def classify(self, sentences: Sequence[str]) -> list[Verdict]:
        from scipy.special import expit

        scores = expit(self.tfidf.transform(sentences) @ self.weights + self.bias)
        return [Verdict(score, "other") for score in scores.tolist()]

    @classmethod
    def train(cls, sentences: Sequence[str], usable: Sequence[bool]) -> Self:
        from sklearn.naive_bayes import MultinomialNB

        tfidf = _vectorizer(min_df=2)
        model = MultinomialNB(alpha=0.3).fit(tfidf.fit_transform(sentences), usable)
        return cls(tfidf, np.diff(model.feature_log_prob_, axis=0)[0], np.diff(model.class_log_prior_))

    def save(self, path: Path) -> None:
        arrays = {"weights": self.weights, "bias": self.bias, "idf": self.tfidf.idf_}
        terms = json.dumps(self.tfidf.get_feature_names_out().tolist())
        save_file({name: a.astype(np.float32) for name, a in arrays.items()}, path, metadata={"terms": terms})

    @classmethod
    def load(cls, path: Path) -> Self:
        with safe_open(path, framework="numpy") as file:
            tfidf = _vectorizer(vocabulary=json.loads(file.metadata()["terms"]))
            tfidf.idf_ = file.get_tensor("idf")
            return cls(tfidf, file.get_tensor("weights"), file.get_tensor("bias"))
