"""From the file of `household` to each product's selection, beside a baseline script.

The script takes a file of reviews, and ends its standard error with "N reviews/s", its start-up left out.
"""

import gzip
import json
import re
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import descgen
from benchmarks.inputs import Inputs
from descgen.extract.pool import in_one_space
from descgen.pipeline import assess
from descgen.published.lexrank import select_central
from descgen.stages import language_of


def selections(reviews: list[descgen.Review], products: list[descgen.Product]) -> int:
    """What the baseline does too: each product's encoded window, and a selection from it."""
    settings, made = descgen.Settings(), 0
    for reviewed in assess(reviews, products, "default", settings)[1]:
        language = language_of(reviewed.product.language, reviewed.pool, settings)
        pool, _ = in_one_space(reviewed.pool, language, settings)
        made += bool(select_central(sentence for sentence in pool if sentence.kind == "candidate"))
    return made


def run(inputs: Inputs) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "reviews.jsonl")
        with gzip.open(inputs.file("household")) as lines:
            # Whole products, or fewer would reach the threshold.
            file.write_bytes(b"".join(line for line in lines if _place(line) < inputs.scale))
        selections(inputs.warm_up(), [])
        started = time.perf_counter()
        reviews = list(descgen.read_reviews(file))
        made = selections(reviews, inputs.products("household"))
        rate = len(reviews) / (time.perf_counter() - started)
        print(f"{len(reviews):,} reviews to {made} selections: {rate:.0f} reviews/s", flush=True)
        if not inputs.baseline:
            print("no --baseline to compare with")
            return
        command = [sys.executable, str(inputs.baseline), str(file)]
        done = subprocess.run(command, capture_output=True, text=True, check=True)  # noqa: S603
    plain = int(re.findall(r"(\d+) reviews/s", done.stderr)[-1])
    print(f"baseline, to {len(done.stdout.splitlines())} selections: {plain} reviews/s")
    print(f"ratio {rate / plain:.2f}; the aim is at least 4")


def _place(line: bytes) -> float:
    return zlib.crc32(str(json.loads(line)["product_id"]).encode()) / 2**32
