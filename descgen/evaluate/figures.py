"""All that a report holds, in the shape of report.json."""

from dataclasses import dataclass

from descgen.evaluate.answers import RaterFigures
from descgen.evaluate.claims import ClaimFigures
from descgen.evaluate.comparison import Comparison
from descgen.evaluate.polarity import PolarityFigures
from descgen.evaluate.sentences import SentenceFigures
from descgen.evaluate.summeval import SummEvalFigures


@dataclass(frozen=True)
class Figures:
    version: str
    comparison: Comparison | None
    sentences: list[SentenceFigures]
    claims: list[ClaimFigures]
    summeval: SummEvalFigures | None
    polarity: list[PolarityFigures]
    pairs: int
    raters: RaterFigures | None
    """`None` if no people took part."""
