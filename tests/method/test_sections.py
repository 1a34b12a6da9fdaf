"""What is read of a review, and under which section. No model takes part."""

import time

import pytest

from descgen.extract.review import ReviewText
from descgen.extract.sections import passages_of


def read(text, **fields):
    return [(section, words) for words, section in passages_of(ReviewText(text, **fields))]


@pytest.mark.parametrize(
    "text",
    [
        "Pros: light\nCons: loud",
        "PROS:\n- light\nCONS:\n- loud",
        "Pros\n1. light\nCons\n1) loud",
        "Pros: light Cons: loud",
        "pros:lightCons:loud",
        "**Pros:** light\n**Cons:** loud",
        "Pros - light\nCons - loud",
        "Pro's: light\nCon's: loud",
        "Pro: light\nCon: loud",
        "Pros and cons:\nThe good: light\nThe bad: loud",
        "What I like:\n• light\nWhat I don't like:\n• loud",
        "Prós: light\nContras: loud",
        "Pontos positivos: light pontos negativos: loud",
        "O que gostei:\nlight\nO que nao gostei:\nloud",
    ],
)
def test_labels_go_and_set_the_section(text):
    assert read(text) == [("pros", "light"), ("cons", "loud")]


@pytest.mark.parametrize(
    "text",
    [
        "Cons: It is loud.\nI use it daily.",
        "Cons: It is loud. Overall Review: I use it daily.",
        "Cons:\n- It is loud.\nI use it daily.",
        "Cons:\nIt is loud.\nVerdict\nI use it daily.",
    ],
)
def test_a_list_ends_where_the_prose_goes_on(text):
    assert read(text) == [("cons", "It is loud."), ("text", "I use it daily.")]


def test_lost_line_breaks_neither_hide_a_list_nor_make_it_endless():
    assert read("A fine fan Cons: loud") == [("text", "A fine fan"), ("cons", "loud")]
    assert [section for section, _ in read("Cons: " + "It is loud. " * 50)] == ["cons", "text"]


def test_a_closing_sentence_is_no_con():
    assert read("Cons: Loud. Heavy. Overall a fine fan.") == [
        ("cons", "Loud. Heavy."),
        ("text", "Overall a fine fan."),
    ]


@pytest.mark.parametrize(
    "nothing", ["None", "none so far!", "N/A", "Nothing that I can think of.", "Nenhum até agora", "não tem"]
)
def test_an_empty_list_says_nothing(nothing):
    assert read(f"Cons: {nothing}") == read("", cons=nothing) == []


def test_what_follows_an_empty_list_is_text_and_a_negative_is_no_empty_list():
    assert read("Cons: None. It is quiet.") == [("text", "It is quiet.")]
    assert read("Cons: None of the keys work.") == [("cons", "None of the keys work.")]


def test_the_title_comes_first_and_the_fields_last():
    assert read("It is a fan.", title="Comfortable", pros="Light", cons="- Loud\n- Ugly") == [
        ("title", "Comfortable"),
        ("text", "It is a fan."),
        ("pros", "Light"),
        ("cons", "Loud"),
        ("cons", "Ugly"),
    ]


@pytest.mark.parametrize(
    "title", ["Five Stars", "5 estrelas", "The fan is", "The fan is qui...", "... quiet and moves ..."]
)
def test_a_stock_title_or_an_excerpt_is_not_read(title):
    text = "The fan is quiet and moves much air."
    assert read(text, title=title) == [("text", text)]


@pytest.mark.parametrize(
    "text",
    [
        "It shrank.\nSeller response: They keep their shape.\nWrite to us.",
        "It shrank. Store reply: They keep their shape.",
        "It shrank.\nResponse from the owner 2 weeks ago\nThey keep their shape.",
        "It shrank. Response from Acme Socks: They keep their shape.",
        "It shrank.\n>> Acme Socks replied: They keep their shape.",
        "It shrank. Resposta da loja: Elas não encolhem.",
        "It shrank.READ MORE",
        "It shrank. Read more",
        "It shrank.\nShow less",
        "It shrank. The heel is not... Read more",
        "It shrank. The heel is not...\nRead more",
        "It shrank. The heel is soft andREAD MORE",
        "It shrank. O calcanhar não…Ler mais",
        "[This review was collected as part of a promotion.] It shrank.",
        "It shrank. (This review was collected as part of a promotion.)",
        "It shrank. This review was collected as part of a promotion.",
        "(Translated by Google) It shrank.",
        "The media could not be loaded. It shrank.",
        "Verified Purchase\nIt shrank.\n12 people found this helpful\nReport abuse",
        "It shrank. Was this review helpful? Yes No",
        "It shrank.\n3 pessoas acharam isso útil",
        "It shrank. [Esta avaliação foi coletada como parte de uma promoção.]",
    ],
)
def test_replies_furniture_and_notices_go(text):
    assert read(text) == [("text", "It shrank.")]


def test_a_link_after_every_review_cuts_nothing_off():
    assert read("The base is stableREAD MORE") == [("text", "The base is stable")]


@pytest.mark.parametrize(
    "text",
    [
        "I read more on it",
        "With this light I read more",
        "I CAN READ MORE",
        "Com ele consigo ler mais",
        "Good",
        "Good :) it works",
        "Good - it works",
        "Here are my Pros and Cons: it won.",
        "It has ICONS: big ones.",
        "I weighed the pros and cons: it won.",
        "It fits my MacBook Pro: no gaps.",
        "Pro tip: soak it first.",
        "Not bad: it works.",
        "The seller response was quick.",
        "The response from the buttons: instant.",
        "The manual was translated by Google, I think.",
        "I found this helpful for my back.",
        "It is as good as the original",
        "-5 degrees is no problem.",
        "1.5 litres fit in.",
    ],
)
def test_ordinary_prose_stays(text):
    assert read(text) == [("text", text)]


@pytest.mark.parametrize(
    "piece", ["Pros: ", "Cons: a\n", "reply. ", "...\nRead more\n", "(helpful ", "a: ", ". "]
)
def test_no_text_takes_long(piece):
    started = time.process_time()
    read(piece * (50_000 // len(piece)))
    assert time.process_time() - started < 2
