import email.utils
import time

import pytest

import descgen
from descgen.errors import BadDraftError, WriterAccessError, WriterUnavailableError
from descgen.write import load_writer
from descgen.write.prompt import Prompt, user
from tests.endpoint import GOOD_TEXT, completion, failure
from tests.servers import free_port

PROMPT = Prompt((user("Describe the kettle."),))


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    asked = []
    monkeypatch.setattr("tenacity.nap.time", type("Clock", (), {"sleep": asked.append}))
    return asked


def writer_for(endpoint, *replies, **settings):
    endpoint.replies = list(replies)
    return load_writer(descgen.Settings(**endpoint.settings | settings))


@pytest.mark.parametrize(
    "trouble", [failure(429), failure(500), failure(503), (502, b"<html>Bad gateway</html>", {}), None]
)
def test_a_busy_or_broken_endpoint_is_asked_again(endpoint, trouble):
    assert writer_for(endpoint, trouble, trouble, completion()).write(PROMPT) == GOOD_TEXT
    assert len(endpoint.requests) == 3


def test_a_time_out_is_retried_until_the_attempts_are_spent(endpoint, pauses):
    with pytest.raises(WriterUnavailableError, match="timed out"):
        writer_for(endpoint, endpoint.hang, llm_timeout_seconds=0.1, llm_attempts=3).write(PROMPT)
    assert len(pauses) == 2


def test_an_endpoint_that_is_down_is_reported_as_unavailable(endpoint):
    with pytest.raises(WriterUnavailableError, match="cannot connect"):
        writer_for(endpoint, llm_base_url=f"http://127.0.0.1:{free_port()}/v1").write(PROMPT)


def test_retry_after_is_honoured_in_seconds_and_as_a_date(endpoint, pauses):
    date = email.utils.formatdate(time.time() + 50, usegmt=True)
    writer_for(endpoint, failure(429, retry_after=7), failure(503, retry_after=date), completion()).write(
        PROMPT
    )
    assert pauses == [7, pytest.approx(40, abs=10)]


def test_a_long_retry_after_is_passed_on_instead_of_slept(endpoint, pauses):
    with pytest.raises(WriterUnavailableError) as raised:
        writer_for(endpoint, failure(429, retry_after=600)).write(PROMPT)
    assert (raised.value.retry_after, pauses) == (600, [])


@pytest.mark.parametrize(
    "reply",
    [
        failure(401, "invalid_api_key"),
        failure(403),
        failure(200, 401),
        failure(400, "model_not_found"),
        (400, [{"error": {"message": "API key not valid."}}], {}),
        failure(429, "insufficient_quota"),
        failure(200, "insufficient_quota"),
    ],
)
def test_a_bad_key_or_spent_quota_is_never_retried(endpoint, reply):
    with pytest.raises(WriterAccessError) as raised:
        writer_for(endpoint, reply).write(PROMPT)
    assert len(endpoint.requests) == 1
    assert "secret prompt" not in str(raised.value)


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (completion(None, refusal="I cannot help."), BadDraftError),
        (completion(finish_reason="content_filter"), BadDraftError),
        (failure(400, "content_filter"), BadDraftError),
        (completion("The kettle heats fast. Its handle", finish_reason="length"), BadDraftError),
        (failure(200, "server_error"), WriterUnavailableError),
        ((200, completion()[1] | {"error": "upstream failed"}, {}), WriterUnavailableError),
        (
            (200, {"choices": [{"message": {"content": GOOD_TEXT}, "error": {"code": 502}}]}, {}),
            WriterUnavailableError,
        ),
        ((200, {"choices": []}, {}), WriterUnavailableError),
        ((200, {}, {}), WriterUnavailableError),
        ((200, b"<html>Please sign in.</html>", {"Content-Type": "text/html"}), WriterUnavailableError),
    ],
)
def test_these_answers_give_no_text(endpoint, reply, error):
    with pytest.raises(error):
        writer_for(endpoint, reply).write(PROMPT)


def test_reasoning_in_fields_or_parts_of_its_own_is_left_out(endpoint):
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": GOOD_TEXT}]
    writer = writer_for(endpoint, completion(parts), completion(None, reasoning_content="It heats fast."))
    assert [writer.write(PROMPT), writer.write(PROMPT)] == [GOOD_TEXT, ""]


@pytest.mark.parametrize(
    ("known", "unknown"), [("max_tokens", "max_completion_tokens"), ("max_completion_tokens", "max_tokens")]
)
@pytest.mark.parametrize("status", [400, 422])
def test_either_name_of_the_token_limit_works_and_is_remembered(endpoint, known, unknown, status):
    writer = writer_for(endpoint, lambda request: failure(status) if unknown in request else completion())
    assert writer.write(PROMPT) == GOOD_TEXT
    endpoint.requests.clear()
    assert writer.write(PROMPT) == GOOD_TEXT
    assert [request[known] for request in endpoint.requests] == [2048]


def test_openai_variables_in_the_environment_are_not_used(endpoint, monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{name}", "of-another-program")
    monkeypatch.setenv(
        "OPENAI_CUSTOM_HEADERS", "X-Key: of-another-program\nauthorization: of-another-program"
    )
    assert descgen.Settings().writer == "local"
    writer_for(endpoint, completion()).write(PROMPT)
    writer_for(endpoint, completion(), llm_api_key="ours").write(PROMPT)
    assert "of-another-program" not in str(endpoint.headers)
    assert endpoint.headers[1]["authorization"] == "Bearer ours"


@pytest.mark.parametrize(
    ("settings", "missing"), [({}, "DESCGEN_LLM_MODEL"), ({"llm_model": "m"}, "DESCGEN_LLM_BASE_URL")]
)
def test_a_missing_setting_is_named(settings, missing):
    with pytest.raises(descgen.InputError, match=missing):
        load_writer(descgen.Settings(writer="openai", **settings))
