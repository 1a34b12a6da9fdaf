"""What every format's reader gives: rows whose columns are named in one way."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

Row = dict[str, Any]
Rows = Iterator[tuple[str, Row | str]]
"""Each row's place, with its columns or with what is wrong with it."""

_DEEPEST = 4


class Header(NamedTuple):
    """How to know a table's header row."""

    is_met_by: Callable[[Collection[str]], bool]
    wanted: str
    reads: Callable[[str], bool] = bool
    """Whether a column matters. One that does not may stand twice."""


@lru_cache(maxsize=4096)
def column_name(name: str) -> str:
    """`Product ID`, `product-id`, `product.id` and `productId` all name `product_id`."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def flattened(record: dict[str, Any], depth: int = _DEEPEST) -> Row:
    """With a column for each nested field too, such as `target_id`."""
    row = {column_name(name): value for name, value in record.items()}
    for name, value in list(row.items()):
        if depth and isinstance(value, dict):
            for inner, held in flattened(value, depth - 1).items():
                row.setdefault(f"{name}_{inner}", held)
    return row
