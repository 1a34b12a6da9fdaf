"""Train the two shipped classifiers and print their figures. See docs/models.md.

Usage: python tools/train_classifier.py LABELS.jsonl
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.sparse import hstack
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score, recall_score, roc_auc_score
from sklearn.naive_bayes import MultinomialNB

from descgen.classify import PROBE, USABLE_LABELS, WEIGHTS, Classifier, vectorizer
from descgen.embed import Encoder
from descgen.extract import USABLE_SCORE
from descgen.methods import DEFAULT, PUBLISHED

# The other sources are non-commercial, for research only, or state no licence. They only measure.
LICENSED_SOURCES = {"clothing", "helpful-sentences", "ice-cream"}


def train_default(sentences: list[str], labels: list[str], encoder: Encoder) -> Classifier:
    tfidf = vectorizer(r"\w+(?:'\w+)?|[?!$]", min_df=2)
    features = hstack([tfidf.fit_transform(sentences), encoder.encode(sentences)], format="csr")
    model = LogisticRegression(C=3, max_iter=500).fit(features, labels)
    return Classifier(
        model.classes_.tolist(), tfidf, model.coef_, model.intercept_, encoder.encode([PROBE])[0]
    )


def train_published(sentences: list[str], labels: list[str]) -> Classifier:
    tfidf = vectorizer(r"\b\w\w+\b", min_df=2)
    two_labels = ["fact" if label in USABLE_LABELS else "other" for label in labels]
    model = MultinomialNB(alpha=0.3).fit(tfidf.fit_transform(sentences), two_labels)
    return Classifier(model.classes_.tolist(), tfidf, model.feature_log_prob_, model.class_log_prior_)


def report(name: str, rows: list[dict[str, str]], encoder: Encoder | None) -> None:
    classifier = Classifier.load(WEIGHTS / f"{name}.safetensors")
    for source in sorted({row["source"] for row in rows} - LICENSED_SOURCES):
        unseen = [row for row in rows if row["source"] == source]
        sentences = [row["text"] for row in unseen]
        usable = [row["label"] in USABLE_LABELS for row in unseen]
        verdicts = classifier.classify(sentences, encoder.encode(sentences) if encoder else None)
        scores = np.array([verdict.score for verdict in verdicts])
        print(
            f"{name:10} {source:10} n={len(unseen):<5} AUC {roc_auc_score(usable, scores):.2f}"
            f"  precision {precision_score(usable, scores >= USABLE_SCORE):.2f}"
            f"  recall {recall_score(usable, scores >= USABLE_SCORE):.2f}"
        )


def main(path: Path) -> None:
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    licensed = [row for row in rows if row["source"] in LICENSED_SOURCES]
    sentences, labels = [row["text"] for row in licensed], [row["label"] for row in licensed]
    encoder = Encoder(DEFAULT.encoder)
    train_default(sentences, labels, encoder).save(WEIGHTS / f"{DEFAULT.name}.safetensors")
    train_published(sentences, labels).save(WEIGHTS / f"{PUBLISHED.name}.safetensors")
    report(DEFAULT.name, rows, encoder)
    report(PUBLISHED.name, rows, None)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
