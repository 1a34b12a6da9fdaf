"""A small language model, taught to put quotes, titles and attributes into plain statements."""

import hashlib
import math
import re
import threading
from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import Literal, NamedTuple

import numpy as np
from cachetools import LRUCache
from tokenizers import Tokenizer

from descgen.models.adapters import read_adapter
from descgen.models.hub import PHRASER, folder_of, loading
from descgen.models.int8.checkpoint import Checkpoint
from descgen.models.int8.graph import Floats
from descgen.models.int8.llama import Llama, Reply

Task = Literal["quotes", "names", "attributes"]
"""`labels/phrasing/README.md` shows each task's questions and answers."""

_FIELD_CHARACTERS = 200
_MOST_TOKENS = 60
_REMEMBERED_ANSWERS = 20_000
_SEPARATORS = re.compile(r"(?:\s|//|=>|\|)+")


class Answer(NamedTuple):
    fields: list[str]
    """None if there is nothing to state."""
    chance: float
    """That of the first field's words. The model is least sure where it muddles."""


class Phraser:
    """A product's next points ask mostly what its last ones did, so the answers are kept in memory."""

    def __init__(self, base: str) -> None:
        adapter = read_adapter(PHRASER)
        with loading(base):
            folder = folder_of(base)
            weights = Checkpoint(folder, adapter)
            adapter.require_base(base, probe_of(weights))
            self._decoder = Llama(weights)
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # so that they stay text
        self._answers: LRUCache[bytes, Answer] = LRUCache(_REMEMBERED_ANSWERS)
        self._lock = threading.Lock()

    def answers(self, task: Task, language: str, questions: Sequence[Sequence[str]]) -> list[Answer]:
        """A question is a list of fields."""
        prompts = [prompt_for(task, language, fields) for fields in questions]
        keys = {prompt: hashlib.blake2b(prompt.encode(), digest_size=16).digest() for prompt in prompts}
        with self._lock:
            found = {prompt: self._answers[key] for prompt, key in keys.items() if key in self._answers}
            new = [prompt for prompt in keys if prompt not in found]
            tokens = [self._tokenizer.encode(prompt).ids for prompt in new]
            for prompt, reply in zip(new, self._decoder.complete(tokens, _MOST_TOKENS), strict=True):
                self._answers[keys[prompt]] = found[prompt] = self._answer(reply)
        return [found[prompt] for prompt in prompts]

    def _answer(self, reply: Reply) -> Answer:
        fields = (field.strip() for field in self._tokenizer.decode(reply.tokens).split("|"))
        first = takewhile(lambda pair: "|" not in self._tokenizer.decode(pair[:1]), zip(*reply, strict=True))
        return Answer(
            [field for field in fields if field.strip("-")], math.prod(chance for _, chance in first)
        )


def prompt_for(task: Task, language: str, fields: Sequence[str]) -> str:
    plain = (_SEPARATORS.sub(" ", field[:_FIELD_CHARACTERS]).strip() or "?" for field in fields)
    return f"{task} {language}: {' // '.join(plain)} =>"


def probe_of(weights: Checkpoint) -> Floats:
    """Tells one base model from another."""
    row = weights.stored("embed_tokens.weight")[1000].astype(np.float32)
    unit: Floats = row / np.linalg.norm(row)
    return unit


@cache
def load_phraser(base: str) -> Phraser:
    return Phraser(base)
