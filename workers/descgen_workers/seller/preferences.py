"""A seller's settings."""

from descgen_schemas.decisions import Layout, Length, Tone
from descgen_schemas.fields import Model
from descgen_workers.roles.pausing import is_paused
from descgen_workers.roles.styles import style_of
from descgen_workers.seller.activity import Decided, activity
from descgen_workers.seller.scope import Seller
from descgen_workers.service import Transaction


class Preferences(Model):
    length: Length
    tone: Tone
    layout: Layout
    banned_words: list[str]
    voice: list[str]
    paused: bool
    activity: list[Decided]


def preferences(tx: Transaction, seller: Seller) -> Preferences:
    return Preferences(
        **style_of(tx, seller.shop, seller.seller_id).model_dump(),
        paused=is_paused(tx, (seller.shop, seller.seller_id)),
        activity=activity(tx, seller, None),
    )
