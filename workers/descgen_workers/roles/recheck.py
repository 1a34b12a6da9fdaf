"""A re-check: the claims of the pending and the live text against today's rules and evidence, with no LLM."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

from descgen.check import Checker
from descgen.check.claims import Claim
from descgen.languages import LANGUAGES
from descgen.product_data import ProductData
from descgen.stages import CHECKING
from descgen_schemas import ClaimsFailed
from descgen_workers.bus.messages import Outgoing
from descgen_workers.roles import jobs
from descgen_workers.roles.suggestions import (
    Standing,
    pending_text,
    record_sources,
    refresh_warnings,
    texts_to_recheck,
    withdraw_pending,
)
from descgen_workers.rules.claims import as_stored, claims_in, has_failed, quotes_of
from descgen_workers.rules.product_data import product_data
from descgen_workers.rules.timing import owe
from descgen_workers.rules.warnings import is_divided
from descgen_workers.service import Service, Transaction
from descgen_workers.store.pools import all_in_pool
from descgen_workers.store.tables import Product
from descgen_workers.store.windows import Window, read_window

Verdicts = Mapping[Claim, Claim]
"""From a claim as it is stored to what it is now."""


@dataclass(frozen=True)
class Case:
    data: ProductData
    window: Window
    changes: int
    languages: dict[Claim, str]
    """The claims to check."""


def read_case(tx: Transaction, claimed: jobs.Claimed) -> Case:
    product = tx.session.get_one(Product, claimed.product)
    texts = texts_to_recheck(tx, product) if product.extractor == claimed.extractor else []
    # A failed claim stays so. One near the line would otherwise fail again and again, each time with news.
    languages = {c: text.suggestion.language for text in texts for c in text.claims if not has_failed(c)}
    window = read_window(tx.session, product, tx.settings.window) if languages else Window()
    return Case(product_data(product), window, product.changes, languages)


def judge(service: Service, case: Case) -> Verdicts:
    checker_for = cache(lambda language: service.models.checker(case.data, case.window, LANGUAGES[language]))
    with CHECKING, service.metrics.recheck_seconds.time():
        return {claim: _verdict(claim, checker_for(language)) for claim, language in case.languages.items()}


def finish(tx: Transaction, claimed: jobs.Claimed, case: Case, verdicts: Verdicts) -> list[Outgoing]:
    """Close the job. What changed while it ran leaves the texts behind `changes`, and so brings the next."""
    if not (product := jobs.close(tx, claimed)):
        return []
    product.rechecked_at = tx.now
    outgoing: list[Outgoing] = []
    if product.extractor == claimed.extractor and product_data(product) == case.data:
        for text in texts_to_recheck(tx, product):
            outgoing += _settle(tx, product, text, verdicts, case.changes)
    if outgoing and not pending_text(tx, product):  # a sound pending suggestion is already the successor
        owe(product, "claim_failed")
    refresh_warnings(tx, product)
    jobs.schedule(tx, product)
    return outgoing


def _verdict(claim: Claim, checker: Checker) -> Claim:
    if claim.verdict == "unchecked":
        return checker.check(claim.text)
    now = checker.recheck(claim)
    if now.verdict != claim.verdict:
        return now
    # A claim that still holds keeps the quotes that the seller was shown, unless it needs a warning now.
    if is_divided(now) and not is_divided(claim):
        return replace(claim, agree=now.agree, disagree=now.disagree, against=now.against)
    return claim


def _settle(
    tx: Transaction, product: Product, text: Standing, verdicts: Verdicts, changes: int
) -> list[Outgoing]:
    suggestion, open_claims = text.suggestion, [claim for claim in text.claims if not has_failed(claim)]
    if not all(claim in verdicts for claim in open_claims):
        return []  # the text is newer than the case, or an erasure has changed it
    changed = {claim: verdicts[claim] for claim in open_claims if verdicts[claim] != claim}
    if not all_in_pool(tx.session, product, quotes_of(changed.values()) - quotes_of(changed)):
        return []
    suggestion.checked_changes = max(changes, suggestion.checked_changes)
    if changed:
        suggestion.claims = as_stored(changed.get(claim, claim) for claim in claims_in(suggestion.claims))
        record_sources(tx, suggestion)
    if not (failed := [claim for claim in changed.values() if has_failed(claim)]):
        return []
    told = ClaimsFailed(
        shop=product.shop,
        product_id=product.product_id,
        seller_id=product.owner(tx.settings.default_seller),
        suggestion_id=suggestion.suggestion_id,
        claims=as_stored(failed),
        revision=text.revision,
    )
    return [told] if text.revision else [told, *withdraw_pending(tx, product, "claim_failed")]
