"""Rows of Google's product-review feed: one for each review and product."""

from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse

from descgen.errors import InputError
from descgen.files.records import Row, Rows
from descgen.files.text import opened

_FIELDS = ("review_id", "review_timestamp", "title", "content", "is_spam")
# The shop's own id first.
_PRODUCT_IDS = ("skus", "gtins", "mpns", "asins")


def feed_rows(path: Path) -> Rows:
    with opened(path) as file:
        try:
            events = iterparse(file, ("start", "end"))
            if _tag(parent := next(events)[1]) != "feed":
                raise InputError(f"{path}: expected Google's product-review feed, which starts with <feed>")
            number = 0
            for event, element in events:
                if (event, _tag(element)) == ("start", "reviews"):
                    parent = element
                elif (event, _tag(element)) == ("end", "review"):
                    number += 1
                    yield from ((f"{path}, review {number}", row) for row in _rows_of(element))
                    parent.clear()
        except DefusedXmlException:
            raise InputError(f"{path}: XML that declares entities is not read") from None
        except (ParseError, LookupError, ValueError) as error:
            raise InputError(f"{path}: not valid XML: {error}") from None


def _rows_of(review: Element) -> list[Row]:
    row = {name: _text(review, name) for name in _FIELDS} | {"rating": _text(review, "ratings/{*}overall")}
    for name in ("pros", "cons"):
        items = ("".join(item.itertext()).strip() for item in review.findall(f"{{*}}{name}/*"))
        row[name] = "\n".join(items) or None
    return [
        row
        | {
            "product_id": next(
                filter(None, (_text(product, f"*/{{*}}{ids}/*") for ids in _PRODUCT_IDS)), None
            )
            or _text(product, "product_url"),
            "product_title": _text(product, "product_name"),
        }
        for product in review.findall("{*}products/{*}product") or [Element("product")]
    ]


def _text(element: Element, path: str) -> str | None:
    found = element.find(path if path.startswith("*") else f"{{*}}{path}")
    return None if found is None else "".join(found.itertext()).strip()


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]
