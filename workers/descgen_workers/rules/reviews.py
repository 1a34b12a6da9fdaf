"""A review's state, which is the same for any order and any repetition of its events."""

from collections.abc import Iterable
from datetime import UTC, datetime

from descgen.extract.review import ReviewText
from descgen_schemas import ReviewCreated, ReviewUpdated
from descgen_workers.bus.messages import Received, digest
from descgen_workers.rules.versions import version
from descgen_workers.store.tables import ProductReview, Review

_CONTENT = {"text", "title", "pros", "cons", "rating", "language"}
# A file may be months old, so a row with no date is older than every live review, as it is in `describe`.
_UNDATED = datetime(1970, 1, 1, tzinfo=UTC)


def merge(review: Review, link: ProductReview | None, received: Received) -> None:
    """`link` is the review under the product that the event names, if it names one."""
    event = received.event
    if not isinstance(event, ReviewCreated | ReviewUpdated):
        review.erased, review.edit = True, None
        return
    if review.erased:
        return
    edit = isinstance(event, ReviewUpdated)
    review.written_at = (
        event.created_at or review.written_at or (_UNDATED if received.import_id else received.time)
    )
    if (
        event.hidden is not None
        and (newer := version(received, event.hidden, edit=edit)) > review.hidden_version
    ):
        review.hidden, review.hidden_version = event.hidden, newer
    content = event.model_dump(include=_CONTENT)
    newer = version(received, content, edit=edit)
    if edit and event.text is not None and newer > review.edit_version:
        review.edit, review.edit_version = content, newer
    elif not edit and link and not review.edit and newer > link.version:
        link.original, link.version = content, newer


def drop_superseded(review: Review, links: Iterable[ProductReview]) -> None:
    if review.erased or review.edit:
        for link in links:
            link.original = None


def text_to_pool(review: Review, link: ProductReview) -> ReviewText | None:
    content = review.edit or link.original
    if review.erased or review.hidden or not content:
        return None
    # What an earlier release stored has no pros and cons.
    text, title, pros, cons = (content.get(name) or "" for name in ("text", "title", "pros", "cons"))
    said = ReviewText(text, content["language"], title, content.get("rating"), pros, cons)
    return said if said.body else None


def is_pooled(link: ProductReview, text: ReviewText | None) -> bool:
    """Whether the pool holds this very text, by whichever extractor."""
    if not (link.pooled and text):
        return not link.pooled and not text
    # Earlier releases noted only the text and its tag, or the text alone. Their pools are due for a rebuild,
    # which reads the whole review and, unlike an edit, withdraws nothing.
    return link.pooled in {digest(*text), digest(text.text, text.language), digest(text.text)}
