"""A file's bytes and lines, from gzip or not."""

import gzip
import io
import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import BinaryIO, cast

import chardet

from descgen.errors import InputError, InputWarning

MAX_LINE_CHARACTERS = 1_000_000
UNDECODABLE = re.compile("[\udc80-\udcff]")
BAD_BYTES = "it has bytes that do not fit the encoding of the rest; save the file as UTF-8"

# With more to choose from, a file with few accents is often taken for the wrong one.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast(BinaryIO, file)
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def pieces(path: Path, longest: int) -> Iterator[str]:
    """Lines, and a longer line in parts. Bytes that cannot be decoded are left as `UNDECODABLE`."""
    with opened(path) as file:
        # The first line that is not ASCII, which may stand a million rows down. A later misfit is a bad row.
        sample = next(filterfalse(bytes.isascii, iter(partial(file.readline, MAX_LINE_CHARACTERS), b"")), b"")
        encoding = chardet.detect(
            sample, max_bytes=MAX_LINE_CHARACTERS, include_encodings=_ENCODINGS, compat_names=False
        )["encoding"]
        if encoding == "cp1252":
            message = f"{path}: read as Windows-1252; if its accents come out wrong, save it as UTF-8"
            warnings.warn(message, InputWarning, stacklevel=1)
        file.seek(0)
        with io.TextIOWrapper(file, encoding or "utf-8", errors="surrogateescape") as text:
            for piece in iter(partial(text.readline, longest), ""):
                if "\x00" in piece:
                    raise InputError(f"{path}: it has a NUL byte; is it text? If so, save it as UTF-8")
                yield piece


def lines(path: Path) -> Iterator[str]:
    for number, line in enumerate(pieces(path, MAX_LINE_CHARACTERS + 1), start=1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(f"{path}, line {number}: longer than {MAX_LINE_CHARACTERS:,} characters")
        yield line
