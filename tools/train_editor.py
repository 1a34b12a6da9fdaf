"""Train the editor on `labels/editing/`, and on the statements in `labels/phrasing/`. See docs/models.md.

Usage: python tools/train_editor.py
"""

import random
import re
from collections.abc import Iterator
from itertools import cycle, islice
from typing import NamedTuple

import torch
from fitting import Rates, fit
from shipped_labels import LABELS
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, normalize

from descgen.models.hub import EDITOR, has_bfloat16_units
from descgen.models.tuned import TunedModel
from descgen.points.editor import RELATED, THEMES, VERDICTS, WORTHS, as_read
from descgen.settings import Settings

_ADAPTER = {"r": 16, "lora_alpha": 32, "target_modules": r"encoder\..*\.(query|key|value|dense)"}
_WIDTH = 384
_EPOCHS = 3
_TEMPERATURE = 0.08
# Few of a product's pairs say the same.
_WEIGHT_OF_SAME = 5.0
_PHRASED_PER_BATCH = 8


class Labelled(NamedTuple):
    text: str
    theme: int
    """-1 for an unfit statement."""
    worth: int
    fact: int
    """Its line."""


def products() -> Iterator[list[Labelled]]:
    for path in sorted(LABELS.glob("editing/*.txt")):
        for block in filter(None, path.read_text(encoding="utf-8").split("# ")):
            noun, *lines = block.strip().splitlines()
            yield [
                Labelled(
                    as_read(noun, text.removeprefix("~")),
                    -1 if theme == "unfit" else THEMES.index(theme),
                    WORTHS.index("unfit" if theme == "unfit" else "vague" if text[0] == "~" else "specific"),
                    fact,
                )
                for fact, (theme, _, texts) in enumerate(line.partition(": ") for line in lines)
                for text in texts.split(" | ")
            ]


def phrased() -> Iterator[tuple[str, bool]]:
    """What the phraser is taught to say, and whether it is a complaint. It shows how varied fit words are."""
    rows = [line.split("\t")[2:] for line in (LABELS / "phrasing/real.tsv").read_text("utf-8").splitlines()]
    for path in sorted(LABELS.glob("phrasing/facts-*.txt")):
        rows += [line.split(" => ") for line in path.read_text("utf-8").splitlines()]
    for question, answer in rows:
        if heading := re.match(r"(.+?) ([+-])( |$)", question):
            statements = (field for field in answer.split(" | ") if field.endswith("."))
            yield from ((as_read(heading[1], text), heading[2] == "-") for text in statements)


def main() -> None:
    torch.manual_seed(0)
    model = TunedModel(Settings().multilingual_encoder, VERDICTS + _WIDTH, 64, _ADAPTER).eval()
    with torch.no_grad():  # a vector starts as the base's own
        model.head.weight.copy_(torch.cat([torch.zeros(VERDICTS, _WIDTH), torch.eye(_WIDTH)]))
        model.head.bias.zero_()

    chance, labelled, statements = random.Random(0), list(products()), list(phrased())  # noqa: S311 - an order
    others = cycle(chance.sample(statements, len(statements)))

    def loss(product: list[Labelled]) -> torch.Tensor:
        texts, complaints = zip(*islice(others, _PHRASED_PER_BATCH), strict=True)
        with torch.autocast("cpu", enabled=has_bfloat16_units()):
            outputs = model(model.tokens_of([*(each.text for each in product), *texts]))
        outputs, of_others = outputs.split([len(product), len(texts)])
        *fit_worths, unfit = of_others[:, len(THEMES) : VERDICTS].T
        odds_unfit = unfit - torch.logaddexp(*fit_worths)
        of_themes, of_worths, vectors = outputs.split([len(THEMES), len(WORTHS), _WIDTH], dim=1)
        themes, worths, facts = torch.tensor([each[1:] for each in product]).T
        vectors, facts = normalize(vectors[themes >= 0]), facts[themes >= 0]
        one, other = torch.triu_indices(len(facts), len(facts), 1)
        pairs = binary_cross_entropy_with_logits(
            ((vectors @ vectors.T)[one, other] - RELATED) / _TEMPERATURE,
            (facts[one] == facts[other]).float(),
            pos_weight=torch.tensor(_WEIGHT_OF_SAME),
        )
        return (
            0.4 * cross_entropy(of_themes, themes, ignore_index=-1)
            + cross_entropy(of_worths, worths)
            + 0.5 * binary_cross_entropy_with_logits(odds_unfit, torch.tensor(complaints).float())
            + 2 * pairs
        )

    adapter: list[torch.Tensor] = [
        parameter for parameter in model.encoder.parameters() if parameter.requires_grad
    ]
    rates: Rates = [(adapter, {"lr": 7e-4}), ([*model.head.parameters()], {"lr": 1e-3})]
    batches = [product for _ in range(_EPOCHS) for product in chance.sample(labelled, len(labelled))]
    fit(rates, batches, loss, lambda: model.save(EDITOR))


if __name__ == "__main__":
    main()
