"""A review's title, pros and cons reach the pool, as they do from a file."""

from sqlalchemy import select

from descgen_workers.bus.messages import digest
from descgen_workers.store import tables


def test_a_title_or_pros_and_cons_alone_are_a_review(platform):
    platform.send("review.created", review_id="r1", product_id="p1", title="Comfortable")
    platform.send("review.created", review_id="r2", product_id="p1", text=None, title="Comfortable")
    platform.send("review.created", review_id="r3", product_id="p1", cons="Loud.<br>Ask jo@example.com")
    platform.consume()
    rows = platform.rows("sentences")
    assert sorted(row.text for row in rows) == ["Comfortable", "Comfortable", "Loud."]
    assert len({row.original for row in rows}) == 3
    assert not platform.tables_holding("jo@example.com")


def test_a_review_that_an_earlier_release_pooled_is_not_taken_for_edited(platform, facts):
    review = {"review_id": "r1", "product_id": "p1", "text": facts[0], "title": "Comfortable", "rating": 5}
    platform.send("review.created", **review)
    platform.consume()
    with platform.service.transaction() as tx:
        link = tx.session.scalars(select(tables.ProductReview)).one()
        link.original = {"text": facts[0], "title": "Comfortable", "rating": 5, "language": None}
        link.pooled = earlier = digest(facts[0], None)

    platform.send("review.updated", review_id="r1", hidden=False)
    platform.send("review.created", **review)
    platform.consume()

    assert [row.pooled for row in platform.rows("product_reviews")] == [earlier]
