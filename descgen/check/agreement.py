"""The reviews for and against one statement of a claim. They are those of the point that it makes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from descgen.check.evidence import Evidence, can_support, complains
from descgen.check.subject import subject_of
from descgen.extract.pool import PooledSentence
from descgen.models.embed import Vectors
from descgen.models.entail import Entailment, Stance
from descgen.points.count import Tally, tally_of
from descgen.points.find import Points
from descgen.settings import Settings
from descgen.text.split import stems_of

_ON_TOPIC = 0.2
_SUPPORTS, _DISPUTES = 0.5, 0.7
# The model finds a vague fragment, such as "Washable", in loosely related sentences.
_FRAGMENT_WORDS, _SUPPORTS_FRAGMENT = 2, 0.9
_CLOSEST = 6


class Agreement:
    def __init__(
        self, points: Points, evidence: Evidence, entailment: Entailment, settings: Settings
    ) -> None:
        self._points, self._evidence, self._entailment, self._settings = (
            points,
            evidence,
            entailment,
            settings,
        )

    def tally(self, statement: str, relevance: Vectors) -> Tally:
        """`relevance` has a number for each sentence of the evidence.

        A statement that says more than its point, or that makes none, is counted in the closest sentences.
        """
        pool = self._evidence.pool
        ranked = [pool[n] for n in np.argsort(-relevance, kind="stable") if relevance[n] >= _ON_TOPIC]
        made = self._points.made_by(statement, self._evidence.language)
        contested = [
            counted
            for text, counted in made
            if counted.contested(self._settings)
            and self._share_its_subject(statement, [text, *(s.text for s in counted.disputing)])
        ]
        if contested:
            return max(contested, key=lambda counted: counted.share_against)
        is_fragment = len(statement.split()) <= _FRAGMENT_WORDS
        if is_fragment and not self._those(ranked, statement, lambda s: s.supports >= _SUPPORTS_FRAGMENT):
            return Tally([], [])
        for text, counted in made:
            if any(map(can_support, counted.supporting)) and self._says_no_more(statement, text):
                return replace(counted, supporting=_closest_first(counted.supporting, ranked))
        supporting = self._those(filter(can_support, ranked), statement, lambda s: s.supports >= _SUPPORTS)
        # Six complaints against six praises would overstate a dispute that the point has counted in full.
        is_counted = any(len(counted.supporting) > _CLOSEST for _, counted in made)
        complaints = () if is_counted else filter(complains, ranked)
        return tally_of(supporting, self._those(complaints, statement, lambda s: s.disputes >= _DISPUTES))

    def _says_no_more(self, statement: str, point: str) -> bool:
        return (
            self._share_its_subject(statement, [point])
            and self._entailment.stances([(point, statement)])[0].supports >= _SUPPORTS
        )

    def _share_its_subject(self, statement: str, texts: Sequence[str]) -> bool:
        """Or a claim on the dial would get the counts of the buttons."""
        language = self._evidence.language
        subject = subject_of(statement, language)
        return not subject or not subject.isdisjoint(
            stems_of(" ".join([self._evidence.name, *texts]), language)
        )

    def _those(
        self, ranked: Iterable[PooledSentence], statement: str, takes_side: Callable[[Stance], bool]
    ) -> list[PooledSentence]:
        closest = list(islice(ranked, _CLOSEST))
        stances = self._entailment.stances([(sentence.text, statement) for sentence in closest])
        return [sentence for sentence, stance in zip(closest, stances, strict=True) if takes_side(stance)]


def _closest_first(
    sentences: Sequence[PooledSentence], ranked: Sequence[PooledSentence]
) -> list[PooledSentence]:
    ranks = {sentence: rank for rank, sentence in enumerate(ranked)}
    return sorted(
        sentences, key=lambda sentence: (not can_support(sentence), ranks.get(sentence, len(ranks)))
    )
