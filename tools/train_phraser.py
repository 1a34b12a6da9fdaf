"""Train the phraser on `labels/phrasing/`. See docs/models.md.

Usage: python tools/train_phraser.py DATA CHECKPOINT
"""

import random
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, get_args

import torch
from fitting import fit
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from shipped_labels import text_at
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer

from descgen.models.adapters import write_adapter
from descgen.models.hub import PHRASER, folder_of
from descgen.models.int8.checkpoint import Checkpoint
from descgen.models.phraser import Task, probe_of, prompt_for
from descgen.models.tuned import batches_by_length
from descgen.settings import Settings

LABELS = Path(__file__).parent.parent / "labels/phrasing"
# The lowest layers stay as they are, which spares them the backward pass.
_ADAPTER: dict[str, Any] = {
    "r": 16,
    "lora_alpha": 32,
    "target_modules": r"layers\.([89]|\d\d)\..*(_proj|_linear)",
}
_TOKENS_PER_BATCH = 360
_RATE = 5e-4
# The answers compete with the commonest tokens and those of their batch, not with all 100,000.
_COMMON_TOKENS = 12_000


class Example(NamedTuple):
    tokens: list[int]
    asked: int
    """How many of them are the prompt."""


def labelled(data: Path) -> Iterator[tuple[str, str]]:
    """Each prompt with its answer."""
    for task in get_args(Task):
        for path in sorted(LABELS.glob(f"{task}-*.txt")):
            for line in path.read_text(encoding="utf-8").splitlines():
                question, answer = line.split(" => ")
                yield prompt_for(task, path.stem.split("-")[1], question.split(" // ")), f" {answer}"
    for line in (LABELS / "real.tsv").read_text(encoding="utf-8").splitlines():
        source, places, heading, answer = line.split("\t")
        first, *others = (text_at(data, source, place) for place in places.split())
        language = "pt" if source.startswith("pt-") else "en"
        yield prompt_for("quotes", language, [f"{heading} {first}", *others]), f" {answer}"


def main(data: Path, checkpoint: Path) -> None:
    torch.manual_seed(0)
    folder = folder_of(Settings().phrasing_model)
    tokenizer: Any = AutoTokenizer.from_pretrained(folder)
    base: Any = AutoModel.from_pretrained(folder, dtype=torch.float32)
    model: Any = get_peft_model(base, LoraConfig(**_ADAPTER)).eval()
    examples = [
        Example(
            [*(asked := tokenizer.encode(prompt)), *tokenizer.encode(answer), tokenizer.eos_token_id],
            len(asked),
        )
        for prompt, answer in labelled(data)
    ]
    chance = random.Random(0)  # noqa: S311 - an order, not a secret
    lengths = [len(example.tokens) * chance.uniform(1, 1.05) for example in examples]
    batches = [[examples[n] for n in batch] for batch in batches_by_length(lengths, _TOKENS_PER_BATCH)]

    def loss(batch: list[Example]) -> torch.Tensor:
        # Padding comes last, where no token attends to it.
        ids = pad_sequence([torch.tensor(example.tokens) for example in batch], batch_first=True)
        states = model(input_ids=ids[:, :-1], use_cache=False).last_hidden_state
        answering = torch.cat([states[n, e.asked - 1 : len(e.tokens) - 1] for n, e in enumerate(batch)])
        right = torch.tensor([token for example in batch for token in example.tokens[example.asked :]])
        rivals = torch.cat([torch.arange(_COMMON_TOKENS), ids.ravel()]).unique()
        logits = answering @ base.embed_tokens.weight[rivals].T / base.config.logits_scaling
        return cross_entropy(logits, torch.searchsorted(rivals, right))

    def save() -> None:
        lora = {name: tensor.numpy() for name, tensor in get_peft_model_state_dict(model).items()}
        write_adapter(checkpoint, {"adapter": _ADAPTER}, lora, {}, probe_of(Checkpoint(folder)))

    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    fit([(trained, {"lr": _RATE})], chance.sample(batches, len(batches)), loss, save)
    shutil.copyfile(checkpoint, PHRASER)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
