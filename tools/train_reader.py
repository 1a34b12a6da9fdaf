"""Train the reader. `fit_statements.py` must follow. See docs/models.md.

Usage: python tools/train_reader.py DATA CHECKPOINTS
"""

import random
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import shipped_labels
import torch
from fitting import Rates, fit
from reader_labels import (
    LabelledReview,
    LabelledSentence,
    Span,
    Statement,
    invented_reviews,
    real_reviews,
    statements,
    wordings,
)
from reader_model import ReaderModel
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from descgen.extract.pool import Side
from descgen.models.embed import load_encoder
from descgen.models.hub import READER
from descgen.points import network
from descgen.settings import Settings

BASE = Settings().multilingual_encoder
_CHARACTERS_PER_BATCH = 2600
_WARM_UP_SENTENCES = 26_000
_TWINS = 0.88
_EPOCHS = 6
_WORDINGS_READ = 0.3
_CLAUSE = re.compile(r"\w.*?(?=[,;.!]| (?:and|but|e|mas) |$)")

chance = random.Random(0)  # noqa: S311 - an order, not a secret


def batches_of(reviews: Sequence[LabelledReview]) -> Iterator[list[LabelledReview]]:
    batch, size = [], 0
    for review in chance.sample(reviews, len(reviews)):
        batch.append(review)
        size += sum(len(sentence.text) + 8 for sentence in review.sentences)
        if size >= _CHARACTERS_PER_BATCH:
            yield batch
            batch, size = [], 0


def trained(model: ReaderModel) -> Rates:
    adapter = [parameter for parameter in model.encoder.parameters() if parameter.requires_grad]
    heads = [parameter for name, parameter in model.head.items() if name != "meaning"]
    return [(adapter, {"lr": 7e-4}), (heads, {"lr": 1e-3}), ([model.head["meaning"]], {"lr": 2e-4})]


def warm_up(model: ReaderModel, data: Path, checkpoint: Path) -> None:
    """The classifier's labels teach praise from complaint, and the base's vectors what a clause means."""
    sides: dict[str | None, Side] = {"positive": "praise", "negative": "complaint"}
    labelled = [
        (sentence.text, sides[sentence.polarity])
        for sentence in shipped_labels.sentences(data)
        if sentence.polarity in sides and len(sentence.text) < 140
        if sentence.labels[0] in {"quotable", "fact", "negative"} or chance.random() < 0.3
    ]
    reviews = []
    for text, side in chance.sample(labelled, min(len(labelled), _WARM_UP_SENTENCES)):
        clause = chance.choice([m.span() for m in _CLAUSE.finditer(text)] or [(0, len(text))])
        meaning = Statement("", side, "", text[slice(*clause)], shown=False)
        spans = [Span(0, len(text), side, None), Span(*clause, side, meaning)]
        reviews.append(LabelledReview(None, [LabelledSentence(text, spans=spans)]))
    clauses = [span.statement.text for r in reviews for span in r.sentences[0].spans if span.statement]
    teacher = dict(zip(clauses, torch.from_numpy(load_encoder(BASE).encode(clauses)), strict=True))

    def loss(batch: list[LabelledReview]) -> torch.Tensor:
        read = model.read(batch)
        whole = torch.tensor([span.statement is None for span in read.spans])
        right = torch.tensor([network.SIDES.index(span.side) for span in read.spans])
        wanted = torch.stack([teacher[span.statement.text] for span in read.spans if span.statement])
        drift = 1 - (read.vectors[~whole] * wanted).sum(1).mean()
        return cross_entropy(read.sides[whole], right[whole]) + 3 * drift

    fit(trained(model), list(batches_of(reviews)), loss, lambda: model.save(checkpoint))


class StatementVectors(torch.nn.Module):
    """A statement's vector starts as the base's, so one that few reviews make is still found."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        super().__init__()
        self.index = {statement: n for n, statement in enumerate(statements)}
        topics = {topic: n for n, topic in enumerate(dict.fromkeys(s.topic for s in statements))}
        self.topics = torch.tensor([topics[s.topic] for s in statements])
        self.sides = torch.tensor([network.SIDES.index(s.side) for s in statements])
        self.base = torch.from_numpy(load_encoder(BASE).encode([s.text for s in statements]))
        width = self.base.shape[1]
        self.mapping = torch.nn.Parameter(torch.eye(width))
        self.of_topic = torch.nn.Parameter(torch.zeros(len(topics), width))
        self.own = torch.nn.Parameter(torch.zeros_like(self.base))
        # Statements that nearly say the same are no wrong answer for each other.
        self.twins = (self.base @ self.base.T > _TWINS) & (self.topics[:, None] != self.topics)

    def forward(self) -> torch.Tensor:
        vectors: torch.Tensor = network.unit(self.base @ self.mapping + self.of_topic[self.topics] + self.own)
        return vectors

    def loss(self, vectors: torch.Tensor, made: Sequence[Statement]) -> torch.Tensor:
        right = torch.tensor([self.index[statement] for statement in made])
        logits = vectors @ self().T / network.TEMPERATURE
        rivals = (self.sides == self.sides[right, None]) & ~self.twins[right]
        return cross_entropy(logits.masked_fill(~rivals, -torch.inf), right)


def learn(
    model: ReaderModel,
    known: StatementVectors,
    reviews: Sequence[LabelledReview],
    epochs: int,
    checkpoint: Path,
) -> None:
    def loss(batch: list[LabelledReview]) -> torch.Tensor:
        # Many shops have no ratings.
        read = model.read([replace(r, rating=None) if chance.random() < 0.2 else r for r in batch])
        named = [n for n, span in enumerate(read.spans) if span.statement]
        sides = torch.tensor([network.SIDES.index(span.side) for span in read.spans])
        return (
            2 * cross_entropy(read.layers.edges, read.edges)
            + 3 * binary_cross_entropy_with_logits(read.layers.void, read.void, pos_weight=torch.tensor(1.5))
            + 1.5 * cross_entropy(read.sides, sides, weight=torch.tensor([1.0, 1.0, 2.0]))
            + 0.5 * known.loss(read.vectors[named], [s.statement for s in read.spans if s.statement])
        )

    groups: Rates = [
        *trained(model),
        ([known.mapping], {"lr": 2e-4}),
        ([known.of_topic, known.own], {"lr": 5e-4, "weight_decay": 0.2}),
    ]
    fit(
        groups,
        [batch for _ in range(epochs) for batch in batches_of(reviews)],
        loss,
        lambda: model.save(checkpoint),
    )


def main(data: Path, checkpoints: Path) -> None:
    torch.manual_seed(0)
    model = ReaderModel(BASE).eval()  # dropout is slow on a CPU, and so short a training needs none
    if (warmed := checkpoints / "warmed.safetensors").exists():
        model.resume(warmed)
    else:
        warm_up(model, data, warmed)
    known = list(statements().values())
    reviews = [review for review in (*invented_reviews(), *real_reviews(data)) if review.sentences]
    reviews += [LabelledReview(None, [s]) for s in wordings() if chance.random() < _WORDINGS_READ]
    learn(model, StatementVectors(known), reviews, _EPOCHS, checkpoints / READER.name)
    shutil.copyfile(checkpoints / READER.name, READER)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
