"""The files that a command reads, and what it says of the rows that it leaves out."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from descgen import InputError, Product, Review
from descgen.files.joining import read_catalogue
from descgen_workers.cli.terminal import BadRows, counted, note

ReviewsFile = Annotated[
    Path,
    typer.Argument(
        metavar="REVIEWS", help="CSV, TSV, xlsx, JSON, JSON Lines or Google's XML feed; gzip too."
    ),
]
ProductsFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Titles and descriptions, such as the shop's own export.")
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="FIELD=NAME",
        help="The column that holds a field, as in text=Opinion or products.title=Label. Repeatable.",
    ),
]


def read_files(
    reviews: Path, products: Path | None, columns: list[str] | None, bad_rows: BadRows
) -> Iterator[Product | Review]:
    if unclear := [column for column in columns or () if "=" not in column]:
        raise InputError(f"--column {unclear[0]}: expected FIELD=NAME, as in text=Opinion")
    chosen = {field.strip(): name for field, _, name in (column.partition("=") for column in columns or ())}
    left_out: Counter[str] = Counter()
    yield from read_catalogue(reviews, products, bad_rows, chosen, left_out)
    if left_out:
        note(f"Reviews left out: {counted(left_out)}.")
