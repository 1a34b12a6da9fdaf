"""What the pool keeps of a review, and what the window keeps of the pool."""

from dataclasses import replace

import pytest

import descgen
from descgen.extract.collect import encoded_windows, read_pools
from descgen.extract.extractor import Extractor
from descgen.extract.keep import MAX_POOLED_PER_REVIEW
from descgen.extract.pool import count_reviews, in_one_space, window
from descgen.extract.review import ReviewText
from descgen.languages import ENGLISH, detect
from descgen.stages import language_of
from tests.method.pools import KETTLE, pool_of

SETTINGS = descgen.Settings()
STURDY = "The handle is sturdy and easy to clean."


def pooled(text, method="default", **fields):
    return Extractor(SETTINGS, method).extract([ReviewText(text, **fields)])[0].pooled("r")


def reviewed_of(texts, extractor):
    """The first is the newest."""
    reviews = [descgen.Review(review_id=999 - n, product_id="p", text=text) for n, text in enumerate(texts)]
    return read_pools(reviews, [], extractor, None)[0]


def test_a_review_is_pooled_in_its_own_order_with_its_context():
    pool = pooled(
        f"I bought it for my aunt. {STURDY} 5/5. See www.example.com now.",
        title="Comfortable",
        rating=4,
        cons="Very bright status light",
    )
    assert [(s.text, s.section) for s in pool] == [
        ("Comfortable", "title"),
        ("I bought it for my aunt.", "text"),
        (STURDY, "text"),
        ("Very bright status light", "cons"),
    ]
    assert [(s.kind, bool(s.vector.size)) for s in pool[1:]] == [
        ("context", False),
        ("candidate", True),
        ("complaint", True),
    ]
    assert {s.rating for s in pool} == {4}


def test_a_half_follows_its_whole():
    whole = "The handle is sturdy and easy to clean, though a bit heavy."
    assert [(s.text, s.kind) for s in pooled(f"{whole} {KETTLE[0]}")][:2] == [
        (whole, "complaint"),
        (STURDY[:-1], "candidate"),
    ]


def test_context_goes_first_from_a_long_review():
    pool = pooled(" ".join([*(f"I bought it for aunt number {n}." for n in range(40)), STURDY, "It broke."]))
    assert len(pool) == MAX_POOLED_PER_REVIEW
    assert [s.text for s in pool[-2:]] == [STURDY, "It broke."]


@pytest.mark.parametrize(
    ("rating", "kind", "kept"),
    [(1, "aside", 1), (2, "aside", 2), (3, "candidate", 3), (0, "candidate", None), (80, "candidate", None)],
)
def test_a_review_with_few_stars_gives_no_candidate(rating, kind, kept):
    assert [(s.kind, s.rating) for s in pooled(STURDY, rating=rating)] == [(kind, kept)]


def test_the_published_method_reads_the_text_alone():
    pool = pooled(f"{STURDY} I bought it.", "published", title=KETTLE[0], pros=KETTLE[3], rating=1)
    assert [(s.text, s.kind) for s in pool] == [(STURDY, "candidate")]


@pytest.mark.parametrize("tag", ["de", "pt", "gl", "default"])
def test_a_tag_does_not_overrule_the_plain_language(tag):
    assert [(s.language, s.kind) for s in pooled(STURDY, language=tag)] == [("en", "candidate")]
    assert detect("Sturdy handle, powerful motor, lightweight housing", tag) == "en"
    assert detect("A alça quebrou na primeira semana de uso", tag) == "pt"


def test_an_unsupported_language_is_context():
    pool = pooled("Der Griff ist sofort abgebrochen. Ich bin sehr enttäuscht.", language="en")
    assert [(s.language, s.kind, s.vector.size) for s in pool] == [("de", "context", 0)] * 2
    assert (
        language_of(None, [*pool, *pooled("A alça é resistente e fácil de limpar.")], SETTINGS).code == "pt"
    )


def test_a_minoritys_complaint_stays_in_the_pool():
    pool = [*pool_of(KETTLE) * 2, *pooled("Quebrou na primeira semana.")]
    assert pool[-1].kind == "complaint"
    assert in_one_space(pool, ENGLISH, SETTINGS)[0] == [*pool[:-1], replace(pool[-1], kind="context")]


def test_the_window_takes_whole_reviews():
    pool = pool_of([" ".join(KETTLE[1:3]), " ".join(KETTLE[3:6]), KETTLE[6]])
    assert [len(window(pool, candidates)) for candidates in (1, 4, 5, 6)] == [2, 2, 5, 6]


@pytest.mark.parametrize("step", [1, -1])
def test_near_copies_are_one_voice(extractor, step):
    copies = [
        "The backpack has a built-in solar panel that charges a phone.",
        "This backpack has a built-in solar panel that charges a phone.",
        "The backpack has a built-in solar panel that quickly charges a phone!",
    ][::step]
    assert count_reviews(pool_of(copies)) == 1
    longer = [f"{copy[:-1]} on a long walk in the hills." for copy in copies]
    reviewed = reviewed_of(longer, extractor)
    assert (reviewed.reviews, len(reviewed.pool)) == (1, 1)


def test_short_near_copies_keep_their_words_but_cannot_fill_the_window():
    pool = pool_of([STURDY, STURDY.replace("handle", "lid"), STURDY])
    assert (len(pool), count_reviews(pool)) == (2, 1)
    assert window(pool, 500) == pool
    flood = pool_of([*(STURDY.replace("handle", f"{n} handle") for n in range(100)), KETTLE[2]])
    assert (len(flood), count_reviews(flood)) == (26, 2)


def test_a_long_sentence_counts_once_in_reviews_that_differ():
    long = "The wide opening at the {} makes it easy to reach inside and clean with a sponge."
    pool = pool_of([f"{long.format('top')} {KETTLE[0]}", f"{KETTLE[2]} {long.format('lid')} {KETTLE[6]}"])
    assert [s.text for s in pool] == [long.format("top"), KETTLE[0], KETTLE[2], KETTLE[6]]


def test_two_buyers_who_write_the_same_few_words_are_two_voices(extractor, tmp_path):
    assert count_reviews(pool_of(["Very comfortable", "Very comfortable", "Very comfortable!"])) == 3
    (file := tmp_path / "no-ids.csv").write_text("product_id,text\n" + "p,Very comfortable\n" * 2)
    assert read_pools(descgen.read_reviews(file), [], extractor, None)[0].reviews == 2


def test_reports_of_harm_are_read_beyond_the_window(extractor, monkeypatch):
    monkeypatch.setattr("descgen.extract.pool.ALARMING_COMPLAINTS", 2)
    harms = [
        "I bought it for my aunt. The base sparked and burst into flames.",
        "It left a bad burn on my arm.",
    ]
    texts = [
        *KETTLE[1:4],
        "The colour is ugly.",
        harms[0],
        "The cord is too short.",
        harms[1],
        "It is too loud.",
    ]
    [reviewed] = encoded_windows([reviewed_of(texts, extractor)], extractor, 2)
    assert [s.text for s in reviewed.pool] == list(KETTLE[1:3])
    assert " ".join(s.text for s in reviewed.alarming) == " ".join(harms)
    assert reviewed.reviews == len(texts)


def test_a_portuguese_report_of_harm_is_alarming_too():
    [harm], [gripe] = pooled("Deu curto e começou a pegar fogo."), pooled("A cor é feia, não gostei.")
    assert harm.alarm > gripe.alarm + 0.2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "product_id,title,text,pros,cons\np,Comfortable,,,\np,,,Light,Loud\n"),
        (
            "a.jsonl",
            '{"product_id":"p","title":"Comfortable"}\n{"product_id":"p","Pros":["Light"],"Cons":"Loud"}',
        ),
        (
            "a.xml",
            "<feed><reviews>{}</reviews></feed>".format(
                "".join(
                    f"<review>{words}<products><product><product_url>p</product_url></product></products></review>"
                    for words in (
                        "<title>Comfortable</title>",
                        "<pros><pro>Light</pro></pros><cons><con>Loud</con></cons>",
                    )
                )
            ),
        ),
    ],
)
def test_a_title_or_pros_and_cons_alone_are_a_review(tmp_path, extractor, name, content):
    (file := tmp_path / name).write_text(content)
    [reviewed] = read_pools(descgen.read_reviews(file), [], extractor, None)
    assert {s.text: s.section for s in reviewed.pool} == {
        "Comfortable": "title",
        "Light": "pros",
        "Loud": "cons",
    }
