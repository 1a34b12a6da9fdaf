"""The `--voice` option of `describe` and `style`."""

from typing import Annotated

import typer

VoiceOption = Annotated[
    list[str] | None,
    typer.Option(metavar="TEXT", help='A sample of the brand\'s own writing. Up to three. "" gives none.'),
]


def voice_samples(given: list[str] | None) -> list[str] | None:
    """`None` leaves the voice as it is."""
    return [sample for sample in given if sample.strip()] if given else None
