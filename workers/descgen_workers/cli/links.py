"""The sign-in links that the embedded mode prints."""

from contextlib import suppress

from sqlalchemy import func, select
from sqlalchemy.exc import DBAPIError

from descgen_workers.cli.terminal import show
from descgen_workers.connectors.config import is_loopback
from descgen_workers.reports import count_waiting_events
from descgen_workers.seller.scope import Seller
from descgen_workers.service import Service
from descgen_workers.store.tables import NO_SHOP, Product
from descgen_workers.web.passes import LINK_MINUTES, sign_in_link

MOST_LINKS = 5


def is_private(service: Service) -> bool:
    """Anywhere else, standard output may well be a log that others read."""
    settings = service.settings
    has_platform = service.kafka or settings.public_url or settings.jwt_secret or settings.jwks_url
    return bool(service.database.file) and is_loopback(settings.http_host) and not has_platform


class SignInLinks:
    """One for each of the first sellers, who may appear only as an import is read."""

    def __init__(self, service: Service, port: int) -> None:
        self._service, self._port = service, port
        self._shown: set[Seller] = set()
        self._last_product = 0

    def show_new(self) -> None:
        with suppress(DBAPIError):  # the roles report an outage
            for seller in self._new_sellers() if len(self._shown) < MOST_LINKS else ():
                link = sign_in_link(self._service, seller, self._port)
                if not self._shown:
                    show(f"A link works for {LINK_MINUTES} minutes. `descgen link SELLER` makes another.")
                show(f"Sign in as {seller.seller_id}{f' of {seller.shop}' if seller.shop else ''}: {link}")
                self._shown.add(seller)

    def _new_sellers(self) -> list[Seller]:
        default = self._service.settings.default_seller
        owner = func.coalesce(Product.seller_id, Product.review_seller_id, default)
        with self._service.reading() as tx:
            owners = select(Product.shop, owner).where(Product.id > self._last_product).distinct()
            found = [Seller(shop, id_, id_) for shop, id_ in tx.session.execute(owners.limit(MOST_LINKS))]
            self._last_product = tx.session.scalar(select(func.max(Product.id))) or 0
            if not (found or self._shown or count_waiting_events(tx)):
                found = [Seller(NO_SHOP, default, default)]
        return [seller for seller in found if seller not in self._shown][: MOST_LINKS - len(self._shown)]
