"""Rows of CSV files and of workbooks."""

import csv
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from descgen.errors import InputError
from descgen.files.records import Header, Rows, column_name
from descgen.files.text import BAD_BYTES, MAX_LINE_CHARACTERS, UNDECODABLE, lines, opened

MAX_WORKBOOK_TEXT_BYTES = 256 * 1024 * 1024
_HEADER_WITHIN_ROWS = 20
_LONGEST_HEADER = 20_000
_DELIMITERS = ",;\t|"
# A spreadsheet keeps this many digits of a number.
_EXACT_DIGITS = 15


def csv_rows(path: Path, header: Header) -> Rows:
    source = lines(path)
    head = list(islice(source, _HEADER_WITHIN_ROWS))
    skipped, delimiter, heading = _find_header(path, head, header)
    names = _names(path, heading, header)
    named = max(index for index, name in enumerate(names, start=1) if name)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    body = chain(head[skipped:], source)
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        place = f"{path}, line {skipped + reader.line_num + 1}"
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            # After a stray quotation mark, no later row can be trusted to start where it seems to.
            raise InputError(f"{place}: broken CSV ({error}); check its quotation marks") from None
        if _is_filler(cells, heading):
            continue
        if len(cells) < named or any(cells[len(names) :]):
            yield (
                place,
                f"{len(cells)} cells under {named} columns; quote text with {delimiter!r} or line breaks",
            )
        elif delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
            yield place, "a quotation mark opens a cell that runs into the next rows"
        elif UNDECODABLE.search("".join(cells)):
            yield place, BAD_BYTES
        else:
            yield place, dict(zip(names, cells, strict=False))


def workbook_rows(path: Path, header: Header) -> Rows:
    """Of every visible sheet that has the header."""
    found = False
    for title, rows in _sheets(path):
        first_rows = (cells for _, cells in islice(rows, _HEADER_WITHIN_ROWS))
        if not (heading := next((cells for cells in first_rows if _is_header(cells, header)), None)):
            continue
        found, names = True, _names(path, heading, header)
        for number, cells in rows:
            if not _is_filler(cells, heading):
                yield (
                    f"{path}, {title}, row {number}",
                    dict.fromkeys(names) | dict(zip(names, cells, strict=False)),
                )
    if not found:
        raise _no_header(path, header)


def _find_header(path: Path, head: list[str], header: Header) -> tuple[int, str, list[str]]:
    """The lines up to its end, the delimiter, and its cells."""
    sniffer = csv.Sniffer()
    sniffer.preferred = []  # or one comma in a name would outweigh all the semicolons
    for index, line in enumerate(head):
        with suppress(csv.Error):
            line = line[:_LONGEST_HEADER]
            delimiter = sniffer.sniff(line, _DELIMITERS).delimiter if set(line) & set(_DELIMITERS) else ","
            # A name may hold a line break.
            reader = csv.reader([line, *head[index + 1 :]], delimiter=delimiter, skipinitialspace=True)
            if _is_header(cells := [cell.strip() for cell in next(reader)], header):
                return index + reader.line_num, delimiter, cells
    raise _no_header(path, header)


def _no_header(path: Path, header: Header) -> InputError:
    return InputError(f"{path}: found no header row with the columns {header.wanted}")


def _is_header(cells: Sequence[object], header: Header) -> bool:
    return header.is_met_by([column_name(cell) for cell in cells if isinstance(cell, str)])


def _names(path: Path, heading: Sequence[object], header: Header) -> list[str]:
    names = [column_name(cell) if isinstance(cell, str) else "" for cell in heading]
    if twice := sorted({name for name in names if header.reads(name) and names.count(name) > 1}):
        raise InputError(f"{path}: more than one column is named {', '.join(twice)}")
    return names


def _is_filler(cells: Sequence[object], heading: Sequence[object]) -> bool:
    """An empty row, or the header again."""
    return cells == heading or all(cell in {None, ""} for cell in cells)


def _sheets(path: Path) -> Iterator[tuple[str, Iterator[tuple[int, list[Any]]]]]:
    import openpyxl

    def rows(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
        sheet.reset_dimensions()  # some programs state a size of one cell
        try:
            for number, cells in enumerate(sheet.iter_rows(), start=1):
                yield number, [_shown(cell) for cell in cells]
        except (SyntaxError, ValueError, LookupError, BadZipFile):
            raise InputError(f"{path}: the sheet {sheet.title} is damaged") from None

    with opened(path) as file:
        try:
            with ZipFile(file) as archive:  # all but the sheets is held in memory
                held = sum(
                    e.file_size
                    for e in archive.infolist()
                    if not re.search("/(worksheets|media)/", e.filename)
                )
            if held > MAX_WORKBOOK_TEXT_BYTES:
                raise InputError(f"{path}: over {MAX_WORKBOOK_TEXT_BYTES >> 20} MiB of text; save it as CSV")
            with warnings.catch_warnings(action="ignore"):  # about styles
                book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        except (SyntaxError, ValueError, LookupError, TypeError, BadZipFile):
            raise InputError(f"{path}: this is no .xlsx workbook, or one with a password") from None
        with closing(book):
            yield from ((s.title, rows(s)) for s in book.worksheets if s.sheet_state == "visible")


def _shown(cell: Any) -> Any:
    from openpyxl.utils.escape import unescape

    value = None if cell.data_type == "e" else cell.value
    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n").strip()
    if isinstance(value, int | float) and abs(value) >= 10**_EXACT_DIGITS:
        return f"{value:.5E}"
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    return value
