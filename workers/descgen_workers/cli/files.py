"""`describe` and `sentences`: a file in, results out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

import descgen
from descgen.methods import METHODS, MethodName
from descgen.settings import Settings, WriterName
from descgen_workers.cli.terminal import BadRows, Row, fetch_models, note, print_rows, progress_bars

ReviewsFile = Annotated[Path, typer.Argument(metavar="REVIEWS", help="JSON Lines or CSV, plain or gzip.")]
ProductsFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Titles and categories, in the same formats.")
]
WriterOption = Annotated[WriterName | None, typer.Option(help="Default: DESCGEN_WRITER, or local.")]
_Method = Annotated[MethodName, typer.Option(help="`published` is the yardstick.")]
_Format = Annotated[Literal["text", "jsonl", "csv"], typer.Option("--format")]


def describe(
    reviews: ReviewsFile,
    products: ProductsFile = None,
    product: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this product. Repeatable.")
    ] = None,
    writer: WriterOption = None,
    method: _Method = "default",
    output: _Format = "text",
) -> None:
    """Write a description for each product in a file of reviews."""
    settings, bad_rows, wanted = Settings.from_environment(writer=writer), BadRows(), set(product or ())
    listed = [
        p
        for p in (descgen.read_products(products, bad_rows) if products else ())
        if not wanted or p.product_id in wanted
    ]
    reviewed = [r for r in descgen.read_reviews(reviews, bad_rows) if not wanted or r.product_id in wanted]
    if unknown := wanted - {p.product_id for p in listed} - {r.product_id for r in reviewed}:
        raise descgen.InputError(f"no product has the id {', '.join(sorted(unknown))}")
    if (
        listed
        and reviewed
        and not {(p.shop, p.product_id) for p in listed} & {(r.shop, r.product_id) for r in reviewed}
    ):
        note(f"Warning: no review belongs to a product in {products}; compare their product_id and shop.")
    if not reviewed and not listed:
        raise descgen.InputError(f"{reviews}: no reviews could be read")
    fetch_models(*models_for(settings, method))
    statuses: Counter[str] = Counter()

    def rows() -> Iterator[Row]:
        for result in descgen.describe(reviewed, listed, method=method, settings=settings, progress=progress):
            statuses[result.status] += 1
            yield asdict(result)

    with progress_bars() as progress:
        columns = ("product_id", "shop", "status", "language", "candidates", "text", "reason")
        print_rows(rows(), output, _description_text, columns)
    note(", ".join(f"{count:,} {status}" for status, count in statuses.most_common()) + ".")
    bad_rows.exit_if_any()
    if statuses["failed"]:
        raise typer.Exit(1)


def sentences(reviews: ReviewsFile, method: _Method = "default", output: _Format = "text") -> None:
    """Show each sentence's score, and why it is not usable."""
    settings, bad_rows = Settings.from_environment(), BadRows()
    reviewed = list(descgen.read_reviews(reviews, bad_rows))
    if not reviewed:
        raise descgen.InputError(f"{reviews}: no reviews could be read")
    fetch_models(METHODS[method].encoder_in(settings))
    with progress_bars() as progress:
        scored = descgen.sentences(reviewed, method=method, settings=settings, progress=progress)
        columns = ("product_id", "review_id", "text", "usable", "score", "reason")
        print_rows(map(asdict, scored), output, _sentence_text, columns)
    bad_rows.exit_if_any()


def models_for(settings: Settings, method: MethodName = "default") -> list[str]:
    return [
        METHODS[method].encoder_in(settings),
        *([settings.local_model] if settings.writer == "local" else []),
    ]


def _description_text(row: Row) -> str:
    name = f"{row['shop']}: {row['product_id']}" if row["shop"] else row["product_id"]
    if row["text"]:
        return f"{name} ({row['candidates']} candidates)\n{row['text']}\n"
    return f"{name} ({row['status']}: {row['reason']})\n"


def _sentence_text(row: Row) -> str:
    return f"{row['score']:.2f}  {row['reason'] or 'usable':15}  {row['product_id']}  {row['text']}"
