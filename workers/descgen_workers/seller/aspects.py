"""What a product's buyers praise and complain about."""

from collections.abc import Sequence

from descgen.extract.pool import PooledSentence
from descgen.opinions import opinions
from descgen_schemas import Quote
from descgen_schemas.fields import Model
from descgen_workers.roles.products import product_data
from descgen_workers.seller.scope import Seller, product_of
from descgen_workers.service import Transaction
from descgen_workers.store.pools import read_window

QUOTES_PER_SIDE = 5


class Side(Model):
    reviews: int
    quotes: list[Quote]


class Aspect(Model):
    words: list[str]
    praise: Side
    complaints: Side


def aspects(tx: Transaction, seller: Seller, product_id: str) -> list[Aspect]:
    product = product_of(tx, seller, product_id)
    # While a pool is rebuilt, its vectors may be of two models.
    pool = read_window(tx.session, product, tx.settings.window) if product.extractor else []
    return [
        Aspect(words=found.words, praise=_side(found.praise), complaints=_side(found.complaints))
        for found in opinions(pool, product_data(product).name)
    ]


def _side(sentences: Sequence[PooledSentence]) -> Side:
    quotes = [Quote(review_id=s.review_id, text=s.text) for s in sentences[:QUOTES_PER_SIDE]]
    return Side(reviews=len(sentences), quotes=quotes)
