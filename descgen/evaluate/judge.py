"""Whether a premise entails a sentence, by a model that the checker does not use."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from descgen.errors import InputError
from descgen.evaluate.identity import code_id, model_id
from descgen.evaluate.workspace import Workspace
from descgen.languages import LANGUAGES
from descgen.models.hub import folder_of, has_bfloat16_units, loading
from descgen.models.tuned import batches_by_length

Pair = tuple[str, str]

CONSISTENT_CHANCE = 0.5
_MAX_TOKENS = 512
_TOKENS_PER_BATCH = 1536
# BART reads `</s>` in a text as its end.
_NO_TAGS = str.maketrans("<>", "‹›")


class Judge:
    """The model loads only if a pair has not been judged before."""

    def __init__(self, model: str, workspace: Workspace) -> None:
        self.name, self._workspace, self._folder = model, workspace, folder_of(model)
        checkers = map(workspace.settings.entailment_model_for, LANGUAGES)
        if self._folder.resolve() in {folder_of(checker).resolve() for checker in checkers}:
            raise InputError(f"the checker uses {model}, so it cannot be the judge")
        with loading(model):
            labels = AutoConfig.from_pretrained(self._folder).id2label or {}
        entailment = [int(index) for index, label in labels.items() if label.lower() == "entailment"]
        if not entailment:
            raise InputError(f"{model} has no label `entailment`, so it cannot be the judge")
        self._entailment = entailment[0]
        self._dtype = torch.bfloat16 if has_bfloat16_units() else torch.float32
        context = model_id(model), str(self._dtype), code_id([Path(__file__)])
        self._cache = workspace.cache("consistency", float, *context)

    def chances(self, pairs: Iterable[Pair]) -> dict[Pair, float]:
        """Of entailment, for each premise and sentence."""
        kept = {pair: self._cache.get(pair) for pair in pairs}
        chances = {pair: chance for pair, chance in kept.items() if chance is not None}
        new = [pair for pair in kept if pair not in chances]
        batches = list(
            batches_by_length([self._encoded([p]).input_ids.shape[1] for p in new], _TOKENS_PER_BATCH)
        )
        for indexes in self._workspace.each("Judging consistency", batches):
            batch = [new[index] for index in indexes]
            with torch.inference_mode():
                judged = self._model(**self._encoded(batch)).logits.float().softmax(1)[:, self._entailment]
            for pair, chance in zip(batch, judged.tolist(), strict=True):
                chances[pair] = self._cache.put(pair, chance)
        return chances

    def _encoded(self, pairs: list[Pair]) -> Any:
        premises, sentences = (
            [text.translate(_NO_TAGS) for text in side] for side in zip(*pairs, strict=True)
        )
        return self._tokenizer(
            premises, sentences, truncation=True, max_length=_MAX_TOKENS, padding=True, return_tensors="pt"
        )

    @cached_property
    def _tokenizer(self) -> Any:
        with loading(self.name):
            return AutoTokenizer.from_pretrained(self._folder)

    @cached_property
    def _model(self) -> Any:
        with loading(self.name):
            return AutoModelForSequenceClassification.from_pretrained(
                self._folder, dtype=self._dtype, use_safetensors=True
            ).eval()
