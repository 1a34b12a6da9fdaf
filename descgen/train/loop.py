"""Fitting an adapter and its head."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import torch

from descgen.models.hub import has_bfloat16_units
from descgen.models.tuned import Text, TunedModel, batches_by_length

_WARM_UP = 0.06
_HEAD_STEPS = 200


@dataclass(frozen=True)
class Example:
    text: Text
    right: Sequence[bool]
    """For each output, whether it may be the right one of its group. A vague label allows several."""


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    tokens_per_batch: int
    head_batches: int = 0
    """The head alone is first fitted on so many, so that its noise does not undo what the base knows."""


def fit(
    model: TunedModel,
    examples: Sequence[Example],
    groups: Sequence[int],
    schedule: Schedule,
    on_step: Callable[[int, int], None],
) -> None:
    """`groups` are the sizes of the runs of outputs that each make one softmax."""
    chance = random.Random(0)  # noqa: S311 - an order, not a secret
    tokens = model.tokens_of([example.text for example in examples])
    right = torch.tensor([example.right for example in examples])
    batches: list[list[int]] = []
    for _ in range(schedule.epochs):
        lengths = [len(row) * chance.uniform(1, 1.15) for row in tokens]
        epoch = list(batches_by_length(lengths, schedule.tokens_per_batch))
        batches += chance.sample(epoch, len(epoch))

    def loss(logits: torch.Tensor, batch: list[int]) -> torch.Tensor:
        parts = zip(logits.split(list(groups), 1), right[batch].split(list(groups), 1), strict=True)
        return torch.stack(
            [p.logsumexp(1) - p.where(allowed, -torch.inf).logsumexp(1) for p, allowed in parts]
        ).sum()

    model.eval()  # dropout is slow on a CPU, and so short a training needs none
    if first := batches[: schedule.head_batches]:
        with torch.no_grad(), _fastest_precision():
            pooled = torch.cat([model.pooled([tokens[index] for index in batch]) for batch in first])
        _fit_head(model.head, lambda: loss(model.head(pooled), list(chain(*first))) / len(pooled))

    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, lr=schedule.learning_rate, fused=True)
    usual_size = len(examples) * schedule.epochs / len(batches)
    for step, batch in enumerate(batches):
        pace = min((step + 1) / (_WARM_UP * len(batches)), 1 - step / len(batches))
        optimizer.param_groups[0]["lr"] = schedule.learning_rate * pace
        with _fastest_precision():
            logits = model([tokens[index] for index in batch])
        (loss(logits, batch) / usual_size).backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        on_step(step + 1, len(batches))


def _fit_head(head: torch.nn.Linear, loss: Callable[[], torch.Tensor]) -> None:
    torch.nn.init.zeros_(head.weight)
    optimizer = torch.optim.Adam(head.parameters(), lr=1e-3, weight_decay=0.05)
    for _ in range(_HEAD_STEPS):
        loss().backward()
        optimizer.step()
        optimizer.zero_grad()


def _fastest_precision() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16_units())
