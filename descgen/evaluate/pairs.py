"""Blind pairs of texts for people to rate, and the key to them."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel

from descgen.errors import InputWarning
from descgen.evaluate.cache import digest, write_whole
from descgen.evaluate.records import read_records
from descgen.evaluate.systems import SYSTEMS, Described
from descgen.evaluate.workspace import Workspace

SHEET = "pairs.csv"
KEY = "pairs-key.csv"
QUALITIES = ("readability", "objectivity", "informativeness", "relevance", "overall")
RATING_COLUMNS = [f"{side}_{quality}" for side in "ab" for quality in QUALITIES]

# A spreadsheet would make a formula, a number or a date of it.
_NOT_READ_AS_TEXT = re.compile(r"\s*[=+@-]|[\W\deE]+$")


def _known(system: str) -> str:
    if system not in SYSTEMS:
        raise ValueError(f"expected one of {', '.join(SYSTEMS)}")
    return system


class KeyRow(BaseModel):
    pair: str
    product_id: str
    system_a: Annotated[str, AfterValidator(_known)]
    system_b: Annotated[str, AfterValidator(_known)]


def read_key(folder: Path) -> dict[str, KeyRow]:
    return {row.pair: row for row in read_records(folder / KEY, KeyRow)} if (folder / KEY).exists() else {}


def write_pairs(described: Sequence[Described], workspace: Workspace) -> int:
    """Returns how many there are."""
    if not (pairs := _pairs(described)):
        return 0
    # Sheets of earlier runs may still be with raters, so the key only grows.
    key = read_key(workspace.folder) | {row.pair: row for row, _ in pairs}
    key_rows = [list(row.model_dump().values()) for row in key.values()]
    write_whole(workspace.folder / KEY, _table(list(KeyRow.model_fields), key_rows))

    rows = [[row.pair, *cells, *[""] * len(RATING_COLUMNS)] for row, cells in pairs]
    sheet, path = (
        _table(["pair", "product", "text_a", "text_b", *RATING_COLUMNS], rows),
        workspace.folder / SHEET,
    )
    blank = workspace.cache("sheets", bool)
    blank.put(sheet.hex(), True)
    if path.exists() and not blank.get(path.read_bytes().hex()):
        warnings.warn(f"{path} was edited, so it stays; move it to get a new one", InputWarning, stacklevel=2)
    else:
        write_whole(path, sheet)
    return len(pairs)


def _pairs(described: Sequence[Described]) -> list[tuple[KeyRow, list[str]]]:
    """The default method's text against each other one, on either side equally often."""
    pairs: list[tuple[KeyRow, list[str]]] = []
    for rival in SYSTEMS:
        rated = [
            p for p in described if len({p.texts["default"].paragraph, p.texts[rival].paragraph} - {""}) == 2
        ]
        for product in sorted(rated, key=lambda product: digest(rival, product.shop, product.product_id)):
            a, b = ("default", rival) if len(pairs) % 2 else (rival, "default")
            cells = [product.name, product.texts[a].paragraph, product.texts[b].paragraph]
            # An id names the very texts, so an answer never counts for others. Its letter keeps it text.
            pair = f"p{digest(product.shop, product.product_id, a, b, cells)[:10]}"
            pairs.append((KeyRow(pair=pair, product_id=product.product_id, system_a=a, system_b=b), cells))
    return sorted(pairs, key=lambda pair: pair[0].pair)


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(columns)
    table.writerows([f"'{cell}" if _NOT_READ_AS_TEXT.match(cell) else cell for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel assumes another encoding
