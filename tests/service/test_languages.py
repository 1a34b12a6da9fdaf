"""Portuguese goes through, and other languages are counted."""

import pytest

from descgen.errors import ModelError
from descgen_workers.runtime.process import loops_for
from tests.service.conftest import only_embedded

PORTUGUESE = [
    "A bateria dura o dia todo e carrega rápido.",
    "O fone é leve e confortável de usar.",
    "O som é limpo e tem graves fortes.",
]
GERMAN = "Der Griff ist stabil und lässt sich sehr leicht reinigen."


def test_a_portuguese_product_gets_a_portuguese_description(make_platform):
    platform = make_platform(threshold=3)
    suggestion = platform.suggestion_for(PORTUGUESE, title="Fone de ouvido", language="pt-BR")
    heading, *told = (claim["text"] for claim in suggestion["claims"])
    assert (heading, set(told) <= set(PORTUGUESE), bool(told)) == ("Fone de ouvido.", True, True)
    platform.approve()
    [created], [update] = map(platform.events, ("suggestion.created", "description.updated"))
    assert (created["language"], update["language"]) == ("pt", "pt")


def test_reviews_are_counted_by_language_and_unsupported_ones_are_no_candidates(platform, facts):
    platform.send_reviews([*facts[:2], PORTUGUESE[0], GERMAN, "5/5"], language="en")
    platform.send_reviews(facts[:1], product_id="variant", language="en")
    platform.send_reviews(["Zorp blik."], first=9, product_id="variant", language="x" * 500)
    platform.settle()
    pooled = sorted((row.text, row.kind, bool(row.vector)) for row in platform.rows("sentences"))
    assert pooled == sorted(
        [(text, "candidate", True) for text in (*facts[:2], facts[0], PORTUGUESE[0])]
        + [(text, "context", False) for text in (GERMAN, "Zorp blik.")]
    )
    assert platform.status()["review_languages"] == {"en": 2, "pt": 1, "de": 1}
    assert (platform.overview()["review_languages"]["en"], platform.overview()["reviews_unsupported"]) == (
        2,
        2,
    )
    assert [platform.metric("descgen_reviews_total", language=code) for code in ("pt", "unsupported")] == [
        1,
        2,
    ]

    platform.send("review.deleted", review_id="r3")
    platform.send("review.updated", review_id="r9", text=facts[2])
    platform.settle()
    assert platform.overview()["review_languages"] == {"en": 3, "pt": 1}


@only_embedded
def test_a_product_in_an_unsupported_language_waits(platform, facts):
    assert platform.suggestion_for(facts[:20], language="de") is None
    assert "not supported" in platform.status()["waiting_for"]


@only_embedded
def test_the_pool_role_loads_portuguese_models_at_need_and_waits_out_a_failure(platform, facts, tmp_path):
    service = platform.another_worker(multilingual_encoder=str(tmp_path))
    platform.pool, *_ = loops_for(service, "pool")
    with pytest.raises(ModelError):  # a writer needs that model for every language
        loops_for(service, "writer")
    platform.add_reviews(facts[:1], first=0)
    platform.send_reviews(PORTUGUESE, first=1)
    with pytest.raises(ModelError):
        platform.pool.step()
    assert (platform.dead_letters(), platform.overview()["events_waiting"]) == ([], 3)
