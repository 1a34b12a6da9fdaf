"""The default writer: an open model in this process."""

from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from descgen.errors import ModelError
from descgen.models import folder_of, loading
from descgen.write.brief import Brief
from descgen.write.int8 import quantize

# Portuguese takes about two tokens a word.
_TOKENS_PER_WORD = {"en": 1.5, "pt": 2.2}


class LocalWriter:
    generative = True

    def __init__(self, model: str) -> None:
        with loading(model):
            folder = folder_of(model)
            self._tokenizer: Any = AutoTokenizer.from_pretrained(folder)
            self._model: Any = AutoModelForCausalLM.from_pretrained(
                folder, dtype=torch.bfloat16, use_safetensors=True
            )
        if not self._tokenizer.chat_template:
            raise ModelError(f"{model} has no chat template; choose an instruction-tuned model")
        quantize(self._model, folder)

    def write(self, brief: Brief) -> str:
        prompt = self._tokenizer.apply_chat_template(
            [{"role": "user", "content": brief.prompt()}],
            add_generation_prompt=True,
            enable_thinking=False,
            return_dict=True,
            return_tensors="pt",
        )
        sampling = (
            {"do_sample": True, "temperature": 0.7, "top_p": 0.9} if brief.variation else {"do_sample": False}
        )
        room = round(brief.max_words * _TOKENS_PER_WORD[brief.language.code])
        with torch.random.fork_rng(devices=[]), torch.inference_mode():
            torch.manual_seed(brief.variation)
            tokens = self._model.generate(**prompt, **sampling, max_new_tokens=room)
        reply: str = self._tokenizer.decode(
            tokens[0, prompt["input_ids"].shape[1] :],
            skip_special_tokens=True,
            clean_up_tokenization_spaces=False,
        )
        return reply
