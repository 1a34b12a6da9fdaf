"""Printing results, notes and progress."""

import csv
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import typer
from rich.console import Console
from rich.filesize import decimal
from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn, TaskID, TimeElapsedColumn

from descgen import InputError
from descgen.models.hub import download_bytes, folder_of
from descgen_workers.spreadsheet import CONTROL, cell

Row = dict[str, Any]

MAX_BAD_ROWS_SHOWN = 20


def show(text: str) -> None:
    """Without control characters, with which a title or review could drive the terminal."""
    print(CONTROL.sub("", text), flush=True)


def note(text: str) -> None:
    print(CONTROL.sub("", text), file=sys.stderr, flush=True)


def counted(counter: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counter.most_common())


def print_rows(
    rows: Iterable[Row], output: str, as_text: Callable[[Row], str], columns: Sequence[str] = ()
) -> int:
    """Returns how many there were."""
    table = csv.writer(sys.stdout, lineterminator="\n")
    if output == "csv":
        table.writerow(columns)
    count = 0
    for count, row in enumerate(rows, start=1):  # noqa: B007 - returned
        if output == "csv":
            table.writerow(cell(row[column]) for column in columns)
        else:
            show(json.dumps(row, default=datetime.isoformat) if output == "jsonl" else as_text(row))
    return count


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int | None], None]]:
    """Bars on a terminal; elsewhere a line at the start of each stage."""
    console = Console(stderr=True)
    columns = (
        SpinnerColumn(),
        *Progress.get_default_columns()[:2],
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    bars = Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not console.is_terminal,
    )
    tasks: dict[str, TaskID] = {}

    def update(stage: str, done: int, total: int | None) -> None:
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage, total=total)
            if not console.is_terminal:
                note(f"{stage}...")
        bars.update(tasks[stage], completed=done, total=total)

    with bars:
        yield update


def fetch_models(*models: str) -> None:
    """Say what is downloaded, and how large it is, before any of it is."""
    from huggingface_hub import constants
    from transformers.utils.logging import disable_progress_bar, enable_progress_bar

    disable_progress_bar()
    missing = {model: size for model in models if (size := download_bytes(model))}
    for model, size in missing.items():
        note(f"Downloading {model} ({decimal(size)}) from Hugging Face to {constants.HF_HUB_CACHE}, once.")
    if not constants.HF_HUB_DISABLE_PROGRESS_BARS:
        enable_progress_bar()
    for model in missing:
        folder_of(model)
    disable_progress_bar()


class BadRows:
    """Reports rows that were left out, and makes the command end with status 1."""

    def __init__(self) -> None:
        self._count = 0

    def __call__(self, error: InputError) -> None:
        self._count += 1
        if self._count <= MAX_BAD_ROWS_SHOWN:
            note(f"Left out: {error}")

    def exit_if_any(self) -> None:
        if self._count:
            note(f"Rows left out: {self._count:,}.")
            raise typer.Exit(1)
