"""The whole loop with a real shop: django-oscar, the two example programs, and descgen on Kafka."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import httpx2

from tests.connectors.conftest import connectors_file
from tests.connectors.shops import SIGNING_KEY
from tests.servers import ROOT, eventually, free_port
from tests.service.shoes import PRAISE

EXAMPLES = ROOT / "examples/oscar"
KEY = "the key that the shop sends its reviews with"


def test_reviews_in_the_shop_become_its_description_unless_the_seller_changed_it(cluster, tmp_path):
    shop_port, receiver_port = free_port(), free_port()
    hook = {"url": f"http://127.0.0.1:{receiver_port}/", "secret": SIGNING_KEY}
    listed = {"id": "oscar", "api_key": KEY, "publish_to": "webhook", "webhook": hook}
    cluster.settings |= {
        "connectors_file": connectors_file(tmp_path, shops=[listed]),
        "threshold": 3,
        "lone_remarks": True,
        "least_facts": 1,
    }
    cluster.run("setup")
    descgen = cluster.start("serve")
    variables = os.environ | {
        "PYTHONPATH": str(EXAMPLES),
        "DESCGEN_URL": descgen.address(),
        "DESCGEN_API_KEY": KEY,
        "WEBHOOK_SECRET": SIGNING_KEY,
        "OSCAR_API": f"http://127.0.0.1:{shop_port}/api",
        "OSCAR_USER": "admin",
        "OSCAR_PASSWORD": "password",
    }
    for program in (
        [ROOT / "tests/connectors/oscar_shop.py", tmp_path, shop_port],
        [EXAMPLES / "receiver.py", receiver_port],
    ):
        process = subprocess.Popen([sys.executable, *map(str, program)], env=variables)
        cluster.callback(process.wait)
        cluster.callback(process.kill)
    shop = cluster.enter_context(httpx2.Client(base_url=f"http://127.0.0.1:{shop_port}", timeout=60))
    admin = {"auth": ("admin", "password")}

    def is_open():
        with suppress(httpx2.ConnectError):
            return shop.get("/api/")

    def description():
        return shop.get("/api/products/1/").json()["description"]

    eventually(is_open, 240)
    product = {
        "title": "Trail Shoe",
        "slug": "shoe",
        "product_class": "shoes",
        "description": "<p>Own text.</p>",
    }
    shop.post("/api/admin/products/", json=product, **admin).raise_for_status()
    for text in PRAISE:
        form = {
            "title": "Good",
            "score": 5,
            "body": text,
            "name": "A shopper",
            "email": "shopper@example.com",
        }
        assert shop.post("/catalogue/shoe_1/reviews/add/", data=form).status_code == 302

    [suggestion] = eventually(lambda: cluster.rows("suggestions"), 300)
    assert description() == "<p>Own text.</p>"
    cluster.run("approve", suggestion["suggestion_id"], "--text", suggestion["text"] + " Size <b>9</b>.")
    eventually(lambda: description() != "<p>Own text.</p>")
    assert (
        f"<p>Own text.</p>\n\n<p>{suggestion['text']} Size &lt;b&gt;9&lt;/b&gt;.</p>"
        in shop.get("/catalogue/shoe_1/").text
    )
    assert httpx2.post(hook["url"], json={"data": {"product_id": "1"}}).status_code == 401

    # A bulk edit sends no signal, so descgen hears nothing of it before its next write.
    link = cluster.run("link", "default", "--shop", "oscar").stdout
    seller = {"Authorization": f"Bearer {re.search(r'token=(.*)', link)[1]}"}
    api = cluster.enter_context(httpx2.Client(base_url=f"{descgen.address()}/api/v1", headers=seller))
    eventually(lambda: api.get("/products/1").json()["delivery"]["status"] == "delivered")
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
        database.execute("UPDATE catalogue_product SET description = '<p>Mind the laces.</p>'")
    api.post("/products/1/revert", json={"revision": 0, "from_revision": 1}).raise_for_status()
    [conflict] = eventually(lambda: api.get("/undelivered").json())
    assert (conflict["status"], description()) == ("conflict", "<p>Mind the laces.</p>")
    assert cluster.run("deliveries", "list").stdout == "oscar: 1  revision 2  conflict\n"
    assert descgen.terminate() == 0
    assert not re.search(f"{KEY}|{re.escape(SIGNING_KEY)}|shopper", str(descgen.log()))
