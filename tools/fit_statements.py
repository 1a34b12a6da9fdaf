"""Give each statement of `labels/reviews/` its vector, and write the list of them. See docs/models.md.

The reader's encoder stays as it is, so this is all that a new statement needs.

Usage: python tools/fit_statements.py DATA
"""

import csv
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import reader_labels
import torch
from reader_labels import LabelledSentence, Span, Statement
from safetensors import safe_open
from safetensors.torch import save_file
from torch.nn.functional import cross_entropy, dropout, pad

from descgen.models.adapters import read_adapter
from descgen.models.hub import READER, STATEMENTS, folder_of
from descgen.models.logits import tuned_encoder
from descgen.points import network
from descgen.settings import Settings

_SENTENCES_AT_ONCE = 3000
_EPOCHS, _BATCH = 8, 256


def mentions_of(sentences: Sequence[LabelledSentence]) -> tuple[torch.Tensor, list[Span]]:
    """The mean of each mention's token states."""
    base = Settings().multilingual_encoder
    encoder, means, spans = tuned_encoder(read_adapter(READER), base, folder_of(base)), [], []
    for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
        batch = sentences[start : start + _SENTENCES_AT_ONCE]
        for sentence, tokens in zip(batch, encoder.tokens([s.text for s in batch]), strict=True):
            for span in sentence.spans:
                if inside := span.among(tokens.places):
                    means.append(tokens.states[inside].mean(axis=0))
                    spans.append(span)
    return torch.from_numpy(np.stack(means)), spans


def fitted(
    weights: dict[str, torch.Tensor], means: torch.Tensor, spans: Sequence[Span], known: Sequence[Statement]
) -> dict[str, torch.Tensor]:
    """Each vector starts as the mean of its mentions. A mention with no statement should fit none."""
    index = {statement: n for n, statement in enumerate(known)}
    right = torch.tensor([index[span.statement] if span.statement else len(known) for span in spans])
    meaning, bias = (weights[name].float().requires_grad_() for name in ("head.meaning", "head.meaning_bias"))
    with torch.no_grad():
        sums = torch.zeros(len(known) + 1, len(bias)).index_add(
            0, right, network.unit(means @ meaning + bias)
        )
    vectors = network.unit(sums[:-1]).requires_grad_()
    optimizer = torch.optim.Adam([{"params": [meaning, bias], "lr": 5e-4}, {"params": [vectors], "lr": 3e-4}])
    batches = [batch for _ in range(_EPOCHS) for batch in torch.randperm(len(spans)).split(_BATCH)]
    pace = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches))
    for batch in batches:
        fits = network.unit(dropout(means[batch], 0.1) @ meaning + bias) @ network.unit(vectors).T
        fits = pad(fits, (0, 1), value=network.NO_FIT)
        torch.autograd.backward(cross_entropy(fits / network.TEMPERATURE, right[batch]))
        optimizer.step()
        optimizer.zero_grad()
        pace.step()
    found = {"meaning": meaning, "meaning_bias": bias, "statements": network.unit(vectors)}
    return {f"head.{name}": tensor.detach() for name, tensor in found.items()}


def write_statements(known: Sequence[Statement]) -> None:
    portuguese = reader_labels.translations()
    themes = dict(map(str.split, (reader_labels.FOLDER / "themes.tsv").read_text("utf-8").splitlines()))
    rows = [("topic", "side", "theme", "aspect_en", "text_en", "aspect_pt", "text_pt")]
    for s in known:
        words = (s.aspect, s.text, portuguese[s.aspect], portuguese[s.text]) if s.shown else ("", "", "", "")
        rows.append((s.topic, s.side, themes.get(s.topic, "") if s.side == "praise" else "", *words))
    with STATEMENTS.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, dialect="excel-tab", lineterminator="\n").writerows(rows)


def save(means: torch.Tensor, spans: Sequence[Span]) -> None:
    known = list(reader_labels.statements().values())
    with safe_open(READER, framework="pt") as file:
        metadata, weights = file.metadata(), {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    torch.manual_seed(0)
    weights |= fitted(weights, means, spans, known)
    write_statements(known)
    save_file({name: tensor.half() for name, tensor in weights.items()}, READER, metadata)


def main(data: Path) -> None:
    reviews = [*reader_labels.invented_reviews(), *reader_labels.real_reviews(data)]
    save(*mentions_of([*(s for r in reviews for s in r.sentences if s.spans), *reader_labels.wordings()]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
