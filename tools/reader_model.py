"""The reader as torch trains it."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from peft import set_peft_model_state_dict
from reader_labels import LabelledReview, Span
from scipy.linalg import block_diag

from descgen.models.adapters import read_adapter
from descgen.models.hub import folder_of
from descgen.models.int8.batches import tokenizer_of
from descgen.models.tuned import TunedModel
from descgen.points import network

_MAX_TOKENS = 96
# The lowest two layers stay as they are, which saves time.
_ADAPTER = {
    "r": 32,
    "lora_alpha": 64,
    "target_modules": r"encoder\.layer\.([2-9]|1[01])\..*(query|key|value|dense)",
}
_GIST, _CONTEXT, _FEATURES = 128, 128, 256
IGNORED = -100


class Read(NamedTuple):
    """What the network says of some reviews, beside what it should say."""

    layers: network.Layers
    void: torch.Tensor
    owners: torch.Tensor
    edges: torch.Tensor
    spans: list[Span]
    sides: torch.Tensor
    vectors: torch.Tensor


class ReaderModel(TunedModel):
    def __init__(self, base: str) -> None:
        super().__init__(base, len(network.SIDES), _MAX_TOKENS, _ADAPTER)
        width = self.head.in_features
        shapes = {
            "gist": (width, _GIST),
            "circumstances": (network.CIRCUMSTANCES, _CONTEXT),
            "void": (_CONTEXT, 1),
            "context": (_CONTEXT, _FEATURES),
            "token": (width, _FEATURES),
            "edge": (_FEATURES, 3),
            "side": (_FEATURES, len(network.SIDES)),
            "meaning": (width, width),
        }
        weights = {name: torch.randn(shape) / shape[0] ** 0.5 for name, shape in shapes.items()}
        weights |= {f"{name}_bias": torch.zeros(shape[1]) for name, shape in shapes.items()}
        weights["views"] = torch.randn(len(network.VIEWS), _GIST, _CONTEXT) / (3 * _GIST**0.5)
        weights["meaning"] = torch.eye(width)
        self.head: Any = torch.nn.ParameterDict(weights)
        self.splitter = tokenizer_of(folder_of(base), _MAX_TOKENS)

    def read(self, reviews: Sequence[LabelledReview]) -> Read:
        sentences = [sentence for review in reviews for sentence in review.sentences]
        encodings = self.splitter.encode_batch([sentence.text for sentence in sentences])
        lengths = [len(encoding) for encoding in encodings]
        states = self._packed([encoding.ids for encoding in encodings])
        owners = torch.arange(len(sentences)).repeat_interleave(torch.tensor(lengths))
        means = torch.stack([rows.mean(0) for rows in states.split(lengths)])
        views = zip(*(network.views_of(len(review.sentences)) for review in reviews), strict=True)
        circumstances = [
            network.circumstances_of(r.rating, [s.is_title for s in r.sentences]) for r in reviews
        ]
        layers = network.layers(
            self.head,
            states,
            owners,
            means,
            torch.from_numpy(np.stack([block_diag(*blocks) for blocks in views])),
            torch.from_numpy(np.vstack(circumstances)),
        )

        edges, spans, rows = torch.full([len(states)], network.OUTSIDE), [], []
        for sentence, encoding, first in zip(sentences, encodings, accumulate([0, *lengths]), strict=False):
            if sentence.void:
                edges[first : first + len(encoding)] = IGNORED
            for span in sentence.spans:
                if inside := [first + n for n in span.among(encoding.offsets)]:
                    edges[inside], edges[inside[0]] = network.CONTINUES, network.BEGINS
                    spans.append(span)
                    rows.append(inside)
        averages = torch.zeros(len(rows), len(states))
        for row, inside in zip(averages, rows, strict=True):
            row[inside] = 1 / len(inside)
        sides, vectors = network.mentioned(self.head, averages, states, layers.features)
        void = torch.tensor([float(sentence.void) for sentence in sentences])
        return Read(layers, void, owners, edges, spans, sides, vectors)

    def resume(self, path: Path) -> None:
        stored = read_adapter(path)
        self.head.load_state_dict({name: torch.from_numpy(stored.head[name]) for name in self.head})
        set_peft_model_state_dict(self.encoder, {n: torch.from_numpy(a) for n, a in stored.lora.items()})

    def _packed(self, tokens: Sequence[Sequence[int]]) -> torch.Tensor:
        """Every token's state. Sentences share rows, masked from each other, so that little is padding."""
        width = max(64, *map(len, tokens))
        filled: list[int] = []
        places = {}
        for n in sorted(range(len(tokens)), key=lambda n: -len(tokens[n])):
            row = next((r for r, used in enumerate(filled) if used + len(tokens[n]) <= width), len(filled))
            filled += [0] * (row == len(filled))
            places[n] = row * width + filled[row] + torch.arange(len(tokens[n]))
            filled[row] += len(tokens[n])
        ids, positions, owners = torch.zeros(3, len(filled) * width, dtype=torch.long)
        for n, place in places.items():
            ids[place], positions[place], owners[place] = torch.tensor(tokens[n]), place - place[0], n + 1
        owners = owners.view(-1, width)
        states = self.encoder(
            input_ids=ids.view(-1, width),
            position_ids=positions.view(-1, width),
            token_type_ids=torch.zeros_like(owners),
            attention_mask=(owners[:, :, None] == owners[:, None, :])[:, None],
        ).last_hidden_state
        in_order: torch.Tensor = states.flatten(0, 1)[torch.cat([places[n] for n in range(len(tokens))])]
        return in_order
