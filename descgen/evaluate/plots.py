"""The report's plots."""

import base64
import io
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from descgen.evaluate.answers import RaterFigures
from descgen.evaluate.claims import ClaimFigures
from descgen.evaluate.comparison import Comparison
from descgen.evaluate.polarity import PolarityFigures
from descgen.evaluate.sentences import SentenceFigures, Separation
from descgen.evaluate.share import Share
from descgen.evaluate.summeval import SummEvalFigures
from descgen.evaluate.systems import SYSTEMS

_Series = Mapping[str, Sequence[Share | float | None]]

# Told apart with any colour vision.
_COLOURS = ("#2f6fb0", "#e8a33d", "#8a96a3")
_INK = "#1d2733"
_WIDTH = 9.6


@contextmanager
def style() -> Iterator[None]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rc("text", parse_math=False, color=_INK)  # a source may be called "$5 to $10"
        matplotlib.rc("font", size=9.5)
        matplotlib.rc("svg", fonttype="none", hashsalt="descgen")
        matplotlib.rc("axes", axisbelow=True, edgecolor="#c9d1d9", titlesize=10.5, titlelocation="left")
        matplotlib.rc("axes.spines", top=False, right=False)
        matplotlib.rc("grid", color="#e8ecf0")
        matplotlib.rc("legend", frameon=False)
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, with its own fonts
        yield


def embedded(figure: Figure) -> str:
    """An address that holds the image."""
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"


def consistency(comparison: Comparison) -> Figure:
    systems, published = comparison.systems.values(), comparison.as_published
    figure, (left, right) = _panels(2, len(systems))
    names = list(SYSTEMS.values())
    _bars(left, "Consistent sentences", names, {"": [s.consistent_sentences for s in systems]})
    _bars(right, "Wholly consistent descriptions", names, {"": [s.consistent_descriptions for s in systems]})
    for axes, share in ((left, published.consistent_sentences), (right, published.consistent_descriptions)):
        axes.axvline(share, color=_COLOURS[1], linestyle="--", label="As published")
    return _with_legend(figure)


def rouge(comparison: Comparison) -> Figure:
    systems = comparison.systems.values()
    figure, (left, right) = _panels(2, len(systems) * 1.6)
    for axes, title, scores in (
        (left, "ROUGE-1", [s.rouge1 for s in systems]),
        (right, "ROUGE-2", [s.rouge2 for s in systems]),
    ):
        series = {n: [getattr(s, n.lower(), None) for s in scores] for n in ("Precision", "Recall", "F1")}
        _bars(axes, title, list(SYSTEMS.values()), series)
    return _with_legend(figure)


def content(comparison: Comparison) -> Figure:
    systems, names = comparison.systems.values(), list(SYSTEMS.values())
    figure, (left, middle, right) = _panels(3, len(systems))
    _bars(left, "Aspect coverage", names, {"": [s.coverage for s in systems]})
    _bars(middle, "Redundancy", names, {"": [s.redundancy for s in systems]})
    _bars(right, "Median words", names, {"": [s.median_words for s in systems]}, most=None)
    return figure


def sentences(figures: SentenceFigures) -> Figure:
    sources = figures.sources.values()
    methods: dict[str, list[Separation | None]] = {
        "Default method": [s.default for s in sources],
        "Published method": [s.published for s in sources],
    }
    figure, panels = _panels(3, len(sources) * 1.3)
    for axes, title in zip(panels, ("AUC", "Precision", "Recall"), strict=True):
        series = {
            m: [getattr(s, title.lower(), None) for s in of_m] for m, of_m in methods.items() if any(of_m)
        }
        _bars(axes, title, list(figures.sources), series)
    return _with_legend(figure)


def claims(figures: ClaimFigures) -> Figure:
    rows = 1 + max(len(figures.caught_by_kind), len(figures.passed_by_kind))
    figure, (left, right) = _panels(2, rows * 1.3, same_rows=False)
    for axes, title, overall, kinds in (
        (left, "Unsupported claims caught", figures.caught, figures.caught_by_kind),
        (right, "Supported claims passed", figures.passed, figures.passed_by_kind),
    ):
        rates = [overall, *kinds.values()]
        series = {
            "Evidence alone": [r.evidence for r in rates],
            "With listing rules": [r.with_rules for r in rates],
        }
        _bars(axes, title, ["All", *kinds], series)
        axes.set_ylim(rows - 0.4, -0.6)
    return _with_legend(figure)


def summeval(figures: SummEvalFigures) -> Figure:
    figure, [axes] = _panels(1, 8)
    points = Counter((summary.supported, summary.faithfulness) for summary in figures.summaries)
    sizes = [22 * count for count in points.values()]
    axes.scatter([x for x, _ in points], [y for _, y in points], sizes, _COLOURS[0], alpha=0.5, linewidths=0)
    axes.set(xlabel="Share of sentences that the checker supports", ylabel="People's faithfulness score")
    axes.set(title="Summaries; a larger dot is more of them", xlim=(-0.05, 1.05), ylim=(0.7, 5.3))
    axes.grid()
    return figure


def polarity(files: Sequence[PolarityFigures]) -> Figure:
    figure, [axes] = _panels(1, len(files) * 1.8)
    series = {
        "Both": [file.accuracy for file in files],
        "1–2 stars": [file.low for file in files],
        "4–5 stars": [file.high for file in files],
    }
    _bars(axes, "Accuracy", [file.name for file in files], series)
    return _with_legend(figure)


def raters(figures: RaterFigures) -> Figure:
    contrasts = figures.contrasts
    figure, [axes] = _panels(1, len(contrasts))
    series = {
        "Default method": [c.default_mean for c in contrasts],
        "The other": [c.rival_mean for c in contrasts],
    }
    _bars(axes, "Mean rating", [f"{SYSTEMS[c.rival]}: {c.quality}" for c in contrasts], series, most=7)
    return _with_legend(figure)


def _panels(count: int, rows: float, *, same_rows: bool = True) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(_WIDTH, 1.1 + 0.3 * rows), layout="constrained")
    return figure, list(figure.subplots(1, count, sharey=same_rows, squeeze=False)[0])


def _bars(axes: Axes, title: str, rows: Sequence[str], series: _Series, most: float | None = 1) -> None:
    """A share gets its interval, and a missing value no bar."""
    height = 0.76 / len(series)
    for index, (name, values) in enumerate(series.items()):
        shift = (index + 0.5) * height - 0.38
        known = {row + shift: value for row, value in enumerate(values) if value is not None}
        widths = [value.share if isinstance(value, Share) else value for value in known.values()]
        axes.barh(list(known), widths, height * 0.92, color=_COLOURS[index], label=name if known else "")
        for place, value in known.items():
            if isinstance(value, Share):
                axes.hlines(place, value.low, value.high, color=_INK, linewidth=0.9)
    axes.set_yticks(range(len(rows)), [row if len(row) <= 42 else f"…{row[-41:]}" for row in rows])
    axes.set(title=title, xlim=(0, most), ylim=(len(rows) - 0.4, -0.6))
    axes.tick_params(length=0)
    axes.grid(axis="x")


def _with_legend(figure: Figure) -> Figure:
    named = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if named:
        figure.legend(named.values(), named, loc="outside lower center", ncols=len(named))
    return figure
