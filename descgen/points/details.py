"""Statements in the buyers' own words, for what the known statements leave out or say too loosely."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from descgen.extract.pool import PooledSentence
from descgen.languages import Language
from descgen.models.embed import Encoder
from descgen.models.phraser import load_phraser
from descgen.points.closest import can_support, is_evidence
from descgen.points.clusters import Clause, clauses_of, clusters_of
from descgen.settings import Settings
from descgen.text.split import stems_of

_PRAISE_CLUSTERS, _COMPLAINT_CLUSTERS = 20, 8
_MOST_WORDS = 16


class Detail(NamedTuple):
    text: str
    aspect: str
    chance: float


def details_in(
    pool: Sequence[PooledSentence],
    noun: Callable[[], str],
    encoder: Encoder,
    language: Language,
    settings: Settings,
    *,
    complaints: bool,
) -> list[Detail]:
    """Of the praise or of the complaints. They are the phraser's proposals, and have yet to be counted."""
    clauses = [*_clauses(pool, language, complaints)]
    clusters = clusters_of(
        clauses, encoder, language, _COMPLAINT_CLUSTERS if complaints else _PRAISE_CLUSTERS
    )
    if not clusters:  # as for most products, which then need no name and no phraser
        return []
    heading = f"{noun()} {'-' if complaints else '+'}"
    questions = [[f"{heading} {first.text}", *(c.text for c in others)] for first, *others in clusters]
    answers = load_phraser(settings.phrasing_model).answers("quotes", language.code, questions)
    details = (Detail(fields[0], fields[1], chance) for fields, chance in answers if len(fields) == 2)
    return list(
        {
            frozenset(stems): detail
            for detail in details
            if (stems := stems_of(detail.text, language))
            and detail.text.endswith(".")
            and len(detail.text.split()) <= _MOST_WORDS
        }.values()
    )


def _clauses(pool: Sequence[PooledSentence], language: Language, complaints: bool) -> Iterator[Clause]:
    for sentence in filter(is_evidence, pool):
        mentions = sentence.reading.mentions if sentence.reading else ()
        if sentence.language != language.code:
            continue
        if complaints:
            yield from clauses_of(sentence, [m for m in mentions if m.side == "complaint"], whole=False)
        elif can_support(sentence):
            praise = [mention for mention in mentions if mention.side == "praise"]
            yield from clauses_of(
                sentence, praise, whole=sentence.kind == "candidate" and len(praise) == len(mentions)
            )
