"""The fast ways of reading and checking give what the slow ones give."""

import os
import subprocess
import sys

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

import descgen
from descgen.extract.classify import Classifier, load_classifier, weights_for
from descgen.extract.review import ReviewText
from descgen.languages import detect, detect_within
from descgen.models import entail, hardware
from descgen.models.embed import PretrainedEncoder, load_encoder
from descgen.models.hub import folder_of
from descgen.models.int8 import matmul
from descgen.models.int8.graph import Graph
from descgen.models.skim import Skimmer
from descgen.models.tuned import TunedModel
from descgen.pipeline import assess
from tests.method.pools import KETTLE

SETTINGS = descgen.Settings()
TEXTS = {
    "en": [*KETTLE, "Broke after a week.", "Great price!", "Café  naïve ☕ [SEP] 1.7L", "", "so long " * 400],
    "pt": [
        "A alça é resistente e fácil de limpar.",
        "Quebrou na primeira semana.",
        "Ótimo!  Amei ☕",
        "bom " * 400,
    ],
}


@pytest.mark.parametrize("language", TEXTS)
def test_eight_bit_vectors_are_those_of_sentence_transformers(language):
    model, texts = SETTINGS.encoder_for(language), TEXTS[language]
    exact = SentenceTransformer(str(folder_of(model))).encode(texts, normalize_embeddings=True)
    assert (load_encoder(model).encode(texts) * exact).sum(axis=1).min() > 0.99


@pytest.mark.parametrize("language", TEXTS)
def test_eight_bit_verdicts_are_those_of_the_trained_model(language):
    trained = TunedModel.load(weights_for(language, SETTINGS), SETTINGS.encoder_for(language))
    exact, fast = (
        [(verdict.score, verdict.complaint) for verdict in classifier.classify(TEXTS[language])]
        for classifier in (Classifier(trained.logits), load_classifier(language, SETTINGS))
    )
    assert np.abs(np.subtract(exact, fast)).max() < 0.08


@pytest.mark.skipif(hardware.has_gpu(), reason="a GPU pads its batches")
def test_a_reviews_pool_does_not_depend_on_its_batch(extractor, facts):
    reviews = [ReviewText(text) for text in facts[:40]]
    for review, together in zip(reviews, extractor.extract(reviews), strict=True):
        [alone], [among_others] = extractor.extract([review])[0].pooled("r"), together.pooled("r")
        assert alone == among_others
        assert (alone.vector == among_others.vector).all()


def test_the_largest_products_do_not_overflow_on_this_processor():
    op, ones = Graph(), np.ones((8, 256), np.float32)
    session = op.session({"x": np.float32}, [matmul.times(op, matmul.rounded(op, "x"), ones)])
    assert np.allclose(session.run(None, {"x": ones})[0], 256)


@pytest.mark.parametrize("language", TEXTS)
def test_eight_bit_stances_are_those_of_the_trained_model(language):
    # The last premise is long enough for distances to share a bucket, and is cut short.
    premises = [*TEXTS[language][:3], " ".join(KETTLE), " ".join(KETTLE * 9)]
    pairs = [(premise, claim) for premise in premises for claim in (TEXTS[language][0], "It broke at once.")]
    trained = TunedModel.load(entail.weights_for(language), SETTINGS.entailment_model_for(language))
    exact = entail.Entailment(trained.logits).stances(pairs)
    assert np.abs(np.subtract(exact, entail.load_entailment(language, SETTINGS).stances(pairs))).max() < 0.08


def test_a_pair_is_read_once():
    read = []
    model = entail.Entailment(
        lambda pairs: read.extend(pairs) or [[len(premise), 0, 0] for premise, _ in pairs]
    )
    first, second = ("a", "bc"), ("ab", "c")
    [stance] = model.stances([first])
    other, *again = model.stances([second, first, first])
    assert again == [stance, stance] != [other, other]
    assert read == [first, second]


def test_a_model_that_pools_otherwise_runs_as_it_is(tmp_path):
    source = folder_of(SETTINGS.encoder)
    for entry in source.iterdir():
        if entry.name != "1_Pooling":
            (tmp_path / entry.name).symlink_to(entry)
    (tmp_path / "1_Pooling").mkdir()
    (tmp_path / "1_Pooling/config.json").write_text(
        '{"word_embedding_dimension": 384, "pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}'
    )
    exact = SentenceTransformer(str(tmp_path)).encode(KETTLE, normalize_embeddings=True)
    assert np.allclose(PretrainedEncoder(str(tmp_path)).encode(KETTLE), exact, atol=1e-5)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("This is the best one, and it works.", "en"),
        ("O produto é muito bom e chegou bem.", "pt"),
        ("Het product is goed en was snel in huis.", "nl"),
        ("God til at bruge i køkkenet, og billig for størrelsen.", "da"),
        ("Bon produit mais j'ai eu un souci avec la livraison.", "fr"),
        ("Me dejó el pelo muy lindo y suave.", "es"),
        ("Produto muito bom, very good, recomendo a todos os amigos", "pt"),
        ("Camisa do time muito boa, to feliz", "pt"),
        ("Barang bagus, good quality, pengiriman cepat sekali", "id"),
        ("Het is beter dan ik had verwacht.", "nl"),
        ("Muy lindo, el producto es bueno y lo recomiendo.", "es"),
        (
            "ハンドルは丈夫で、とても使いやすくて、毎日のように使っています。買ってよかったです very good",
            "ja",
        ),
    ],
)
def test_words_that_other_languages_share_tell_nothing(text, language):
    assert detect(text) == detect(text, "en") == language


def test_a_sentence_with_two_english_words_need_not_be_in_its_reviews_language():
    assert detect_within("Camisa do time muito boa, to feliz", "en") == "pt"


def test_past_the_vectors_kept_only_the_window_of_a_ready_product_is_encoded(facts, monkeypatch):
    monkeypatch.setattr("descgen.extract.collect._VECTORS_KEPT", 0)
    encoded, encode = [], Skimmer.encode
    monkeypatch.setattr(Skimmer, "encode", lambda self, texts: encoded.extend(texts) or encode(self, texts))
    reviews = [
        descgen.Review(
            review_id=f"{n:02}", product_id="ready" if n < 30 else "few", text=text, product_title="Kit"
        )
        for n, text in enumerate(facts[:35])
    ]
    results, ready = assess(reviews, [], "default", descgen.Settings(window=25))
    assert [result.candidates for result in results] == [30, 5]
    assert [sentence.vector.shape for reviewed in ready for sentence in reviewed.pool] == [(384,)] * 25
    assert sorted(encoded) == sorted(facts[5:30])


@pytest.mark.parametrize(("asked", "expected"), [("", 3), ("2", 2), ("4,2", 4), ("0", 3), ("many", 3)])
def test_threads_follow_the_variable_or_else_the_containers_limit(monkeypatch, asked, expected):
    monkeypatch.setenv("OMP_NUM_THREADS", asked)
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    assert hardware.threads.__wrapped__() == expected


def test_a_cpu_limit_reaches_torch():
    code = "import torch, descgen.models.hardware as h; h.limit_threads(); print(torch.get_num_threads())"
    limited = os.environ | {"LOKY_MAX_CPU_COUNT": "1", "OMP_NUM_THREADS": ""}  # joblib reads it as a cgroup's
    assert subprocess.check_output([sys.executable, "-c", code], env=limited, text=True) == "1\n"


def test_reading_checking_and_the_other_roles_need_torch_only_for_a_gpu():
    code = (
        "import sys, descgen, descgen_workers.cli, descgen_workers.runtime.process, descgen_workers.web.app;"
        "from descgen.models.entail import load_entailment;"
        "list(descgen.sentences([descgen.Review(review_id='r', product_id='p', text='The lid is sturdy.')]));"
        "load_entailment('en', descgen.Settings()).stances([('It is light.', 'It is heavy.')]);"
        "print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{hardware.has_gpu()}\n"
