"""The default writer: an open model in this process."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from transformers import AutoTokenizer

from descgen.errors import ModelError
from descgen.models.hardware import gpu_has_room
from descgen.models.hub import folder_of, loading
from descgen.models.int8.checkpoint import Checkpoint, json_in
from descgen.models.int8.llama import Llama
from descgen.write.brief import Brief
from descgen.write.generation import Generator, shared_length
from descgen.write.lookup import LookupGenerator
from descgen.write.meter import Meter, Tokens, unmetered


class LocalWriter:
    generative = True

    def __init__(self, model: str, meter: Meter = unmetered) -> None:
        self._meter = meter
        with loading(model):
            folder = folder_of(model)
            self._tokenizer: Any = AutoTokenizer.from_pretrained(folder)
            if not self._tokenizer.chat_template:
                raise ModelError(f"{model} has no chat template; choose an instruction-tuned model")
            self._generator = _generator_for(folder)

    def write(self, brief: Brief) -> str:
        """A sentence that runs on is ended there, and the model takes up the shorter manner."""
        prompt = self.tokens_of(brief.prompt())
        room = round(brief.max_words * brief.language.prompts.tokens_per_word)

        def run_on(reply: Sequence[int]) -> re.Match[str] | None:
            rule = brief.language.grammar.runs_on
            return rule.search(self._text(reply)) if brief.method == "default" else None

        def stops(new: list[int]) -> bool:
            return bool(run_on(reply + new))

        settle = self._meter(Tokens(len(prompt), room))
        reply: list[int] = []
        opening = prompt[: shared_length(prompt, self.tokens_of(brief.language.prompts.example))]
        self._generator.start(opening, brief.variation)
        while len(reply) < room:
            reply += self._generator.more(prompt + reply, room - len(reply), stops)
            if not (found := run_on(reply)):
                break
            while len(kept := self._text(reply)) > found.start():
                reply.pop()
            ending = f"{found.string[len(kept) : found.start()]}."
            reply += self._tokenizer.encode(ending, add_special_tokens=False)
        settle(Tokens(len(prompt), len(reply)))
        return self._text(reply)

    def tokens_of(self, prompt: str) -> list[int]:
        chat = [{"role": "user", "content": prompt}]
        tokens: list[int] = self._tokenizer.apply_chat_template(
            chat, add_generation_prompt=True, enable_thinking=False, return_dict=True
        )["input_ids"]
        return tokens

    def _text(self, tokens: Sequence[int]) -> str:
        text: str = self._tokenizer.decode(
            tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return text


def _generator_for(folder: Path) -> Generator:
    on_gpu = gpu_has_room(sum(shard.stat().st_size for shard in folder.glob("model*.safetensors")))
    config = json_in(folder, "config.json")
    asked = config | json_in(folder, "generation_config.json")
    is_plain = asked.get("eos_token_id") is not None and asked.get("repetition_penalty") in {None, 1}
    if on_gpu or not (is_plain and Llama.fits(config)):
        from descgen.write.in_torch import TorchGenerator

        return TorchGenerator(folder, on_gpu)
    return LookupGenerator(Llama(Checkpoint(folder)), np.ravel(asked["eos_token_id"]).tolist())
