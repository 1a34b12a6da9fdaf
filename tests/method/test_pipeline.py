import descgen
from descgen import Product, Review, Settings
from tests.endpoint import GOOD_TEXT, completion, failure


def reviews_of(product_id, texts, **more):
    return [
        Review(review_id=f"{product_id}{n}", product_id=product_id, text=t, **more)
        for n, t in enumerate(texts)
    ]


def test_the_public_names_are_these():
    assert descgen.__all__ == [
        *("Claim", "DescgenError", "Description", "InputError", "ModelError", "Product", "Quote", "Review"),
        *("ScoredSentence", "Settings", "describe", "read_products", "read_reviews", "sentences"),
    ]


def test_every_product_gets_a_result(endpoint, facts):
    endpoint.replies = [
        completion(),
        completion("Its handle is sturdy, so order yours today!"),
        completion("I cannot help with that."),
    ]
    products = [
        Product(product_id=name, title=name) for name in ("good", "pitch", "refused", "few", "unreviewed")
    ]
    reviews = [
        review for name in ("good", "pitch", "refused", "untitled") for review in reviews_of(name, facts[:20])
    ]
    reviews += reviews_of("few", [" ".join(facts[:20]), facts[30], facts[30]])

    results = descgen.describe(reviews, products, settings=Settings(**endpoint.settings))

    assert [(r.product_id, r.status, r.candidates, r.text or r.reason) for r in results] == [
        ("good", "suggested", 20, GOOD_TEXT),
        ("pitch", "withheld", 20, "no sentence is fit for a listing"),
        ("refused", "failed", 20, "the model refused"),
        ("few", "waiting", 6, "6 of 20 sentences"),
        ("unreviewed", "waiting", 0, "0 of 20 sentences"),
        ("untitled", "waiting", 20, "the product has no title or category"),
    ]


def test_a_bad_key_is_tried_once_for_the_whole_file(endpoint, facts):
    endpoint.replies = [failure(401)]
    reviews = [review for name in "abc" for review in reviews_of(name, facts[:20], product_title=name)]
    assert [r.status for r in descgen.describe(reviews, settings=Settings(**endpoint.settings))] == [
        "failed"
    ] * 3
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
    [result] = descgen.describe(reviews, method="published", settings=Settings(**endpoint.settings))
    prompt = endpoint.requests[0]["messages"][0]["content"]
    assert (result.status, result.text) == ("suggested", GOOD_TEXT)
    assert prompt.count('\n- "The ') == prompt.count("\n- ") == 20
    assert "objective and informative description of this product in 75 words" in prompt
