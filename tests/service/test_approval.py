"""Nothing goes live without the seller."""

import hashlib
import json

import pytest

from descgen_schemas import Topic

OWN = "Size chart: S, M, L."


@pytest.fixture
def suggestion(platform, facts):
    return platform.suggestion_for(facts[:20], description=OWN)


def approve(platform, **more):
    platform.decide("suggestion.approved", suggestion_id=platform.pending()["suggestion_id"], **more)
    return platform.events("description.updated")[-1]


def ask_again(platform):
    platform.decide("suggestion.requested", product_id="p1")


def report_description(platform, description):
    platform.send("product.upserted", product_id="p1", description=description)
    platform.settle()


def test_an_approval_adds_the_text_to_the_sellers_own(platform, suggestion):
    assert platform.events("description.updated") == []
    assert approve(platform) == {
        "shop": None,
        "product_id": "p1",
        "seller_id": "s1",
        "revision": 1,
        "text": suggestion["text"],
        "placement": "append",
        "description": f"{OWN}\n\n{suggestion['text']}",
        "description_format": "text",
        "base_sha256": hashlib.sha256(OWN.encode()).hexdigest(),
        "cause": "approved",
        "suggestion_id": suggestion["suggestion_id"],
        "actor": "user-7",
        "language": "en",
        "digital_source_type": "default",
    }
    [decided] = platform.events("suggestion.decided")
    assert (decided["decision"], decided["edited"], decided["revision"]) == ("approved", False, 1)


def test_text_from_a_language_model_is_marked_as_such(make_platform, endpoint, facts):
    platform = make_platform(**endpoint.settings)
    platform.suggestion_for(facts[:20])
    assert approve(platform)["digital_source_type"] == "trained_algorithmic_media"


def test_the_next_approval_replaces_the_block_and_keeps_what_the_seller_changed(platform, suggestion):
    approve(platform)
    in_the_shop = f"<p>Size chart: S to XL.</p>\n<p>{suggestion['text']}</p>\n<p>Keep away from fire.</p>"
    report_description(platform, in_the_shop)
    ask_again(platform)

    update = approve(platform, text="Fits <small> hands & large.")
    own = "<p>Size chart: S to XL.</p>\n\n<p>Keep away from fire.</p>"
    assert update["description"] == f"{own}\n\n<p>Fits &lt;small&gt; hands &amp; large.</p>"
    assert update["base_sha256"] == hashlib.sha256(in_the_shop.encode()).hexdigest()
    assert (update["revision"], update["description_format"]) == (2, "html")
    assert platform.events("suggestion.decided")[-1]["edited"]


def test_the_sellers_text_survives_a_replace_and_its_echo(platform, suggestion):
    assert approve(platform, placement="replace")["description"] == suggestion["text"]
    report_description(platform, suggestion["text"])
    platform.decide("description.reverted", product_id="p1", revision=0)
    platform.decide("description.reverted", product_id="p1", revision=1)

    updates = [(u["revision"], u["cause"], u["description"]) for u in platform.events("description.updated")]
    assert updates[1:] == [(2, "reverted", OWN), (3, "reverted", suggestion["text"])]


def test_a_rejection_updates_nothing(platform, suggestion):
    platform.decide("suggestion.rejected", suggestion_id=suggestion["suggestion_id"], reason="Too dry")
    assert [event["decision"] for event in platform.events("suggestion.decided")] == ["rejected"]
    assert platform.events("description.updated") == []


def test_any_other_decision_is_refused_with_its_reason(platform, suggestion):
    old = suggestion["suggestion_id"]
    ask_again(platform)
    new = platform.pending()["suggestion_id"]
    platform.send("product.upserted", product_id="p2", seller_id="s1")
    refused = [
        ("not_owner", "suggestion.approved", {"suggestion_id": new, "seller_id": "s2"}),
        ("not_owner", "description.reverted", {"product_id": "p1", "revision": 0, "seller_id": "s2"}),
        ("not_owner", "suggestion.requested", {"product_id": "p1", "seller_id": "s2"}),
        ("unknown_suggestion", "suggestion.approved", {"suggestion_id": new, "shop": "another"}),
        ("unknown_suggestion", "suggestion.approved", {"suggestion_id": new, "product_id": "p2"}),
        ("unknown_suggestion", "suggestion.rejected", {"suggestion_id": "nothing"}),
        ("withdrawn", "suggestion.approved", {"suggestion_id": old}),
        ("unknown_product", "description.reverted", {"product_id": "p9", "revision": 0}),
        ("unknown_revision", "description.reverted", {"product_id": "p1", "revision": 1}),
        ("already_live", "description.reverted", {"product_id": "p1", "revision": 0}),
        ("not_ready", "suggestion.requested", {"product_id": "p2"}),
    ]
    for number, (_, name, data) in enumerate(refused):
        platform.send(name, **{"seller_id": "s1", "actor": "user-7", "event_id": f"d{number:02}"} | data)
    platform.settle()

    events = sorted(platform.events("decision.refused"), key=lambda event: event["decision_id"])
    assert [event["reason"] for event in events] == [reason for reason, _, _ in refused]
    assert platform.events("description.updated") == []
    assert platform.pending()["suggestion_id"] == new


def test_a_repeat_is_silent_and_a_second_decision_is_refused(platform, suggestion):
    decision = {"suggestion_id": suggestion["suggestion_id"], "seller_id": "s1", "actor": "user-7"}
    bare = json.dumps({"type": "descgen.suggestion.approved.v1", **decision}).encode()
    platform.send_raw(Topic.DECISIONS, bare)
    platform.send_raw(Topic.DECISIONS, bare)
    platform.settle()
    assert platform.refusals() == []

    platform.decide("suggestion.rejected", suggestion_id=suggestion["suggestion_id"])
    assert platform.refusals() == ["already_decided"]
    assert len(platform.events("description.updated")) == 1


def test_an_old_revert_does_not_undo_a_newer_approval(platform, suggestion):
    approve(platform)
    revert = {"product_id": "p1", "revision": 0, "seller_id": "s1", "actor": "user-7"}
    delayed = platform.message("description.reverted", **revert)
    platform.decide("description.reverted", event_id="once", product_id="p1", revision=0)
    ask_again(platform)
    approve(platform)

    platform.service.bus.send([delayed])
    platform.decide("description.reverted", event_id="once", product_id="p1", revision=0)
    platform.decide("description.reverted", product_id="p1", revision=0, from_revision=1)
    assert platform.refusals() == ["outdated", "outdated"]
    assert [update["revision"] for update in platform.events("description.updated")] == [1, 2, 3]


def test_a_block_that_the_seller_took_out_in_the_shop_can_be_put_back(platform, suggestion):
    approve(platform)
    platform.advance(seconds=1)
    platform.send("product.upserted", product_id="p1", description=OWN, updated_at=platform.now.isoformat())
    platform.decide("description.reverted", product_id="p1", revision=1)
    update = platform.events("description.updated")[-1]
    assert (update["revision"], update["base_sha256"]) == (2, hashlib.sha256(OWN.encode()).hexdigest())
