"""How the points' topics agree with the aspects that people gave the clauses of OpoSum's test split.

Usage: python tools/oposum_grouping.py DATA
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import shipped_labels
from sklearn.cluster import KMeans
from sklearn.metrics import homogeneity_score, normalized_mutual_info_score

from descgen.extract.pool import PooledSentence
from descgen.models.embed import NO_VECTOR, load_encoder
from descgen.points.group import Groups
from descgen.points.reader import load_reader, read_pool
from descgen.settings import Settings


def main(data: Path) -> None:
    settings = Settings()
    domains: dict[str, dict[PooledSentence, list[str]]] = defaultdict(dict)
    for row in (row for review in shipped_labels.oposum_reviews(data) for row in review):
        if row["split"] == "tst":
            review = row["review_id"]
            clause = PooledSentence(review, row["text"], "aside", "en", 0, 0, review, NO_VECTOR)
            domains[row["domain"]][clause] = [aspect for aspect in row["aspects"] if aspect != "None"]
    figures = []
    for domain, aspects in domains.items():
        groups = Groups(read_pool(list(aspects), settings), load_reader(settings.multilingual_encoder))
        topics = {said.sentence: s.topic for s, group in groups.own.items() for said in group}
        labelled = [clause for clause, named in aspects.items() if len(named) == 1]
        grouped = [clause for clause in labelled if clause in topics]
        people, ours = [aspects[clause][0] for clause in grouped], [topics[clause] for clause in grouped]
        vectors = load_encoder(settings.encoder).encode([clause.text for clause in grouped])
        plain = KMeans(len(set(ours)), random_state=0).fit_predict(vectors)
        scores = (homogeneity_score, normalized_mutual_info_score)
        figures.append([len(grouped) / len(labelled), *(f(people, x) for x in (ours, plain) for f in scores)])
        print(domain, np.round(figures[-1], 2))
    print("share grouped; homogeneity and NMI; the same for k-means with as many groups")
    print(np.mean(figures, axis=0).round(2))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
