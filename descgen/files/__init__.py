"""Reviews and products from files, as shops and review platforms export them."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from pathlib import Path

from descgen.catalogue import Product, Review
from descgen.errors import InputError, InputWarning
from descgen.files.columns import PRODUCT_NAMES, REVIEW_NAMES, Cells, Layout
from descgen.files.documents import json_rows
from descgen.files.google_feed import feed_rows
from descgen.files.records import Header, Rows
from descgen.files.rows import LeftOut, RowError, product_of, review_of, words_in
from descgen.files.tables import csv_rows, workbook_rows
from descgen.files.values import day_comes_first
from descgen.text.copies import is_commonplace

OnBadRow = Callable[[InputError], None]

# JSON has no header, so these stand in for one. Their dates show the order of day and month.
_FIRST_ROWS = 500


def read_reviews(
    path: str | Path,
    on_bad_row: OnBadRow | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    left_out: Counter[str] | None = None,
) -> Iterator[Review]:
    """Stream a file's reviews. A bad row raises `InputError`, or goes to `on_bad_row` and is left out.

    `columns` names the file's column for a field. `left_out` counts rows by why they add nothing. Of those,
    a review that is not public is still given, as `hidden`, since it takes down an earlier version.
    """
    left_out = Counter() if left_out is None else left_out
    ignored: set[str] = set()

    def on_ignored(place: str, field: str) -> None:
        if field not in ignored:
            ignored.add(field)
            message = f"{place}: {field} is unclear; it is ignored here and in rows like it"
            warnings.warn(message, InputWarning, stacklevel=2)

    namesakes: Counter[tuple[str | None, str]] = Counter()
    layout = Layout(REVIEW_NAMES, ("product_id", "text"), columns)
    for place, cells, day_first in _cells(Path(path), layout, "reviews", on_bad_row):
        try:
            review = review_of(cells, day_first, partial(on_ignored, place))
        except RowError as error:
            report_bad_row(place, str(error), on_bad_row)
        except LeftOut as why:
            left_out[str(why)] += 1
        else:
            left_out.update(["not public"] if review.hidden else [])
            if cells.get("review_id") is None and (words := words_in(cells)) and is_commonplace(words):
                # Its id comes from its words, which another buyer may have written too.
                namesakes[key := (review.shop, review.review_id)] += 1
                if namesakes[key] > 1:
                    review = review.model_copy(update={"review_id": f"{review.review_id}-{namesakes[key]}"})
            yield review


def read_products(
    path: str | Path, on_bad_row: OnBadRow | None = None, *, columns: Mapping[str, str] | None = None
) -> Iterator[Product]:
    """Like `read_reviews`, for products. The rows of variants and images are no products of their own."""
    last: Product | None = None
    layout = Layout(PRODUCT_NAMES, ("product_id",), columns)
    for place, cells, day_first in _cells(Path(path), layout, "products", on_bad_row):
        try:
            product = product_of(cells, day_first)
        except RowError as error:
            report_bad_row(place, str(error), on_bad_row)
        except LeftOut:
            if (
                last
                and cells.get("sku")
                and str(cells.get("parent")) in {f"id:{last.product_id}", *last.skus}
            ):
                last = last.model_copy(update={"skus": (*last.skus, str(cells["sku"]))})
        else:
            if last and product.handle and product.handle == last.handle and not product.title:
                last = last.model_copy(update={"skus": last.skus + product.skus})
            else:
                yield from [last] if last else []
                last = product
    yield from [last] if last else []


def read_rows(path: Path, *column_sets: set[str]) -> Rows:
    """Any table. A header must have one of the sets of columns."""
    wanted = "; or ".join(", ".join(sorted(columns)) for columns in column_sets)
    return _rows(path, Header(lambda names: any(c <= set(names) for c in column_sets), wanted), "rows")


def report_bad_row(place: str, fault: str, on_bad_row: OnBadRow | None) -> None:
    error = InputError(f"{place}: {fault}")
    if not on_bad_row:
        raise error from None
    on_bad_row(error)


def _rows(path: Path, header: Header, listing: str) -> Rows:
    match Path(path.name.lower().removesuffix(".gz")).suffix:
        case ".csv" | ".tsv" | ".txt":
            return csv_rows(path, header)
        case ".xlsx":
            return workbook_rows(path, header)
        case ".json" | ".jsonl" | ".ndjson":
            return json_rows(path, listing, header)
        case ".xml" if listing == "reviews":
            return feed_rows(path)
    feed = ", or Google's review feed as .xml" if listing == "reviews" else ""
    raise InputError(f"{path}: expected .csv, .tsv, .xlsx, .json or .jsonl{feed}, with or without .gz")


def _cells(
    path: Path, layout: Layout, listing: str, on_bad_row: OnBadRow | None
) -> Iterator[tuple[str, Cells, bool | None]]:
    rows = _rows(path, Header(layout.is_met_by, layout.wanted, layout.reads), listing)
    first = list(islice(rows, _FIRST_ROWS))
    sound = [row for _, row in first if not isinstance(row, str)]
    names = dict.fromkeys(chain.from_iterable(sound))
    if sound and not layout.is_met_by(names):
        raise InputError(f"{path}: found no fields for {layout.wanted}")
    layout.note(names)
    day_first = day_comes_first(
        cells.get(field) for cells in map(layout.cells, sound) for field in ("created_at", "updated_at")
    )
    for place, row in chain(first, rows):
        if isinstance(row, str):
            report_bad_row(place, row, on_bad_row)
        else:
            yield place, layout.cells(row), day_first
