"""Small real models, in process and behind a real OpenAI-compatible server."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import descgen
from descgen.models import folder_of
from descgen.write import int8
from descgen.write.brief import MAX_WORDS
from tests.conftest import EXAMPLE_PRODUCTS, EXAMPLE_REVIEWS, SMALL_WRITER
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
            assert_describes_the_kettle(
                writer="openai", llm_base_url=url, llm_model=model, llm_timeout_seconds=400
            )
        finally:
            server.kill()
