"""Blind sheets for judges, one a product, and the key to them."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from string import ascii_uppercase

from pydantic import BaseModel, ConfigDict

from descgen.catalogue import Id, Product, Review
from descgen.check.claims import claim_texts, prose_of
from descgen.errors import InputError, InputWarning
from descgen.evaluate.cache import digest, write_whole
from descgen.evaluate.records import read_records
from descgen.extract.collect import catalogue_of, current
from descgen.languages import ENGLISH, LANGUAGES, Language, code_of
from descgen.product_data import ProductData
from descgen.text.clean import clean
from descgen.text.split import words_of

KEY = "key.json"
JUDGES = "judges"
INSTRUCTIONS = "instructions.txt"
SELLER = "seller"

_ProductKey = tuple[str | None, str]


class Sheet(BaseModel):
    product_id: str
    shop: str | None
    letters: dict[str, str]
    """By system. Systems with the same text share a letter."""
    sentences: dict[str, int]
    """By letter."""


class Key(BaseModel):
    systems: list[str]
    products: int
    """With those that have no text, and so no sheet."""
    sheets: dict[str, Sheet]


class _Written(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    product_id: Id
    shop: Id | None = None
    language: str | None = None
    text: str | None


def write_sheets(
    reviews: Sequence[Review],
    products: Iterable[Product],
    systems: Mapping[str, Path],
    seller: bool,
    to: Path,
) -> Key:
    """For the products that the systems' files name."""
    names = [*systems, *([SELLER] if seller else [])]
    if len(names) > len(ascii_uppercase):
        raise InputError(f"a sheet has letters for {len(ascii_uppercase)} systems at most")
    catalogue = catalogue_of(products, reviews)
    written = {name: _read_system(path, catalogue) for name, path in systems.items()}
    reviewed: dict[_ProductKey, list[Review]] = {key: [] for rows in written.values() for key in rows}
    for review in current(reviews):
        reviewed.get((review.shop, review.product_id), []).append(review)
    for name, path in systems.items():
        if absent := len(reviewed) - len(written[name]):
            message = f"{path} lacks {absent} of the {len(reviewed)} products; they count as having no text"
            warnings.warn(message, InputWarning, stacklevel=2)

    key = Key(systems=names, products=len(reviewed), sheets={})
    pages: dict[str, bytes] = {}
    for listed in sorted(reviewed, key=digest):
        rows = {name: written[name][listed] for name in systems if listed in written[name]}
        sheet, page = _sheet(catalogue[listed], reviewed[listed], rows, seller)
        if sheet.letters:
            # The name stands for the very page, so an answer never counts for other texts.
            name = f"{len(pages) + 1:03}-{digest(page)[:6]}"
            key.sheets[name], pages[f"{name}.txt"] = sheet, page.encode()
    if not pages:
        raise InputError("no system has a text for any product")
    pages[INSTRUCTIONS] = files(__package__).joinpath(INSTRUCTIONS).read_bytes()
    try:
        if (to / KEY).exists() or any((to / JUDGES).glob("*")):
            raise InputError(f"{to} already holds sheets, which judges may have; give another folder")
        for name, content in pages.items():
            write_whole(to / JUDGES / name, content)
        write_whole(to / KEY, key.model_dump_json(indent=1).encode())
    except OSError as error:
        raise InputError(f"{to}: cannot write to this folder ({error.strerror})") from None
    return key


def _read_system(path: Path, catalogue: Mapping[_ProductKey, Product]) -> dict[_ProductKey, _Written]:
    """A bad row stops it, since leaving it out would count against the system."""
    rows: dict[_ProductKey, _Written] = {}
    for row in read_records(path, _Written):
        name = f"{row.product_id} of the shop {row.shop}" if row.shop else row.product_id
        if (key := (row.shop, row.product_id)) not in catalogue:
            raise InputError(f"{path}: the product {name} is neither listed nor reviewed")
        if rows.setdefault(key, row) is not row:
            raise InputError(f"{path}: the product {name} stands twice")
    return rows


def _sheet(
    product: Product, reviews: Sequence[Review], rows: Mapping[str, _Written], seller: bool
) -> tuple[Sheet, str]:
    tags = [*(row.language for row in rows.values()), product.language]
    language = next((LANGUAGES[code] for code in map(code_of, tags) if code in LANGUAGES), ENGLISH)
    given = {name: row.text for name, row in rows.items()} | ({SELLER: product.description} if seller else {})
    texts = {name: prose for name, text in given.items() if words_of(prose := prose_of(text))}
    # A hash shuffles alike in every version of Python, and whatever the order of the systems.
    shuffled = sorted(set(texts.values()), key=lambda text: digest(product.shop, product.product_id, text))
    letters = dict(zip(shuffled, ascii_uppercase, strict=False))

    data = [line.text for line in ProductData(attributes=product.attributes).lines(language)]
    data += [f"Description: {_line(product.description)}"] if product.description and not seller else []
    page = [f"TITLE: {_line(product.title)}", f"CATEGORY: {_line(product.category)}", "", "PRODUCT DATA"]
    page += [f"  {_line(line)}" for line in data or ["(none)"]]
    page += ["", f"REVIEWS ({len(reviews)})"]
    page += [f"  {number}. {_review_line(review)}" for number, review in enumerate(reviews, start=1)]
    counts: dict[str, int] = {}
    for text, letter in letters.items():
        counts[letter], lines = _numbered(text, language)
        page += ["", f"TEXT {letter} (sentences: {counts[letter]})", *lines]
    by_system = {name: letters[text] for name, text in texts.items()}
    sheet = Sheet(product_id=product.product_id, shop=product.shop, letters=by_system, sentences=counts)
    return sheet, "\n".join([*page, ""])


def _numbered(text: str, language: Language) -> tuple[int, list[str]]:
    """A paragraph stays one, since any text reads as choppy with a line for each sentence."""
    count, lines = 0, []
    for line in text.splitlines():
        if sentences := claim_texts(line, language):
            lines.append("  " + " ".join(f"[{n}] {s}" for n, s in enumerate(sentences, start=count + 1)))
            count += len(sentences)
    return count, lines


def _review_line(review: Review) -> str:
    stars = "Stars: none" if review.rating is None else f"Stars: {review.rating:g}"
    parts = {"Title": review.title, "Text": review.text, "Pros": review.pros, "Cons": review.cons}
    return " | ".join([stars, *(f"{name}: {_line(part)}" for name, part in parts.items() if part)])


def _line(text: str | None) -> str:
    """On one line, so that nothing in it can pass for a heading."""
    return " / ".join(clean(text or "").splitlines()) or "(none)"
