"""The skimmer stands in for the English encoder and classifier when reviews arrive."""

import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import descgen
from descgen.errors import ModelError
from descgen.extract import classify
from descgen.extract.classify import load_classifier, load_skimming_classifier
from descgen.extract.extractor import extractor_id
from descgen.extract.review import ReviewText
from descgen.languages import ENGLISH, detect
from descgen.models.embed import load_encoder
from descgen.models.hub import SKIMMER, WEIGHTS, folder_of
from descgen.models.skim import Skimmer, load_skimmer
from descgen.text.split import split
from tests.method.pools import KETTLE

SETTINGS = descgen.Settings()


@pytest.fixture(scope="module")
def sentences():
    """Of the demo's first reviews, which neither model was trained on. The later ones reword them."""
    reviews = list(descgen.read_reviews(WEIGHTS.parent.parent / "examples/reviews.jsonl"))[:31]
    return sorted({s for r in reviews if detect(r.text) == "en" for s in split(r.text, ENGLISH)})


def scores_of(classifier, sentences):
    return np.array([verdict.score for verdict in classifier.classify(sentences)])


def test_its_cosines_are_near_the_encoders_and_no_higher(sentences):
    own, taught = (model(SETTINGS.encoder).encode(sentences) for model in (load_skimmer, load_encoder))
    apart = ~np.eye(len(sentences), dtype=bool)
    own, taught = (own @ own.T)[apart], (taught @ taught.T)[apart]
    assert np.corrcoef(own, taught)[0, 1] > 0.8
    assert abs(np.quantile(own, 0.99) - np.quantile(taught, 0.99)) < 0.06


def test_the_classifier_would_seldom_judge_otherwise(sentences):
    skimmed = scores_of(load_skimming_classifier("en", SETTINGS), sentences)
    full = scores_of(load_classifier("en", SETTINGS), sentences)
    assert ((skimmed >= classify.USABLE_SCORE) == (full >= classify.USABLE_SCORE)).mean() > 0.88


def test_a_platforms_own_classifier_reads_every_sentence(sentences, tmp_path):
    shutil.copy(WEIGHTS / "classifier-en.safetensors", tmp_path)
    own = descgen.Settings(classifier=tmp_path)
    assert extractor_id(own) != extractor_id(SETTINGS)
    assert load_skimming_classifier("en", own).classify(sentences) == load_classifier("en", own).classify(
        sentences
    )


def test_one_pass_gives_the_verdict_and_the_vector(extractor, monkeypatch):
    expected = load_skimmer(SETTINGS.encoder).encode(KETTLE[:1])[0]
    extractor.extract([ReviewText("The lid broke."), ReviewText(KETTLE[0])])  # encodes the reports of harm
    monkeypatch.delattr(Skimmer, "encode")
    [pooled] = extractor.extract([ReviewText(KETTLE[0])])[0].pooled("r")
    assert (pooled.vector == expected).all()


@pytest.mark.parametrize("texts", [[], [""], ["☕ [SEP] [PAD]", "\x00"], ["so long " * 4000]])
def test_any_text_gets_a_vector_of_length_one(texts):
    vectors = load_skimmer(SETTINGS.encoder).encode(texts)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1] * len(texts), abs=1e-5)


def test_a_base_with_other_word_vectors_is_refused(tmp_path):
    source, name = folder_of(SETTINGS.encoder), "embeddings.word_embeddings.weight"
    shutil.copy(source / "tokenizer.json", tmp_path)
    save_file(
        {name: np.roll(load_file(source / "model.safetensors")[name], 1, 0)}, tmp_path / "model.safetensors"
    )
    with pytest.raises(ModelError, match="is not the model that skimmer-en"):
        Skimmer(str(tmp_path))


def test_a_damaged_file_is_named(tmp_path):
    (cut := tmp_path / "cut.safetensors").write_bytes(SKIMMER.read_bytes()[:5000])
    with pytest.raises(ModelError, match=r"cut\.safetensors is not a file of descgen's weights"):
        Skimmer(SETTINGS.encoder, cut)
