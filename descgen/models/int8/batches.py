"""Texts as tokens, and those in batches of equal length, so that nothing is padded."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from descgen.models.int8.graph import Floats


def tokenizer_of(folder: Path, max_tokens: int) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    return tokenizer


def in_batches(
    model: Callable[[NDArray[np.int64]], Floats],
    tokens: Sequence[Sequence[int]],
    outputs: int,
    tokens_per_run: int,
    at_once: int,
) -> Floats:
    """The model's row for each text."""
    rows = np.empty((len(tokens), outputs), np.float32)

    def run(batch: list[int]) -> None:
        rows[batch] = model(np.array([tokens[index] for index in batch]))

    with ThreadPoolExecutor(at_once, "encoder") as cores:
        list(cores.map(run, of_equal_length(tokens, tokens_per_run)))
    return rows


def of_equal_length(tokens: Sequence[Sequence[int]], tokens_per_run: int) -> list[list[int]]:
    """Batches of indexes, the largest first, so that the cores finish together."""
    by_length: dict[int, list[int]] = defaultdict(list)
    for index, row in enumerate(tokens):
        by_length[len(row)].append(index)
    batches = []
    for length, indexes in by_length.items():
        runs = min(len(indexes), -(-len(indexes) * length // tokens_per_run))
        batches += [indexes[start::runs] for start in range(runs)]
    return sorted(batches, key=lambda batch: -len(batch) * len(tokens[batch[0]]))
