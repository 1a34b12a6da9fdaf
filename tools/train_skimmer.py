"""Distil the English classifier and encoder into the skimmer. See docs/models.md.

Usage: python tools/train_skimmer.py DATA
"""

import random
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from skimmer_corpus import corpus
from torch import nn
from torch.nn import functional
from train_models import show_step

from descgen.extract.classify import LABELS, POLARITIES, weights_for
from descgen.models.embed import load_encoder
from descgen.models.hub import SKIMMER, folder_of
from descgen.models.int8.batches import of_equal_length
from descgen.models.logits import load_logits
from descgen.models.skim import PROBED_TOKENS, vocabulary_of
from descgen.settings import Settings

_WIDE, _FEATURES, _STATE, _HIDDEN = 768, 128, 128, 512
_EPOCHS, _TOKENS_PER_BATCH, _LEARNING_RATE, _WARM_UP_STEPS = 7, 1536, 2e-3, 200
_TEMPERATURE = 1.5


class Student(nn.Module):
    """`descgen/skim.py` runs the same network without torch."""

    def __init__(self, words: torch.Tensor) -> None:
        super().__init__()
        self._words, size = words, words.shape[1]
        self.widen = nn.Linear(size, _WIDE)
        self.features, self.meaning = nn.Linear(size + _WIDE, _FEATURES), nn.Linear(size + _WIDE, size)
        self.lstm = nn.LSTM(_FEATURES, _STATE, batch_first=True, bidirectional=True)
        self.attention = nn.Linear(2 * _STATE, 1)
        self.hidden = nn.Linear(4 * _STATE + size, _HIDDEN)
        self.logits, self.context = (
            nn.Linear(_HIDDEN, len(LABELS) + len(POLARITIES)),
            nn.Linear(_HIDDEN, size),
        )
        nn.init.eye_(self.meaning.weight)  # it starts as the mean of the base's word vectors
        nn.init.zeros_(self.context.weight)

    def forward(self, tokens: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        distinct, places = tokens.unique(return_inverse=True)
        words = self._words[distinct]
        words = torch.cat([words, self.widen(words).relu()], 1)
        features, meanings = (functional.embedding(places, of(words)) for of in (self.features, self.meaning))
        states, _ = self.lstm(functional.dropout(features, 0.1, self.training))
        bag = functional.normalize((self.attention(states).softmax(1) * meanings).sum(1))
        hidden = functional.gelu(self.hidden(torch.cat([states.mean(1), states.amax(1), 6 * bag], 1)))
        return self.logits(hidden), functional.normalize(bag + self.context(hidden) / 10)

    def save(self, path: Path) -> None:
        tensors = self.state_dict() | {"probe": self._words[PROBED_TOKENS]}
        save_file({name: tensor.half() for name, tensor in tensors.items()}, path)


def loss(
    ours: tuple[torch.Tensor, torch.Tensor], logits: torch.Tensor, vectors: torch.Tensor
) -> torch.Tensor:
    groups = [len(LABELS), len(POLARITIES)]
    labels, polarities = (
        functional.kl_div(own.log_softmax(1), taught.softmax(1), reduction="sum")
        for own, taught in zip(
            *((each / _TEMPERATURE).split(groups, 1) for each in (ours[0], logits)), strict=True
        )
    )
    direction = (1 - (ours[1] * vectors).sum(1)).sum()
    # Direction alone leaves related sentences too close, and the method's thresholds are cosines.
    cosines = (ours[1] @ ours[1].T - vectors @ vectors.T).square().mean(1).sum()
    total: torch.Tensor = 2.25 * labels + 1.5 * polarities + 4 * direction + 150 * cosines
    return total / 64


def batches_of(tokens: Sequence[Sequence[int]], chance: random.Random) -> list[list[int]]:
    order = chance.sample(range(len(tokens)), len(tokens))
    places = of_equal_length([tokens[index] for index in order], _TOKENS_PER_BATCH)
    batches = [[order[place] for place in batch] for batch in places]
    return chance.sample(batches, len(batches))


def fit(model: Student, tokens: Sequence[Sequence[int]], logits: torch.Tensor, vectors: torch.Tensor) -> None:
    chance = random.Random(0)  # noqa: S311 - an order, not a secret
    batches = [batch for _ in range(_EPOCHS) for batch in batches_of(tokens, chance)]
    optimizer = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=0.1, fused=True)
    for step, batch in enumerate(batches):
        pace = min((step + 1) / _WARM_UP_STEPS, 1 - step / len(batches))
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * pace
        loss(
            model(torch.tensor([tokens[index] for index in batch])), logits[batch], vectors[batch]
        ).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 2.0)
        optimizer.step()
        optimizer.zero_grad()
        show_step(step + 1, len(batches))


def main(data: Path) -> None:
    settings = Settings()
    tokenizer, words = vocabulary_of(folder_of(settings.encoder))
    texts = corpus(data, sorted(tokenizer.get_vocab()), random.Random(0))  # noqa: S311 - a sample
    logits = np.asarray(load_logits(weights_for("en", settings), settings.encoder)(texts), np.float32)
    vectors = load_encoder(settings.encoder).encode(texts)
    torch.manual_seed(0)
    model, tokens = Student(torch.from_numpy(words)), [e.ids for e in tokenizer.encode_batch_fast(texts)]
    fit(model, tokens, torch.from_numpy(logits), torch.from_numpy(vectors))
    model.save(SKIMMER)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
