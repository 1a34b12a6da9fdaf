"""Why a suggestion needs a seller's eye, and so is left out of a bulk approval."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from descgen.check.claims import Claim
from descgen.languages import Language
from descgen.text.split import words_of
from descgen_workers.rules.claims import made_by

Caution = Literal["hazard", "unchecked", "divided", "thin", "loose_end", "replaces_edit", "open_edit"]

# Short of what makes a claim contested, which would have withheld it.
_DISSENTERS = 2
_SHARE_AGAINST = 0.25


def is_divided(claim: Claim) -> bool:
    return claim.disagree >= max(_DISSENTERS, _SHARE_AGAINST * (claim.agree + claim.disagree))


def is_thin(claim: Claim) -> bool:
    """Most claims that pass the check in error misread a single review."""
    return (
        len({quote.review_id for quote in claim.evidence}) == 1 and claim.agree < 2 and not claim.product_data
    )


def is_own_wording(text: str | None, claims: Sequence[Claim]) -> bool:
    """Whether the seller did more to an approved text than drop sentences."""
    return words_of(text or "") != words_of(" ".join(claim.text for claim in made_by(text, claims)))


def has_loose_end(written: Sequence[Claim], staying: Sequence[Claim], language: Language) -> bool:
    """Whether a sentence leans on the one before it, which is dropped, as "It also dries fast" does."""
    grammar = language.grammar
    return any(
        grammar.connective.search(claim.text)
        or grammar.leans_on_context.search(claim.text)
        or (claim == staying[0] and grammar.pronoun.search(claim.text))
        for before, claim in pairwise(written)
        if claim in staying and before not in staying
    )


def warnings_of(
    claims: Sequence[Claim],
    *,
    replaces_edit: bool,
    loose_end: bool = False,
    open_edit: bool = False,
    hazard: bool = False,
) -> list[Caution]:
    found: dict[Caution, bool] = {
        "hazard": hazard,
        "unchecked": any(claim.verdict != "supported" for claim in claims),
        "divided": any(map(is_divided, claims)),
        "thin": 2 * sum(map(is_thin, claims)) >= len(claims) > 0,
        "loose_end": loose_end,
        "replaces_edit": replaces_edit,
        "open_edit": open_edit,
    }
    return [warning for warning, applies in found.items() if applies]
