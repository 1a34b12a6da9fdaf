"""The careful reading of a whole review: which of its words say something about the product, and what."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from descgen.extract.pool import Mention, PooledSentence, Reading, Side
from descgen.models.adapters import read_adapter
from descgen.models.embed import Vectors
from descgen.models.hub import READER, folder_of, loading
from descgen.models.int8.encoder import Tokens
from descgen.models.logits import softmax, tuned_encoder
from descgen.points import network
from descgen.points.statements import known_statements
from descgen.settings import Settings

_VOID = 0.5
# Each word of a mention is this likely to be inside one, and one of them more so.
_INSIDE, _SURELY_INSIDE = 0.15, 0.3
_WIDEST_GAP = 3
_SIGNS_OF_HARM = 0.5
_SAY_OF_STATEMENTS = 2
_SCRAP = 0.6


class Reader:
    def __init__(self, base: str) -> None:
        adapter = read_adapter(READER)
        with loading(base):
            self._encoder = tuned_encoder(adapter, base, folder_of(base))
        self._weights = adapter.head
        self.statements: Vectors = adapter.head["statements"]
        """A vector for each of `known_statements()`. A mention's is near that of the statement it makes."""
        self._rows = [[s.row for s in known_statements() if s.side == side] for side in network.SIDES]

    def read(self, reviews: Sequence[Sequence[PooledSentence]]) -> list[list[Reading]]:
        """A reading for each sentence of each review. A review's sentences are in its own order."""
        tokens = iter(self._encoder.tokens([sentence.text for review in reviews for sentence in review]))
        return [
            self._read([next(tokens) for _ in review], review[0].rating, [s.section for s in review])
            for review in reviews
        ]

    def mentions_in(self, statement: str) -> tuple[Mention, ...]:
        """What a sentence says by itself, with no review around it."""
        [reading] = self._read(self._encoder.tokens([statement]), None, ["text"], void=1)
        return reading.mentions

    def _read(
        self, sentences: Sequence[Tokens], rating: float | None, sections: Sequence[str], void: float = _VOID
    ) -> list[Reading]:
        lengths = [len(sentence.places) for sentence in sentences]
        layers = network.layers(
            self._weights,
            np.vstack([sentence.states for sentence in sentences]),
            np.repeat(np.arange(len(sentences)), lengths),
            np.stack([sentence.states.mean(axis=0) for sentence in sentences]),
            network.views_of(len(sentences)),
            network.circumstances_of(rating, [section == "title" for section in sections]),
        )
        is_void = 1 / (1 + np.exp(-layers.void.clip(-30, 30))) > void
        rows = [slice(*bounds) for bounds in pairwise(accumulate([0, *lengths]))]
        return [
            Reading(void=True)
            if is_void[n] and sections[n] not in {"pros", "cons"}
            else Reading(
                mentions=self._mentions(sentences[n], layers.features[r], layers.edges[r], sections[n])
            )
            for n, r in enumerate(rows)
        ]

    def _mentions(
        self, tokens: Tokens, features: Vectors, edges: Vectors, section: str
    ) -> tuple[Mention, ...]:
        if not (spans := _spans(softmax(edges), tokens.places, tokens.text)):
            return ()
        averages = np.zeros((len(spans), len(features)), np.float32)
        for row, (first, end) in zip(averages, spans, strict=True):
            row[first:end] = 1 / (end - first)
        sides, vectors = network.mentioned(self._weights, averages, tokens.states, features)
        # The statements that a mention is near are a second opinion on its side.
        fits = vectors @ self.statements.T / network.TEMPERATURE
        sides = sides + _SAY_OF_STATEMENTS * np.stack(
            [fits[:, rows].max(axis=1) for rows in self._rows], axis=1
        )
        # Rounded as a database stores them, so that a file and the service give the same points.
        vectors = vectors.astype(np.float16).astype(np.float32)
        return tuple(
            Mention(tokens.places[first][0], tokens.places[end - 1][1], _side(chances, section), vector)
            for (first, end), chances, vector in zip(spans, softmax(sides).tolist(), vectors, strict=True)
        )


@cache
def load_reader(base: str) -> Reader:
    return Reader(base)


def read_pool(pool: Sequence[PooledSentence], settings: Settings) -> list[PooledSentence]:
    """The same sentences, each with its reading. Only reviews that lack one go through the model."""
    unread = {sentence.review_id for sentence in pool if sentence.reading is None}
    reviews: dict[str, list[int]] = defaultdict(list)
    halves: dict[int, int] = {}
    for index, sentence in enumerate(pool):
        if sentence.review_id in unread:
            whole = reviews[sentence.review_id]
            if whole and sentence.kind == "candidate" and sentence.text in pool[whole[-1]].text:
                halves[index] = whole[-1]
            else:
                whole.append(index)
    readings: dict[int, Reading] = {}
    if reviews:
        read = load_reader(settings.multilingual_encoder).read(
            [[pool[n] for n in r] for r in reviews.values()]
        )
        for indexes, of_review in zip(reviews.values(), read, strict=True):
            readings.update(zip(indexes, of_review, strict=True))
    for half, of in halves.items():  # the whole sentence already holds its mentions
        readings[half] = Reading(void=readings[of].void)
    return [replace(s, reading=readings[n]) if n in readings else s for n, s in enumerate(pool)]


def _spans(edges: network.Array, places: Sequence[tuple[int, int]], text: str) -> list[tuple[int, int]]:
    """Each mention's first token, and the one after its last. A mention holds whole words."""
    starts = [
        n
        for n, (start, end) in enumerate(places)
        if start < end and not (n > 1 and text[start - 1 : start + 1].replace("'", "a").isalnum())
    ]
    spans: list[tuple[int, int]] = []
    peaks: list[float] = []
    for first, end in pairwise([*starts, len(places) - 1]):
        if (inside := 1 - edges[first:end, network.OUTSIDE].mean()) < _INSIDE:
            continue
        goes_on = edges[first, network.CONTINUES] > edges[first, network.BEGINS]
        if spans and goes_on and first - spans[-1][1] <= _WIDEST_GAP:
            spans[-1], peaks[-1] = (spans[-1][0], end), max(peaks[-1], inside)
        else:
            spans.append((first, end))
            peaks.append(inside)
    # A doubtful scrap that runs into a mention is that mention's subject: "It is".
    starts_of_mentions = {first for first, _ in spans}
    return [
        (first, end)
        for (first, end), peak in zip(spans, peaks, strict=True)
        if peak >= (_SCRAP if end in starts_of_mentions else _SURELY_INSIDE)
    ]


def _side(chances: Sequence[float], section: str) -> Side:
    praise, _, hazard = chances
    if hazard > _SIGNS_OF_HARM:
        return "hazard"
    return "praise" if praise > 0.5 and section != "cons" else "complaint"
