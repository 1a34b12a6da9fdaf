"""Text as shoppers typed it becomes plain text without contact data."""

import html
import re

import ftfy
from selectolax.lexbor import LexborHTMLParser

EMAIL_MASK = "[e-mail]"
PHONE_MASK = "[phone]"

_BLOCKS = "br, p, div, li, tr, td, h1, h2, h3, h4, h5, h6, blockquote"
_SHOP_MARKUP = re.compile(r"\[\[[A-Z]+:[^\]]{0,300}\]\]")
_EMAIL = re.compile(r"(?<![\w.+%-])[\w.+%-]+@[\w-]+(?:\.[\w-]+)+")
_DIGIT_GROUPS = re.compile(r"(?<![\w$])\+?\(?\d(?:[ .()/\u2010-\u2015-]{0,3}\d){8,}")
# Lists of sizes and dates also have many digits, but neither a dialling prefix nor two long groups.
_DIALLED = re.compile(r"^\+|^\(?0\d(?![./-]\d\d[./-]\d{4})|\d{3}\D{0,3}\d{4}|\d{3}\D\d{3}\D\d{3}")


def clean(text: str) -> str:
    """Drop markup, mend entities and mojibake, mask contact data. Line breaks stay, as sentence ends."""
    return mask_contacts(plain(text))


def plain(text: str) -> str:
    """The text of possibly marked-up text, with single spaces and no empty lines."""
    # Unescaped first, since exports often escape their markup once more.
    text = ftfy.fix_text(html.unescape(_SHOP_MARKUP.sub(" ", text)))
    if "<" in text:
        page = LexborHTMLParser(text)
        page.strip_tags(["script", "style"])
        for block in page.css(_BLOCKS):
            block.insert_before("\n")
            block.insert_after("\n")
        text = page.text()
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "\n".join(line for line in lines if line)


def mask_contacts(text: str) -> str:
    text = _EMAIL.sub(EMAIL_MASK, text)
    return _DIGIT_GROUPS.sub(lambda digits: PHONE_MASK if _DIALLED.search(digits[0]) else digits[0], text)
