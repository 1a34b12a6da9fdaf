"""Small real models, in process and behind a real OpenAI-compatible server."""

import re
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import descgen
from descgen.languages import ENGLISH
from descgen.models import folder_of
from descgen.stages import brief_for, write_draft
from descgen.style import Style
from descgen.write import int8, load_writer
from descgen.write.brief import MAX_WORDS
from descgen.write.local import LocalWriter
from tests.conftest import EXAMPLE_PRODUCTS, EXAMPLE_REVIEWS, SMALL_WRITER
from tests.method.pools import checker_of
from tests.servers import eventually, free_port


def assert_describes_the_kettle(**settings):
    reviews, products = descgen.read_reviews(EXAMPLE_REVIEWS), descgen.read_products(EXAMPLE_PRODUCTS)
    kettle, *_ = descgen.describe(reviews, products, settings=descgen.Settings(**settings))
    assert (kettle.status, kettle.reason) == ("suggested", None)
    assert {claim.verdict for claim in kettle.claims} == {"supported"}
    assert len(kettle.text.split()) <= MAX_WORDS
    assert any(claim.evidence for claim in kettle.claims)


def test_the_local_writer_describes_a_product():
    assert_describes_the_kettle(local_model=SMALL_WRITER)


def test_the_local_writer_ends_a_sentence_that_runs_on_and_writes_on():
    """This model seldom writes ", making", so the rule is moved to the first "and"."""
    writer, brief = LocalWriter(SMALL_WRITER), brief_for(checker_of(), Style(length="short"))
    grammar = replace(ENGLISH.grammar, runs_on=re.compile(r",? and\b"))
    whole, ended = map(writer.write, (brief, replace(brief, language=replace(ENGLISH, grammar=grammar))))
    head = f"{whole[: grammar.runs_on.search(whole).start()]}."
    assert ended.startswith(head)
    assert len(ended.split()) > len(head.split()) + 3
    assert not grammar.runs_on.search(ended)


@pytest.mark.parametrize("bfloat16_units", [False, True])
def test_eight_bit_weights_predict_what_the_full_model_does(monkeypatch, bfloat16_units):
    monkeypatch.setattr(int8, "has_bfloat16_units", lambda: bfloat16_units)
    folder = folder_of(SMALL_WRITER)
    tokens = AutoTokenizer.from_pretrained(folder)(
        EXAMPLE_REVIEWS.read_text()[:200], return_tensors="pt"
    ).input_ids
    full = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    small = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16)
    int8.quantize(small, folder)

    assert not any(type(layer) is torch.nn.Linear for layer in small.modules())
    with torch.inference_mode():
        for prompt in (tokens, tokens[:, :8]):  # the path for prompts, and the one for single tokens
            expected, actual = (model(prompt).logits[0].float().log_softmax(-1) for model in (full, small))
            assert torch.nn.functional.kl_div(actual, expected, log_target=True, reduction="batchmean") < 0.05


def test_a_model_that_cannot_be_loaded_is_reported(tmp_path):
    with pytest.raises(descgen.ModelError, match=str(tmp_path)):
        assert_describes_the_kettle(local_model=str(tmp_path))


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
            )
            checker = checker_of()
            brief = brief_for(checker, Style(length="short"))
            draft = write_draft(brief, load_writer(settings), checker, settings)
            assert {claim.verdict for claim in draft.claims} == {"supported"}
            assert len(draft.text.split()) <= brief.max_words
            assert draft.claims[0].evidence
        finally:
            server.kill()
