"""The figures of blind judging. A product counts once, as the mean of the raters who answered its sheet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean, median
from typing import get_args

from sklearn.metrics import cohen_kappa_score

from descgen.evaluate.sheets import Key
from descgen.evaluate.verdicts import Flaw, Raters, Verdict

_Judged = list[dict[str, Verdict]]
"""One product's verdicts by system, from each of its raters."""


@dataclass(frozen=True)
class Preference:
    share: float | None
    products: int


@dataclass(frozen=True)
class Standing:
    """A figure is `None` if there is nothing to count."""

    texts: int
    publish: float | None
    publish_of_all: float
    publish_after_small_edit: float | None
    no_unsupported: float | None
    contested_sentences: float | None
    median_facts: float | None
    names_product: float | None
    sound_grammar: float | None
    best_worst: float | None
    flaws: dict[str, float]
    ranked_above: dict[str, Preference]


@dataclass(frozen=True)
class Agreement:
    raters: tuple[str, str]
    sheets: int
    publish_kappa: float | None
    sentence_kappa: float | None


@dataclass(frozen=True)
class Standings:
    products: int
    systems: dict[str, Standing]
    agreement: list[Agreement]


def measure_verdicts(key: Key, raters: Raters) -> Standings:
    products = [
        [{s: of[name][letter] for s, letter in sheet.letters.items()} for of in raters.values() if name in of]
        for name, sheet in key.sheets.items()
    ]
    pairs = [_agreement(raters, *pair) for pair in combinations(raters, 2)]
    systems = {system: _standing(system, key, products) for system in key.systems}
    return Standings(key.products, systems, [pair for pair in pairs if pair.sheets])


def _standing(system: str, key: Key, products: Sequence[_Judged]) -> Standing:
    own = [judged for judged in products if system in judged[0]]

    def each(measure: Callable[[Verdict], float]) -> list[float]:
        return [fmean(measure(verdicts[system]) for verdicts in judged) for judged in own]

    def count(flaw: str) -> float:
        return sum(each(lambda v: flaw in v.flaws))

    def above(rival: str) -> Preference:
        shared = [judged for judged in own if rival in judged[0]]
        wins = [fmean(_win(v[system].rank, v[rival].rank) for v in judged) for judged in shared]
        return Preference(_mean(wins), len(shared))

    published = each(lambda v: v.publish == "yes")
    contested, sentences = each(lambda v: v.sentences.count("contested")), each(lambda v: len(v.sentences))
    compared = [judged for judged in own if len(judged[0]) > 1]
    return Standing(
        texts=len(own),
        publish=_mean(published),
        publish_of_all=sum(published) / key.products,
        publish_after_small_edit=_mean(each(lambda v: v.publish != "no")),
        no_unsupported=_mean(each(lambda v: "unsupported" not in v.sentences)),
        contested_sentences=sum(contested) / sum(sentences) if own else None,
        median_facts=median(each(lambda v: v.facts)) if own else None,
        names_product=_mean(each(lambda v: "nameless" not in v.flaws)),
        sound_grammar=_mean(each(lambda v: "grammar" not in v.flaws)),
        best_worst=_mean([fmean(_best_or_worst(system, v) for v in judged) for judged in compared]),
        flaws={flaw: count(flaw) for flaw in get_args(Flaw)},
        ranked_above={rival: above(rival) for rival in key.systems if rival != system},
    )


def _win(rank: int, rival: int) -> float:
    """Only the same text has the same rank."""
    return 0.5 if rank == rival else float(rank < rival)


def _best_or_worst(system: str, verdicts: dict[str, Verdict]) -> int:
    rank = verdicts[system].rank
    return (rank == 1) - (rank == max(verdict.rank for verdict in verdicts.values()))


def _agreement(raters: Raters, first: str, second: str) -> Agreement:
    ours, theirs = raters[first], raters[second]
    sheets = [name for name in ours if name in theirs]
    texts = [(verdict, theirs[name][letter]) for name in sheets for letter, verdict in ours[name].items()]
    sentences = [pair for a, b in texts for pair in zip(a.sentences, b.sentences, strict=True)]
    publish = [(a.publish, b.publish) for a, b in texts]
    return Agreement((first, second), len(sheets), _kappa(publish), _kappa(sentences))


def _kappa(pairs: Sequence[tuple[str, str]]) -> float | None:
    """Undefined where both raters only ever give one and the same label."""
    labels = {label for pair in pairs for label in pair}
    return float(cohen_kappa_score(*zip(*pairs, strict=True))) if len(labels) > 1 else None


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
