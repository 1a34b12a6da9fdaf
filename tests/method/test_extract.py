import json

import pytest
from sklearn.metrics import roc_auc_score

import descgen
from descgen.classify import USABLE_LABELS
from descgen.extract import Extractor
from descgen.methods import PUBLISHED


def verdicts(texts, **options):
    reviews = [descgen.Review(review_id=n, product_id="p", text=text) for n, text in enumerate(texts)]
    return {sentence.text: sentence.reason for sentence in descgen.sentences(reviews, **options)}


def test_each_sentence_gets_a_verdict_with_its_reason():
    expected = {
        "The handle is sturdy and easy to clean.": None,
        "Very disappointed, it broke after a week.": "negative",
        "Great price and fast shipping.": "listing",
        "I absolutely love this, highly recommend!": "subjective",
        "Love it!": "too_short",
        "Sturdy and easy to clean, see www.example.com for more.": "contact",
        "Very " + "sturdy, " * 70 + "yes.": "too_long",
    }
    assert verdicts([" ".join(expected)]) == expected


def test_empty_and_repeated_reviews_are_dropped():
    text = "The handle is sturdy and easy to clean."
    reviews = [
        descgen.Review(review_id=n, product_id="p", text=t)
        for n, t in enumerate(["", text, " <br>", text.upper()])
    ]
    elsewhere = descgen.Review(review_id="9", product_id="q", text=text)
    assert [sentence.review_id for sentence in descgen.sentences([*reviews, elsewhere])] == ["1", "9"]


def test_only_the_published_method_discards_a_personal_fact():
    fact = "I love that it is lightweight, compact and easy to clean."
    assert verdicts([fact]) == {fact: None}
    assert verdicts([fact], method="published") == {fact: "personal"}


def test_another_encoder_than_the_classifiers_is_refused():
    with pytest.raises(descgen.ModelError, match="not the one"):
        Extractor(descgen.Settings(encoder=PUBLISHED.encoder))


def labelled(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def test_the_shipped_classifier_ranks_categories_that_it_never_saw(real_data, extractor):
    rows = [
        row for row in labelled(real_data / "sentences/en.jsonl") if row["source"] in {"devices", "earphones"}
    ]
    extracted = extractor.extract([row["text"] for row in rows])
    scores = [max(sentence.score for sentence in sentences) for sentences in extracted]
    assert roc_auc_score([row["label"] in USABLE_LABELS for row in rows], scores) > 0.85


def test_portuguese_is_not_taken_for_english(real_data, extractor):
    texts = [row["text"] for row in labelled(real_data / "sentences/pt.jsonl")[:500]]
    usable = [s for sentences in extractor.extract(texts) for s in sentences if s.reason is None]
    assert len(usable) <= len(texts) / 100
