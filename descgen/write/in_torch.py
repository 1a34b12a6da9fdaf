"""Generating with transformers: on a GPU, or for a model that has no eight-bit graph."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from descgen.models.hardware import limit_threads
from descgen.write.generation import TEMPERATURE, TOP_K, TOP_P
from descgen.write.torch_weights import quantize


class TorchGenerator:
    def __init__(self, folder: Path, on_gpu: bool) -> None:
        limit_threads()
        self._model: Any = AutoModelForCausalLM.from_pretrained(
            folder, dtype=torch.bfloat16, use_safetensors=True
        )
        if on_gpu:
            self._model.to("cuda")
        else:
            quantize(self._model, folder)

    def reply(self, prompt: Sequence[int], opening: Sequence[int], most: int, variation: int) -> list[int]:
        device = self._model.device
        sampling = {"temperature": TEMPERATURE, "top_k": TOP_K, "top_p": TOP_P} if variation else {}
        with torch.random.fork_rng([device] if device.type == "cuda" else []), torch.inference_mode():
            torch.manual_seed(variation)
            asked = torch.tensor([prompt], device=device)
            [tokens] = self._model.generate(
                asked,
                attention_mask=torch.ones_like(asked),
                max_new_tokens=most,
                do_sample=bool(sampling),
                **sampling,
            )
        return list(tokens[len(prompt) :].tolist())
