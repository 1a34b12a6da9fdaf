"""How well the check tells a dispute from a complaint on another point. See docs/quality.md.

Usage: python tools/measure_disputes.py DATA
"""

import sys
from collections import defaultdict
from pathlib import Path

import shipped_labels
from sklearn.metrics import precision_recall_fscore_support

from descgen.check.contest import SURE_OF_DISPUTE
from descgen.check.entail import load_entailment
from descgen.settings import Settings


def main(data: Path) -> None:
    disputed: dict[str, dict[tuple[str, str], bool]] = defaultdict(dict)
    for claims in shipped_labels.claim_sets(data, held_out=True):
        for point in claims.points:
            for index in point.read or ():
                disputed[claims.language][claims.sentences[index], point.text] = index in point.disputing
    for language, pairs in disputed.items():
        stances = load_entailment(language, Settings()).stances(list(pairs))
        precision, recall, *_ = precision_recall_fscore_support(
            list(pairs.values()), [stance.disputes >= SURE_OF_DISPUTE for stance in stances], average="binary"
        )
        counts = f"{len(pairs)} pairs, {sum(pairs.values())} disputes"
        print(f"{language}: {counts}, precision {precision:.2f}, recall {recall:.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
