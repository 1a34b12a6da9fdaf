"""Generating with transformers: on a GPU, or for a model that has no eight-bit graph."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, DynamicCache, LogitsProcessorList, StoppingCriteriaList

from descgen.models.hardware import limit_threads
from descgen.write.generation import TEMPERATURE, TOP_K, TOP_P, Test, allowed, shared_length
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
        self.start((), 0)

    def start(self, opening: Sequence[int], variation: int) -> None:
        self._variation, self._known = variation, list[int]()
        self._cache = DynamicCache(config=self._model.config)
        self._cache.activate_past_recording()  # or a model with a sliding window could not go back

    def more(self, tokens: Sequence[int], most: int, stops: Test, allows: Test | None = None) -> list[int]:
        device = self._model.device

        def has_stopped(rows: torch.Tensor, *_: object) -> torch.Tensor:
            return torch.tensor([stops(rows[0, len(tokens) :].tolist())], device=device)

        def only_allowed(rows: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            new = rows[0, len(tokens) :].tolist()
            best = (
                allowed(logits[0].float().cpu().numpy(), new, allows, TOP_K)
                or self._model.generation_config.eos_token_id
            )
            narrowed = torch.full_like(logits, -torch.inf)
            narrowed[0, best] = logits[0, best]
            return narrowed

        sampling = {"temperature": TEMPERATURE, "top_k": TOP_K, "top_p": TOP_P} if self._variation else {}
        with torch.random.fork_rng([device] if device.type == "cuda" else []), torch.inference_mode():
            torch.manual_seed(hash((self._variation, len(tokens))))
            kept = shared_length(self._known, tokens[:-1])
            if surplus := max(0, self._cache.get_seq_length() - kept):
                self._cache.crop(-surplus)
            so_far = torch.tensor([tokens], device=device)
            self._known = self._model.generate(
                so_far,
                attention_mask=torch.ones_like(so_far),
                cache=self._cache,
                stopping_criteria=StoppingCriteriaList([has_stopped]),
                logits_processor=LogitsProcessorList([only_allowed]),
                max_new_tokens=most,
                do_sample=bool(sampling),
                **sampling,
            )[0].tolist()
        return list(self._known[len(tokens) :])
