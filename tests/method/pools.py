"""Pools and checkers made of a few sentences, through the real models."""

from types import SimpleNamespace

from descgen import Settings
from descgen.check import Checker
from descgen.extract.extractor import Extractor
from descgen.extract.pool import window
from descgen.extract.review import ReviewText
from descgen.languages import ENGLISH
from descgen.product_data import ProductData
from descgen.stages import brief_for, write_draft
from descgen.style import Style

KETTLE = (
    "Water boils very quickly in this kettle.",
    "It heats water fast.",
    "The handle stays cool and is comfortable to hold.",
    "The lid opens with one push of a button.",
    "The wide opening makes it easy to clean.",
    "It is very quiet while it heats.",
    "The narrow spout pours without dripping.",
)


def pool_of(texts):
    """Each text is a review."""
    extracted = Extractor(Settings()).extract([ReviewText(text) for text in texts])
    return window((s for n, review in enumerate(extracted) for s in review.pooled(f"r{n}")), 2000)


def checker_of(
    texts=KETTLE, language=ENGLISH, title="Fernhill Gooseneck Electric Kettle", category="kettles", **data
):
    return Checker(ProductData(title, category, **data), pool_of(texts), language, Settings())


def draft_of(reply, checker=None, **style):
    checker = checker or checker_of()
    writer = SimpleNamespace(generative=True, write=lambda _: reply)
    return write_draft(brief_for(checker, Style(**style)), writer, checker, Settings())
