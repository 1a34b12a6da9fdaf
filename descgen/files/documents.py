"""Rows of JSON Lines and of JSON documents, such as the saved replies of a review platform's API."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import ijson

from descgen.errors import InputError
from descgen.files.records import Row, Rows, column_name, flattened
from descgen.files.text import BAD_BYTES, MAX_LINE_CHARACTERS, UNDECODABLE, lines, pieces

_PIECE = 65_536
_LARGEST_ITEM = 16_000_000
_LISTS = {"results", "data", "items"}
# Where Yotpo and Bazaarvoice describe the products that a page's reviews point to.
_YOTPO_PRODUCTS, _BAZAARVOICE_PRODUCTS = "response.products.item", "Includes.Products"


def json_rows(path: Path, listing: str) -> Rows:
    """`listing` is the name under which a document may hold its list."""
    lists = {listing, *_LISTS}
    first = next((piece for piece in pieces(path, MAX_LINE_CHARACTERS) if piece.strip()), "")
    if _starts_document(first, lists, is_named_one=".json." in f"{path.name.lower()}."):
        return _document_rows(path, lists)
    return _line_rows(path)


def _starts_document(line: str, lists: set[str], is_named_one: bool) -> bool:
    """Amazon's `.json` files are JSON Lines, and a `.jsonl` file may be neither."""
    if line.lstrip().startswith("[") or line.strip() == "{":
        return True
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return is_named_one and bool(line)
    return isinstance(record, dict) and any(
        _is_listing(name, lists) and isinstance(value, list) for name, value in flattened(record, 1).items()
    )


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


def _document_rows(path: Path, lists: set[str]) -> Rows:
    starts = (
        prefix
        for _, (prefix, event, _) in _parsed(path, ijson.parse_coro)
        if event == "start_array" and (not prefix or _is_listing(prefix, lists))
    )
    start = next(starts, None)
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
    row = flattened(record)
    row |= products.get(str(row.get("product_id")), {})
    # Yotpo's older replies list the products within the review.
    within = row["products"] if isinstance(row.get("products"), list) else []
    named = [flattened(entry) for entry in within if isinstance(entry, dict) and "Product" in entry]
    for product in [{}] if "sku" in row or not named else named:
        yield place, product | row
