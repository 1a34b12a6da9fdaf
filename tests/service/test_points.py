"""A product's points are stored, kept current, and erased with their reviews."""

from dataclasses import replace

import pytest

import descgen
from descgen import Point, Quote, Review
from descgen.points.reader import Reader
from descgen_workers.backfill import backfill
from descgen_workers.cli.layout import suggestion_text
from descgen_workers.roles import points
from descgen_workers.rules.points import without_reviews
from descgen_workers.seller import points as shown
from descgen_workers.seller.scope import Seller
from tests.endpoint import completion, failure
from tests.service.conftest import only_embedded
from tests.service.shoes import DISSENT, GRIPS, HARM, PRAISE, dispute, report_harm, suggest

SELLER = Seller("", "s1", "ana")


def stored(platform, kind=None):
    with platform.service.reading() as tx:
        return [
            point for point in shown.product_points(tx, SELLER, "p1").points if kind in {None, point.kind}
        ]


def counts(platform, kind):
    return [(point.agree, point.disagree) for point in stored(platform, kind)]


@pytest.fixture
def read(monkeypatch):
    """The ids of the reviews that go through the reader."""
    ids, real = [], Reader.read

    def noting(self, reviews):
        ids.extend(review[0].review_id for review in reviews)
        return real(self, reviews)

    monkeypatch.setattr(Reader, "read", noting)
    return ids


def test_points_follow_the_pool_and_no_job_reads_a_review_twice(scripted, read):
    platform = scripted(GRIPS)
    suggest(platform)
    assert (counts(platform, "strength"), counts(platform, "drawback")) == ([(2, 0)] * 2, [])

    dispute(platform)
    platform.decide("suggestion.requested", product_id="p1")
    [(agree, disagree)] = counts(platform, "divided")
    assert (agree, disagree >= 3, counts(platform, "strength")) == (2, True, [(2, 0)])
    assert sorted(read) == sorted({row.review_id for row in platform.rows("sentences")})


@only_embedded
def test_points_need_no_llm_and_no_draft_and_wait_like_a_recheck(scripted):
    platform = scripted(failure(429, retry_after=900), recheck_seconds=60)
    suggest(platform)
    platform.decide("suggestions.paused", product_id="p1", paused=True)
    dispute(platform)
    assert (counts(platform, "strength"), counts(platform, "divided")) == ([(2, 0)] * 2, [])
    platform.advance(seconds=60)
    platform.settle()
    assert (len(stored(platform, "divided")), platform.rows("jobs")) == (1, [])


@only_embedded
def test_points_begin_at_the_threshold_follow_the_language_and_outlast_neither_reviews_nor_product(scripted):
    platform = scripted(GRIPS, threshold=4)
    platform.add_reviews(PRAISE[:3], first=0, seller_id="s1")  # with no title, so it gets no text
    assert (stored(platform), platform.rows("jobs")) == ([], [])
    platform.add_reviews([PRAISE[3], "They fit true to size."], first=3)
    english, *_ = stored(platform)

    platform.send("product.upserted", product_id="p1", language="pt")
    for review_id in ("r2", "r3", "r4"):
        platform.send("review.deleted", review_id=review_id)
    platform.settle()
    portuguese, *_ = stored(platform)
    assert (english.agree, portuguese.agree, platform.rows("products")[0].points_language) == (3, 2, "pt")

    platform.send("product.deleted", product_id="p1")
    platform.settle()
    assert (platform.rows("points"), platform.rows("jobs")) == ([], [])


def test_a_large_pool_gives_the_points_of_its_file_with_a_hazard_from_beyond_the_window(
    scripted, facts, read
):
    sizes = [*PRAISE[:2], "They fit true to size."]
    texts = [
        *HARM,
        *["The mesh is light and breathable."] * 15,
        *facts[:2],
        *sizes,
    ]  # the two facts are near copies
    reviews = [Review(review_id=f"r{n:02}", product_id="p1", text=text) for n, text in enumerate(texts)]
    platform = scripted(GRIPS, window=5)
    backfill(platform.service, reviews, pytest.fail, "s1")
    platform.settle()
    assert len(read) == 5 + len(HARM)

    [of_file] = descgen.points_of(reviews, settings=platform.settings)
    assert stored(platform) == [*map(shown.Point.of, of_file.points)]
    strength, *_ = stored(platform, "strength")
    assert (strength.agree, strength.estimated) == (round(3 * 21 / 4), True)
    assert [{quote.text for quote in hazard.evidence} for hazard in stored(platform, "hazard")] == [set(HARM)]


@only_embedded
def test_a_hazard_that_is_reported_during_a_draft_warns_from_the_start(scripted):
    def report(_):
        platform.send_reviews(HARM, first=20)
        platform.consume()
        return completion(GRIPS)

    platform = scripted(report)
    platform.send_reviews(PRAISE, product_title="Trail Shoe")
    platform.consume()
    assert platform.writer.step()
    assert "hazard" in platform.pending()["warnings"]
    assert HARM[0] in " ".join(suggestion_text(platform.pending()).split())


@pytest.mark.parametrize(
    ("event", "change"),
    [
        ("review.deleted", {}),
        ("review.updated", {"hidden": True}),
        ("review.updated", {"text": "It is red."}),
    ],
    ids=["erased", "hidden", "edited"],
)
def test_a_reviews_words_leave_the_points_at_once_and_a_hazard_warns_until_the_next_count(
    scripted, event, change
):
    platform = scripted(GRIPS)
    dispute(platform)
    suggest(platform)
    report_harm(platform)
    assert "points" in platform.tables_holding(HARM[0]) & platform.tables_holding(DISSENT[1])

    for review_id in ("r11", "r20"):
        platform.send(event, review_id=review_id, **change)
    platform.consume()
    assert "points" not in platform.tables_holding(HARM[0]) | platform.tables_holding(DISSENT[1])
    assert "hazard" in platform.pending()["warnings"]
    platform.settle()
    assert "hazard" not in platform.pending()["warnings"]
    assert (stored(platform, "hazard"), len(stored(platform, "divided"))) == ([], 1)


def test_what_changes_while_the_reader_works_leaves_no_words_and_no_reading(scripted, monkeypatch):
    find = points.find

    def slow(*arguments):
        monkeypatch.setattr(points, "find", find)
        found = find(*arguments)
        platform.send("review.deleted", review_id="r20")
        platform.send("review.updated", review_id="r3", text=f"{PRAISE[3]} Just kidding.")
        platform.consume()  # would block if the writer held a lock
        return found

    platform = scripted(GRIPS)
    monkeypatch.setattr(points, "find", slow)
    platform.send_reviews([*PRAISE, *[""] * (20 - len(PRAISE)), *HARM], seller_id="s1")
    platform.consume()
    assert platform.writer.step()
    assert (platform.tables_holding(HARM[0]), len(stored(platform, "hazard"))) == (set(), 1)
    assert {row.review_id for row in platform.rows("sentences") if row.reading is None} == {"r3"}
    platform.settle()
    assert stored(platform, "hazard") == []


def test_a_hazard_in_a_lost_reviews_words_takes_those_of_another():
    lost, kept = Quote("r1", "Ouch, the quokka handle burned me!"), Quote("r2", "It burns.")
    hazard = Point("The quokka handle burned me.", "Safety", "hazard", 2, 0, False, (lost, kept), ())
    assert without_reviews([hazard], {"r1"}) == [replace(hazard, text=kept.text, evidence=(kept,))]
    assert without_reviews([hazard], {"r1", "r2"}) == [replace(hazard, text="", evidence=())]
    assert without_reviews([hazard], {"r2"}) == [replace(hazard, evidence=(lost,))]
