"""`evaluate`: files in, the quality report out."""

from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

import typer

from descgen import InputError, Product, Review, Settings, read_products, read_reviews
from descgen.evaluate import DEFAULT_JUDGE
from descgen_workers.cli.files import WriterOption
from descgen_workers.cli.inputs import ProductsFile
from descgen_workers.cli.terminal import BadRows, fetch_models, progress_bars, show


def evaluate(
    output: Annotated[
        Path,
        typer.Option(metavar="DIR", help="For the report, and for the results that a second run reuses."),
    ],
    reviews: Annotated[
        Path | None, typer.Argument(metavar="[REVIEWS]", help="Compare the methods on these reviews.")
    ] = None,
    products: ProductsFile = None,
    product: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Compare only on this product. Repeatable.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="At most N products of REVIEWS, and of --summeval.")
    ] = None,
    writer: WriterOption = None,
    judge: Annotated[
        str, typer.Option(metavar="MODEL", help="The entailment model that judges consistency.")
    ] = DEFAULT_JUDGE,
    sentences: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Labelled sentences. Repeatable.")
    ] = None,
    claims: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Labelled claims. Repeatable.")
    ] = None,
    split: Annotated[str, typer.Option(metavar="NAME", help="The split of --claims, or `all`.")] = "test",
    summeval: Annotated[
        Path | None, typer.Option(metavar="FILE", help="SummEval-OP's scored summaries.")
    ] = None,
    polarity: Annotated[
        list[Path] | None, typer.Option(metavar="REVIEWS", help="Reviews with star ratings. Repeatable.")
    ] = None,
    answers: Annotated[
        list[Path] | None, typer.Option(metavar="CSV", help="A rater's copy of pairs.csv. Repeatable.")
    ] = None,
) -> None:
    """Write a quality report. Each input adds its section."""
    if not reviews and (products or product):
        raise InputError("--products and --product need REVIEWS")
    if not (reviews or sentences or claims or summeval or polarity or answers):
        raise InputError(
            "nothing to evaluate; give REVIEWS, --sentences, --claims, --summeval, --polarity or --answers"
        )
    settings, bad_rows = Settings.from_environment(writer=writer), BadRows()

    # These take seconds to load, which `--help` should not wait for.
    from descgen.evaluate import report, run
    from descgen.evaluate.answers import read_answers
    from descgen.evaluate.claims import read_claims
    from descgen.evaluate.polarity import read_rated
    from descgen.evaluate.records import read_records
    from descgen.evaluate.sentences import read_sentences
    from descgen.evaluate.summeval import SummarisedProduct
    from descgen.evaluate.workspace import Workspace

    reviewed, listed = _catalogue(reviews, products, set(product or ()), bad_rows) if reviews else ([], [])
    inputs = run.Inputs(
        reviews=reviewed,
        products=listed,
        sentences=[read_sentences(path, bad_rows) for path in sentences or ()],
        claims=[read_claims(path, split, bad_rows) for path in claims or ()],
        summeval=read_records(summeval, SummarisedProduct, bad_rows) if summeval else (),
        polarity=[read_rated(path, bad_rows) for path in polarity or ()],
        answers=read_answers(answers, output, bad_rows) if answers else (),
        limit=limit,
        judge=judge,
    )
    _make_writable(output)
    fetch_models(*inputs.models(settings))
    with progress_bars() as progress:
        run.evaluate(inputs, Workspace(output, settings, progress))
    show(f"{output / report.PAGE}\n{output / report.DATA}")
    bad_rows.exit_if_any()


def _catalogue(
    reviews: Path, products: Path | None, wanted: set[str], bad_rows: BadRows
) -> tuple[list[Review], list[Product]]:
    reviewed = [r for r in read_reviews(reviews, bad_rows) if not wanted or r.product_id in wanted]
    if unknown := wanted - {review.product_id for review in reviewed}:
        raise InputError(f"{reviews}: no review is of the product {', '.join(sorted(unknown))}")
    if not reviewed:
        raise InputError(f"{reviews}: no reviews could be read")
    return reviewed, list(read_products(products, bad_rows)) if products else []


def _make_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"{folder}: cannot write to this folder ({error.strerror})") from None
