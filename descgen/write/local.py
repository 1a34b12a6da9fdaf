"""The default writer: an open model in this process."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from transformers import AutoTokenizer

from descgen.errors import ModelError
from descgen.languages import Language
from descgen.models.hardware import gpu_has_room
from descgen.models.hub import folder_of, loading
from descgen.models.int8.checkpoint import Checkpoint, json_in
from descgen.models.int8.llama import Llama
from descgen.write.generation import Generator, shared_length
from descgen.write.lookup import LookupGenerator
from descgen.write.meter import Meter, Tokens, unmetered
from descgen.write.prompt import Material, Message, Prompt, user
from descgen.write.wording import Wording

_TRIES = 8


class LocalWriter:
    generative = True

    def __init__(self, model: str, meter: Meter = unmetered) -> None:
        self._meter = meter
        with loading(model):
            folder = folder_of(model)
            self._tokenizer: Any = AutoTokenizer.from_pretrained(folder)
            if not self._tokenizer.chat_template:
                raise ModelError(f"{model} has no chat template; choose an instruction-tuned model")
            self._special = set(self._tokenizer.added_tokens_decoder)
            self._generator = _generator_for(folder)

    def write(self, prompt: Prompt) -> str:
        """With material, it writes a sentence at a time in those words, or else gives the bare facts."""
        asked = self.tokens_of(prompt.chat)
        room = round(prompt.max_words * prompt.language.prompts.tokens_per_word)
        settle = self._meter(Tokens(len(asked), room))
        opening = asked[: shared_length(asked, self.tokens_of([*prompt.chat[:-1], user("")]))]
        self._generator.start(
            opening, prompt.variation + (len(prompt.material.failed) if prompt.material else 0)
        )
        if prompt.material:
            reply = self._from_material(asked, room, prompt.material, prompt.language)
        else:
            reply = self._generator.more(asked, room, lambda _: False)
        settle(Tokens(len(asked), len(reply)))
        return self._text(reply) if reply or not prompt.material else prompt.plain

    def tokens_of(self, chat: Sequence[Message]) -> list[int]:
        tokens: list[int] = self._tokenizer.apply_chat_template(
            list(chat), add_generation_prompt=True, enable_thinking=False, return_dict=True
        )["input_ids"]
        return tokens

    def _from_material(
        self, asked: list[int], room: int, material: Material, language: Language
    ) -> list[int]:
        """It ends when the model does, or finds no way to finish a sentence."""
        reply = self._tokens(" ".join(material.kept))
        while len(reply) < room:
            wording = Wording(material, language, self._text(reply))
            new = self._sentence(asked + reply, room - len(reply), wording, is_first=not reply)
            if not wording.is_whole(self._text(new)):
                break
            reply += new
        return reply

    def _sentence(self, before: list[int], most: int, wording: Wording, *, is_first: bool) -> list[int]:
        """At a dead end, it takes back the last word or mark, and picks another."""
        sentence: list[int] = []
        dead_ends: list[list[int]] = []

        def allows(new: list[int]) -> bool:
            if new[-1] in self._special:
                return len(sentence + new) == 1 and not is_first
            return sentence + new not in dead_ends and wording.allows(self._text(sentence + new))

        def stops(new: list[int]) -> bool:
            return wording.is_whole(self._text(sentence + new))

        for _ in range(_TRIES):
            sentence += self._generator.more(before + sentence, most - len(sentence), stops, allows)
            starts = [n for n, token in enumerate(sentence) if not self._text([token])[:1].isalnum()]
            if stops([]) or not starts or len(sentence) >= most:
                break
            dead_ends.append(sentence[: starts[-1] + 1])
            del sentence[starts[-1] :]
        if dead_ends and not stops([]):  # then it ends before the clause that led astray
            return self._tokens(f"{self._text(dead_ends[0]).rpartition(',')[0]}.")
        return sentence

    def _tokens(self, text: str) -> list[int]:
        tokens: list[int] = self._tokenizer.encode(text, add_special_tokens=False)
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
