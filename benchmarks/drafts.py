"""One draft of the chat model beside plain transformers and llama.cpp, and its check beside its writing.

Each peer gets the same tokens of prompt, and writes as many as descgen did; transformers writes only the
first draft. descgen and llama.cpp first read another product's prompt, since both keep a shared opening.
"""

import importlib
import multiprocessing
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import descgen
from benchmarks.inputs import Inputs
from descgen.check import Checker
from descgen.extract.classify import load_classifier
from descgen.languages import ENGLISH
from descgen.models.hardware import threads
from descgen.models.hub import folder_of, has_bfloat16_units
from descgen.pipeline import assess
from descgen.stages import brief_for
from descgen.write.chat_model import ChatModel
from descgen.write.draft import written_sentences
from descgen.write.meter import Settle, Tokens
from descgen.write.verdicts import Verdicts

_SETS = ("earphones", "household", "ice-cream", "clothing")
_REVIEWS = 200
_Result = TypeVar("_Result")


class Timed(NamedTuple):
    prompt: list[int]
    new_tokens: int
    writing: float
    checking: float


def local(inputs: Inputs) -> list[Timed]:
    settings, used, timed = descgen.Settings(), list[Tokens](), []

    def meter(_: Tokens) -> Settle:
        return used.append

    writer = ChatModel(settings.chat_model, meter)
    for name in _SETS:
        [reviewed] = assess(
            inputs.of_products(name, 1, _REVIEWS), inputs.products(name), "default", settings
        )[1]
        checker = Checker(reviewed.data, reviewed.pool, ENGLISH, settings)
        brief, started = brief_for(checker, settings.style, settings), time.perf_counter()
        sentences = written_sentences(brief.prompt(), writer, checker.encoder)
        written = time.perf_counter()
        claims = Verdicts(brief, checker, load_classifier("en", settings), None).of(sentences)
        seconds = written - started, time.perf_counter() - written
        timed.append(Timed(writer.tokens_of(brief.prompt().chat), used[-1].output, *seconds))
        print(f"{name}: {' '.join(claim.text for claim in claims if not claim.reason)}", flush=True)
    return timed


def plain(draft: Timed) -> float:
    import torch
    from transformers import AutoModelForCausalLM

    faster = torch.bfloat16 if has_bfloat16_units() else torch.float32
    model: Any = AutoModelForCausalLM.from_pretrained(folder_of(descgen.Settings().chat_model), dtype=faster)
    prompt, count = torch.tensor([draft.prompt]), draft.new_tokens
    model.generate(prompt[:, :8], max_new_tokens=1)  # which pages the weights in
    started = time.perf_counter()
    model.generate(prompt, do_sample=False, min_new_tokens=count, max_new_tokens=count)
    return time.perf_counter() - started


def llama_cpp(gguf: Path, drafts: Sequence[Timed]) -> list[float]:
    cores = {"n_threads": threads(), "n_threads_batch": threads()}
    model = importlib.import_module("llama_cpp").Llama(str(gguf), n_ctx=2048, verbose=False, **cores)
    seconds = []
    for draft in drafts:
        started = time.perf_counter()
        list(zip(range(draft.new_tokens), model.generate(draft.prompt, temp=0), strict=False))
        seconds.append(time.perf_counter() - started)
    return seconds


def run(inputs: Inputs) -> None:
    warm_up, *drafts = _apart(local, inputs)
    for draft in drafts:
        sizes = f"{len(draft.prompt)} and {draft.new_tokens} tokens"
        print(f"{sizes}: written in {draft.writing:.1f} s, checked in {draft.checking:.1f} s", flush=True)
    writing = sum(draft.writing for draft in drafts)
    print(f"checking: ratio {sum(d.checking for d in drafts) / writing:.2f}; the aim is at most 0.5")
    if inputs.gguf:
        peer = sum(_apart(llama_cpp, inputs.gguf, [warm_up._replace(new_tokens=1), *drafts])[1:])
        print(
            f"llama.cpp: {peer:.1f} s in all, ratio {peer / writing:.2f}; the aim is at least 1", flush=True
        )
    seconds = _apart(plain, drafts[0])
    print(f"plain: {seconds:.1f} s, ratio {seconds / drafts[0].writing:.2f}; the aim is at least 2")


def _apart(work: Callable[..., _Result], *arguments: object) -> _Result:
    """Two copies of the model would not fit in memory."""
    with multiprocessing.get_context("spawn").Pool(1) as process:
        return process.apply(work, arguments)
