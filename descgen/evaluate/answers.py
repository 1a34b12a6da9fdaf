"""Raters' answers, read back and tested."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from scipy.stats import mannwhitneyu

from descgen.errors import InputError
from descgen.evaluate.pairs import KEY, QUALITIES, RATING_COLUMNS, KeyRow, read_key
from descgen.evaluate.systems import SYSTEMS
from descgen.files import OnBadRow, read_rows, report_bad_row

_RATING = re.compile(r"'?([1-7])(?:[.,]0*)?(?: ?/ ?7)?")
_UNANSWERED = {"", "-", "–", "n/a", "na"}


@dataclass(frozen=True)
class Rating:
    rival: str
    """The system that the pair sets against the default method."""
    of_default: bool
    quality: str
    value: int


@dataclass(frozen=True)
class Contrast:
    rival: str
    quality: str
    default_ratings: int
    rival_ratings: int
    default_mean: float
    rival_mean: float
    u: float
    """The default method's."""
    p: float


@dataclass(frozen=True)
class RaterFigures:
    ratings: int
    contrasts: list[Contrast]


def read_answers(paths: Sequence[Path], folder: Path, on_bad_row: OnBadRow | None = None) -> list[Rating]:
    """`folder` holds the key. A bad cell costs no other cell of its row."""
    if not (key := read_key(folder)):
        raise InputError(f"{folder / KEY} is missing; give the output folder that the pairs came from")
    ratings: list[Rating] = []
    for path in {path.resolve(): path for path in paths}.values():
        if not (of_file := list(_ratings(path, key, on_bad_row))):
            raise InputError(f"{path}: no rating could be read")
        ratings += of_file
    return ratings


def measure_answers(ratings: Sequence[Rating]) -> RaterFigures:
    values: dict[tuple[str, str, bool], list[int]] = defaultdict(list)
    for rating in ratings:
        values[rating.rival, rating.quality, rating.of_default].append(rating.value)
    contrasts = []
    for rival in SYSTEMS:
        for quality in QUALITIES:
            ours, theirs = values[rival, quality, True], values[rival, quality, False]
            if ours and theirs:
                u, p = mannwhitneyu(ours, theirs, alternative="two-sided")
                # Where all ratings are the same, the test has no variance to work with.
                test = float(u), float(p) if len({*ours, *theirs}) > 1 else 1.0
                contrasts.append(
                    Contrast(rival, quality, len(ours), len(theirs), fmean(ours), fmean(theirs), *test)
                )
    return RaterFigures(len(ratings), contrasts)


def _ratings(path: Path, key: dict[str, KeyRow], on_bad_row: OnBadRow | None) -> Iterator[Rating]:
    for place, row in read_rows(path, *({"pair", column} for column in RATING_COLUMNS)):
        if isinstance(row, str):
            report_bad_row(place, row, on_bad_row)
            continue
        if not (pair := key.get(str(row.get("pair")).lower())):
            report_bad_row(place, f"pair: not in {KEY}", on_bad_row)
            continue
        rival = pair.system_b if pair.system_a == "default" else pair.system_a
        for column in RATING_COLUMNS:
            side, _, quality = column.partition("_")
            cell = "" if row.get(column) is None else str(row[column]).strip().lower()
            if rating := _RATING.fullmatch(cell):
                system = pair.system_a if side == "a" else pair.system_b
                yield Rating(rival, system == "default", quality, int(rating[1]))
            elif cell not in _UNANSWERED:
                fault = f"{column}: expected a whole number from 1 to 7, not {cell[:20]!r}"
                report_bad_row(place, fault, on_bad_row)
