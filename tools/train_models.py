"""Train the shipped weights. See docs/models.md.

Usage: python tools/train_models.py DATA classifier|entailment|published [en|pt]
"""

import random
import sys
from pathlib import Path

import shipped_labels

from descgen.bayes import NaiveBayes
from descgen.check.entail import weights_for
from descgen.classify import weights_name
from descgen.models import WEIGHTS
from descgen.settings import Settings
from descgen.train.classifier import FROM_SCRATCH, fit_classifier, untrained
from descgen.train.entailment import examples_of, train_entailment
from descgen.train.labels import LabelledSentence, read_labels


def public_labels(data: Path, language: str) -> list[LabelledSentence]:
    labelled = read_labels(data / f"sentences/{language}.jsonl")
    return [s for s in labelled if not shipped_labels.is_held_out(data, s.source or "", s.product_id or "")]


def show_step(step: int, steps: int) -> None:
    print(f"\r{step} of {steps}", end="", file=sys.stderr)


def train_classifier(data: Path, language: str) -> None:
    ours = [sentence for sentence in shipped_labels.sentences(data) if sentence.language == language]
    model = untrained(language, Settings())
    fit_classifier(model, ours + public_labels(data, language), FROM_SCRATCH, show_step)
    model.save(WEIGHTS / weights_name(language))


def train_entailment_model(data: Path, language: str) -> None:
    """The one for Portuguese is the multilingual one, and learns from both languages."""
    chance = random.Random(0)  # noqa: S311 - a sample, not a secret
    sets = [claims for claims in shipped_labels.claim_sets(data) if claims.language in {language, "en"}]
    examples = [example for claims in sets for example in examples_of(claims, Settings(), chance)]
    examples += shipped_labels.invented_pairs({language, "en"})
    train_entailment(language, examples, Settings(), show_step).save(weights_for(language))


def main(data: Path, what: str, language: str = "en") -> None:
    if what == "published":
        sentences = public_labels(data, "en")
        bayes = NaiveBayes.train([s.text for s in sentences], [s.usable for s in sentences])
        bayes.save(WEIGHTS / "published.safetensors")
    else:
        {"classifier": train_classifier, "entailment": train_entailment_model}[what](data, language)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
