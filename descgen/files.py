"""Reviews and products from JSON Lines or CSV, plain or gzip."""

import csv
import gzip
import json
import re
import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from descgen.catalogue import Product, Review
from descgen.errors import InputError, InputWarning
from descgen.rows import Item, item_of

OnBadRow = Callable[[InputError], None]

MAX_LINE_CHARACTERS = 1_000_000
_HEADER_WITHIN_LINES = 20
_DELIMITERS = ",;\t|"
_UNDECODABLE = re.compile("[\udc80-\udcff]")

_Rows = Iterator[tuple[int, dict[str, Any] | str]]
"""Each row's line, with its fields or with what is wrong with it."""


def read_reviews(path: str | Path, on_bad_row: OnBadRow | None = None) -> Iterator[Review]:
    """Stream a file's reviews. A bad row raises `InputError`, or goes to `on_bad_row` and is left out."""
    return _read(Path(path), Review, {"product_id", "text"}, on_bad_row)


def read_products(path: str | Path, on_bad_row: OnBadRow | None = None) -> Iterator[Product]:
    """Like `read_reviews`, for products."""
    return _read(Path(path), Product, {"product_id"}, on_bad_row)


def read_rows(path: Path, *column_sets: set[str]) -> _Rows:
    """Any table. A CSV file's header must have one of the sets of columns."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in {".jsonl", ".ndjson", ".json", ".csv", ".tsv"}:
        raise InputError(f"{path}: expected a .jsonl or .csv file, with or without .gz")
    return _csv_rows(path, column_sets) if suffix in {".csv", ".tsv"} else _json_rows(path)


def _read(path: Path, kind: type[Item], columns: set[str], on_bad_row: OnBadRow | None) -> Iterator[Item]:
    rows = read_rows(path, columns)
    ignored: set[str] = set()

    def on_ignored(line: int, column: str) -> None:
        if column not in ignored:
            ignored.add(column)
            message = f"{path}, line {line}: {column} is unclear; it is ignored here and in rows like it"
            warnings.warn(message, InputWarning, stacklevel=2)

    for line, row in rows:
        item = row if isinstance(row, str) else item_of(kind, row, partial(on_ignored, line))
        if not isinstance(item, str):
            yield item
        elif on_bad_row:
            on_bad_row(InputError(f"{path}, line {line}: {item}"))
        else:
            raise InputError(f"{path}, line {line}: {item}")


def _lines(path: Path) -> Iterator[str]:
    open_file = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with open_file(path, "rt", encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), start=1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InputError(f"{path}, line {number}: longer than {MAX_LINE_CHARACTERS:,} characters")
                if _UNDECODABLE.search(line):
                    raise InputError(
                        f"{path}, line {number}: the encoding is not UTF-8; save the file as UTF-8"
                    )
                if "\x00" in line:
                    raise InputError(f"{path}, line {number}: a NUL byte; is this UTF-16, or not text?")
                yield line
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def _json_rows(path: Path) -> _Rows:
    for number, line in enumerate(_lines(path), start=1):
        if not line.strip():
            continue
        if number == 1 and (line.lstrip().startswith("[") or line.strip() == "{"):
            raise InputError(f"{path}: this is one JSON document; expected JSON Lines, one object a line")
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            yield number, "not valid JSON"
            continue
        if isinstance(row, dict):
            yield number, {_column(name): value for name, value in row.items()}
        else:
            yield number, "not a JSON object"


def _csv_rows(path: Path, required: Sequence[set[str]]) -> _Rows:
    lines = _lines(path)
    head = list(islice(lines, _HEADER_WITHIN_LINES))
    skipped, delimiter = _find_header(path, head, required)
    header = [
        _column(name)
        for name in next(csv.reader([head[skipped]], delimiter=delimiter, skipinitialspace=True))
    ]
    if twice := sorted({name for name in header if name and header.count(name) > 1}):
        raise InputError(f"{path}: more than one column is named {', '.join(twice)}")
    named = max(index for index, name in enumerate(header, start=1) if name)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    body = chain(head[skipped + 1 :], lines)
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = skipped + reader.line_num + 2
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            # After a stray quotation mark, no later row can be trusted to start where it seems to.
            raise InputError(
                f"{path}, line {line}: broken CSV ({error}); check its quotation marks"
            ) from None
        if not any(cells) or [_column(cell) for cell in cells] == header:
            continue
        if len(cells) < named or any(cells[len(header) :]):
            yield (
                line,
                f"{len(cells)} cells under {named} columns; quote text with {delimiter!r} or line breaks",
            )
        elif delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
            yield line, "a quotation mark opens a cell that runs into the next rows"
        else:
            yield line, dict(zip(header, cells, strict=False))


def _find_header(path: Path, head: list[str], required: Sequence[set[str]]) -> tuple[int, str]:
    """The first line, and the delimiter, that give the required columns."""
    for index, line in enumerate(head):
        for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
            if any(columns <= {_column(name) for name in line.split(delimiter)} for columns in required):
                return index, delimiter
    wanted = "; or ".join(", ".join(sorted(columns)) for columns in required)
    raise InputError(f"{path}: found no header row with the columns {wanted}")


def _column(name: str) -> str:
    """`Product ID`, `product-id` and `productId` all name `product_id`."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
