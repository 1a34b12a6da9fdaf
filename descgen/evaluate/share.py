"""A share, with how sure it is."""

from collections.abc import Iterable
from dataclasses import dataclass

from scipy.stats import binomtest


@dataclass(frozen=True)
class Share:
    count: int
    total: int
    share: float
    low: float
    high: float
    """With `low`, the 95% Wilson interval."""


def share_of(outcomes: Iterable[bool]) -> Share | None:
    """`None` if there is nothing to count."""
    if not (counted := list(outcomes)):
        return None
    count, total = sum(counted), len(counted)
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return Share(count, total, count / total, float(low), float(high))
