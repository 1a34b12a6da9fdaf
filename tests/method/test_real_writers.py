"""Small real models, in process and behind a real OpenAI-compatible server."""

import re
import socket
import subprocess
import sys
from copy import copy
from pathlib import Path
from unittest.mock import Mock

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, SmolLM3Config

import descgen
from descgen.check.claims import Claim
from descgen.languages import ENGLISH, PORTUGUESE
from descgen.models.hub import folder_of
from descgen.models.int8.checkpoint import Checkpoint
from descgen.models.int8.llama import Llama
from descgen.models.phraser import load_phraser
from descgen.points.naming import Name
from descgen.stages import write_draft
from descgen.style import Style
from descgen.text.split import stems_of, words_of
from descgen.write import load_writer, torch_weights
from descgen.write.brief import Brief
from descgen.write.form import sentences_of
from descgen.write.lookup import LookupGenerator
from tests.conftest import EXAMPLE_PRODUCTS, EXAMPLE_REVIEWS, SMALL_WRITER
from tests.method.pools import SECONDED, brief_of, checker_of
from tests.servers import eventually, free_port


def described_kettle(**settings):
    reviews, products = descgen.read_reviews(EXAMPLE_REVIEWS), descgen.read_products(EXAMPLE_PRODUCTS)
    kettle, *_ = descgen.describe(reviews, products, settings=descgen.Settings(**settings))
    return kettle


def kettle_brief(**changes):
    facts = ["It is quiet.", "It heats water fast.", "The handle stays cool.", "It holds 1.7 litres."]
    name = Name("kettle", "steel kettle", "Fernhill Steel Kettle")
    return Brief(name, [Claim(text, "supported") for text in facts], **changes)


@pytest.fixture(scope="module")
def default_writer():
    return load_writer(descgen.Settings())


def test_the_default_text_keeps_the_floor():
    """Named, full, in few sentences, and with nothing disputed."""
    kettle = described_kettle()
    assert (kettle.status, kettle.reason) == ("suggested", None)
    assert {claim.verdict for claim in kettle.claims} == {"supported"}
    assert 35 <= len(kettle.text.split()) <= Style().max_words
    assert re.match(r"This [\w ,.-]*kettle", kettle.text)
    told = {statement for claim in kettle.claims for statement in claim.statements}
    assert len(told) >= 8
    assert 2 * len(kettle.claims) <= len(told)
    assert "lid" not in words_of(kettle.text)


def test_the_composer_tells_each_fact_and_adds_none(default_writer):
    text = default_writer.write((brief := kettle_brief()).prompt())
    allowed = " ".join([brief.prompt().plain, *ENGLISH.prompts.joining_words])
    assert set(stems_of(text, ENGLISH)) <= set(stems_of(allowed, ENGLISH))
    assert [text.count(words) for words in ("quiet", "fast", "cool", "1.7 litres")] == [1, 1, 1, 1]
    assert len(sentences_of(text, ENGLISH)) < len(brief.facts)


def test_the_composer_keeps_what_has_passed_and_never_repeats_what_failed(default_writer):
    brief = kettle_brief()
    first = sentences_of(default_writer.write(brief.prompt()), ENGLISH)[0]
    again = default_writer.write(brief.prompt([[Claim(first, "unsupported", reason="no_evidence")]]))
    assert (again.startswith("This "), first in again) == (True, False)
    attempt = [
        Claim("This kettle is quiet.", "supported"),
        Claim("It sings.", "unsupported", reason="no_evidence"),
    ]
    revised = default_writer.write(brief.prompt([attempt]))
    assert (revised.startswith(attempt[0].text), "1.7" in revised, "sings" in revised) == (True, True, False)


def test_the_composer_writes_portuguese(default_writer):
    facts = ["É leve.", "As alças são acolchoadas.", "Tem bolso para notebook.", "É fácil de limpar."]
    brief = Brief(Name("mochila", "mochila"), [Claim(text, "supported") for text in facts], PORTUGUESE)
    text = default_writer.write(brief.prompt())
    assert text.startswith("Esta mochila")
    assert {"leve", "acolchoadas", "notebook", "limpar"} <= set(words_of(text))


@pytest.mark.parametrize(
    "wish", [{"style": Style(tone="formal")}, {"style": Style(voice=["Hi!"])}, {"rejection": "Too dry."}]
)
def test_only_a_wish_for_another_manner_loads_the_chat_model(default_writer, monkeypatch, wish):
    chat_model = Mock(**{"return_value.write.return_value": "In that manner."})
    monkeypatch.setattr("descgen.write.chat_model.ChatModel", chat_model)
    writer = copy(default_writer)
    assert (writer.write(kettle_brief().prompt()).startswith("This "), chat_model.called) == (True, False)
    assert writer.write(kettle_brief(**wish).prompt()) == "In that manner."
    assert chat_model.call_args.args[0] == descgen.Settings().chat_model


@pytest.mark.parametrize("has_graph", [True, False])
def test_a_chat_model_that_is_set_writes_every_text(monkeypatch, has_graph):
    monkeypatch.setattr(Llama, "fits", lambda _: has_graph)
    monkeypatch.setattr("descgen.write.local.Composer", None)
    writer = load_writer(descgen.Settings(local_model=SMALL_WRITER))
    assert {"kettle", "quiet"} <= set(
        words_of(writer.write(kettle_brief(style=Style(length="short")).prompt()))
    )


def divergence(actual, expected):
    actual, expected = (torch.as_tensor(logits).float().log_softmax(-1) for logits in (actual, expected))
    return torch.nn.functional.kl_div(actual, expected, log_target=True, reduction="batchmean")


def tiny_smollm3(folder):
    """The default chat model is too large for a test. This one also has a layer without positions."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 128, "intermediate_size": 192, "num_hidden_layers": 4, "num_attention_heads": 4}
    config = SmolLM3Config(**sizes, num_key_value_heads=2, initializer_range=0.12, tie_word_embeddings=False)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return folder


@pytest.mark.parametrize("model", ["llama", "smollm3"])
def test_the_eight_bit_graph_predicts_what_the_full_model_does(tmp_path, model):
    folder = folder_of(SMALL_WRITER) if model == "llama" else tiny_smollm3(tmp_path)
    tokens = AutoTokenizer.from_pretrained(folder_of(SMALL_WRITER))(EXAMPLE_REVIEWS.read_text()).input_ids[
        :340
    ]
    with torch.inference_mode():
        full = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
        expected = full(torch.tensor([tokens])).logits[0]
    weights = Checkpoint(folder)
    assert Llama.fits(weights.config)
    decoder = Llama(weights)
    assert divergence(decoder.read(tokens[:10], 0, 10), expected[:10]) < 0.05
    decoder.read(tokens[:5], 10, 1)  # a wrong guess, which is written over
    assert divergence(decoder.read(tokens[10:-1], 10, 30), expected[-31:-1]) < 0.05
    assert divergence(decoder.read(tokens[-1:], len(tokens) - 1, 1), expected[-1:]) < 0.05


def test_a_batch_gives_each_prompt_the_reply_that_it_gets_alone():
    phraser = load_phraser(descgen.Settings().phrasing_model)
    questions = [
        ["lamp", "cable length: 2 m"],
        ["lamp", "ean: 40063"],
        ["tent", "includes: pegs, poles and a bag"],
    ]
    together = phraser.answers("attributes", "en", questions)
    phraser._answers.clear()
    assert together == [phraser.answers("attributes", "en", [question])[0] for question in questions]
    assert ["2" in together[0].fields[0], together[1].fields, "pegs" in together[2].fields[0]] == [
        True,
        [],
        True,
    ]


@pytest.mark.parametrize("model", [None, SMALL_WRITER])
def test_a_text_depends_on_its_variation_but_not_on_earlier_texts(default_writer, model):
    writer = load_writer(descgen.Settings(local_model=model)) if model else default_writer
    checker = checker_of(SECONDED)
    prompts = [brief_of(checker, number, length="short").prompt() for number in (0, 1)]
    best, another = map(writer.write, prompts)
    assert best != another
    assert writer.write(prompts[1]) == another


def test_guesses_save_passes_and_decide_nothing_but_a_near_tie():
    folder = folder_of(SMALL_WRITER)
    notes = "The lid opens with one push. The spout pours well. The handle stays cool. The lid is tight."
    chat = [{"role": "user", "content": f"Say this again, last sentence first, then explain it: {notes}"}]
    prompt = AutoTokenizer.from_pretrained(folder).apply_chat_template(chat, add_generation_prompt=True)
    decoder = Mock(wraps=Llama(Checkpoint(folder)))
    new = LookupGenerator(decoder, ends=[]).reply(prompt.input_ids, prompt.input_ids[:5], 50, 0)
    assert decoder.read.call_count < len(new) == 50
    logits = decoder.read(prompt.input_ids + new[:-1], 0, len(new))
    assert (logits.max(axis=1) - logits[range(len(new)), new]).max() < 1


@pytest.mark.parametrize("bfloat16_units", [False, True])
def test_eight_bit_weights_predict_what_the_full_model_does(monkeypatch, bfloat16_units):
    monkeypatch.setattr(torch_weights, "has_bfloat16_units", lambda: bfloat16_units)
    folder = folder_of(SMALL_WRITER)
    tokens = AutoTokenizer.from_pretrained(folder)(
        EXAMPLE_REVIEWS.read_text()[:200], return_tensors="pt"
    ).input_ids
    full = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    small = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16)
    torch_weights.quantize(small, folder)

    assert not any(type(layer) is torch.nn.Linear for layer in small.modules())
    with torch.inference_mode():
        for prompt in (tokens, tokens[:, :8]):  # the path for prompts, and the one for single tokens
            assert divergence(small(prompt).logits[0], full(prompt).logits[0]) < 0.05


@pytest.mark.parametrize("damaged", ["tokenizer.json", "model.safetensors"])
def test_a_model_that_is_cut_short_is_reported(tmp_path, damaged):
    for entry in folder_of(descgen.Settings().encoder).iterdir():
        if entry.name == damaged:
            (tmp_path / entry.name).write_bytes(entry.read_bytes()[:50_000])
        else:
            (tmp_path / entry.name).symlink_to(entry)
    with pytest.raises(descgen.ModelError, match=str(tmp_path)):
        described_kettle(encoder=str(tmp_path))


def test_a_model_that_cannot_be_loaded_is_reported(tmp_path):
    with pytest.raises(descgen.ModelError, match=str(tmp_path)):
        described_kettle(local_model=str(tmp_path))


def test_the_openai_writer_works_with_transformers_serve():
    port, model = free_port(), str(folder_of(SMALL_WRITER))
    command = [Path(sys.executable).with_name("transformers"), "serve", model, "--dtype", "float32"]

    def listening():
        assert server.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(
        [*command, "--host", "127.0.0.1", "--port", str(port), "--default-seed", "0"]
    ) as server:
        try:
            eventually(listening)
            url = f"http://127.0.0.1:{port}/v1"
            # With a long brief, so small a model may ramble until it is cut off.
            settings = descgen.Settings(
                writer="openai",
                llm_base_url=url,
                llm_model=model,
                llm_timeout_seconds=400,
                llm_max_tokens=300,
                revisions=0,
                least_facts=1,
            )
            checker = checker_of(SECONDED)
            brief = brief_of(checker, length="short")
            draft = write_draft(brief, load_writer(settings), checker, settings)
            assert {claim.verdict for claim in draft.claims} == {"supported"}
            assert len(draft.text.split()) <= brief.style.max_words
            assert draft.claims[-1].evidence
        finally:
            server.kill()
