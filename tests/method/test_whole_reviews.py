"""What a review only seems to say is no evidence, for the check, the points or the writer."""

import pytest

import descgen
from tests.servers import ROOT

SETTINGS = descgen.Settings(writer="extractive", threshold=3, lone_remarks=True, least_facts=1)


def case(name):
    folder = ROOT / "tests/cases"
    reviews, products = folder / f"{name}-a.jsonl", folder / f"{name}-a.products.jsonl"
    return list(descgen.read_reviews(reviews)), list(descgen.read_products(products))


@pytest.mark.parametrize(
    "name", ["retracted", "sarcasm", "other-product", "cons-list", "shop-reply", "wrong-noun"]
)
def test_no_sentence_of_the_misleading_description_is_supported(name):
    [checked] = descgen.check_descriptions(*case(name), settings=SETTINGS)
    assert checked.claims
    assert [claim.text for claim in checked.claims if claim.verdict == "supported"] == []


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("retracted", ["durable", "fittings"]),
        ("sarcasm", ["sturdy", "waterproof", "wind"]),
        ("other-product", ["quiet", "dough"]),
        ("cons-list", ["slides", "bright", "plastic", "Pros"]),
        ("shop-reply", ["reply", "heel", "shape"]),
    ],
)
def test_it_is_not_written_either(name, words):
    [described] = descgen.describe(case(name)[0], settings=SETTINGS)
    assert described.text
    assert [word for word in words if word in described.text] == []


@pytest.mark.parametrize(
    ("review", "claim"),
    [
        ("The buckle is strong and well made. Edit: I take that back, it snapped.", "The buckle is strong."),
        ("I returned it and bought a different brand. That one is very light.", "It is very light."),
        ("This backpack has a built-in teleporter. It took me to Mars twice.", "It has a teleporter."),
    ],
)
def test_the_rest_of_the_review_is_enough_without_a_rating(review, claim):
    reviews = [descgen.Review(review_id="r", product_id="p", text=review)]
    product = descgen.Product(product_id="p", title="Backpack", description=claim)
    [checked] = descgen.check_descriptions(reviews, [product], settings=SETTINGS)
    assert checked.claims[0].verdict != "supported"
