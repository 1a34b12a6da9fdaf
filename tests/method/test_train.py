import csv
import json

import pytest

import descgen
from descgen.extract.classify import OBJECTIONS, USABLE_LABELS, load_classifier, weights_for
from descgen.extract.extractor import extractor_id
from descgen.train.classifier import by_language, train_classifier
from descgen.train.labels import LabelledSentence, read_labels


def test_a_platform_can_move_the_line_and_polarity_survives(tmp_path, facts):
    """This one wants no sentence that calls anything easy."""
    unwanted = [fact for fact in facts if "easy" in fact]
    labelled = [LabelledSentence(f, ("other",) if f in unwanted else ("fact",)) for f in facts]
    trained = train_classifier("en", labelled, tmp_path, descgen.Settings(), lambda *_: None, epochs=8)
    assert trained.new.auc > 0.95 > trained.shipped.auc

    own = descgen.Settings(classifier=tmp_path)
    unseen = [
        "The drawer is deep and easy to open.",
        "The pillow is soft and comfortable.",
        "It broke in a week.",
    ]
    easy, soft, broke = load_classifier("en", own).classify(unseen)
    assert easy.score < 0.5 < soft.score
    assert broke.complaint > 0.5 > soft.complaint
    assert weights_for("pt", own) == weights_for("pt", descgen.Settings())
    assert extractor_id(own) != extractor_id(descgen.Settings())


def test_too_few_labels_are_refused(tmp_path, facts):
    with pytest.raises(descgen.InputError, match="120 usable and 0 not"):
        train_classifier(
            "en", [LabelledSentence(f, ("fact",)) for f in facts], tmp_path, descgen.Settings(), print
        )


def test_a_folder_without_sound_weights_is_refused(tmp_path):
    with pytest.raises(descgen.ModelError, match="holds no classifier"):
        load_classifier("en", descgen.Settings(classifier=tmp_path))
    (tmp_path / "classifier-en.safetensors").write_text("junk")
    with pytest.raises(descgen.ModelError, match="not a file of"):
        load_classifier("en", descgen.Settings(classifier=tmp_path))


def test_the_novgorodov_columns_are_read(tmp_path):
    with (path := tmp_path / "clean_data_multi_new_fashion.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                ("", "Review", "review_tag", "failure_reason"),
                (0, "Soft, warm lining", "1.0", ""),
                (1, "It tore", 0, "Purely negative sentence "),
                (2, "As in the photo", 0, "refers to the description"),
                (3, "Gud shu", 0, "Poor language (spelling mistakes)"),
            ]
        )
    assert [s.labels for s in read_labels(path)] == [USABLE_LABELS, ("negative",), ("listing",), OBJECTIONS]


def test_bad_labels_are_named_and_languages_told_apart(tmp_path):
    rows = [
        {"text": "The lid locks with one hand.", "label": "Quotable"},
        {"text": "A tampa quebrou no primeiro dia.", "usable": False},
        {"text": "Fine.", "label": "maybe"},
        {"text": "Fine.", "label": -1},
    ]
    (path := tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
    errors = []
    groups = by_language(list(read_labels(path, errors.append)))
    assert {code: [s.usable for s in group] for code, group in groups.items()} == {
        "en": [True],
        "pt": [False],
    }
    assert [str(error).split(": ")[:2] for error in errors] == [
        [f"{path}, line {n}", "label"] for n in (3, 4)
    ]
