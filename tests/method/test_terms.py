"""A product's key words."""

from descgen.languages import ENGLISH
from descgen.points.terms import KEY, Terms
from tests.method.pools import checker_of

OTTER = [
    f"{who} loves the stuffed otter, {how}."
    for who, how in zip(
        ["My son", "Our baby", "The twins' sister", "My niece", "Little Sam", "Everyone here"],
        ["day and night", "a great buy", "great for the car", "great indeed", "so great", "great at home"],
        strict=True,
    )
]


def test_rare_words_of_many_reviews_come_first_and_the_noun_is_none():
    terms = Terms(checker_of([*OTTER, "The rattle has a xylophone.", "A good rattle."]).pool, ENGLISH)
    ranked = list(terms.ranked("rattle"))
    assert "stuffed otter" in ranked[0]
    assert not {"rattle", "xylophone"} & set(" ".join(ranked).split())
    keyness = terms.keyness("a great otter rattle", "rattle")
    assert (keyness.keys(), keyness["otter"] > KEY > keyness["great"]) == ({"otter", "great"}, True)


def test_the_title_words_that_buyers_use_are_stressed_but_not_its_brand():
    reviews = [text.replace("the stuffed", "the Zorvik stuffed") for text in OTTER]
    title = "Zorvik otter rattle, blue"
    assert checker_of(reviews, title=title).points.key_words_in(title) == ["otter"]
