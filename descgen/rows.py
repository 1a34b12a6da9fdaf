"""A file's row as a review or product, however its cells are spelled."""

import hashlib
import json
import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeVar

from dateutil.parser import parse
from pydantic import ValidationError

from descgen.catalogue import Product, Review

Item = TypeVar("Item", Review, Product)

_IDS = ("review_id", "product_id", "seller_id", "shop")
_NOTHING = {"", "NULL", "null", "NaN", "N/A", "n/a", "\\N"}
_ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d([.,]\d+)?E\+\d\d")
_SECONDS_OR_MILLISECONDS = re.compile(r"\d{9,10}(\.\d+)?|\d{12,13}")


def item_of(kind: type[Item], row: dict[str, Any], on_ignored: Callable[[str], None]) -> Item | str:
    """The item, or what is wrong with the row. A rating or date that cannot be read costs no review."""
    row = {name: _value(value) for name, value in row.items() if name in kind.model_fields}
    for name in _IDS:
        if isinstance(row.get(name), float) and row[name].is_integer():
            row[name] = int(row[name])
        if _ROUNDED_BY_A_SPREADSHEET.fullmatch(str(row.get(name))):
            return f"{name}: {row[name]} was rounded by a spreadsheet; format the column as text"
    for name, read in (("rating", _rating), ("created_at", _moment), ("updated_at", _moment)):
        if (spelled := row.get(name)) is not None:
            row[name] = read(str(spelled))
            if row[name] is None and name == "updated_at":  # it decides which version wins
                return "updated_at: not a date, or one that can be read two ways; write it as 2026-03-01"
            if row[name] is None:
                on_ignored(name)
    if "text" in row:
        row["text"] = row["text"] or ""  # a rating with no words
    if kind is Review and row.get("review_id") is None:
        content = json.dumps([str(row.get("product_id")), row.get("text")])
        row["review_id"] = hashlib.sha256(content.encode()).hexdigest()[:24]
    if isinstance(row.get("attributes"), str):
        with suppress(ValueError):
            row["attributes"] = json.loads(row["attributes"])
    try:
        return kind.model_validate({name: value for name, value in row.items() if value is not None})
    except ValidationError as error:
        return "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())


def _value(value: Any) -> Any:
    if isinstance(value, str):
        # Exports that shorten a text leave half an emoji at its end.
        return None if value.strip() in _NOTHING else value.encode(errors="ignore").decode()
    return None if isinstance(value, float) and math.isnan(value) else value


def _rating(spelled: str) -> float | None:
    number = re.fullmatch(
        r"(\d{1,3}(?:[.,]\d+)?)(?: ?/ ?\d+| (?:out of \d+ ?)?(?:stars?)?)?", spelled.strip()
    )
    return float(number[1].replace(",", ".")) if number else None


def _moment(spelled: str) -> datetime | None:
    """None unless there is only one way to read it."""
    if _SECONDS_OR_MILLISECONDS.fullmatch(spelled):
        return datetime.fromtimestamp(float(spelled) / (1000 if float(spelled) > 1e11 else 1), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(spelled)
    with suppress(ValueError, OverflowError):
        # Different defaults also show up a date that lacks its year, month or day.
        one = parse(spelled, default=datetime(2000, 1, 1, tzinfo=UTC))
        other = parse(spelled, default=datetime(2004, 3, 3, tzinfo=UTC), dayfirst=not spelled[:4].isdigit())
        return one if one == other else None
    return None
