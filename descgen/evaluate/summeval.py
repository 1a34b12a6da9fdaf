"""The checker against people's faithfulness scores in SummEval-OP (Siledar et al. 2024)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from statistics import fmean
from typing import Annotated

from pydantic import AliasPath, BaseModel, Field
from scipy.stats import kendalltau, spearmanr

from descgen.catalogue import MAX_REVIEW_CHARACTERS, Product
from descgen.check.claims import claim_texts
from descgen.evaluate.checking import checker_for
from descgen.evaluate.identity import method_id
from descgen.evaluate.workspace import Workspace
from descgen.methods import models_of
from descgen.settings import Settings
from descgen.text.clean import clean


class Summary(BaseModel):
    summary: str
    faithfulness: float = Field(validation_alias=AliasPath("dimensions", "Faithfulness"), allow_inf_nan=False)


class SummarisedProduct(BaseModel):
    reviews: dict[str, Annotated[str, Field(max_length=MAX_REVIEW_CHARACTERS)]]
    summaries: dict[str, Summary]


@dataclass(frozen=True)
class Scored:
    system: str
    supported: float
    """The share of its sentences."""
    faithfulness: float


@dataclass(frozen=True)
class Correlation:
    spearman: float
    kendall: float
    count: int


@dataclass(frozen=True)
class SummEvalFigures:
    overall: Correlation | None
    by_product: Correlation | None
    """The mean over the products that have one."""
    products: list[Correlation | None]
    summaries: list[Scored]


def measure_summeval(products: Sequence[SummarisedProduct], workspace: Workspace) -> SummEvalFigures:
    settings = workspace.settings
    kept = workspace.cache("summeval", list[Scored], method_id(settings, models_of("default", settings)))
    each = workspace.each("Checking summaries", products)
    return correlate([kept.get_or(product, partial(_scored, product, settings)) for product in each])


def correlate(products: Sequence[Sequence[Scored]]) -> SummEvalFigures:
    summaries = [summary for product in products for summary in product]
    each = [_correlation(product) for product in products]
    defined = [correlation for correlation in each if correlation]
    mean = None
    if defined:
        mean = Correlation(
            fmean(c.spearman for c in defined), fmean(c.kendall for c in defined), len(defined)
        )
    return SummEvalFigures(_correlation(summaries), mean, each, summaries)


def _scored(product: SummarisedProduct, settings: Settings) -> list[Scored]:
    checker = checker_for(Product(product_id="summarised"), product.reviews.values(), settings)
    weigh = cache(checker.weigh)
    scored = []
    for system, summary in product.summaries.items():
        if sentences := claim_texts(clean(summary.summary), checker.language):
            supported = fmean(weigh(sentence).verdict == "supported" for sentence in sentences)
            scored.append(Scored(system, supported, summary.faithfulness))
    return scored


def _correlation(summaries: Sequence[Scored]) -> Correlation | None:
    ours, theirs = [s.supported for s in summaries], [s.faithfulness for s in summaries]
    if len(set(ours)) < 2 or len(set(theirs)) < 2:
        return None
    spearman, kendall = spearmanr(ours, theirs).statistic, kendalltau(ours, theirs).statistic
    return Correlation(float(spearman), float(kendall), len(summaries))
