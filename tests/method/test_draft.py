"""What is left of a reply after the check, and how it is mended."""

import pytest

from descgen.check.parts import cut_before_tails
from descgen.errors import BadDraftError
from descgen.languages import ENGLISH, PORTUGUESE
from descgen.product_data import ProductData
from descgen.stages import brief_for
from descgen.style import Style
from descgen.write.repair import noun_for, standing_alone, without_title
from tests.method.pools import KETTLE, checker_of, draft_of

FAST, QUIET, CLEAN = "This kettle heats water fast.", "It is quiet.", "The wide opening is easy to clean."


@pytest.fixture(scope="module")
def kettle():
    return checker_of([*KETTLE, "The kettle is great, a wonderful product.", "The cord is far too short."])


def reasons(draft):
    return [claim.reason for claim in draft.withheld]


def test_a_sound_reply_is_kept_whole_with_its_evidence(kettle):
    draft = draft_of(f"{FAST} {QUIET} {CLEAN}", kettle)
    assert (draft.text, draft.withheld) == (f"{FAST} {QUIET} {CLEAN}", ())
    assert [claim.evidence[0].text for claim in draft.claims[1:]] == [KETTLE[5], KETTLE[4]]


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("It plays music.", "no_evidence"),
        ("Order yours today!", "sales_pitch"),
        ("The twins enjoyed its wide opening.", "personal"),
        ("It is quiet in our kitchen.", "personal"),
        ("It is a great product.", "empty_praise"),
        ("The cord is too short.", "complaint"),
    ],
)
def test_what_fails_is_withheld_with_the_reason(kettle, sentence, reason):
    draft = draft_of(f"{FAST} {sentence}", kettle)
    assert (draft.text, reasons(draft)) == (FAST, [reason])


def test_a_sentence_is_cut_back_to_what_holds(kettle):
    draft = draft_of("This kettle heats water fast and has a built-in tea strainer.", kettle)
    assert (draft.text, reasons(draft)) == (FAST, ["no_evidence"])


def test_the_writers_own_conclusion_is_cut(kettle):
    assert draft_of("This kettle heats water fast, making it ideal for busy mornings.", kettle).text == FAST


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("This kettle plays music. It is also quiet.", "This kettle is quiet."),
        ("This kettle plays music. Additionally, its handle stays cool.", "The kettle's handle stays cool."),
        (f"{FAST} It has a filter. This makes it easy to clean. Also, it is quiet.", f"{FAST} {QUIET}"),
        (f"{FAST} It is also quiet.", f"{FAST} It is also quiet."),
        (f"{FAST} The kettle heats fast.", FAST),
    ],
)
def test_what_remains_reads_as_one_paragraph(kettle, reply, text):
    assert draft_of(reply, kettle).text == text


@pytest.mark.parametrize(
    ("title", "category", "written", "mended"),
    [
        (
            "Fernhill Gooseneck Electric Kettle",
            "kettles",
            "The Fernhill Gooseneck Electric Kettle is quiet.",
            "The kettle is quiet.",
        ),
        (
            "Fernhill Gooseneck Electric Kettle",
            "home",
            "Fernhill Gooseneck Electric Kettle is quiet.",
            "This product is quiet.",
        ),
        (
            "Fernhill Electric Kettle",
            "kettles",
            "Water boils fast in the Fernhill Electric Kettle.",
            "Water boils fast in the kettle.",
        ),
        ("Natural Vanilla", "ice cream", "Natural Vanilla is smooth.", "This product is smooth."),
        (
            "Natural Vanilla",
            "ice cream",
            "It has a natural vanilla taste.",
            "It has a natural vanilla taste.",
        ),
        (
            "Coffee Maker",
            "kitchen",
            "The coffee maker brews and keeps it hot.",
            "The coffee maker brews and keeps it hot.",
        ),
        (
            "Acme Drip Coffee Maker",
            "coffee makers",
            "The Acme Drip Coffee Maker brews and stays hot.",
            "The coffee maker brews and stays hot.",
        ),
        (
            "Ridge Trail Running Shoes",
            "sport",
            "These Ridge Trail Running Shoes are light.",
            "These shoes are light.",
        ),
        ("Hair Dryer", "hair dryer", "This hair dryer is quiet.", "This hair dryer is quiet."),
    ],
)
def test_a_pasted_title_becomes_a_plain_noun(title, category, written, mended):
    product = ProductData(title, category)
    assert without_title(written, product, noun_for(product, ENGLISH), ENGLISH) == mended


def test_portuguese_is_mended_with_its_genders_intact():
    product = ProductData("Mochila Serra Azul 30L", "bolsas")
    assert (
        without_title(
            "A Mochila Serra Azul 30L é espaçosa.",
            product,
            noun_for(product, PORTUGUESE, "boa mochila"),
            PORTUGUESE,
        )
        == "A mochila é espaçosa."
    )
    assert (
        standing_alone("Além disso, ela também é espaçosa.", "mochila", PORTUGUESE, first=True)
        == "É espaçosa."
    )
    assert standing_alone("Isso facilita o uso.", "mochila", PORTUGUESE, first=False) is None


def test_bullets_each_stand_alone(kettle):
    assert draft_of(f"{FAST} It is also quiet.", kettle, layout="bullets").text == f"- {FAST}\n- {QUIET}"


def test_a_banned_word_reaches_neither_the_writer_nor_the_text(kettle):
    style = {"banned_words": ["QUIET", "opening"]}
    assert not {KETTLE[4], KETTLE[5]} & {c.text for c in brief_for(kettle, Style(**style)).selection}
    draft = draft_of(f"{FAST} {QUIET} Wide openings are easy to clean.", kettle, **style)
    assert (draft.text, reasons(draft)) == (FAST, ["banned_word"] * 2)


def test_the_length_is_enforced_and_asked_for_with_the_tone():
    reply = " ".join([*KETTLE[2:], "The base is sturdy."])
    kettle = checker_of([*KETTLE, "The base is sturdy and stable."])
    assert [len(draft_of(reply, kettle, length=length).claims) for length in ("short", "medium")] == [5, 6]
    prompt = brief_for(kettle, Style(length="short", tone="formal")).prompt()
    assert "about 45 words" in prompt
    assert "formal" in prompt


@pytest.mark.parametrize(
    "reply",
    [
        "",
        f"{FAST}</think>",
        "The kettle heats and",
        "Error: model overloaded.",
        "Lo siento, no puedo ayudar con eso.",
        "The kettle heats " + "very " * 200 + "fast.",
    ],
)
def test_a_reply_that_is_no_description_of_the_product_is_refused(kettle, reply):
    with pytest.raises(BadDraftError):
        draft_of(reply, kettle)


def test_a_reply_in_the_wrong_language_is_refused():
    with pytest.raises(BadDraftError, match="another language"):
        draft_of(f"{FAST} {QUIET}", checker_of(language=PORTUGUESE))


def test_a_product_in_the_plural_keeps_its_subject_after_a_gap():
    jeans = checker_of(["These jeans are soft.", "They have deep pockets."], title=None, category="Jeans")
    assert (
        draft_of("These jeans are waterproof. They have deep pockets.", jeans).text
        == "These jeans have deep pockets."
    )


@pytest.mark.parametrize(
    ("sentence", "language"),
    [
        ("It has a long, rotating cord.", ENGLISH),
        ("The kit includes a pan, baking tray, and lid.", ENGLISH),
        ("It fits between the sofa and the wall.", ENGLISH),
        ("It is waterproof, providing the cap is closed.", ENGLISH),
        ("É resistente à água, quando fechado.", PORTUGUESE),
    ],
)
def test_no_cut_lands_in_a_phrase_or_drops_a_condition(sentence, language):
    assert cut_before_tails(sentence, language) == []


@pytest.mark.parametrize(
    "sentence",
    [
        "In addition to the lid, it has a strainer.",
        "Plus sizes fit well.",
        "It is easy to clean the filter.",
        "Both sides are non-stick.",
        "This is a light kettle.",
    ],
)
def test_a_sentence_that_stands_alone_is_left_as_it_is(sentence):
    assert standing_alone(sentence, "kettle", ENGLISH, first=True) == sentence


@pytest.mark.parametrize(
    ("written", "mended"),
    [
        ("The Acme X1 earphones offer clear sound.", "The earphones offer clear sound."),
        ("The Acme X1 buds are light.", "The Acme X1 buds are light."),
    ],
)
def test_a_noun_after_the_title_is_not_taken_for_a_verb(written, mended):
    assert without_title(written, ProductData("Acme X1", "earphones"), "earphone", ENGLISH) == mended


@pytest.mark.parametrize(
    ("sentence", "head"),
    [
        ("It is light, quiet, and has a long cord.", "It is light and quiet."),
        ("It is light, folds into a small bag, and has a cord.", "It is light and folds into a small bag."),
        ("The screen is clear, even at night, and it dims.", "The screen is clear, even at night."),
        (
            "It is easy to mount, with screws or with tape, and it is small.",
            "It is easy to mount, with screws or with tape.",
        ),
    ],
)
def test_only_a_list_that_is_cut_gets_its_and_back(sentence, head):
    assert cut_before_tails(sentence, ENGLISH)[0][0] == head


def test_a_sentence_that_says_the_same_in_other_words_is_dropped(kettle):
    assert draft_of(f"{FAST} {QUIET} It warms up water quickly.", kettle).text == f"{FAST} {QUIET}"


def test_a_lone_remark_stays_only_where_the_text_needs_it():
    seconded = [*KETTLE, "This kettle is really quiet.", "Cleaning is easy with its wide opening."]
    checker, lone = checker_of([*seconded, "Heats the water fast."]), "The handle stays cool."
    assert draft_of(f"{FAST} {lone} {QUIET}", checker, length="short").text == f"{FAST} {lone} {QUIET}"
    reply = f"{FAST} {lone} {QUIET} {CLEAN}"
    assert draft_of(reply, checker, length="short").text == f"{FAST} {QUIET} {CLEAN}"


def test_a_fact_about_this_product_is_no_empty_praise():
    checker = checker_of(
        ["It glows in the dark.", "The handle is soft."], title="Nuvo Soother", category=None
    )
    assert draft_of("This product glows in the dark.", checker).text == "This product glows in the dark."
