"""Labelled sentences from a file: our labels, a plain yes or no, or the columns of Novgorodov et al."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from descgen.extract.classify import LABELS, OBJECTIONS, POLARITIES, USABLE_LABELS
from descgen.files import OnBadRow, read_rows, report_bad_row
from descgen.languages import code_of
from descgen.text.clean import clean
from descgen.text.split import words_of

_YES = {"1", "1_0", "true", "yes", "usable"}
_NO = {"0", "0_0", "false", "no", "unusable"}
# A word of each `failure_reason` that has a counterpart. Poor spelling, for one, is no fault here.
_FAILURE_REASONS = {
    "subjective": "subjective",
    "informative": "subjective",
    "context": "missing_context",
    "listing": "listing",
    "description": "listing",
    "negative": "negative",
    "doubt": "doubt",
    "offensive": "other",
    "narrow": "other",
}


@dataclass(frozen=True)
class LabelledSentence:
    text: str
    labels: tuple[str, ...]
    """One, or all that a plain yes or no leaves open."""
    polarity: str | None = None
    language: str | None = None
    product_id: str | None = None
    source: str | None = None

    @property
    def usable(self) -> bool:
        return self.labels[0] in USABLE_LABELS


def read_labels(path: Path, on_bad_row: OnBadRow | None = None) -> Iterator[LabelledSentence]:
    for place, row in read_rows(path, {"text", "label"}, {"text", "usable"}, {"review", "review_tag"}):
        labelled = row if isinstance(row, str) else _labelled(row)
        if isinstance(labelled, str):
            report_bad_row(place, labelled, on_bad_row)
        else:
            yield labelled


def _labelled(row: dict[str, Any]) -> LabelledSentence | str:
    def cell(*names: str) -> str:
        return next(
            (text for name in names if row.get(name) is not None and (text := str(row[name]).strip())), ""
        )

    text = " ".join(clean(cell("text", "review").encode(errors="ignore").decode()).split())
    label, polarity = "_".join(words_of(cell("label", "usable", "review_tag"))), cell("polarity").lower()
    reasons = [_FAILURE_REASONS[w] for w in words_of(cell("failure_reason")) if w in _FAILURE_REASONS]
    if not text:
        return "no text"
    if polarity and polarity not in POLARITIES:
        return f"polarity: expected one of {', '.join(POLARITIES)}"
    if cell("label", "usable", "review_tag").startswith("-") or label not in {*LABELS, *_YES, *_NO}:
        return f"label: expected 1, 0, or one of {', '.join(LABELS)}"
    labels = (
        (label,) if label in LABELS else USABLE_LABELS if label in _YES else (*reasons[:1],) or OBJECTIONS
    )
    return LabelledSentence(
        text,
        labels,
        polarity or None,
        code_of(cell("language")),
        cell("product_id") or None,
        cell("source") or None,
    )
