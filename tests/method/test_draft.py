"""What becomes of a writer's sentences."""

import pytest

from descgen.errors import BadDraftError
from descgen.languages import PORTUGUESE
from descgen.text.split import words_of
from tests.method.pools import KETTLE, SECONDED, brief_of, checker_of, draft_of, scripted_writer

FAST, QUIET, CLEAN = "This kettle heats water fast.", "It is quiet.", "It is easy to clean."


@pytest.fixture(scope="module")
def kettle():
    return checker_of([*SECONDED, "The kettle is great, a wonderful product.", "The cord is far too short."])


def reasons(draft):
    return [claim.reason for claim in draft.withheld]


def test_a_sound_reply_is_kept_whole_with_its_evidence(kettle):
    writer = scripted_writer(text := f"{FAST} It is quiet and easy to clean.")
    draft = draft_of(writer, kettle)
    assert (draft.text, draft.withheld, len(writer.asked)) == (text, (), 1)
    assert {KETTLE[4], KETTLE[5]} <= {quote.text for quote in draft.claims[1].evidence}
    assert len(draft.claims[1].statements) == 2


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("It plays music.", "no_evidence"),
        ("It is quiet and has a built-in tea strainer.", "no_evidence"),
        ("It is quiet for 3 minutes.", "number"),
        ("Order yours today!", "sales_pitch"),
        ("The twins enjoyed its wide opening.", "personal"),
        ("It is quiet in our kitchen.", "personal"),
        ("It is a great product.", "empty_praise"),
        ("The cord is too short.", "complaint"),
        ("It warms up water quickly.", "repeats"),
    ],
)
def test_what_keeps_failing_is_withheld_with_the_reason(kettle, sentence, reason):
    draft = draft_of(f"{FAST} {sentence}", kettle)
    assert (draft.text, reasons(draft)) == (FAST, [reason])


def test_a_sentence_that_fails_is_written_again_and_still_listed(kettle):
    writer = scripted_writer(f"{FAST} It is quiet and plays music.", f"{FAST} {QUIET}")
    draft = draft_of(writer, kettle)
    assert (draft.text, [c.text for c in draft.withheld]) == (
        f"{FAST} {QUIET}",
        ["It is quiet and plays music."],
    )
    first, second = writer.asked
    assert not first.revision
    assert '"It is quiet and plays music." (no_evidence)' in second.revision[-1]["content"]


@pytest.mark.parametrize("worse", [f"{FAST} It plays music. It glows.", "I cannot help with that."])
def test_a_revision_that_is_worse_is_not_taken(kettle, worse):
    draft = draft_of(scripted_writer(f"{FAST} {QUIET} It plays music.", worse), kettle)
    assert draft.text == f"{FAST} {QUIET}"


def test_a_text_that_loses_its_opening_still_names_the_product(kettle):
    heading, quiet = draft_of(f"This kettle plays music. {QUIET}", kettle).claims
    assert (heading.text.lower().endswith("kettle."), quiet.text) == (True, QUIET)


def test_a_sentence_goes_with_the_one_that_it_leans_on(kettle):
    draft = draft_of(f"{FAST} It plays music. This makes it easy to clean. {QUIET}", kettle)
    assert (draft.text, reasons(draft)) == (f"{FAST} {QUIET}", ["no_evidence", "loose_end"])


def test_a_text_with_too_few_facts_is_not_suggested(kettle):
    draft = draft_of(f"{FAST} {QUIET}", kettle, least_facts=3)
    assert (draft.text, reasons(draft)) == ("", ["too_few_facts"] * 2)


def test_bullets_are_the_statements_as_they_stand(kettle):
    brief = brief_of(kettle, layout="bullets")
    text = draft_of("Never asked for.", kettle, layout="bullets").text
    assert text.splitlines() == [f"- {claim.text}" for claim in (brief.heading, *brief.facts)]


def test_a_banned_word_reaches_neither_the_writer_nor_the_text(kettle):
    style = {"banned_words": ["QUIET", "cleaning"]}
    given = [words_of(" ".join(fact.text for fact in brief_of(kettle, **s).facts)) for s in ({}, style)]
    assert [("quiet" in text, "clean" in text) for text in given] == [(True, True), (False, False)]
    draft = draft_of(f"{FAST} {QUIET} {CLEAN}", kettle, **style)
    assert (draft.text, reasons(draft)) == (FAST, ["banned_word"] * 2)


def test_the_length_is_enforced(kettle):
    long = f"It is {'very, ' * 50}very quiet."
    draft = draft_of(f"{FAST} {long}", kettle, length="short")
    assert (draft.text, reasons(draft)) == (FAST, ["no_room"])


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
        draft_of(f"{FAST} {QUIET}", checker_of(SECONDED, language=PORTUGUESE))


def test_a_claim_stands_until_one_of_its_points_is_disputed(kettle):
    [_, claim] = draft_of(f"{FAST} It is quiet and easy to clean.", kettle).claims
    loud = ["It is far too loud.", "Very noisy.", "It makes a lot of noise."]
    assert checker_of(["The box is blue."]).recheck(claim).verdict == "supported"
    failed = checker_of([*SECONDED, *loud]).recheck(claim)
    assert (failed.text, failed.verdict, failed.disagree) == (claim.text, "contested", 3)
