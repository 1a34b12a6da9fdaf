"""A small language model, taught to put review sentences, titles and attributes into plain statements."""

import hashlib
import math
import threading
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Literal, NamedTuple

from cachetools import LRUCache

from descgen.models.hub import PHRASER
from descgen.models.int8.llama import Reply
from descgen.models.taught import load_taught, prompt_for

Task = Literal["facts", "features", "names", "attributes"]
"""`labels/phrasing/README.md` shows each task's questions and answers."""

FIELD_CHARACTERS = 200
_MOST_TOKENS = 60
_REMEMBERED_ANSWERS = 20_000


class Answer(NamedTuple):
    fields: list[str]
    """None if there is nothing to state."""
    chances: list[float]
    """For each field, that of its words. The model is least sure where it muddles."""


class Phraser:
    """A product's next points ask mostly what its last ones did, so the answers are kept in memory."""

    def __init__(self, base: str) -> None:
        self._decoder, self._tokenizer = load_taught(PHRASER, base)
        self._answers: LRUCache[bytes, Answer] = LRUCache(_REMEMBERED_ANSWERS)
        self._lock = threading.Lock()

    def answers(self, task: Task, language: str, questions: Sequence[Sequence[str]]) -> list[Answer]:
        """A question is a list of fields."""
        prompts = [prompt_for(task, language, [f[:FIELD_CHARACTERS] for f in fields]) for fields in questions]
        keys = {prompt: hashlib.blake2b(prompt.encode(), digest_size=16).digest() for prompt in prompts}
        with self._lock:
            found = {prompt: self._answers[key] for prompt, key in keys.items() if key in self._answers}
            new = [prompt for prompt in keys if prompt not in found]
            tokens = [self._tokenizer.encode(prompt).ids for prompt in new]
            for prompt, reply in zip(new, self._decoder.complete(tokens, _MOST_TOKENS), strict=True):
                self._answers[keys[prompt]] = found[prompt] = self._answer(reply)
        return [found[prompt] for prompt in prompts]

    def _answer(self, reply: Reply) -> Answer:
        answer, decode = Answer([], []), self._tokenizer.decode
        for is_bar, run in groupby(zip(*reply, strict=True), lambda pair: "|" in decode(pair[:1])):
            tokens, chances = zip(*run, strict=True)
            if not is_bar and (field := decode(tokens).strip()).strip("-"):
                answer.fields.append(field)
                answer.chances.append(math.prod(chances))
        return answer


@cache
def load_phraser(base: str) -> Phraser:
    return Phraser(base)
