"""A draft is checked before it becomes a suggestion."""

import pytest

from descgen.stages import TOO_FEW_FACTS
from descgen_workers.cli.layout import suggestion_text
from tests.endpoint import completion
from tests.service.conftest import only_embedded
from tests.service.shoes import BREATHES, DISSENT, FITS, GRIPS, PRAISE, dispute, suggest

LEATHER = "The lining is made of leather."


def test_a_contested_claim_is_withheld_with_both_sides_and_erasure_reaches_them(scripted):
    platform = scripted(f"{GRIPS} {FITS}")
    dispute(platform)
    first = suggest(platform)

    [created] = platform.events("suggestion.created")
    assert (created["text"], created["claims"][0]["verdict"]) == (GRIPS, "supported")
    [withheld] = created["withheld"]
    assert (withheld["text"], withheld["verdict"]) == (FITS, "contested")
    assert withheld["disagree"] >= 3 > withheld["agree"] > 0
    assert {quote["text"] for quote in withheld["evidence"]} <= set(PRAISE)
    assert DISSENT[0] in {quote["text"] for quote in withheld["against"]}
    shown = suggestion_text(first)
    assert "Withheld (contested" in shown
    assert (
        f'against, review {withheld["against"][0]["review_id"]}: "{withheld["against"][0]["text"]}"' in shown
    )

    platform.send("review.deleted", review_id="r10")
    platform.settle()
    assert platform.tables_holding("quokka") == set()
    assert platform.pending()["text"] == GRIPS


def test_a_draft_is_dropped_if_a_review_that_it_only_quotes_is_erased_meanwhile(scripted, endpoint):
    def erase_while_writing(_):
        platform.send("review.deleted", review_id="r10")
        platform.consume()
        return completion(f"{FITS} {GRIPS}")

    platform = scripted(erase_while_writing, f"{FITS} {GRIPS}")
    dispute(platform)
    assert suggest(platform)
    assert (len(endpoint.requests), platform.tables_holding("quokka")) == (2, set())


@only_embedded
def test_the_sellers_own_text_is_evidence_and_descgens_is_not(scripted):
    platform = scripted(f"{GRIPS} {LEATHER}", f"{BREATHES} {LEATHER}")
    first = suggest(platform, description="The lining is genuine leather.")
    assert first["claims"][1]["product_data"] == ["The lining is genuine leather."]
    platform.approve()

    platform.send("product.upserted", product_id="p1", description=f"Made in Spain.\n\n{first['text']}")
    platform.settle()
    assert platform.pending()["text"] == BREATHES
    assert [(c["text"], c["reason"]) for c in platform.pending()["withheld"]] == [(LEATHER, "material")]


def test_a_draft_with_nothing_left_costs_one_call_until_something_changes(scripted, endpoint):
    platform = scripted("The sole is made of rubber.")
    assert suggest(platform) is None
    for _ in range(3):
        platform.advance(days=2)
        platform.settle()
    assert (len(endpoint.requests), platform.status()["waiting_for"]) == (1, TOO_FEW_FACTS)

    platform.send("product.upserted", product_id="p1", attributes={"sole material": "rubber"})
    platform.settle()
    assert (platform.pending()["cause"], platform.status()["waiting_for"]) == ("first", None)


@only_embedded
def test_a_pool_with_nothing_to_select_costs_no_call_and_leaves_no_job(scripted, endpoint, facts):
    platform = scripted(GRIPS, banned_words=["sturdy"])
    assert platform.suggestion_for(facts[:3]) is None
    assert (endpoint.requests, platform.rows("jobs")) == ([], [])


@only_embedded
@pytest.mark.parametrize("change", [{"attributes": {"colour": "red"}}, {"description": "Made in Spain."}])
def test_a_draft_is_dropped_if_the_product_data_changed_meanwhile(scripted, change):
    def change_while_writing(_):
        platform.send("product.upserted", product_id="p1", **change)
        platform.consume()
        return completion(FITS)

    platform = scripted(change_while_writing, GRIPS)
    suggest(platform)
    assert [suggestion["text"] for suggestion in platform.suggestions()] == [GRIPS]
