"""A chart as a file for a paper. A page's own SVG would be bare without the stylesheet."""

import io
import textwrap
import threading
import warnings
from typing import Any

import numpy as np
from django.utils.text import Truncator

from annotator.core.pages.charts import DODGE
from annotator.results.report.fonts import families_for
from annotator.results.sections.plots import Plot

MOST_ROWS = 60
LONGEST_NAME = 40
TITLE_WIDTH, TITLE_LINES = 80, 4
# Okabe and Ito's colours, each with a shape for print in grey.
STYLES = (
    ("#0072B2", "o"),
    ("#D55E00", "s"),
    ("#009E73", "^"),
    ("#CC79A7", "D"),
    ("#E69F00", "v"),
    ("#555555", "P"),
)
# Text stays text, fonts are embedded as journals ask, and a $ in a name starts no formula.
SETTINGS: Any = {
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "font.size": 9,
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
        rows = min(len(plot.names), MOST_ROWS) * (0.14 + 0.1 * len(plot.series))
        title = textwrap.wrap(plot.title, TITLE_WIDTH, max_lines=TITLE_LINES, placeholder=" …")
        height = (3.4 if plot.is_timeline else 1.1 + rows) + 0.17 * len(title)
        figure = Figure((6.3, height), layout="constrained")
        figure.suptitle("\n".join(title), fontsize="medium")
        axes: Any = figure.add_subplot()
        (_timeline if plot.is_timeline else _dots)(axes, plot)
        measured = axes.yaxis if plot.is_timeline else axes.xaxis
        measured.set_label_text(plot.axis)
        measured.set_major_formatter(lambda value, _: format(value, plot.spec).replace("-", "−"))
        measured.grid(color="0.9")
        axes.spines[["top", "right"]].set_visible(False)
        if len(plot.series) > 1:
            names = [Truncator(it).chars(LONGEST_NAME) for it in plot.series]
            figure.legend(
                axes.containers, names, loc="outside lower center", ncols=3, frameon=False
            )
        figure.savefig(file := io.BytesIO(), format=suffix, dpi=300)
    return file.getvalue()


def _dots(axes: Any, plot: Plot) -> None:
    names = [Truncator(name).chars(LONGEST_NAME) for name in plot.names[:MOST_ROWS]]
    for number, (values, errors, style) in enumerate(_series(plot, MOST_ROWS)):
        offset = 0.7 * ((number + 0.5) / len(plot.series) - 0.5)
        places = [row + offset for row in range(len(names))]
        axes.errorbar(values, places, xerr=errors, linestyle="none", **style)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlim=plot.limits, ylim=(len(names) - 0.5, -0.5))
    if plot.limits[0] < 0:
        axes.axvline(0, color="0.4", linewidth=0.8)


def _timeline(axes: Any, plot: Plot) -> None:
    days = [point.x for point in next(iter(plot.series.values()))]
    for number, (values, errors, style) in enumerate(_series(plot)):
        shift = DODGE * np.ptp(days) * (number - (len(plot.series) - 1) / 2)
        axes.errorbar(np.add(days, shift), values, yerr=errors, linewidth=1, **style)
    axes.set_xticks(list(plot.ticks()), plot.ticks().values())
    axes.set_ylim(plot.limits)


def _series(plot: Plot, most: int | None = None) -> list[tuple[Any, Any, dict[str, Any]]]:
    """The values, how far their intervals reach each way, and how to draw them."""
    found = []
    for points, (color, marker) in zip(plot.series.values(), STYLES, strict=False):
        values, lows, highs = np.array(
            [(it.value, it.low, it.high) for it in points[:most]], float
        ).T
        style = {"color": color, "marker": marker, "markersize": 4, "capsize": 2, "clip_on": False}
        found.append((values, np.abs([values - lows, highs - values]), style))
    return found
