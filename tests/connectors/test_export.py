"""Approved descriptions as files that a shop or Google imports."""

import csv
import io
from xml.etree import ElementTree

import pytest

from descgen import read_products
from tests.connectors.conftest import OWN
from tests.service.conftest import only_embedded
from tests.service.shoes import FITS, PRAISE

GOOGLE = "{http://base.google.com/ns/1.0}"


@pytest.fixture
def approved(make_site):
    def make(text=None, **product):
        site = make_site(FITS)
        listed = {"product_id": "7", "seller_id": "s1", "title": "Shoe", "handle": "shoe", "description": OWN}
        site.platform.send("product.upserted", **listed | product)
        site.platform.add_reviews(PRAISE, 0, product_id=(listed | product)["product_id"])
        site.platform.approve(text=text)
        return site.sign_in().open("/export"), site.platform

    return make


def rows(page, name):
    return list(csv.reader(io.StringIO(page.follow(f"Download: {name}").response.text)))


def test_each_file_holds_the_own_text_and_the_escaped_block(approved, tmp_path):
    page, _ = approved("Fits <b> & more.", description="=Own\\text")
    html = "&#61;Own\\text\n\n<p>Fits &lt;b&gt; &amp; more.</p>"
    assert rows(page, "Shopify") == [["Handle", "Title", "Body (HTML)"], ["shoe", "Shoe", html]]
    assert rows(page, "WooCommerce") == [["ID", "Description"], ["7", html.replace("\\", "&#92;")]]
    (tmp_path / "p.csv").write_bytes(page.follow("Download: Shopify").response.content)
    assert [product.description for product in read_products(tmp_path / "p.csv")] == [html]

    [item] = ElementTree.fromstring(page.follow("Download: Google Merchant Center").response.content).iter(
        "item"
    )
    assert [element.tag.removeprefix(GOOGLE) for element in item] == ["id", "structured_description"]
    assert list(item.itertext()) == ["7", "trained_algorithmic_media", "=Own\\text\nFits <b> & more."]


@only_embedded
@pytest.mark.parametrize(
    ("product", "name", "why"),
    [
        ({"description": None}, "WooCommerce", "current description is not known"),
        ({"product_id": "SKU-7"}, "WooCommerce", "id in this kind of shop"),
        ({"handle": None}, "Shopify", "id in this kind of shop"),
        ({"title": "=cmd()"}, "Shopify", "for a formula"),
    ],
)
def test_a_product_that_an_import_would_harm_is_left_out_with_the_cause(approved, product, name, why):
    page, _ = approved(**product)
    [card] = [text for text in page.texts("section") if text.startswith(name)]
    assert (len(rows(page, name)), "1 product left out" in card, why in card) == (1, True, True)


@only_embedded
def test_a_block_that_the_seller_touched_up_in_the_shop_is_not_exported_over(approved):
    page, platform = approved()
    for description, count in (
        (f"Newer.\n\n<p>{FITS}</p>", 2),
        (f"Newer.\n\n<p>{FITS[:-1]}, really.</p>", 1),
    ):
        platform.send("product.upserted", product_id="7", description=description)
        platform.consume()
        assert len(rows(page, "Shopify")) == count
