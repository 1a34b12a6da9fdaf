"""A file's rows as models."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from descgen.errors import InputError
from descgen.files import OnBadRow, read_rows

Record = TypeVar("Record", bound=BaseModel)


def report_bad_row(path: Path, line: int, fault: str, on_bad_row: OnBadRow | None) -> None:
    error = InputError(f"{path}, line {line}: {fault}")
    if not on_bad_row:
        raise error
    on_bad_row(error)


def read_records(path: Path, kind: type[Record], on_bad_row: OnBadRow | None = None) -> list[Record]:
    records = []
    for line, row in read_rows(path, {name for name, f in kind.model_fields.items() if f.is_required()}):
        if isinstance(row, str):
            report_bad_row(path, line, row, on_bad_row)
            continue
        try:
            records.append(kind.model_validate(row))
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:3])
            report_bad_row(path, line, "; ".join(faults), on_bad_row)
    if not records:
        raise InputError(f"{path}: no rows could be read")
    return records
