"""The checker against labelled claims."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from descgen.catalogue import MAX_REVIEW_CHARACTERS, Id, Product
from descgen.errors import InputError
from descgen.evaluate.checking import checker_for
from descgen.evaluate.identity import method_id
from descgen.evaluate.records import read_records
from descgen.evaluate.share import Share, share_of
from descgen.evaluate.workspace import Workspace
from descgen.files import OnBadRow
from descgen.languages import LANGUAGES, code_of
from descgen.methods import models_of
from descgen.settings import Settings
from descgen.text.split import words_of

EVERY_SPLIT = "all"


class LabelledClaim(BaseModel):
    text: str = Field(pattern=r"\w")
    label: Literal["supported", "unsupported", "empty"]
    kind: str = "other"


class LabelledProduct(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    product_id: Id
    title: str | None = None
    category: str | None = None
    language: str | None = None
    split: str | None = None
    evidence: list[Annotated[str, Field(max_length=MAX_REVIEW_CHARACTERS)]]
    claims: list[LabelledClaim]

    @field_validator("split")
    @classmethod
    def _plain(cls, split: str | None) -> str | None:
        return _split_name(split or "") or None

    @field_validator("language")
    @classmethod
    def _supported(cls, tag: str | None) -> str | None:
        if code_of(tag) not in {None, *LANGUAGES}:
            raise ValueError(f"expected one of {', '.join(LANGUAGES)}")
        return tag


@dataclass(frozen=True)
class ClaimSet:
    name: str
    split: str
    products: list[LabelledProduct]


@dataclass(frozen=True)
class Outcome:
    product_id: str
    text: str
    label: str
    kind: str
    verdict: str
    """Of the evidence alone, as is `reason`."""
    reason: str | None
    broken_rule: str | None


@dataclass(frozen=True)
class Rate:
    """Of unsupported claims, the share caught; of supported ones, the share passed."""

    evidence: Share | None
    with_rules: Share | None


@dataclass(frozen=True)
class ClaimFigures:
    name: str
    split: str
    products: int
    caught: Rate
    passed: Rate
    caught_by_kind: dict[str, Rate]
    passed_by_kind: dict[str, Rate]
    claims: list[Outcome]


def read_claims(path: Path, split: str, on_bad_row: OnBadRow | None = None) -> ClaimSet:
    """A product with no split is in each."""
    everything, split = read_records(path, LabelledProduct, on_bad_row), _split_name(split)
    products = [p for p in everything if split == EVERY_SPLIT or p.split in {None, split}]
    if not products:
        splits = ", ".join(sorted({str(product.split) for product in everything}))
        raise InputError(f"{path}: no product is in the split {split}; it has {splits}")
    return ClaimSet(str(path), split, products)


def measure_claims(claims: ClaimSet, workspace: Workspace) -> ClaimFigures:
    settings = workspace.settings
    cache = workspace.cache("claims", list[Outcome], method_id(settings, models_of("default", settings)))
    outcomes = [
        outcome
        for product in workspace.each(f"Checking the claims of {claims.name}", claims.products)
        for outcome in cache.get_or(product, partial(_outcomes, product, settings))
    ]
    unsupported = [outcome for outcome in outcomes if outcome.label == "unsupported"]
    supported = [outcome for outcome in outcomes if outcome.label == "supported"]
    caught, passed = partial(_rate, should_pass=False), partial(_rate, should_pass=True)
    return ClaimFigures(
        *(claims.name, claims.split, len(claims.products), caught(unsupported), passed(supported)),
        *(_by_kind(unsupported, caught), _by_kind(supported, passed), outcomes),
    )


def _split_name(typed: str) -> str:
    return "-".join(words_of(unicodedata.normalize("NFKC", typed)))


def _outcomes(labelled: LabelledProduct, settings: Settings) -> list[Outcome]:
    product = Product(**labelled.model_dump(include={"product_id", "title", "category", "language"}))
    checker = checker_for(product, labelled.evidence, settings)
    weighed = [(claim, checker.weigh(claim.text)) for claim in labelled.claims if claim.label != "empty"]
    return [
        Outcome(product.product_id, c.text, c.label, c.kind, w.verdict, w.reason, checker.forbidden(c.text))
        for c, w in weighed
    ]


def _rate(outcomes: Sequence[Outcome], should_pass: bool) -> Rate:
    return Rate(
        share_of((o.verdict == "supported") == should_pass for o in outcomes),
        share_of((o.verdict == "supported" and not o.broken_rule) == should_pass for o in outcomes),
    )


def _by_kind(outcomes: Sequence[Outcome], rate: Callable[[Sequence[Outcome]], Rate]) -> dict[str, Rate]:
    kinds = sorted({outcome.kind for outcome in outcomes})
    return {kind: rate([outcome for outcome in outcomes if outcome.kind == kind]) for kind in kinds}
