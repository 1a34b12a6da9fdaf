"""A review's polarity against its stars."""

import random
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from descgen.errors import InputError
from descgen.evaluate.identity import method_id
from descgen.evaluate.share import Share, share_of
from descgen.evaluate.workspace import Workspace
from descgen.extract.collect import current
from descgen.extract.extractor import Extractor
from descgen.extract.review import ReviewText
from descgen.files import OnBadRow, read_reviews
from descgen.languages import LANGUAGES
from descgen.methods import models_of
from descgen.text.clean import clean
from descgen.text.split import fingerprint, has_letters

MOST_PER_CLASS = 500


@dataclass(frozen=True)
class RatedSample:
    name: str
    low: list[ReviewText]
    high: list[ReviewText]


@dataclass(frozen=True)
class PolarityFigures:
    name: str
    accuracy: Share | None
    low: Share | None
    high: Share | None
    unsupported_language: int


def read_rated(path: Path, on_bad_row: OnBadRow | None = None) -> RatedSample:
    """As many distinct reviews with 1 or 2 stars as with 4 or 5."""
    reviews = current(read_reviews(path, on_bad_row))
    if any((review.rating or 0) > 5 for review in reviews):
        raise InputError(f"{path}: a rating is above 5; polarity needs ratings from 1 to 5")
    worded = [review for review in reviews if has_letters(review.text)]
    classes = [
        sorted({fingerprint(r.text): r for r in worded if least <= (r.rating or 0) <= most}.items())
        for least, most in ((1, 2), (4, 5))
    ]
    if not (size := min(MOST_PER_CLASS, *map(len, classes))):
        raise InputError(f"{path}: polarity needs reviews with 1 or 2 stars, and reviews with 4 or 5")
    draw = random.Random(0)  # noqa: S311 - a sample that repeats
    low, high = ([ReviewText(clean(r.text), r.language) for _, r in draw.sample(c, size)] for c in classes)
    return RatedSample(str(path), low, high)


def measure_polarity(sample: RatedSample, workspace: Workspace) -> PolarityFigures:
    settings = workspace.settings
    context = method_id(settings, models_of("default", settings, checking=False))
    cache = workspace.cache("polarity", list[tuple[float, str]], context)
    extractor = Extractor(settings, vectors=False)

    def read(reviews: list[ReviewText]) -> list[tuple[float, str]]:
        return [(extracted.polarity, extracted.language) for extracted in extractor.extract(reviews)]

    classes = workspace.each(f"Reading the polarity of {sample.name}", [sample.low, sample.high])
    low, high = (cache.get_or(reviews, partial(read, reviews)) for reviews in classes)
    right_low, right_high = [polarity <= 0 for polarity, _ in low], [polarity > 0 for polarity, _ in high]
    return PolarityFigures(
        *(sample.name, share_of(right_low + right_high), share_of(right_low), share_of(right_high)),
        sum(language not in LANGUAGES for _, language in low + high),
    )
