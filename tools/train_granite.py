"""Train the phraser or the composer, which are two adapters of one small language model. See docs/models.md.

Usage: python tools/train_granite.py DATA phraser|composer CHECKPOINT
A run is one pass over the labels. It goes on from CHECKPOINT if that exists.
"""

import random
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, get_args

import torch
from fitting import fit
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from shipped_labels import LABELS, text_at
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer

from descgen.models.adapters import read_adapter, write_adapter
from descgen.models.hub import COMPOSER, PHRASER, folder_of, has_bfloat16_units
from descgen.models.int8.checkpoint import Checkpoint
from descgen.models.phraser import Task
from descgen.models.taught import probe_of, prompt_for
from descgen.models.tuned import batches_by_length
from descgen.settings import Settings

# The lowest layers stay as they are, which spares them the backward pass.
_ADAPTER: dict[str, Any] = {
    "r": 16,
    "lora_alpha": 32,
    "target_modules": r"layers\.([89]|\d\d)\..*(_proj|_linear)",
}
_TOKENS_PER_BATCH = 480
_RATE = 4e-4


class Example(NamedTuple):
    tokens: list[int]
    asked: int
    """How many of them are the prompt."""


def invented(folder: str, task: str) -> Iterator[tuple[str, str]]:
    """Each prompt with its answer."""
    for path in sorted((LABELS / folder).glob(f"{task}-*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            question, answer = line.split(" => ")
            yield prompt_for(task, path.stem.split("-")[1], question.split(" // ")), answer


def phrasings(data: Path) -> Iterator[tuple[str, str]]:
    for task in (*get_args(Task), "names"):  # twice, since a wrong name spoils a whole text
        yield from invented("phrasing", task)
    for line in (LABELS / "phrasing/real.tsv").read_text(encoding="utf-8").splitlines():
        source, place, heading, answer = line.split("\t")
        language = "pt" if source.startswith("pt-") else "en"
        yield prompt_for("facts", language, [f"{heading} {text_at(data, source, place)}"]), answer


def train(labelled: Iterable[tuple[str, str]], checkpoint: Path, start: Path | None = None) -> None:
    """A new checkpoint begins as the adapter `start`, if there is one."""
    torch.manual_seed(0)
    folder = folder_of(Settings().phrasing_model)
    is_halved = has_bfloat16_units()
    tokenizer: Any = AutoTokenizer.from_pretrained(folder)
    base: Any = AutoModel.from_pretrained(folder, dtype=torch.bfloat16 if is_halved else torch.float32)
    model: Any = get_peft_model(base, LoraConfig(**_ADAPTER)).eval()
    if start := checkpoint if checkpoint.exists() else start:
        set_peft_model_state_dict(model, {n: torch.tensor(w) for n, w in read_adapter(start).lora.items()})
    examples = [
        Example(
            [*(asked := tokenizer.encode(prompt)), *tokenizer.encode(f" {answer}"), tokenizer.eos_token_id],
            len(asked),
        )
        for prompt, answer in labelled
    ]
    chance = random.Random(checkpoint.exists())  # noqa: S311 - an order, not a secret
    lengths = [len(example.tokens) * chance.uniform(1, 1.05) for example in examples]
    batches = [[examples[n] for n in batch] for batch in batches_by_length(lengths, _TOKENS_PER_BATCH)]

    def loss(batch: list[Example]) -> torch.Tensor:
        # Padding comes last, where no token attends to it.
        ids = pad_sequence([torch.tensor(example.tokens) for example in batch], batch_first=True)
        states = model(input_ids=ids[:, :-1], use_cache=False).last_hidden_state
        answering = torch.cat([states[n, e.asked - 1 : len(e.tokens) - 1] for n, e in enumerate(batch)])
        right = torch.tensor([token for example in batch for token in example.tokens[example.asked :]])
        return cross_entropy(answering @ base.embed_tokens.weight.T / base.config.logits_scaling, right)

    def save() -> None:
        lora = {name: tensor.numpy() for name, tensor in get_peft_model_state_dict(model).items()}
        write_adapter(checkpoint, {"adapter": _ADAPTER}, lora, {}, probe_of(Checkpoint(folder)))

    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    halved = torch.autocast("cpu", enabled=is_halved)
    fit([(trained, {"lr": _RATE})], chance.sample(batches, len(batches)), halved(loss), save)


def main(data: Path, what: str, checkpoint: Path) -> None:
    if what == "phraser":
        train(phrasings(data), checkpoint)
    else:
        train(invented("composing", "texts"), checkpoint, start=PHRASER)
    shutil.copyfile(checkpoint, {"phraser": PHRASER, "composer": COMPOSER}[what])


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
