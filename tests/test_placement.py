import html
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from descgen_workers.rules.placement import compose, own_text_in

TEXT = "It's a crêpe pan with a 10\" base & a handle that stays cool."


def revision(own_text, text=TEXT, placement="append"):
    return SimpleNamespace(own_text=own_text, text=text, placement=placement)


@given(
    st.text(max_size=60),
    st.text(min_size=1, max_size=60).map(str.strip).filter(bool),
    st.sampled_from(["append", "replace"]),
)
def test_an_exact_echo_gives_back_the_sellers_text(own_text, text, placement):
    published = revision(own_text, text, placement)
    assert own_text_in(compose(own_text, text, placement), own_text, [published]) == own_text


@pytest.mark.parametrize(
    ("echo", "own_text"),
    [
        (f"Own. {TEXT}", "Own."),
        (f"New own.\r\n\r\n{TEXT}\r\n", "New own."),
        (f'<p>Own.</p><p class="x">{html.escape(TEXT)}</p>', "<p>Own.</p>"),
        (
            "<p>Own.</p>\n<p>It&#8217;s a cr&ecirc;pe pan with a 10” base "
            "&amp; a&nbsp;handle<br>that stays cool.</p>",
            "<p>Own.</p>",
        ),
        ("Rewritten by the seller.", "Rewritten by the seller."),
    ],
)
def test_the_block_is_found_however_the_shop_rewrote_it(echo, own_text):
    assert (
        own_text_in(
            echo, "Own.", [revision("Own.", "A later text that is not in the shop."), revision("Own.")]
        )
        == own_text
    )


def test_a_short_text_is_not_cut_out_of_the_sellers_sentence():
    own_text = "Warning: not dishwasher safe. Hand wash."
    assert own_text_in(own_text, "Old.", [revision("Old.", "dishwasher safe.")]) == own_text


def test_what_the_seller_adds_after_a_replace_joins_their_first_text():
    assert (
        own_text_in(f"{TEXT}\n\nNew warning.", "Own.", [revision("Own.", placement="replace")])
        == "Own.\n\nNew warning."
    )


BLOCK = "The pan heats evenly on any hob. It weighs 1.5 kg with the lid on. The handle stays cool."
TOUCHED_UP = BLOCK.replace("any hob", "every hob").replace(" The handle", " Not for ovens. The handle")


@pytest.mark.parametrize(
    ("placement", "in_the_shop", "own_text"),
    [
        ("replace", BLOCK.replace("cool", "cold"), "Own."),
        ("replace", TOUCHED_UP, "Own.\n\nNot for ovens."),
        ("append", f"Own.\n\n{TOUCHED_UP}", "Own.\n\nNot for ovens."),
        ("append", f"<p>Own.</p><p>{BLOCK.replace('cool', 'cold')}</p>", "<p>Own.</p>"),
    ],
)
def test_a_block_that_was_touched_up_in_the_shop_is_still_the_block(placement, in_the_shop, own_text):
    assert own_text_in(in_the_shop, "Own.", [revision("Own.", BLOCK, placement)]) == own_text


def test_the_sellers_own_words_stay_theirs_after_they_approved_them():
    own_text = f"Made in Spain. {TEXT}"
    history = [revision(own_text, None, None), revision(own_text, placement="replace")]
    assert own_text_in(f"Made in Italy. {TEXT}", own_text, history) == f"Made in Italy. {TEXT}"


BULLETS = "- The pan heats evenly & fast.\n- The handle stays cool on any hob."
ITEMS = "<li>The pan heats evenly &amp; fast.</li><li>The handle stays cool on any hob.</li>"


def test_bullets_are_a_real_list_in_html_and_stay_lines_in_plain_text():
    assert compose("<p>Own.</p>", BULLETS, "append") == f"<p>Own.</p>\n\n<ul>{ITEMS}</ul>"
    assert compose("Own.", BULLETS, "append") == f"Own.\n\n{BULLETS}"
    assert compose("<p>Own.</p>", f"Why <this>:\n\n{BULLETS}\n-5 °C is fine.", "replace") == (
        f"<p>Why &lt;this&gt;:</p><ul>{ITEMS}</ul><p>-5 °C is fine.</p>"
    )


@pytest.mark.parametrize(
    ("echo", "own_text"),
    [
        (f'<p>New.</p>\n<ul class="x">\n{ITEMS}\n</ul>\n<p>More.</p>', "<p>New.</p>\n\n<p>More.</p>"),
        (
            "<p>New.</p><ul>" + ITEMS.replace("<li>", "<li><p>").replace("</li>", "</p></li>") + "</ul>",
            "<p>New.</p>",
        ),
        (f"<ul><li>Mine.</li>{ITEMS}</ul>", "<ul><li>Mine.</li></ul>"),
        ("New.\r\n\r\n" + BULLETS.replace("- ", "• ").replace("\n", "\r\n"), "New."),
        (
            "<p>New.</p><p>" + BULLETS.replace("- ", "&#8211; ").replace("\n", "<br />\n") + "</p>",
            "<p>New.</p>",
        ),
        (f"<p>New.</p><ul>{ITEMS.replace('any', 'every')}</ul>", "<p>New.</p>"),
        (f"New.\n\n{BULLETS.replace('any', 'every')}\n- Mine.", "New.\n\n- Mine."),
    ],
)
def test_bullets_are_found_however_the_shop_rewrote_them(echo, own_text):
    assert own_text_in(echo, "Own.", [revision("Own.", BULLETS)]) == own_text
