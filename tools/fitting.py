"""The training loop of the reader and the phraser."""

import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import mean
from typing import TypeVar

import torch

from descgen.models.hardware import threads

Batch = TypeVar("Batch")
Rates = list[tuple[list[torch.Tensor], dict[str, float]]]
"""Groups of weights, each with its options for the optimiser."""

_STEPS_PER_SAVE = 50


def fit(
    groups: Rates, batches: Sequence[Batch], loss: Callable[[Batch], torch.Tensor], save: Callable[[], None]
) -> None:
    """Each core takes batches of its own and updates the shared weights, which beats sharing each batch."""
    parameters = [parameter for group, _ in groups for parameter in group]
    # Updates go through `.data`, or another core's backward pass would refuse the changed weights.
    optimizer = torch.optim.AdamW(
        [{"params": [p.data for p in g], **rates} for g, rates in groups], fused=True
    )
    shared = [parameter for group in optimizer.param_groups for parameter in group["params"]]
    pace = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda n: min((n + 1) / 40, 1 - n / len(batches)))
    losses: list[float] = []
    updating = threading.Lock()

    def step(batch: Batch) -> None:
        torch.set_num_threads(1)
        gradients = torch.autograd.grad(value := loss(batch), parameters, allow_unused=True)
        with updating:
            for parameter, gradient in zip(shared, gradients, strict=True):
                parameter.grad = gradient if gradient is None else gradient.contiguous()
            torch.nn.utils.clip_grad_norm_(shared, 2.0)
            optimizer.step()
            pace.step()
            losses.append(value.item())
            if len(losses) % _STEPS_PER_SAVE == 0 or len(losses) == len(batches):
                print(
                    f"{len(losses)} of {len(batches)}: {mean(losses[-_STEPS_PER_SAVE:]):.3f}",
                    file=sys.stderr,
                    flush=True,
                )
                save()

    with ThreadPoolExecutor(threads()) as cores:
        list(cores.map(step, batches))
