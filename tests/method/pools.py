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
SECONDED = (
    *KETTLE,
    "The handle stays cool.",
    "Love that one push of the button opens the lid.",
    "So easy to clean.",
    "It is really quiet.",
    "No dripping from the spout.",
)


def pool_of(texts):
    """Each text is a review."""
    extracted = Extractor(Settings()).extract([ReviewText(text) for text in texts])
    return window((s for n, review in enumerate(extracted) for s in review.pooled(f"r{n}")), 2000)


def checker_of(
    texts=KETTLE, language=ENGLISH, title="Fernhill Gooseneck Electric Kettle", category="kettles", **data
):
    return Checker(ProductData(title, category, **data), pool_of(texts), language, Settings())


def brief_of(checker, variation=0, **style):
    return brief_for(checker, Style(**style), Settings(least_facts=1), variation=variation)


def scripted_writer(*replies):
    """Gives the replies in turn, and then the last again."""
    asked = []

    def write(prompt):
        asked.append(prompt)
        return replies[min(len(asked), len(replies)) - 1]

    return SimpleNamespace(generative=True, write=write, asked=asked)


def draft_of(reply, checker=None, least_facts=1, **style):
    checker = checker or checker_of()
    writer = scripted_writer(reply) if isinstance(reply, str) else reply
    return write_draft(brief_of(checker, **style), writer, checker, Settings(least_facts=least_facts))
