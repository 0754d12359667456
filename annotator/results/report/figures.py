"""A chart as a file for a paper. A page's own SVG would be bare without the stylesheet."""

import io
import textwrap
import threading
import warnings
from typing import Any

import numpy as np
from django.utils.text import Truncator

from annotator.core.pages.charts import DODGE, LONGEST_LABEL, line_ends, signed, tones
from annotator.results.report.fonts import families_for
from annotator.results.sections.plots import Plot

MOST_ROWS = 60
NAME_WIDTH, TITLE_WIDTH, TITLE_LINES = 32, 66, 5
# Okabe and Ito's colours, each with a shape for print in grey.
STYLES = (
    ("#0072B2", "o"),
    ("#D55E00", "s"),
    ("#009E73", "^"),
    ("#CC79A7", "D"),
    ("#E69F00", "v"),
    ("#555555", "P"),
)
# By the classes of the page's chart, so that an answer has the same hue in both.
TONES = {f"color-{place}": it for place, it in enumerate(STYLES)} | {
    f"is-{answer}": STYLES[place]
    for place, answers in {2: "support for yes", 1: "oppose against", 5: "neutral none no"}.items()
    for answer in answers.split()
}
# Text stays text, fonts are embedded as journals ask, and a $ in a name starts no formula.
SETTINGS: Any = {
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "font.size": 9,
    "axes.edgecolor": "0.6",
    "axes.axisbelow": True,
}
_DRAWING = threading.Lock()  # those settings are global


def draw_figure(plot: Plot, suffix: str) -> bytes:
    import matplotlib  # large, and most processes never draw a file
    from matplotlib.figure import Figure

    with _DRAWING, matplotlib.rc_context(SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # an emoji, or any letter of an SVG
        if suffix != "svg":  # which is drawn with its reader's fonts
            words = [plot.title, plot.axis, *plot.series, *plot.names[:MOST_ROWS]]
            matplotlib.rcParams["font.family"] = families_for("".join(words))
        rows = min(len(plot.names), MOST_ROWS) * (0.16 + 0.17 * len(plot.series))
        title = textwrap.wrap(plot.title, TITLE_WIDTH, max_lines=TITLE_LINES, placeholder=" …")
        height = (3.4 if plot.is_timeline else 0.7 + rows) + 0.17 * len(title)
        figure = Figure((6.3, height), layout="constrained")
        figure.suptitle("\n".join(title), x=0.01, ha="left", fontsize="large")
        axes: Any = figure.add_subplot()
        (_timeline if plot.is_timeline else _dots)(axes, plot)
        measured = axes.yaxis if plot.is_timeline else axes.xaxis
        measured.set_label_text(plot.axis)
        measured.set_major_formatter(lambda value, _: signed(value, plot.spec))
        measured.grid(color="0.9")
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(length=0, pad=5)
        figure.savefig(file := io.BytesIO(), format=suffix, dpi=300)
    return file.getvalue()


def _dots(axes: Any, plot: Plot) -> None:
    names = [
        textwrap.fill(name, NAME_WIDTH, max_lines=2, placeholder=" …")
        for name in plot.names[:MOST_ROWS]
    ]
    is_grouped = len(plot.series) > 1
    for number, (title, (values, errors, style)) in enumerate(_series(plot, MOST_ROWS).items()):
        offset = 0.8 * ((number + 0.5) / len(plot.series) - 0.5)
        places = [row + offset for row in range(len(names))]
        axes.errorbar(values, places, xerr=errors, linestyle="none", **style)
        name = f"{Truncator(title).chars(LONGEST_LABEL)}: " * is_grouped
        for it, place in zip(plot.series[title], places, strict=False):
            end = max(each for each in (it.value, it.high, plot.limits[0]) if each is not None)
            _label(axes, name + it.figure(plot.spec), (end, place))
    for row in range(1, len(names) * is_grouped):
        axes.axhline(row - 0.5, color="0.8", linewidth=0.5)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlim=plot.limits, ylim=(len(names) - 0.5, -0.5))
    axes.axvline(0, color="0.4", linewidth=0.8, clip_on=False, zorder=1)


def _timeline(axes: Any, plot: Plot) -> None:
    days = [point.x for point in next(iter(plot.series.values()))]
    ends = line_ends(plot.series, plot.limits, 0.06)
    for number, (title, (values, errors, style)) in enumerate(_series(plot).items()):
        shift = DODGE * np.ptp(days) * (number - (len(plot.series) - 1) / 2)
        faint = {"ecolor": (style["color"], 0.45), "elinewidth": 1}
        axes.errorbar(np.add(days, shift), values, yerr=errors, **faint, **style)
        if title in ends:
            at = max(days) + DODGE * np.ptp(days) * len(plot.series) / 2, ends[title]
            _label(axes, Truncator(title).chars(LONGEST_LABEL), at, style["color"])
    axes.set_xticks(list(plot.ticks()), plot.ticks().values())
    axes.set_ylim(plot.limits)


def _label(axes: Any, text: str, at: tuple[float, float], color: str = "black") -> None:
    beside = {"xytext": (6, 0), "textcoords": "offset points", "annotation_clip": False}
    over_the_grid = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
    axes.annotate(text, at, va="center", color=color, bbox=over_the_grid, **beside)


def _series(plot: Plot, most: int | None = None) -> dict[str, tuple[Any, Any, dict[str, Any]]]:
    """The values, how far their intervals reach each way, and how to draw them."""
    found = {}
    for (title, points), tone in zip(plot.series.items(), tones(plot.series), strict=True):
        values, lows, highs = np.array(
            [(it.value, it.low, it.high) for it in points[:most]], float
        ).T
        color, marker = TONES[tone]
        style = {"color": color, "marker": marker, "markersize": 5, "clip_on": False}
        found[title] = values, np.abs([values - lows, highs - values]), style
    return found
