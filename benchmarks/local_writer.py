"""The local writer beside plain transformers in bfloat16: one prompt, the same number of tokens.

Usage: python benchmarks/local_writer.py REVIEWS PRODUCTS PRODUCT_ID
"""

import multiprocessing
import resource
import statistics
import sys
import time
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import descgen
from descgen.extract import Extractor
from descgen.models import folder_of, has_bfloat16_units
from descgen.reading import read_pools
from descgen.select import select
from descgen.write.brief import Brief
from descgen.write.int8 import quantize

NEW_TOKENS = 120
RUNS = 3


def prompt_for(reviews: str, products: str, product_id: str) -> str:
    product = next(p for p in descgen.read_products(products) if p.product_id == product_id)
    of_product = [review for review in descgen.read_reviews(reviews) if review.product_id == product_id]
    [reviewed] = read_pools(of_product, [product], Extractor(descgen.Settings()), None)
    return Brief(product.title, product.category, select(reviewed.pool)).prompt()


def measure(prompt: str, eight_bit: bool) -> tuple[float, float, int]:
    """Median seconds, peak resident gigabytes, and the prompt's length in tokens."""
    folder = folder_of(descgen.Settings().local_model)
    model: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16)
    if eight_bit:
        quantize(model, folder)
    tokenizer: Any = AutoTokenizer.from_pretrained(folder)
    chat = [{"role": "user", "content": prompt}]
    tokens = tokenizer.apply_chat_template(
        chat, add_generation_prompt=True, enable_thinking=False, return_tensors="pt"
    )
    seconds = []
    for _ in range(RUNS):
        started = time.perf_counter()
        model.generate(**tokens, do_sample=False, min_new_tokens=NEW_TOKENS, max_new_tokens=NEW_TOKENS)
        seconds.append(time.perf_counter() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9  # Linux counts kibibytes
    return statistics.median(seconds), peak, tokens["input_ids"].shape[1]


def main() -> None:
    prompt = prompt_for(*sys.argv[1:])
    # A process for each, so that peak memory is its own.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as processes:
        plain, local = (processes.apply(measure, (prompt, eight_bit)) for eight_bit in (False, True))
    print(f"bfloat16 units in use: {has_bfloat16_units()}; {plain[2]} prompt tokens, {NEW_TOKENS} new")
    for name, (seconds, peak, _) in (("plain bfloat16", plain), ("local", local)):
        print(f"{name:15} {seconds:6.1f} s  {peak:.1f} GB")
    print(f"local is {plain[0] / local[0]:.2f} times as fast")


if __name__ == "__main__":
    main()
