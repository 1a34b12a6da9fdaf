"""A file's rows as models."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from descgen.errors import InputError
from descgen.files import OnBadRow, read_rows, report_bad_row

Record = TypeVar("Record", bound=BaseModel)


def read_records(path: Path, kind: type[Record], on_bad_row: OnBadRow | None = None) -> list[Record]:
    records = []
    for place, row in read_rows(path, {name for name, f in kind.model_fields.items() if f.is_required()}):
        if isinstance(row, str):
            report_bad_row(place, row, on_bad_row)
            continue
        try:
            records.append(kind.model_validate(row))
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:3])
            report_bad_row(place, "; ".join(faults), on_bad_row)
    if not records:
        raise InputError(f"{path}: no rows could be read")
    return records
