"""Approved descriptions as a file: for reading, or for a shop or Google to import."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple
from xml.sax.saxutils import escape

from sqlalchemy import ColumnElement, select

from descgen.files.rows import LeftOut
from descgen.text.clean import plain
from descgen_workers.rules.placement import compose, overwrites
from descgen_workers.service import Service
from descgen_workers.spreadsheet import CONTROL, cell, html_cell
from descgen_workers.store.tables import Product, Revision, Suggestion

Format = Literal["csv", "shopify", "woocommerce", "google"]

BATCH = 500
GOOGLE_MAX_CHARACTERS = 5000
FILES: dict[Format, tuple[str, str]] = {
    "csv": ("descriptions.csv", "text/csv"),
    "shopify": ("descriptions-shopify.csv", "text/csv"),
    "woocommerce": ("descriptions-woocommerce.csv", "text/csv"),
    "google": ("descriptions-google.xml", "application/xml"),
}
_FEED = """<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0"><channel>
<title>Approved descriptions</title>
"""
CAUSES = {
    "no_id": "not known by that platform's id, or by handle and title",
    "unknown_description": "whose description in the shop is unknown, and would be overwritten",
    "changed": "changed in the shop since the suggestion",
    "formula": "with text that a spreadsheet would run",
    "markup": "with markup that the import would damage",
    "length": f"empty, or over {GOOGLE_MAX_CHARACTERS:,} characters",
}


class _Approved(NamedTuple):
    product: Product
    revision: Revision
    generative: bool | None
    is_owners: bool


def exported(
    service: Service, whose: ColumnElement[bool], form: Format, left_out: Counter[str] | None = None
) -> Iterator[str]:
    """Of the products that have a revision. `left_out` counts those that an import would harm, by cause."""
    columns = "product_id title description approved_text placement revision actor decided_at".split()  # noqa: SIM905
    layouts: dict[Format, tuple[str, Callable[[_Approved], str], str]] = {
        "csv": ("\ufeff" + _line(columns), _plain_row, ""),  # the mark tells Excel that this is UTF-8
        "shopify": (_line(["Handle", "Title", "Body (HTML)"]), _shopify_row, ""),
        "woocommerce": (_line(["ID", "Description"]), _woocommerce_row, ""),
        "google": (_FEED, _google_item, "</channel></rss>\n"),
    }
    start, entry, end = layouts[form]
    yield start
    for batch in _batches(service, whose):
        entries = []
        for approved in batch:
            try:
                entries.append(entry(approved))
            except LeftOut as why:
                (Counter() if left_out is None else left_out).update([str(why)])
        yield "".join(entries)
    yield end


def _batches(service: Service, whose: ColumnElement[bool]) -> Iterator[list[_Approved]]:
    """No transaction stays open while a slow client reads."""
    latest = (Revision.product == Product.id) & (Revision.revision == Product.revision)
    query = select(Product, Revision, Suggestion.generative).join(Revision, latest)
    query = query.outerjoin(Suggestion, Suggestion.id == Revision.suggestion).where(whose, ~Product.deleted)
    last, default = "", service.settings.default_seller
    while True:
        with service.reading() as tx:
            page = query.where(Product.product_id > last).order_by(Product.product_id).limit(BATCH)
            rows = tx.session.execute(page).all()
        yield [_Approved(p, r, generative, r.seller_id == p.owner(default)) for p, r, generative in rows]
        if len(rows) < BATCH:
            return
        last = rows[-1][0].product_id


def _plain_row(approved: _Approved) -> str:
    product, revision = approved.product, approved.revision
    row = (
        *(product.product_id, product.known_title, product.live_description),
        *(revision.text, revision.placement, revision.revision),
        revision.actor if approved.is_owners else None,
        revision.decided_at.isoformat(timespec="seconds"),
    )
    return _line([cell(value) for value in row])


def _shopify_row(approved: _Approved) -> str:
    """Shopify wants the title too, and would keep a `'` that guards it."""
    product = approved.product
    if not (product.handle and product.title):
        raise LeftOut("no_id")
    if any(cell(text) != text for text in (product.handle, product.title)):
        raise LeftOut("formula")
    return _line([product.handle, product.title, _for_a_shop(approved)])


def _woocommerce_row(approved: _Approved) -> str:
    if not re.fullmatch("[0-9]+", approved.product.product_id):
        raise LeftOut("no_id")
    # The importer takes a backslash for an escape, and within a comment it has no other spelling.
    if re.search(r"<!--[^<>\\]*\\", description := _for_a_shop(approved)):
        raise LeftOut("markup")
    return _line([approved.product.product_id, description.replace("\\", "&#92;")])


def _google_item(approved: _Approved) -> str:
    revision = approved.revision
    own = "" if revision.placement == "replace" else plain(approved.product.own_text)
    text = CONTROL.sub("", "\n".join(filter(None, [own, revision.text])))
    if not 0 < len(text) <= GOOGLE_MAX_CHARACTERS:
        raise LeftOut("length")
    source = "trained_algorithmic_media" if approved.generative else "default"
    item = (
        f"<item><g:id>{escape(approved.product.product_id)}</g:id><g:structured_description>"
        f"<g:digital_source_type>{source}</g:digital_source_type><g:content>{escape(text)}</g:content>"
        "</g:structured_description></item>\n"
    )
    return re.sub("[\ufffe\uffff]", "", item)  # which XML forbids


def _for_a_shop(approved: _Approved) -> str:
    product, revision = approved.product, approved.revision
    if product.description is None:
        raise LeftOut("unknown_description")
    if (guarded := html_cell(_as_html(approved))) is None:
        raise LeftOut("formula")
    is_changed = product.changed_in_shop_at and product.changed_in_shop_at > revision.decided_at
    if revision.overwrites_change or (
        is_changed and overwrites(product.description, product.own_text, revision.placement, revision)
    ):
        raise LeftOut("changed")
    return guarded


def _as_html(approved: _Approved) -> str:
    revision = approved.revision
    return compose(approved.product.own_text, revision.text, revision.placement, as_html=True)


def _line(cells: Sequence[object]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue()
