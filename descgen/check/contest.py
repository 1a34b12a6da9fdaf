"""How many reviews agree with a statement, and how many dispute it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from descgen.extract.pool import PooledSentence, count_reviews
from descgen.models.embed import Vectors
from descgen.models.entail import Screened, Stance
from descgen.settings import Settings

_ON_TOPIC = 0.2
_SURE_OF_SUPPORT = 0.5
# One sampled sentence can stand for dozens, so a dispute has to be plain.
_SURE_OF_DISPUTE = 0.7
_SURE_WITHOUT_COMPLAINT = 0.85
# How many are read of each of the two lists, complaints and the rest. A closer look follows while it matters.
_LOOKS = (8, 20, 50)
_DEEPEST = 200
# For the screen to set a sentence aside. In the last look, one missed complaint can decide.
_SURE_OF_SILENCE, _SURE_AT_LAST = 0.7, 0.9


@dataclass(frozen=True)
class Tally:
    """The sentences that were read, most relevant first, and the reviews that they stand for."""

    supporting: list[PooledSentence]
    disputing: list[PooledSentence]
    agree: float
    disagree: float

    @property
    def share_against(self) -> float:
        return self.disagree / (self.agree + self.disagree) if self.disagree else 0.0

    def contested(self, settings: Settings) -> bool:
        enough = count_reviews(self.disputing) >= settings.contested_reviews
        return enough and self.share_against >= settings.contested_share


def tally(
    statement: str, relevance: Vectors, pool: list[PooledSentence], screened: Screened, settings: Settings
) -> Tally:
    """Reads a sample from the whole depth of the ranking.

    The closest sentences to "true to size" all say so, however many say "runs small" further down.
    """
    ranked = [i for i in np.argsort(-relevance, kind="stable").tolist() if relevance[i] >= _ON_TOPIC]
    complaints = [index for index in ranked if pool[index].kind == "complaint"][:_DEEPEST]
    others = [index for index in ranked if pool[index].kind != "complaint"][:_DEEPEST]
    stances: dict[str, Stance] = {}

    def side(index: int) -> int:
        stance, sentence = stances[pool[index].text], pool[index]
        least = _SURE_OF_DISPUTE if sentence.kind == "complaint" else _SURE_WITHOUT_COMPLAINT
        return (stance.supports >= _SURE_OF_SUPPORT) - (stance.disputes >= least)

    def look(at_complaints: int, at_others: int) -> Tally:
        weights: dict[int, float] = {}
        sure_of_complaints = _SURE_AT_LAST if at_complaints == _LOOKS[-1] else _SURE_OF_SILENCE
        for drawn, sure in (
            (sample(others, at_others), _SURE_OF_SILENCE),
            (sample(complaints, at_complaints), sure_of_complaints),
        ):
            texts = [pool[index].text for index in drawn]
            stances.update(zip(texts, screened([(text, statement) for text in texts], sure), strict=True))
            weights |= drawn
        read = [(pool[index], weights[index], side(index)) for index in ranked if index in weights]
        # A review counts once, and as a dissenter if it says both.
        against = {s.original: weight for s, weight, taken in reversed(read) if taken < 0}
        backing = {s.original: w for s, w, taken in reversed(read) if taken > 0 and s.original not in against}
        supporting, disputing = ([s for s, _, taken in read if taken == wanted] for wanted in (1, -1))
        return Tally(supporting, disputing, sum(backing.values()), sum(against.values()))

    def is_near_the_line(counted: Tally) -> bool:
        return settings.contested_share / 2 <= counted.share_against <= settings.contested_share * 1.5

    first, second, last = _LOOKS
    if not (counted := look(first, first)).disputing:
        return counted
    counted = look(second, second)
    too_few_read = counted.share_against >= settings.contested_share and not counted.contested(settings)
    if is_near_the_line(counted) or too_few_read:
        counted = look(last, second)
        # Nearly all disputes are complaints. If those are too few, it matters little how many agree.
        if is_near_the_line(counted) and count_reviews(counted.disputing) >= settings.contested_reviews:
            return look(last, last)
    return counted


def sample(ranked: list[int], size: int) -> dict[int, float]:
    """Some of the items, each with how many it stands for: all of the first, and ever fewer further down."""
    if len(ranked) <= size:
        return dict.fromkeys(ranked, 1.0)
    spare = (len(ranked) - size) * np.linspace(0, 1, size + 1) ** 4
    bounds = (np.arange(size + 1) + np.round(spare)).astype(int).tolist()
    return {ranked[(start + end - 1) // 2]: float(end - start) for start, end in pairwise(bounds)}
