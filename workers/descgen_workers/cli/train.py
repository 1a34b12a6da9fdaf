"""`train`: a classifier from a platform's own labels."""

from pathlib import Path
from typing import Annotated

import typer

from descgen import InputError
from descgen.settings import Settings
from descgen.train.labels import read_labels
from descgen_workers.cli.terminal import BadRows, fetch_models, note, progress_bars, show


def train(
    labels: Annotated[
        list[Path],
        typer.Argument(help="JSON Lines or CSV with `text` and `label`, or the files of Novgorodov et al."),
    ],
    output: Annotated[Path, typer.Option(metavar="DIR", help="The folder to name in DESCGEN_CLASSIFIER.")],
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the labels. Default: 2.")] = None,
) -> None:
    """Train the sentence classifier on your own labels."""
    # DESCGEN_CLASSIFIER plays no part, and may name the folder that is yet to be made.
    settings, bad_rows = Settings.from_environment(classifier=Path()), BadRows()
    sentences = [sentence for path in labels for sentence in read_labels(path, bad_rows)]
    # Imported here, since torch takes seconds.
    from descgen.train.classifier import by_language, shortfall, train_classifier

    groups = by_language(sentences)
    for language, group in sorted(groups.items()):
        if reason := shortfall(language, group):
            note(f"Left out {len(groups.pop(language)):,} sentences in {language}: {reason}.")
    if not groups:
        raise InputError("too few labelled sentences to train on")
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{output}: {error.strerror}") from None
    fetch_models(*map(settings.encoder_for, groups))
    for language, group in groups.items():
        with progress_bars() as progress:
            trained = train_classifier(language, group, output, settings, progress, epochs)
        show(f"{language}: trained on {trained.trained_on:,} sentences, tried on {trained.held_out:,} others")
        for name, f in (("shipped", trained.shipped), ("new", trained.new)):
            show(f"  {name:8} AUC {f.auc:.3f}  precision {f.precision:.2f}  recall {f.recall:.2f}")
    note(f"To use it: DESCGEN_CLASSIFIER={output}")
    bad_rows.exit_if_any()
