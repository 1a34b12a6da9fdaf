"""The figures as one page and as JSON."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic_core import to_json

from descgen.evaluate import plots
from descgen.evaluate.cache import write_whole
from descgen.evaluate.figures import Figures
from descgen.evaluate.pairs import KEY, SHEET
from descgen.evaluate.systems import SYSTEMS

PAGE = "report.html"
DATA = "report.json"


def write_report(figures: Figures, folder: Path) -> None:
    write_whole(folder / DATA, to_json(figures, indent=1) + b"\n")
    templates = Environment(
        loader=PackageLoader("descgen.evaluate", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    with plots.style():
        page = templates.get_template("report.html.jinja").render(
            vars(figures), plots=plots, names=SYSTEMS, sheet=SHEET, key=KEY, data=DATA
        )
    write_whole(folder / PAGE, page.encode())
