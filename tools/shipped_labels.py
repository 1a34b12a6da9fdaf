"""Joins `labels/` with the public reviews that it points into. See docs/models.md.

Usage: python tools/shipped_labels.py DATA FOLDER

writes the test sets that need joining, for `descgen evaluate`.
"""

import gzip
import json
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from premises import DISPUTES, NEUTRAL, SUPPORTS, ClaimSet, Compound, Point

from descgen.languages import LANGUAGES, detect
from descgen.text.clean import clean
from descgen.train.labels import LabelledSentence, read_labels
from descgen.train.loop import Example

LABELS = Path(__file__).parent.parent / "labels"
HELPFUL, INVENTED = "helpful-sentences", "invented"
_QUESTIONS = {"epqa", "hetpqa-answers"}
# Non-commercial, for research only, or (earphones) kept to choose settings on.
_HELD_OUT_SOURCES = {"devices", "earphones", "household"}
# Drawn at random from the two Portuguese sources.
_HELD_OUT_CATEGORIES = {
    *("air fryer", "bolsa", "caixa de som portatil", "calca jeans", "camera digital", "fritadeira"),
    *(
        "fones de ouvido sem fio",
        "impressora",
        "mocassim",
        "mochila",
        "moveis_decoracao",
        "moveis_escritorio",
    ),
    *("oculos", "smart tv box", "smartwatch", "ssd ", "tablet", "teclado", "vestido"),
}
Row = dict[str, Any]


def _rows(path: Path) -> list[Row]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


@cache
def _texts(data: Path, source: str) -> list[Row]:
    if source == INVENTED:
        return _rows(LABELS / "invented-sentences.jsonl")
    if source in _QUESTIONS:
        return [{"text": row["candidate"]} for row in _rows(data / f"questions/{source}.jsonl.gz")]
    if source == "oposum":
        return [{"text": " ".join(row["text"] for row in clauses)} for clauses in oposum_reviews(data)]
    name = "sentences/helpfulness" if source == HELPFUL else f"reviews/{source}/reviews"
    return _rows(data / f"{name}.jsonl.gz")


def oposum_reviews(data: Path) -> list[list[Row]]:
    """Each review's clauses."""
    by_review: dict[str, list[Row]] = {}
    for row in _rows(data / "sentences/oposum.jsonl.gz"):
        by_review.setdefault(row["review_id"], []).append(row)
    return list(by_review.values())


def row_of(data: Path, source: str, row: int) -> Row:
    return _texts(data, source)[row]


def text_at(data: Path, source: str, place: str) -> str:
    """A place is a row of the source, and a span of its cleaned text: `1204:0:57`."""
    row, start, end = map(int, place.split(":"))
    text: str = _texts(data, source)[row]["text"]
    return (text if source in {HELPFUL, INVENTED} else clean(text))[start:end]


@cache
def _products(data: Path, source: str) -> dict[str, Row]:
    return {row["product_id"]: row for row in _rows(data / f"reviews/{source}/products.jsonl")}


def is_held_out(data: Path, source: str, product_id: str) -> bool:
    """Whether the classifiers never see the product's sentences."""
    if source.startswith("pt-"):
        return _products(data, source)[product_id]["category"] in _HELD_OUT_CATEGORIES
    return source in _HELD_OUT_SOURCES


def _product(data: Path, source: str, place: str) -> Row:
    row = _texts(data, source)[int(place.partition(":")[0])]
    if source == HELPFUL:
        return {"product_id": row["product_id"], "title": row["product"], "category": None}
    return _products(data, source)[row["product_id"]]


def sentences(data: Path) -> Iterator[LabelledSentence]:
    for line in (LABELS / "sentences.tsv").read_text("utf-8").splitlines()[1:]:
        source, language, place, label, polarity = line.split("\t")
        yield LabelledSentence(text_at(data, source, place), (label,), polarity, language, source=source)
    yield from read_labels(LABELS / "invented-sentences.jsonl")


def wide_ranging_sentences(data: Path) -> list[str]:
    """English ones about many kinds of product, labelled or not."""
    invented = [row["text"] for row in _texts(data, INVENTED) if row["language"] == "en"]
    unlabelled = (LABELS / "invented-unlabelled.txt").read_text("utf-8").splitlines()
    return [*(row["text"] for row in _texts(data, HELPFUL)), *invented, *unlabelled]


def claim_sets(data: Path) -> Iterator[ClaimSet]:
    for row in _rows(LABELS / "claims.jsonl"):
        product = row if row["source"] == INVENTED else _product(data, row["source"], row["evidence"][0])
        yield ClaimSet(
            product["title"],
            product["category"],
            row["language"],
            [text_at(data, row["source"], place) for place in row["evidence"]],
            [Point(**point) for point in row["points"]],
            [Compound(**compound) for compound in row["compounds"]],
        )


def products_with_claims(data: Path) -> set[tuple[str, str]]:
    """By source and id, those whose claims a model was trained or calibrated on."""
    rows = [row for row in _rows(LABELS / "claims.jsonl") if row["source"] != INVENTED]
    trained = {(r["source"], _product(data, r["source"], r["evidence"][0])["product_id"]) for r in rows}
    calibrated = [row for row in _rows(data / "claims/generated.jsonl") if row["split"] == "dev"]
    return trained | {(row["source"], row["product_id"]) for row in calibrated}


def invented_pairs(languages: set[str]) -> Iterator[Example]:
    stances = {"supports": SUPPORTS, "neutral": NEUTRAL, "disputes": DISPUTES}
    for row in _rows(LABELS / "invented-pairs.jsonl"):
        if "pt" in languages or row["language"] == detect(row["premise"], "en") == "en":
            yield Example((row["premise"], row["claim"]), stances[row["stance"]])


def regulated_sentences(folder: Path) -> Iterator[tuple[str, str]]:
    """Each with its label, which is that of the heading above it."""
    for path in sorted(folder.glob("*.txt")):
        label = ""
        for line in filter(None, path.read_text("utf-8").splitlines()):
            if line.startswith("# "):
                label = line.split()[1]
            else:
                yield line, label


def portuguese_test_claims(data: Path) -> Iterator[Row]:
    for row in _rows(LABELS / "claims-pt-test.jsonl"):
        product = _product(data, row["source"], row["evidence"][0])
        named = {name: product[name] for name in ("product_id", "title", "category")}
        yield row | named | {"evidence": [text_at(data, row["source"], place) for place in row["evidence"]]}


def write_test_sets(data: Path, folder: Path) -> None:
    unseen = [
        row
        for language in LANGUAGES
        for row in _rows(data / f"sentences/{language}.jsonl")
        if is_held_out(data, row["source"], row["product_id"])
    ]
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in (("unseen-sentences", unseen), ("claims-pt", portuguese_test_claims(data))):
        (folder / f"{name}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))


if __name__ == "__main__":
    write_test_sets(Path(sys.argv[1]), Path(sys.argv[2]))
