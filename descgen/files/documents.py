"""Rows of JSON Lines and of JSON documents, such as the saved replies of a review platform's API."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import ijson

from descgen.errors import InputError
from descgen.files.records import Header, Row, Rows, column_name, flattened
from descgen.files.text import BAD_BYTES, MAX_LINE_CHARACTERS, UNDECODABLE, lines, pieces

_PIECE = 65_536
_LARGEST_ITEM = 16_000_000
_LISTS = {"results", "data", "items"}
# Where Yotpo and Bazaarvoice describe the products that a page's reviews point to.
_YOTPO_PRODUCTS, _BAZAARVOICE_PRODUCTS = "response.products.item", "Includes.Products"


def json_rows(path: Path, listing: str, header: Header) -> Rows:
    """`listing` is the name under which a document may hold its list."""
    first = list(islice(filter(str.strip, pieces(path, MAX_LINE_CHARACTERS)), 2))
    records = [record for line in first if (record := _object_in(line)) is not None]
    lists = {listing, *_LISTS}
    # Amazon's `.json` files are JSON Lines, and a `.jsonl` file may hold a document.
    if not first or first[0].lstrip().startswith("[") or first[0].strip() == "{":
        is_document = bool(first)
    elif not records:
        is_document = ".json." in f"{path.name.lower()}."
    else:
        row = flattened(records[0])
        has_list = any(_is_listing(name, lists) and isinstance(value, list) for name, value in row.items())
        is_document = has_list and not header.is_met_by(row)
    return _document_rows(path, listing) if is_document else _line_rows(path)


def _object_in(line: str) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        return record if isinstance(record := json.loads(line), dict) else None
    return None


def _is_listing(name: str, lists: set[str]) -> bool:
    return column_name(name).removeprefix("response_").removeprefix("data_") in lists


def _line_rows(path: Path) -> Rows:
    for number, line in enumerate(lines(path), start=1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            yield place, "not valid JSON"
            continue
        yield from [(place, BAD_BYTES)] if UNDECODABLE.search(line) else _rows_of(place, record, {})


def _document_rows(path: Path, listing: str) -> Rows:
    events = (found for _, found in _parsed(path, ijson.parse_coro))
    # The first such list that is not empty.
    start = next(
        (
            prefix
            for (prefix, event, _), (_, following, _) in pairwise(events)
            if event == "start_array"
            and (
                not prefix
                or _is_listing(prefix, {listing} if following == "end_array" else {listing, *_LISTS})
            )
        ),
        None,
    )
    products = _products_beside(path, start or "")
    items = "" if start is None else f"{start}.item".removeprefix(".")
    for number, (line, record) in enumerate(_parsed(path, ijson.items_coro, items), start=1):
        yield from _rows_of(f"{path}, item {number}, which ends on line {line}", record, products)


def _parsed(path: Path, parser: Any, *prefix: str) -> Iterator[tuple[int, Any]]:
    """What the parser finds, each with the line that it has reached. Pages may follow one another."""
    found, line, unanswered = ijson.sendable_list(), 1, 0
    running = parser(found, *prefix, multiple_values=True)
    try:
        for piece in pieces(path, _PIECE):
            running.send(piece.encode())
            unanswered = 0 if found else unanswered + len(piece)
            if unanswered > _LARGEST_ITEM and not {_YOTPO_PRODUCTS, _BAZAARVOICE_PRODUCTS} & set(prefix):
                raise InputError(f"{path}, line {line}: an item has over {_LARGEST_ITEM:,} characters")
            yield from ((line, item) for item in found)
            found.clear()
            line += piece.endswith("\n")
        running.close()
    except UnicodeError:
        raise InputError(f"{path}, line {line}: {BAD_BYTES}") from None
    except ijson.JSONError:
        raise InputError(f"{path}, line {line}: not valid JSON, or cut short") from None
    finally:
        with suppress(ijson.JSONError):
            running.close()
    yield from ((line, item) for item in found)


def _products_beside(path: Path, start: str) -> dict[str, Row]:
    """What to add to a review, by the product id that it gives."""
    if start == "response.reviews":
        listed = (p for _, p in _parsed(path, ijson.items_coro, _YOTPO_PRODUCTS) if isinstance(p, dict))
        return {
            str(p.get("id")): {"product_id": p.get("domain_key", p.get("id")), "product_title": p.get("name")}
            for p in listed
        }
    if start == "Results":
        included = (pair for _, pair in _parsed(path, ijson.kvitems_coro, _BAZAARVOICE_PRODUCTS))
        return {key: {"product_title": p.get("Name")} for key, p in included if isinstance(p, dict)}
    return {}


def _rows_of(place: str, record: object, products: dict[str, Row]) -> Rows:
    if not isinstance(record, dict):
        yield place, "not a JSON object"
        return
    if record.keys() in ({"product"}, {"review"}) and isinstance(inner := next(iter(record.values())), dict):
        record = inner  # the reply for a single one
    row = flattened(record)
    row |= products.get(str(row.get("product_id")), {})
    # Yotpo's older replies list the products within the review.
    within = row["products"] if isinstance(row.get("products"), list) else []
    named = [flattened(entry) for entry in within if isinstance(entry, dict) and "Product" in entry]
    for product in [{}] if "sku" in row or not named else named:
        yield place, product | row
