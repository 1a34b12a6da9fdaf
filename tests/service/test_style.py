"""A seller's length, tone, layout, banned words and voice."""

import itertools

from descgen.style import Style
from descgen_workers.roles.styles import style_of
from tests.endpoint import completion
from tests.processes.command import Shell
from tests.service.conftest import only_embedded
from tests.service.shoes import BREATHES, FITS, GRIPS, suggest


def style(platform, shop="", seller_id="s1"):
    with platform.service.reading() as tx:
        return style_of(tx, shop, seller_id)


def test_a_style_applies_from_the_next_draft_and_bullets_go_live_as_a_list(scripted, endpoint):
    platform = scripted(f"{FITS} {GRIPS}")
    first = suggest(platform, description="<p>Own.</p>")
    platform.decide("style.updated", layout="bullets", tone="formal", banned_words=["cheap"])
    assert platform.pending() == first

    platform.decide("suggestion.requested", product_id="p1")
    bullets = platform.pending()["text"].splitlines()
    assert (len(bullets) > 2, {line[:2] for line in bullets}, len(endpoint.requests)) == (True, {"- "}, 1)
    platform.approve()
    listed = f"<ul>{''.join(f'<li>{line[2:]}</li>' for line in bullets)}</ul>"
    assert platform.status()["description"] == f"<p>Own.</p>\n\n{listed}"

    platform.send("product.upserted", product_id="p1", description=f"<p>New.</p>{listed}")
    platform.decide("description.reverted", product_id="p1", revision=0)
    assert platform.status()["description"] == "<p>New.</p>"


def test_a_pending_suggestion_with_a_newly_banned_word_is_replaced(scripted):
    platform = scripted(f"{GRIPS} {BREATHES}")
    first = suggest(platform)
    platform.decide("style.updated", banned_words=["rock"], seller_id="s2")
    platform.decide("style.updated", banned_words=["rock"], shop="north")
    assert platform.pending() == first

    platform.decide("style.updated", banned_words=["Rock"])
    assert (platform.pending()["cause"], platform.withdrawals()) == ("style_changed", ["style_changed"])
    assert "rock" not in platform.pending()["text"]


def test_a_word_that_is_banned_while_a_draft_is_written_is_kept_out(scripted):
    def ban_while_writing(_):
        platform.send("style.updated", seller_id="s1", actor="user-7", banned_words=["rock"])
        platform.consume()
        return completion(GRIPS)

    platform = scripted(ban_while_writing, BREATHES)
    suggest(platform)
    assert [suggestion["text"] for suggestion in platform.suggestions()] == [BREATHES]


@only_embedded
def test_an_approval_counts_although_a_ban_follows_in_the_same_batch(scripted):
    platform = scripted(GRIPS)
    seller = {"seller_id": "s1", "actor": "user-7"}
    platform.send("suggestion.approved", suggestion_id=suggest(platform)["suggestion_id"], **seller)
    platform.decide("style.updated", banned_words=["rock"])
    assert (platform.status()["description"], platform.withdrawals()) == (GRIPS, [])


@only_embedded
def test_lifting_a_ban_that_left_nothing_brings_the_suggestion(scripted):
    platform = scripted(GRIPS, banned_words=["size", "rock", "mesh", "clean"])
    assert suggest(platform) is None
    platform.decide("style.updated", banned_words=[])
    assert platform.pending()["text"] == GRIPS


def test_any_order_and_repeats_give_one_style(make_platform):
    platform = make_platform(tone="friendly", banned_words=["cheap"])
    events = [
        {"tone": "formal", "layout": "bullets", "updated_at": "2026-01-01"},
        {"reset": True, "length": "long", "updated_at": "2026-01-02"},
        {"banned_words": ["best"], "updated_at": "2026-01-03"},
    ]
    for shop, order in enumerate(itertools.permutations(events)):
        for event in order * 2:
            platform.send("style.updated", shop=shop, seller_id="s1", actor="user-7", **event)
        platform.settle()
        assert style(platform, str(shop)) == Style(length="long", tone="friendly", banned_words=["best"])
    assert style(platform) == platform.settings.style


def test_a_voice_takes_the_defaults_place_and_leaves_the_pending_suggestion(scripted):
    platform = scripted(GRIPS, voice=["Our usual manner."])
    first = suggest(platform)
    platform.decide("style.updated", voice=["Hello, sunshine.", "x" * 1000])
    platform.decide("style.updated", tone="formal")
    assert (style(platform).voice, platform.pending()) == (("Hello, sunshine.", "x" * 1000), first)

    platform.decide("style.updated", voice=[])
    assert style(platform).voice == ()
    platform.decide("style.updated", reset=True)
    assert style(platform).voice == ("Our usual manner.",)


def test_a_resent_style_does_not_undo_a_later_one(platform):
    for event_id, tone in (("first", "formal"), ("second", "friendly"), ("first", "formal")):
        platform.decide("style.updated", event_id=event_id, tone=tone)
    assert style(platform).tone == "friendly"


def test_an_operator_sets_and_shows_a_style(tmp_path):
    with Shell(tmp_path, tone="friendly") as shell:
        shell.run(
            "style", "s1", "--shop", "north", "--layout", "bullets", "--banned-words", "cheap, best ever"
        )
        [north] = shell.rows("style", "s1", "--shop", "north", "--length", "long")
        reset = shell.run("style", "s1", "--shop", "north", "--reset").stdout
    chosen = {"length": "long", "layout": "bullets", "banned_words": ["cheap", "best ever"]}
    assert north == {"seller_id": "s1", "shop": "north", "tone": "friendly", "voice": [], **chosen}
    assert reset.split()[-5:] == ["layout", "paragraph", "banned", "words", "none"]


def test_an_operator_sets_shows_and_removes_a_voice(tmp_path):
    with Shell(tmp_path, voice="Our usual, plain manner.") as shell:
        shown = shell.run("style", "s1", "--voice", "Hello,\nsunshine.", "--voice", "Pack light.").stdout
        refused = shell.run("style", "s1", "--voice", "x" * 1001, status=2).stderr
        [removed] = shell.rows("style", "s1", "--voice", "")
    lines = [line.split(maxsplit=1) for line in shown.splitlines()]
    assert lines[-2:] == [["voice", "Hello, sunshine."], ["voice", "Pack light."]]
    assert "at most 1000" in refused
    assert removed["voice"] == []
