"""A pretrained encoder with our adapter and head, as the classifiers and the entailment model are."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from descgen.models.adapters import PROBE, read_adapter, write_adapter
from descgen.models.hardware import limit_threads
from descgen.models.hub import folder_of, loading

Text = str | tuple[str, str]
Tokens = list[int]

_TOKENS_PER_BATCH = 1536
# About what one more call of the model costs, in tokens.
_MOST_PADDING = 150


class TunedModel(torch.nn.Module):
    """Stored as one safetensors file, which holds nothing of the base model."""

    def __init__(self, base: str, outputs: int, max_tokens: int, adapter: dict[str, Any]) -> None:
        """`adapter` holds the arguments of peft's `LoraConfig`."""
        super().__init__()
        limit_threads()
        self.header: dict[str, Any] = {"outputs": outputs, "max_tokens": max_tokens, "adapter": adapter}
        self._max_tokens = max_tokens
        self._tokenizer_lock = threading.Lock()
        with loading(base), _quietly():
            folder = folder_of(base)
            self._tokenizer: Any = AutoTokenizer.from_pretrained(folder)
            encoder = AutoModel.from_pretrained(folder, dtype=torch.float32, use_safetensors=True)
            self.encoder: Any = encoder
            self._probe = self._probed()
            self.encoder = get_peft_model(encoder, LoraConfig(**adapter))
        self.head = torch.nn.Linear(encoder.config.hidden_size, outputs)

    def tokens_of(self, texts: Sequence[Text]) -> list[Tokens]:
        with self._tokenizer_lock:
            encoded = self._tokenizer(list(texts), truncation=True, max_length=self._max_tokens)
        tokens: list[Tokens] = encoded.input_ids
        return tokens

    def forward(self, batch: Sequence[Tokens]) -> torch.Tensor:
        pooled = self.pooled(batch)
        with torch.autocast("cpu", enabled=False):
            logits: torch.Tensor = self.head(pooled)
        return logits

    def logits(self, texts: Sequence[Text]) -> torch.Tensor:
        logits = torch.empty(len(texts), self.head.out_features)
        tokens = self.tokens_of(texts) if texts else []
        with torch.no_grad():
            for batch in batches_by_length([len(row) for row in tokens], _TOKENS_PER_BATCH, _MOST_PADDING):
                logits[batch] = self([tokens[index] for index in batch]).cpu()
        return logits

    def ready(self) -> Self:
        """Fold the adapter in: the model is then as fast as its base, and cannot be trained or saved."""
        self.encoder = self.encoder.merge_and_unload()
        return self.eval()

    def save(self, path: Path) -> None:
        adapter = get_peft_model_state_dict(self.encoder, save_embedding_layers=False)
        lora, head = ({n: t.numpy() for n, t in part.items()} for part in (adapter, self.head.state_dict()))
        write_adapter(path, self.header, lora, head, self._probe.numpy())

    @classmethod
    def load(cls, path: Path, base: str) -> Self:
        stored = read_adapter(path)
        model = cls(base, **stored.header)
        stored.require_base(base, model._probe.numpy())
        model.head.load_state_dict({name: torch.from_numpy(array) for name, array in stored.head.items()})
        set_peft_model_state_dict(model.encoder, {n: torch.from_numpy(a) for n, a in stored.lora.items()})
        return model

    def pooled(self, batch: Sequence[Tokens]) -> torch.Tensor:
        pad = self._tokenizer.pad_token_id
        rows = [torch.tensor(tokens) for tokens in batch]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=pad)
        mask = torch.arange(ids.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
        ids, mask = ids.to(self.encoder.device), mask.to(self.encoder.device)
        states = self.encoder(input_ids=ids, attention_mask=mask.long()).last_hidden_state.float()
        pooled: torch.Tensor = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return pooled

    def _probed(self) -> torch.Tensor:
        with torch.no_grad():
            return torch.nn.functional.normalize(self.pooled(self.tokens_of([PROBE])))[0]


@contextmanager
def _quietly() -> Iterator[None]:
    """Or transformers reports the base model's own head as unused."""
    level = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(level)


def batches_by_length(
    lengths: Sequence[float], tokens_per_batch: int, most_padding: float = math.inf
) -> Iterator[list[int]]:
    """Indexes, grouped so that little is padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        padding = sum(lengths[index] - lengths[other] for other in batch)
        if batch and ((len(batch) + 1) * lengths[index] > tokens_per_batch or padding > most_padding):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
