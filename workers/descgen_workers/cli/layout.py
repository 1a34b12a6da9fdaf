"""Suggestions, claims, points and reports as text for a terminal."""

import textwrap

from descgen_workers.cli.terminal import Row

_WIDTH = 100
_QUOTES_PER_SIDE = 2


def suggestion_text(row: Row) -> str:
    heading = f"{row['suggestion_id']}  {row['status']}  {row['product_id']}  {row['title'] or ''}".rstrip()
    text = [
        _wrapped(line, 4, 6 if line.startswith("- ") else 4)
        for line in (row["text"] or "(erased)").splitlines()
    ]
    failed = [claim for claim in row["claims"] if claim["reason"]]
    notes = [
        *map(point_text, row["hazards"]),
        *(claim_text(claim, "No longer holds") for claim in failed),
        *(claim_text(claim, "Withheld") for claim in row["withheld"]),
    ]
    return "\n\n".join(["\n".join([heading, *text]), *notes]) + "\n"


def claim_text(claim: Row, label: str | None = None) -> str:
    """With the reason against it, if it has a label, and the quotes on both sides."""
    why = ": ".join(filter(None, [claim["verdict"], claim["reason"]])).replace("_", " ")
    if claim["verdict"] == "contested":
        why = f"contested: {claim['disagree']} reviews disagree, {claim['agree']} agree"
    quotes = _quotes(claim)
    side = "against," if claim["reason"] == "product_data" else "for,"
    quotes += [f'{side} product data: "{line}"' for line in claim["product_data"][:_QUOTES_PER_SIDE]]
    heading = f"{label} ({why}): {claim['text']}" if label else claim["text"]
    return _with_quotes(heading, quotes)


def point_text(point: Row) -> str:
    counts = f"{'about ' if point['estimated'] else ''}{point['agree']} for, {point['disagree']} against"
    heading = f"{point['kind'].capitalize()} ({point['aspect']}; {counts}): {point['text']}"
    return _with_quotes(heading, _quotes(point))


def report_text(report: Row) -> str:
    lines = [
        f"{name.replace('_', ' '):24} {_value_text(value)}"
        for name, value in report.items()
        if value is not None and name not in {"history", "failed_claims", "voice"}
    ]
    # Samples hold commas and line breaks, so each gets a line of its own.
    lines += [f"{'voice':24} {' '.join(sample.split())}" for sample in report.get("voice", [])]
    line = "  revision {revision}: {cause} by {actor}, {decided_at:%Y-%m-%d %H:%M:%S} UTC"
    failed = [claim_text(claim, "No longer holds") for claim in report.get("failed_claims", [])]
    return "\n".join([*lines, *map(line.format_map, report.get("history", [])), *failed])


def _quotes(statement: Row) -> list[str]:
    """Of a claim or a point."""
    return [
        f'{side} review {quote["review_id"]}: "{quote["text"]}"'
        for side, field in (("for,", "evidence"), ("against,", "against"))
        for quote in statement[field][:_QUOTES_PER_SIDE]
    ]


def _with_quotes(heading: str, quotes: list[str]) -> str:
    return "\n".join([_wrapped(heading, 4, 4), *(_wrapped(quote, 6, 8) for quote in quotes)])


def _value_text(value: object) -> str:
    if isinstance(value, dict):
        value = [f"{name} {count}" for name, count in value.items()]
    return (", ".join(value) or "none") if isinstance(value, list) else str(value)


def _wrapped(line: str, first: int, others: int) -> str:
    return textwrap.fill(line, _WIDTH, initial_indent=" " * first, subsequent_indent=" " * others)
