"""A platform's JSON object as an event, by the same names as a file's row."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from descgen.files.columns import PRODUCT_NAMES, REVIEW_NAMES, Cells, Layout
from descgen.files.records import flattened
from descgen.files.rows import LeftOut, RowError, product_of, review_of
from descgen_schemas import Event, ProductDeleted, ReviewDeleted, ReviewUpdated, Topic
from descgen_workers.bus.codec import validate
from descgen_workers.errors import BadEventError

Json = dict[str, Any]
Blanks = Mapping[str, object]
"""Fields of the event, for where the platform says nothing. The shop, if it is given, holds regardless."""

_NO_PRODUCT = "?"
_WORDS = {"text", "title", "pros", "cons"}


def review_cells(record: Json) -> Cells:
    return Layout(REVIEW_NAMES).cells(flattened(record))


def product_cells(record: Json) -> Cells:
    return Layout(PRODUCT_NAMES).cells(flattened(record))


def review_event(cells: Cells, blanks: Blanks) -> Event:
    """With no cell for the text, it only hides or shows the review. Raises `LeftOut` or `BadEventError`."""
    if cells.get("review_id") is None:
        raise BadEventError("invalid", "found no review_id")
    if cells.get("text") and "product_id" not in cells:
        raise BadEventError("invalid", "found no product_id")
    cells = {field: cell for field, cell in cells.items() if field != "product_id" or cell is not None}
    with _as_bad_event():
        review = review_of({"text": "", "product_id": _NO_PRODUCT} | cells)
    if "text" not in cells and review.hidden is None:
        if not (review.pros or review.cons):
            raise BadEventError("invalid", "found no text")
        cells["text"] = ""
    if "text" in cells and "product_id" not in cells and not review.hidden:
        raise LeftOut("of no product")
    unsaid = {"text", "product_id"} - cells.keys() | (set() if "product_id" in cells else _WORDS)
    fields = review.model_dump(exclude_none=True, exclude=unsaid)
    return validate(Topic.REVIEWS, ReviewUpdated.type(), _filled(fields, blanks))


def product_event(cells: Cells, blanks: Blanks) -> Event:
    """Raises `LeftOut` or `BadEventError`."""
    with _as_bad_event():
        product = product_of(cells)
    cleared = {"description": ""} if "description" in cells else {}
    return validate(Topic.PRODUCTS, None, _filled(cleared | product.model_dump(exclude_none=True), blanks))


def review_deleted(review_id: object, blanks: Blanks) -> Event:
    return validate(Topic.REVIEWS, ReviewDeleted.type(), {**blanks, "review_id": review_id})


def product_deleted(product_id: object, blanks: Blanks) -> Event:
    return validate(Topic.PRODUCTS, ProductDeleted.type(), {**blanks, "product_id": product_id})


def _filled(fields: Json, blanks: Blanks) -> Json:
    return {**blanks, **fields} | ({} if blanks.get("shop") is None else {"shop": blanks["shop"]})


@contextmanager
def _as_bad_event() -> Iterator[None]:
    try:
        yield
    except RowError as error:
        raise BadEventError("invalid", str(error).partition(";")[0]) from None
