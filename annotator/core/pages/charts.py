"""SVG charts. They carry no style or script of their own: the stylesheet draws them.

Places across are percentages and places down are pixels, so a chart fits any width while its text
keeps its size.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement, tostring

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator

from ml.questions import OPINIONS, PRESENCE, SIDES

LONGEST_NAME = 44  # characters
LONGEST_LABEL = 8  # of a series that is named beside its bars, and not in a legend
NAME_HEIGHT, BAR_HEIGHT, GAP, AXIS_HEIGHT, LINES_HEIGHT = 19, 17, 7, 20, 250
MOST_TICKS = 6
DODGE = 0.012  # of the width, between the series' whiskers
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


@dataclass(frozen=True)
class _Scale:
    low: float
    high: float

    def part(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low or 1), 0), 1)

    def across(self, value: float, shift: float = 0) -> str:
        return f"{100 * (self.part(value) + shift):.2f}%"

    def down(self, value: float) -> float:
        return round(LINES_HEIGHT * (1 - self.part(value)), 1)

    def ticks(self) -> list[float]:
        least = (self.high - self.low or 1) / (MOST_TICKS - 1)
        unit = 10 ** math.floor(math.log10(least))
        step = next(it * unit for it in (1, 2, 5, 10) if it * unit >= least * 0.999)
        first, last = math.ceil(self.low / step - 1e-6), math.floor(self.high / step + 1e-6)
        return [round(it * step, 12) for it in range(first, last + 1)]


def bar_chart(
    description: str,
    names: Sequence[str],
    series: Mapping[str, Sequence[Point]],
    *,
    limits: tuple[float, float] = (0, 1),
    spec: str = ".0%",
    x_title: str = "",
) -> SafeString:
    """Horizontal bars, top to bottom, with a point for each name in each series."""
    scale, row = _Scale(*limits), NAME_HEIGHT + BAR_HEIGHT * len(series) + GAP
    height = row * len(names)
    svg = _frame(description, series, height + AXIS_HEIGHT)
    for tick in scale.ticks():
        x = scale.across(tick)
        _add(svg, "line", "grid" if tick else "zero", x1=x, x2=x, y1=NAME_HEIGHT, y2=height)
        _add(svg, "text", "tick", _number(tick, spec), x=x, y=height + 15)
    is_labelled = len(series) > 1 and max(map(len, series)) <= LONGEST_LABEL
    for place, name in enumerate(names):
        _add(svg, "text", "name", Truncator(name).chars(LONGEST_NAME), x=0, y=row * place + 14)
        for number, (title, points) in enumerate(series.items()):
            top = row * place + NAME_HEIGHT + BAR_HEIGHT * number
            mark = _mark(svg, points[place], _tone(number, title))
            _bar(mark, points[place], scale, top, spec, f" {title}" * is_labelled)
    return _figure("bars", svg, {} if is_labelled else _tones(series), x_title)


def line_chart(
    description: str,
    series: Mapping[str, Sequence[Point]],
    *,
    x_title: str,
    y_title: str = "",
    x_names: Mapping[float, str] | None = None,
    limits: tuple[float, float] = (0, 1),
    spec: str = ".0%",
    x_spec: str = ",.0f",
    guide: tuple[str, Point, Point] | None = None,
) -> SafeString:
    """Lines through each series' points.

    `x_names` labels chosen places on the axis. `guide` is a dashed line: its title and its ends.
    """
    lines = {**series, guide[0]: guide[1:]} if guide else series
    tones = _tones(lines) | ({guide[0]: "guide"} if guide else {})
    xs = [it.x for points in lines.values() for it in points] or [0]
    room = 0.05 * (max(xs) - min(xs)) or 1
    across, up = _Scale(min(xs) - room, max(xs) + room), _Scale(*limits)
    svg = _frame(description, series, LINES_HEIGHT + AXIS_HEIGHT)
    for tick in up.ticks():
        _add(svg, "line", "grid", x1=0, x2="100%", y1=up.down(tick), y2=up.down(tick))
        _add(svg, "text", "tick side", _number(tick, spec), x=-6, y=up.down(tick) + 4)
    for x, name in (x_names or {it: _number(it, x_spec) for it in across.ticks()}).items():
        _add(svg, "text", "tick", name, x=across.across(x), y=LINES_HEIGHT + 18)
    has_whiskers = any(it.low != it.high for points in series.values() for it in points)
    for number, (title, points) in enumerate(lines.items()):
        shift = DODGE * (number - (len(series) - 1) / 2) * (has_whiskers and title in series)
        known = [
            (it, across.across(it.x, shift), up.down(it.value))
            for it in points
            if it.value is not None
        ]
        line = _add(svg, "g", tones.get(title) or _tone(number, title))
        for (_, x1, y1), (_, x2, y2) in pairwise(known):
            _add(line, "line", "line", x1=x1, y1=y1, x2=x2, y2=y2)
        for it, cx, cy in known if title in series else ():
            mark = _mark(line, it)
            if it.low is not None and it.high is not None and it.low != it.high:
                _add(mark, "line", "ci", x1=cx, x2=cx, y1=up.down(it.low), y2=up.down(it.high))
            _add(mark, "circle", "dot", cx=cx, cy=cy, r=4)
    return _figure("lines", svg, tones, x_title, y_title)


def _bar(mark: Element, it: Point, scale: _Scale, top: int, spec: str, name: str) -> None:
    """A figure that can be negative is a dot, as papers draw a coefficient."""
    middle, end = top + 7, max(it.value or 0, it.high or 0)
    if it.value is not None and scale.low < 0:
        _add(mark, "circle", "dot", cx=scale.across(it.value), cy=middle, r=4.5)
    elif it.value is not None:
        _add(mark, "rect", "bar", x=0, y=top, width=scale.across(it.value), height=14, rx=2)
    if it.value is not None and it.low is not None and it.high is not None and it.low != it.high:
        ends = {"x1": scale.across(it.low), "x2": scale.across(it.high)}
        _add(mark, "line", "ci", "", **ends, y1=middle, y2=middle)
    figure = "–" if it.value is None else _number(it.value, spec.replace("g", ".3g"))
    _add(mark, "text", "value", figure + name, x=scale.across(end), dx=8, y=top + 12)


def _frame(description: str, series: Mapping[str, Sequence[Point]], height: int) -> Element:
    has_links = any(point.link for points in series.values() for point in points)
    named = {"role": "group" if has_links else "img", "aria-label": description}
    return Element("svg", named, width="100%", height=str(height))


def _add(parent: Element, tag: str, classes: str, text: str = "", **places: object) -> Element:
    child = SubElement(parent, tag, {"class": classes} | {k: str(it) for k, it in places.items()})
    child.text = text
    return child


def _mark(parent: Element, point: Point, tone: str = "") -> Element:
    link = {"href": point.link, "aria-label": point.link_name} if point.link else {}
    return _add(parent, "a" if link else "g", tone, "", **link)


def _tone(number: int, title: str) -> str:
    return f"is-{title}" if title in _ANSWERS else f"color-{number}"


def _tones(series: Mapping[str, object]) -> dict[str, str]:
    """For a legend, which one series does not need."""
    return {it: _tone(number, it) for number, it in enumerate(series) if len(series) > 1}


def _number(value: float, spec: str) -> str:
    return format(value, spec).replace("-", "−")


def _figure(
    kind: str, svg: Element, legend: Mapping[str, str], below: str, above: str = ""
) -> SafeString:
    keys = ((tone, Truncator(title).chars(LONGEST_NAME)) for title, tone in legend.items())
    return format_html(
        '<figure class="chart {}"><p class="key"><span>{}</span>{}</p>{}<p class="axis">{}</p>'
        "</figure>",
        kind,
        above,
        format_html_join("", '<span class="legend {}">{}</span>', keys),
        mark_safe(tostring(svg, "unicode")),  # ElementTree escapes every name and title
        below,
    )
