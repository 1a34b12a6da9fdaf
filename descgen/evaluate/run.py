"""From the inputs to the report. Each input adds its section."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version

from descgen.catalogue import Product, Review
from descgen.evaluate import DEFAULT_JUDGE
from descgen.evaluate.answers import Rating, measure_answers
from descgen.evaluate.claims import ClaimSet, measure_claims
from descgen.evaluate.comparison import compare
from descgen.evaluate.figures import Figures
from descgen.evaluate.judge import Judge
from descgen.evaluate.pairs import write_pairs
from descgen.evaluate.polarity import RatedSample, measure_polarity
from descgen.evaluate.report import write_report
from descgen.evaluate.sentences import SentenceSet, measure_sentences
from descgen.evaluate.summeval import SummarisedProduct, measure_summeval
from descgen.evaluate.systems import comparison_models, describe_all
from descgen.evaluate.workspace import Workspace
from descgen.methods import models_of
from descgen.settings import Settings


@dataclass(frozen=True)
class Inputs:
    """Already read, so that a fault in the last file does not show after an hour's work on the first."""

    reviews: Sequence[Review] = ()
    products: Sequence[Product] = ()
    sentences: Sequence[SentenceSet] = ()
    claims: Sequence[ClaimSet] = ()
    summeval: Sequence[SummarisedProduct] = ()
    polarity: Sequence[RatedSample] = ()
    answers: Sequence[Rating] = ()
    limit: int | None = None
    """Of the products in the comparison, and of those in `summeval`."""
    judge: str = DEFAULT_JUDGE

    def models(self, settings: Settings) -> list[str]:
        """The pretrained ones that these inputs need."""
        models = []
        if self.reviews:
            writer = [settings.chat_model] if settings.writer == "local" else []
            models += [*comparison_models(settings), self.judge, *writer]
        if self.claims or self.summeval:
            models += models_of("default", settings)
        if self.sentences or self.polarity:
            models += models_of("default", settings, checking=False)
        if self.sentences:
            models += models_of("published", settings)
        return list(dict.fromkeys(models))


def evaluate(inputs: Inputs, workspace: Workspace) -> Figures:
    comparison, pairs = None, 0
    if inputs.reviews:
        judge = Judge(inputs.judge, workspace)
        described = describe_all(inputs.reviews, inputs.products, inputs.limit, workspace)
        pairs = write_pairs(described, workspace)
        comparison = compare(described, judge, workspace)
    figures = Figures(
        version=version("descgen"),
        comparison=comparison,
        sentences=[measure_sentences(sentences, workspace) for sentences in inputs.sentences],
        claims=[measure_claims(claims, workspace) for claims in inputs.claims],
        summeval=measure_summeval(inputs.summeval[: inputs.limit], workspace) if inputs.summeval else None,
        polarity=[measure_polarity(sample, workspace) for sample in inputs.polarity],
        pairs=pairs,
        raters=measure_answers(inputs.answers) if inputs.answers else None,
    )
    write_report(figures, workspace.folder)
    return figures
