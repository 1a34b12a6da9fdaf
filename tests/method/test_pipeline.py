import threading

import descgen
from descgen import Product, Review, Settings
from descgen.stages import TOO_FEW_FACTS
from tests.endpoint import GOOD_TEXT, completion, failure

ONE_BY_ONE = {"least_facts": 1, "lone_remarks": True, "revisions": 0, "llm_concurrency": 1}


def reviews_of(product_id, texts, **more):
    return [
        Review(review_id=f"{product_id}{n}", product_id=product_id, text=t, **more)
        for n, t in enumerate(texts)
    ]


def test_the_public_names_are_these():
    assert descgen.__all__ == [
        *(
            "CheckedDescription",
            "Claim",
            "DescgenError",
            "Description",
            "InputError",
            "ModelError",
            "Point",
            "Product",
            "ProductPoints",
            "Quote",
            "Review",
        ),
        *(
            "ScoredSentence",
            "Settings",
            "check_descriptions",
            "describe",
            "points_of",
            "read_products",
            "read_reviews",
            "sentences",
        ),
    ]


def test_every_product_gets_a_result(endpoint, facts):
    endpoint.replies = [
        completion(),
        completion("Order this sturdy handle for only $5!"),
        completion("I cannot help with that."),
    ]
    products = [
        Product(product_id=name, title=name) for name in ("good", "pitch", "refused", "few", "unreviewed")
    ]
    reviews = [
        review for name in ("good", "pitch", "refused", "untitled") for review in reviews_of(name, facts[:20])
    ]
    reviews += reviews_of("few", [" ".join(facts[:20]), facts[30], facts[30]])

    results = descgen.describe(reviews, products, settings=Settings(**ONE_BY_ONE, **endpoint.settings))

    assert [(r.product_id, r.status, r.candidates, r.text or r.reason) for r in results] == [
        ("good", "suggested", 20, GOOD_TEXT),
        ("pitch", "withheld", 20, TOO_FEW_FACTS),
        ("refused", "failed", 20, "the model refused"),
        ("few", "waiting", 6, "6 of 20 sentences"),
        ("unreviewed", "waiting", 0, "0 of 20 sentences"),
        ("untitled", "waiting", 20, "the product has no title or category"),
    ]


def test_an_endpoint_is_asked_for_several_products_at_once(endpoint, facts):
    together = threading.Barrier(2, timeout=120)
    endpoint.replies = [completion(), lambda _: (together.wait(), completion())[1]]
    reviews = [review for name in "abc" for review in reviews_of(name, facts[:20], product_title="Kettle")]
    results = descgen.describe(
        reviews, settings=Settings(**ONE_BY_ONE | {"llm_concurrency": 2}, **endpoint.settings)
    )
    assert [(r.product_id, r.text) for r in results] == [(name, GOOD_TEXT) for name in "abc"]


def test_a_bad_key_is_tried_once_for_the_whole_file(endpoint, facts):
    endpoint.replies = [failure(401)]
    reviews = [review for name in "abc" for review in reviews_of(name, facts[:20], product_title=name)]
    assert [
        r.status for r in descgen.describe(reviews, settings=Settings(**ONE_BY_ONE, **endpoint.settings))
    ] == ["failed"] * 3
    assert len(endpoint.requests) == 1


def test_shops_versions_and_hidden_reviews_are_told_apart(facts):
    reviews = [
        Review(shop="north", product_id="p", review_id="1", text="It broke.", updated_at="2026-02-01"),
        Review(shop="north", product_id="p", review_id="1", text=facts[0], updated_at="2026-01-01"),
        Review(shop="north", product_id="p", review_id="2", text=facts[1], hidden=True),
        Review(shop="south", product_id="p", review_id="1", text=facts[2]),
    ]
    assert [(r.shop, r.candidates) for r in descgen.describe(reviews)] == [("north", 0), ("south", 1)]


def test_the_published_method_sends_the_published_prompt(endpoint, facts):
    reviews = reviews_of(
        "p", [" ".join(facts), "My handle is sturdy and easy to clean."], product_title="Kettle"
    )
    [result] = descgen.describe(
        reviews, method="published", settings=Settings(**ONE_BY_ONE, **endpoint.settings)
    )
    prompt = endpoint.requests[0]["messages"][0]["content"]
    assert (result.status, result.text) == ("suggested", GOOD_TEXT)
    assert prompt.count('\n- "The ') == prompt.count("\n- ") == 20
    assert "objective and informative description of this product in 75 words" in prompt


def test_the_text_is_in_the_products_language_else_the_shops_else_its_reviews(endpoint, facts):
    text = "A tela é resistente."
    endpoint.replies = [completion(text)]
    reviews = reviews_of("p", [*facts[:20], "It is sturdy.", "Very sturdy."], product_title="Kettle")

    def described(product_language, **settings):
        products = [Product(product_id="p", language=product_language)]
        [result] = descgen.describe(
            reviews, products, settings=Settings(**ONE_BY_ONE, **endpoint.settings, **settings)
        )
        return result.language, result.text

    assert described("pt-BR", language="en") == described(None, language="pt") == ("pt", text)
    assert "em português" in endpoint.requests[0]["messages"][0]["content"]
    assert described(None) == ("en", None)
    assert described("sv") == ("sv", None)
