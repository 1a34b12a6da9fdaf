"""Claims as they are stored, and which of them a text still makes."""

import re
from collections.abc import Iterable

from pydantic import TypeAdapter

from descgen.check.claims import Claim
from descgen.extract.pool import Quote
from descgen_workers.rules.placement import without_marker
from descgen_workers.store.tables import Json

_CLAIMS = TypeAdapter(list[Claim])


def claims_in(stored: list[Json]) -> list[Claim]:
    return _CLAIMS.validate_python(stored)


def as_stored(claims: Iterable[Claim]) -> list[Json]:
    stored: list[Json] = _CLAIMS.dump_python(list(claims), mode="json")
    return stored


def has_failed(claim: Claim) -> bool:
    return claim.verdict not in {"supported", "unchecked"}


def quotes_of(claims: Iterable[Claim]) -> set[Quote]:
    return {quote for claim in claims for quote in (*claim.evidence, *claim.against)}


def made_by(wording: str | None, claims: Iterable[Claim]) -> list[Claim]:
    """Those that stand in the wording as whole sentences. One that the seller changed is the seller's."""
    lines = "\n".join(" ".join(without_marker(line).split()) for line in (wording or "").splitlines())

    def stands(claim: Claim) -> bool:
        sentence = r"\s".join(map(re.escape, claim.text.split()))
        return bool(re.search(rf"""(?:^|[.!?…:]["'”)]? ){sentence}(?!\S)""", lines, re.MULTILINE))

    return list(filter(stands, claims))
