"""Which statements a product's mentions make."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from descgen.extract.pool import Mention, PooledSentence
from descgen.models.embed import Vectors
from descgen.models.logits import softmax
from descgen.points.network import NO_FIT, SIDES, TEMPERATURE, unit
from descgen.points.reader import Reader
from descgen.points.statements import Statement, known_statements

# However much the others speak of a topic, a mention needs this cosine to join it.
_LEAST_FIT = 0.46
# With this cosine to a group's centre, a mention makes that statement too: "small and light" makes two.
_ALSO_FITS = 0.57
_CLEARLY_BETTER = 0.3
_MIDDLING, _PER_STAR, _SOUNDS_OTHERWISE = 3, 0.04, 0.1
_NEAREST = 12
_ROUNDS = 8
# The mentions that a topic is credited with before any is counted.
_UNHEARD_OF = 0.2


@dataclass(frozen=True, eq=False)
class Said:
    sentence: PooledSentence
    mention: Mention
    fit: float
    """The cosine between the mention and the statement."""

    @property
    def clarity(self) -> float:
        """Its fit, less something for each other sign that the buyer meant the opposite."""
        sentence, praises = self.sentence, self.mention.side == "praise"
        stars = (sentence.rating or _MIDDLING) - _MIDDLING
        sounds_otherwise = (
            sentence.kind == "complaint" if praises else sentence.kind in {"candidate", "aside"}
        )
        return (
            self.fit - _SOUNDS_OTHERWISE * sounds_otherwise - _PER_STAR * max(0, -stars if praises else stars)
        )


class Groups:
    """A mention that fits several topics goes to the one that this product's other mentions are about.

    So "so fast" joins drying for a hair dryer, and boiling for a kettle.
    """

    def __init__(self, pool: Sequence[PooledSentence], reader: Reader) -> None:
        """Every sentence has its reading."""
        self._vectors, self._heard = reader.statements, np.zeros(_topics().max() + 1)
        self._found = [(s, mention) for s in pool if s.reading for mention in s.reading.mentions]
        self.own: dict[Statement, list[Said]] = defaultdict(list)
        """For each statement, the mentions that make it rather than any other, the clearest first."""
        if not self._found:
            return
        mentions = [mention for _, mention in self._found]
        self._mentioned = np.stack([mention.vector for mention in mentions])
        nearest, fits = self._nearest(mentions)
        self._best_fits = fits.max(axis=1)
        for _ in range(_ROUNDS):
            chances = self._chances(nearest, fits)[:, :-1]
            self._heard = np.bincount(_topics()[nearest].ravel(), chances.ravel(), len(self._heard))
        for (sentence, mention), chosen in zip(self._found, self._chosen(nearest, fits), strict=True):
            if chosen:
                self.own[chosen[0]].append(Said(sentence, mention, chosen[1]))
        for group in self.own.values():
            group.sort(key=lambda said: (-said.clarity, said.sentence.review_id))

    def saying(self, statement: Statement) -> list[Said]:
        """The statement's own mentions, and then those that make it beside another."""
        if not self._found:
            return []
        own, vector = self.own.get(statement, []), self._vectors[statement.row]
        centre = unit(vector + np.mean([said.mention.vector for said in own], axis=0)) if own else vector
        taken, closeness = {id(said.mention) for said in own}, self._mentioned @ centre
        is_clearly_another = self._best_fits - self._mentioned @ vector > _CLEARLY_BETTER
        near = np.flatnonzero((closeness >= _ALSO_FITS) & ~is_clearly_another)
        others = (self._found[n] for n in near[np.argsort(-closeness[near], kind="stable")])
        return own + [
            Said(sentence, mention, float(mention.vector @ vector))
            for sentence, mention in others
            if mention.side == statement.side and id(mention) not in taken
        ]

    def statements_of(self, mentions: Sequence[Mention]) -> list[Statement]:
        """The statements that mentions from outside the reviews make, such as a claim's."""
        return [chosen[0] for chosen in self._chosen(*self._nearest(mentions)) if chosen] if mentions else []

    def _nearest(self, mentions: Sequence[Mention]) -> tuple[NDArray[np.intp], Vectors]:
        fits = np.stack([mention.vector for mention in mentions]) @ self._vectors.T
        fits[np.array([SIDES.index(mention.side) for mention in mentions])[:, None] != _sides()] = -1
        nearest = np.argpartition(-fits, _NEAREST, axis=1)[:, :_NEAREST]
        return nearest, np.take_along_axis(fits, nearest, axis=1)

    def _chances(self, nearest: NDArray[np.intp], fits: Vectors) -> NDArray[np.float64]:
        """For each mention, those of its nearest statements, and last that of making none."""
        logits = (fits - NO_FIT) / TEMPERATURE + np.log(self._heard[_topics()[nearest]] + _UNHEARD_OF)
        return softmax(np.pad(np.where(fits >= _LEAST_FIT, logits, -np.inf), [(0, 0), (0, 1)]))

    def _chosen(self, nearest: NDArray[np.intp], fits: Vectors) -> list[tuple[Statement, float] | None]:
        likeliest = self._chances(nearest, fits).argmax(axis=1)
        return [
            (known_statements()[rows[best]], float(of_rows[best])) if best < _NEAREST else None
            for rows, of_rows, best in zip(nearest, fits, likeliest, strict=True)
        ]


@cache
def _sides() -> NDArray[np.intp]:
    return np.array([SIDES.index(statement.side) for statement in known_statements()])


@cache
def _topics() -> NDArray[np.intp]:
    return np.unique([statement.topic for statement in known_statements()], return_inverse=True)[1]
