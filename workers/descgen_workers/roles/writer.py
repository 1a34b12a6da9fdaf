"""The writer role: read a claimed job's pool, and commit the draft if all it rests on still holds."""

import secrets
from dataclasses import asdict, dataclass

from sqlalchemy import func, select

from descgen.draft import Draft
from descgen.errors import BadDraftError
from descgen.languages import ENGLISH
from descgen.select import select as select_sentences
from descgen.split import fingerprint
from descgen.write.brief import Brief
from descgen_schemas import SuggestionCreated
from descgen_schemas.suggestions import DraftCause
from descgen_workers.bus.messages import Outgoing
from descgen_workers.roles.jobs import Claimed, held, schedule
from descgen_workers.roles.suggestions import latest_suggestion, withdraw_pending
from descgen_workers.rules.timing import marks, selection_changed, wanted_draft
from descgen_workers.service import Transaction
from descgen_workers.store.pools import all_in_pool, newest_candidates
from descgen_workers.store.tables import Product, Source, Suggestion

# A seller who asks for another text gets this many tries at one that differs.
TRIES_FOR_ANOTHER_TEXT = 3


@dataclass(frozen=True)
class Assignment:
    brief: Brief
    candidates: int
    worth_writing: bool


def read_assignment(tx: Transaction, claimed: Claimed) -> Assignment:
    product = tx.session.get_one(Product, claimed.product)
    selection = select_sentences(newest_candidates(tx.session, product, tx.settings.window))
    cause = _cause(tx, product)
    variation = claimed.failures
    if cause == "requested":
        variation += tx.session.scalars(select(func.count()).where(Suggestion.product == product.id)).one()
    has_news = cause != "growth" or selection_changed(
        product, (c.fingerprint for c in selection), tx.settings
    )
    brief = Brief(product.known_title, product.category, selection, variation=variation)
    return Assignment(brief, product.candidates, worth_writing=bool(cause and selection and has_news))


def finish(
    tx: Transaction, claimed: Claimed, assignment: Assignment, draft: Draft | None, generative: bool
) -> list[Outgoing]:
    """Close the job. `draft` is `None` if the assignment was not worth writing."""
    product = tx.session.get_one(Product, claimed.product, with_for_update=True)
    if not (job := held(tx, claimed)):
        return []
    tx.session.delete(job)
    tx.session.flush()
    brief, cause, outgoing = assignment.brief, _cause(tx, product), []
    if draft is None and cause == "growth" and product.candidates == assignment.candidates:
        return []  # too little is new; the next candidate brings another look
    same_product = (brief.title, brief.category) == (product.known_title, product.category)
    if draft and cause and same_product and all_in_pool(tx.session, product, brief.selection):
        if not _suggested_before(tx, product, draft.text):
            outgoing = _suggest(tx, product, assignment, draft, cause, generative)
        elif cause == "requested" and claimed.failures + 1 < TRIES_FOR_ANOTHER_TEXT:
            raise BadDraftError("the text repeats an earlier suggestion")
        product.owed = None
        product.drafted_candidates = assignment.candidates
        product.drafted_selection = marks(candidate.fingerprint for candidate in brief.selection)
    schedule(tx, product)
    return outgoing


def _cause(tx: Transaction, product: Product) -> DraftCause | None:
    """Why the product should get a draft now, if it should."""
    wanted = wanted_draft(product, latest_suggestion(tx, product), tx.settings)
    return wanted.cause if wanted and (wanted.not_before or tx.now) <= tx.now else None


def _suggested_before(tx: Transaction, product: Product, text: str) -> bool:
    """A withdrawn text may come back when the seller has nothing else, since they could not decide on it."""
    owner = product.owner(tx.settings.default_seller)
    query = select(Suggestion.text, Suggestion.status).where(
        Suggestion.product == product.id, Suggestion.seller_id == owner
    )
    earlier = tx.session.execute(query).all()
    has_pending = any(row.status == "pending" for row in earlier)
    return any(
        fingerprint(row.text or "") == fingerprint(text)
        for row in earlier
        if has_pending or row.status != "withdrawn"
    )


def _suggest(
    tx: Transaction,
    product: Product,
    assignment: Assignment,
    draft: Draft,
    cause: DraftCause,
    generative: bool,
) -> list[Outgoing]:
    withdrawn = withdraw_pending(tx, product, "replaced")
    tx.session.flush()
    shared = {
        "suggestion_id": secrets.token_hex(8),
        "seller_id": product.owner(tx.settings.default_seller),
        "text": draft.text,
        "claims": [asdict(claim) for claim in draft.claims],
        "withheld": [asdict(claim) for claim in draft.withheld],
        "language": ENGLISH.code,
        "cause": cause,
        "writer": tx.settings.writer,
    }
    suggestion = Suggestion(
        **shared, product=product.id, status="pending", generative=generative, created_at=tx.now
    )
    tx.session.add(suggestion)
    tx.session.flush()
    cited = {quote.text for claim in draft.claims for quote in claim.evidence}
    tx.session.add_all(
        Source(
            suggestion=suggestion.id, review_id=c.review_id, fingerprint=c.fingerprint, cited=c.text in cited
        )
        for c in assignment.brief.selection
    )
    created = SuggestionCreated(
        **shared, shop=product.shop, product_id=product.product_id, candidates=assignment.candidates
    )
    return [*withdrawn, created]
