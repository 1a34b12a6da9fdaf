"""Text that stays text in a spreadsheet."""

import re

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Where a spreadsheet splits at semicolons, a cell can also start inside ours. A plain bullet runs nothing.
_CELL_START = r"(?:^|(?<=[;\t\n])(?!- [^\n|(=!]{0,600}+(?:\n|$)))"
_BEFORE_FORMULA = re.compile(_CELL_START + r"""(?=(?:[^\S\t\n]|")*+[=+@＝＋＠－-])""")
_FORMULA_SIGN = re.compile(_CELL_START + r"""((?:[^\S\t\n]|")*+)([=+@＝＋＠－-])""")


def cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(value, str):
        return value
    return _BEFORE_FORMULA.sub("'", CONTROL.sub("", value))


def html_cell(markup: str) -> str | None:
    """A shop would keep the `'`, but reads an entity as the character. None where it does not: in code."""
    guarded = _FORMULA_SIGN.sub(
        lambda found: f"{found[1]}&#{ord(found[2])};", markup := CONTROL.sub("", markup)
    )
    return None if guarded != markup and re.search("<(script|style)", markup, re.IGNORECASE) else guarded
