import json
from contextlib import ExitStack, closing

import pytest

from descgen_schemas import Topic
from descgen_workers.runtime.process import loops_for
from tests.connectors.shops import Receiver, Shopify, WooCommerce
from tests.processes.conftest import cluster, shell  # noqa: F401
from tests.servers import eventually
from tests.service.conftest import make_platform, scripted  # noqa: F401
from tests.service.shoes import FITS, GRIPS, PRAISE
from tests.web.conftest import make_site  # noqa: F401

OWN = "Own text."


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name} = {toml(held)}" for name, held in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


def connectors_file(folder, **lists):
    (path := folder / "connectors.toml").write_text("\n".join(f"{k} = {toml(v)}" for k, v in lists.items()))
    return path


class Connected:
    """Product 7 of a shop that descgen writes to, with the publisher stepped by hand."""

    def __init__(self, site, shop):
        self.site, self.platform, self.shop = site, site.platform, shop
        self.queueing, self.publishing = loops_for(self.platform.service, "publisher")

    def suggest(self, description=OWN, product_id="7"):
        self.shop.descriptions.setdefault("7", description or "")
        self.product_id = product_id
        self.platform.send(
            "product.upserted",
            product_id=product_id,
            seller_id="s1",
            title="Trail Shoe",
            description=description,
        )
        self.platform.add_reviews(PRAISE, 0, product_id=product_id)

    def approve_another(self, **more):
        self.platform.decide("suggestion.requested", product_id=self.product_id)
        self.platform.approve(**more)

    def report(self):
        """As the shop's webhook would."""
        self.platform.advance(seconds=1)
        said = {"description": self.shop.descriptions["7"], "updated_at": self.platform.now.isoformat()}
        self.platform.send("product.upserted", product_id="7", **said)
        self.platform.consume()

    def queue(self):
        self.platform.messages(Topic.DESCRIPTION_UPDATES)
        revision = self.platform.status(self.product_id)["revision"]

        def is_queued():
            self.queueing.step()
            return [row.revision for row in self.platform.rows("deliveries")] == [revision]

        eventually(is_queued)

    def deliver(self, **wait):
        """The outcomes so far."""
        self.queue()
        self.platform.advance(**wait or {"minutes": 2})
        while self.publishing.step():
            pass
        sent = self.platform.messages(Topic.SELLER_APPROVAL)
        kinds = [(m.headers["ce_type"].decode().split("."), json.loads(m.value)) for m in sent]
        return [data.get("reason", kind[2]) for kind, data in kinds if kind[1] == "delivery"]

    def close(self):
        self.queueing.close()
        self.publishing.close()


@pytest.fixture
def connect(make_site, tmp_path):  # noqa: F811
    with ExitStack() as opened:

        def make(kind, section=(), **settings):
            shop = opened.enter_context(closing(kind()))
            listed = {"publish_to": shop.name, "seller": "s1", shop.name: shop.section | dict(section)}
            site = make_site(
                FITS, GRIPS, connectors_file=connectors_file(tmp_path, shops=[listed]), **settings
            )
            return opened.enter_context(closing(Connected(site, shop)))

        yield make


every_target = pytest.mark.parametrize("kind", [Shopify, WooCommerce, Receiver])
