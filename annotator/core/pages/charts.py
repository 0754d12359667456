"""SVG charts. They carry no style or script of their own: the stylesheet draws them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

import pygal
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator
from pygal.style import Style

from ml.questions import OPINIONS, PRESENCE, SIDES

WIDTH = 560
LONGEST_NAME = 28  # characters; pygal would let a longer one crowd out the bars
_FONTS = ("label", "major_label", "legend", "value")
# These sizes only lay a chart out. pygal overrates a title's width, and would wrap one that fits.
_STYLE = Style(title_font_size=11, **{f"{name}_font_size": 13 for name in _FONTS})
# A series with one of these titles takes that answer's colour. No other title reaches a class.
_ANSWERS = (*SIDES, *OPINIONS, *PRESENCE)


@dataclass(frozen=True)
class Point:
    """A value with its interval. `x` places it on a line chart; `link` makes it lead somewhere."""

    value: float | None
    low: float | None = None
    high: float | None = None
    x: float = 0
    link: str = ""
    link_name: str = ""  # for screen readers


class _Lines(pygal.XY):
    def _confidence_interval(self, node: Any, x: float, y: float, value: Any, data: Any) -> None:
        """pygal would take the pair of x and y for the height."""
        super()._confidence_interval(node, x, y, value[1], data)


def bar_chart(
    description: str,
    names: Sequence[str],
    series: Mapping[str, Sequence[Point]],
    *,
    limits: tuple[float, float] | None = (0, 1),
    spec: str = ".0%",
    x_title: str = "",
) -> SafeString:
    """Horizontal bars, top to bottom, with a point for each name in each series."""
    rows = len(names) * (14 + 16 * len(series))
    height = 56 + rows + 30 * (len(series) > 1) + 24 * bool(x_title)
    options = _options(series, height, limits, spec)
    chart = pygal.HorizontalBar(**options, truncate_label=-1, x_title=x_title or None)
    chart.x_labels = [Truncator(name).chars(LONGEST_NAME) for name in reversed(names)]
    for title, points in series.items():
        chart.add(title, [_datum(point, point.value) for point in reversed(points)])
    return _render(chart, description, series)


def line_chart(
    description: str,
    series: Mapping[str, Sequence[Point]],
    *,
    x_title: str,
    y_title: str = "",
    x_names: Mapping[float, str] | None = None,
    limits: tuple[float, float] | None = None,
    spec: str = ".0%",
    x_spec: str = ",.0f",
    guide: tuple[str, Point, Point] | None = None,
) -> SafeString:
    """Lines through each series' points.

    `x_names` labels chosen places on the axis. `guide` is a dashed line: its title and its ends.
    """
    lines = {**series, guide[0]: guide[1:]} if guide else series
    chart = _Lines(
        **_options(lines, 320, limits, spec),
        x_title=x_title or None,
        y_title=y_title or None,
        x_value_formatter=lambda x: format(x, x_spec),
        dots_size=3.5,
        truncate_label=-1,
    )
    if x_names:
        chart.x_labels = [{"value": x, "label": name} for x, name in x_names.items()]
    for title, points in lines.items():
        known = [_datum(it, (it.x, it.value)) for it in points if it.value is not None]
        chart.add(title, known, show_dots=title in series)
    return _render(chart, description, series)


def _options(
    series: Mapping[str, object], height: int, limits: tuple[float, float] | None, spec: str
) -> dict[str, Any]:
    return {
        "width": WIDTH,
        "height": height,
        "margin": 12,
        "margin_right": 28,
        "style": _STYLE,
        "css": [],
        "js": [],
        "range": limits,
        "max_scale": 8,
        "value_formatter": lambda value: format(value, spec).replace("-", "−"),
        "show_legend": len(series) > 1,
        "legend_at_bottom": True,
        "legend_at_bottom_columns": min(len(series), 4),
        "truncate_legend": 22,
        "no_data_text": "Nothing to draw yet",
        "disable_xml_declaration": True,
    }


def _datum(point: Point, value: object) -> dict[str, Any]:
    datum: dict[str, Any] = {"value": value}
    if point.value is not None and point.low is not None and point.low != point.high:
        datum["ci"] = {"low": point.low, "high": point.high}
    if point.link:
        datum["xlink"] = {"href": point.link, "aria-label": point.link_name}
    return datum


def _render(chart: Any, description: str, series: Mapping[str, Sequence[Point]]) -> SafeString:
    has_links = any(point.link for points in series.values() for point in points)
    tones = {f"color-{n}": f"is-{title}" for n, title in enumerate(series) if title in _ANSWERS}
    tones[f"color-{len(series)}"] = "guide-line"

    def tidy(root: Element) -> Element:
        for node in list(root.iter()):
            _tidy_node(node, tones)
        root.set("role", "group" if has_links else "img")
        root.set("aria-label", description)
        return root

    chart.add_xml_filter(tidy)
    # ElementTree escapes every name and title.
    svg = mark_safe(chart.render(is_unicode=True))
    return format_html('<figure class="chart">{}</figure>', svg)


def _tidy_node(node: Element, tones: Mapping[str, str]) -> None:
    """Drop what only pygal's own script and styles would use."""
    for child in list(node):
        if child.tag in ("defs", "desc", "title") or not isinstance(child.tag, str):
            node.remove(child)
    node.attrib.pop("style", None)
    node.attrib.pop("id", None)
    if link := node.attrib.pop("{http://www.w3.org/1999/xlink}href", None):
        node.set("href", link)  # not every screen reader takes the older spelling for a link
    classes = node.get("class", "").split()
    # Bars are drawn from the bottom up, and the keyboard should meet them from the top down.
    if "bars" in classes:
        node[:] = list(node)[::-1]
    if "plot" in classes:
        node[:] = sorted(node, key=lambda it: it.get("class", "").partition("series ")[2])
    if own := [tones[name] for name in classes if name in tones]:
        node.set("class", " ".join(classes + own))
