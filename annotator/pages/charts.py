"""SVG charts. They carry no style or script of their own: the stylesheet draws them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

import pygal
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from pygal.style import Style

WIDTH = 640
_FONTS = ("label", "major_label", "legend", "title", "value")
_STYLE = Style(**{f"{name}_font_size": 13 for name in _FONTS})


@dataclass(frozen=True)
class Point:
    """A value with its interval. `x` places it on a line chart; `link` makes it lead somewhere."""

    value: float | None
    low: float | None = None
    high: float | None = None
    x: float = 0
    link: str = ""


def bar_chart(
    description: str,
    names: Sequence[str],
    series: Mapping[str, Sequence[Point]],
    *,
    limits: tuple[float, float] | None = (0, 1),
    spec: str = ".0%",
    stacked: bool = False,
) -> SafeString:
    """Horizontal bars, top to bottom, with a point for each name in each series."""
    bars = len(names) * (1 if stacked else len(series))
    height = 50 + 12 * len(names) + 18 * bars + (30 if len(series) > 1 else 0)
    kind = pygal.HorizontalStackedBar if stacked else pygal.HorizontalBar
    chart = kind(**_options(series, height, limits, spec), truncate_label=28)
    chart.x_labels = list(reversed(names))
    for title, points in series.items():
        chart.add(title, [_datum(point, point.value) for point in reversed(points)])
    return _render(
        chart, description, list(series), any(p.link for s in series.values() for p in s)
    )


def line_chart(
    description: str,
    series: Mapping[str, Sequence[Point]],
    *,
    x_title: str,
    x_names: Mapping[float, str] | None = None,
    limits: tuple[float, float] | None = None,
    spec: str = ".0%",
    x_spec: str = ",.0f",
) -> SafeString:
    """Lines through each series' points. `x_names` labels chosen places on the axis."""
    chart = pygal.XY(
        **_options(series, 320, limits, spec),
        x_title=x_title,
        x_value_formatter=lambda x: format(x, x_spec),
        dots_size=3.5,
        truncate_label=-1,
    )
    if x_names:
        chart.x_labels = [{"value": x, "label": name} for x, name in x_names.items()]
    for title, points in series.items():
        chart.add(title, [_datum(p, (p.x, p.value)) for p in points if p.value is not None])
    return _render(
        chart, description, list(series), any(p.link for s in series.values() for p in s)
    )


def _options(
    series: Mapping[str, object], height: int, limits: tuple[float, float] | None, spec: str
) -> dict[str, Any]:
    return {
        "width": WIDTH,
        "height": height,
        "margin": 14,
        "style": _STYLE,
        "css": [],
        "js": [],
        "range": limits,
        "max_scale": 6,
        "value_formatter": lambda value: format(value, spec),
        "show_legend": len(series) > 1,
        "legend_at_bottom": True,
        "legend_at_bottom_columns": min(len(series), 4),
        "truncate_legend": 22,
        "no_data_text": "Nothing to draw yet",
        "disable_xml_declaration": True,
    }


def _datum(point: Point, value: object) -> dict[str, Any]:
    datum: dict[str, Any] = {"value": value}
    if point.value is not None and point.low is not None and point.high is not None:
        datum["ci"] = {"low": point.low, "high": point.high}
    if point.link:
        datum["xlink"] = {"href": point.link, "target": "_self"}
    return datum


def _render(chart: Any, description: str, titles: list[str], has_links: bool) -> SafeString:
    def tidy(root: Element) -> Element:
        for parent in list(root.iter()):
            for child in list(parent):
                if child.tag in ("defs", "title") or not isinstance(child.tag, str):
                    parent.remove(child)
        for node in root.iter():
            _tidy_node(node, titles)
        root.set("role", "group" if has_links else "img")
        root.set("aria-label", description)
        return root

    chart.add_xml_filter(tidy)
    # ElementTree escapes every name and title.
    svg = mark_safe(chart.render(is_unicode=True))
    return format_html('<figure class="chart">{}</figure>', svg)


def _tidy_node(node: Element, titles: list[str]) -> None:
    node.attrib.pop("style", None)
    node.attrib.pop("id", None)
    classes = node.get("class", "").split()
    for number, title in enumerate(titles):
        # A series that is named after an answer takes that answer's colour.
        if f"color-{number}" in classes and title.isalpha():
            node.set("class", " ".join([*classes, f"is-{title}"]))
    if node.tag == "a":
        shown = next((d.text for d in node.iter("desc") if d.get("class") == "value"), "")
        node.set("aria-label", f"The posts behind {shown}")
