"""SVG charts. They carry no style or script of their own: the stylesheet draws them.

Places across are percentages and places down are pixels, so a chart fits any width while its text
keeps its size.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement, tostring

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator

from ml.questions import OPINIONS, PRESENCE, SIDES

LONGEST_NAME, LONGEST_LABEL = 80, 30  # characters, of a bar's name and of a line's
SHORT = 11  # characters, which fit beside the marks even on a phone
ROW_HEIGHT, SERIES_HEIGHT, AXIS_HEIGHT, LINES_HEIGHT, LABEL_HEIGHT = 34, 21, 22, 260, 16
MOST_TICKS = 6
DODGE = 0.012  # of the width, between the series' whiskers
# These titles take their answer's colour. No other title reaches a class.
ANSWERS = (*SIDES, *OPINIONS, *PRESENCE)


@dataclass(frozen=True)
class Point:
    """A value with its interval. `x` places it on a line chart; `link` makes it lead somewhere."""

    value: float | None
    low: float | None = None
    high: float | None = None
    x: float = 0
    link: str = ""
    link_name: str = ""  # for screen readers
    text: str = ""  # the value, where a table beside the chart prints it in its own way

    def figure(self, spec: str) -> str:
        return "–" if self.value is None else self.text or signed(self.value, spec)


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
    """Horizontal bars, each with its name. Several series stand under each name as a heading."""
    scale, plot, is_grouped = _Scale(*limits), _frame(description, series), len(series) > 1
    height = SERIES_HEIGHT if is_grouped else ROW_HEIGHT
    is_by_name = not is_grouped and len(set(names) & set(ANSWERS)) == len(names) > 1
    for place, name in enumerate(names):
        if is_grouped:
            _add(plot, "b", "", Truncator(name).chars(LONGEST_NAME))
        for (title, points), tone in zip(series.items(), tones(series), strict=True):
            _add(plot, "span", "name", Truncator(title if is_grouped else name).chars(LONGEST_NAME))
            svg = _add(plot, "svg", f"is-{name}" if is_by_name else tone, height=height)
            for tick in scale.ticks():
                x = scale.across(tick)
                _add(svg, "line", "grid" if tick else "zero", x1=x, x2=x, y1=0, y2=height)
            _bar(_mark(svg, points[place]), points[place], scale, height, spec)
    axis = _add(plot, "svg", "ticks", height=AXIS_HEIGHT)
    for tick in scale.ticks():
        _add(axis, "text", "tick", signed(tick, spec), x=scale.across(tick), y=16)
    _add(plot, "p", "axis", x_title)
    return _figure("bars", plot, series if is_grouped else names)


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
    """Lines through each series' points, named at their ends.

    `x_names` labels chosen places on the axis. `guide` is a dashed line: its title and its ends.
    """
    lines = {**series, guide[0]: guide[1:]} if guide else series
    colours = dict(zip(lines, [*tones(series), "guide"], strict=False))
    xs = [it.x for points in lines.values() for it in points] or [0]
    room = 0.04 * (max(xs) - min(xs)) or 1
    across, up = _Scale(min(xs) - room, max(xs) + room), _Scale(*limits)
    plot = _frame(description, series)
    key = _add(plot, "p", "key", y_title)
    svg = _add(plot, "svg", "marks", height=LINES_HEIGHT + AXIS_HEIGHT)
    for tick in up.ticks():
        _add(svg, "line", "grid", x1=0, x2="100%", y1=up.down(tick), y2=up.down(tick))
        _add(svg, "text", "tick side", signed(tick, spec), x=-6, y=up.down(tick) + 4)
    for x, name in (x_names or {it: signed(it, x_spec) for it in across.ticks()}).items():
        _add(
            svg,
            "text",
            "tick" + " date" * (len(name) > 5),
            name,
            x=across.across(x),
            y=LINES_HEIGHT + 18,
        )
    has_whiskers = any(it.low != it.high for points in series.values() for it in points)
    for number, (title, points) in enumerate(lines.items()):
        shift = DODGE * (number - (len(series) - 1) / 2) * (has_whiskers and title in series)
        placed = [(it, across.across(it.x, shift), up.down(it.value or 0)) for it in points]
        line = _add(svg, "g", colours[title])
        for (one, x1, y1), (other, x2, y2) in pairwise(placed):
            if None not in (one.value, other.value):
                _add(line, "line", "line", x1=x1, y1=y1, x2=x2, y2=y2)
        for it, cx, cy in (
            each for each in placed if each[0].value is not None and title in series
        ):
            mark = _mark(line, it)
            if it.low is not None and it.high is not None and it.low != it.high:
                _add(mark, "line", "ci", x1=cx, x2=cx, y1=up.down(it.low), y2=up.down(it.high))
            _add(mark, "circle", "dot", cx=cx, cy=cy, r=4)
    if ends := line_ends(lines, limits, LABEL_HEIGHT / LINES_HEIGHT):
        labels = {it: Truncator(it).chars(LONGEST_LABEL) for it in ends}
        width = f"{0.62 * max(map(len, labels.values())) + 0.5:.1f}em"
        side = _add(plot, "svg", "ends", width=width, height=LINES_HEIGHT)
        for title, end in ends.items():
            _add(side, "text", colours[title], labels[title], x=4, y=up.down(end) + 4)
            _add(key, "span", f"legend {colours[title]}", labels[title])
    _add(plot, "p", "axis", x_title)
    return _figure("lines", plot, ends)


def line_ends(
    lines: Mapping[str, Sequence[Point]], limits: tuple[float, float], apart: float
) -> dict[str, float]:
    """The height of each line's name: its last value, but `apart` of the axis from the next."""
    ends = {title: it.value for title in lines for it in lines[title] if it.value is not None}
    (floor, top), step = limits, apart * (limits[1] - limits[0])
    for place, title in enumerate(sorted(ends, key=ends.__getitem__), 1):
        ends[title] = min(max(ends[title], floor), top - step * (len(ends) - place))
        floor = ends[title] + step
    return ends if len(lines) > 1 else {}


def tones(titles: Collection[str]) -> list[str]:
    """Answers keep their own colours, unless other series could get the same."""
    are_answers = set(titles) <= set(ANSWERS)
    return [f"is-{it}" if are_answers else f"color-{place}" for place, it in enumerate(titles)]


def signed(value: float, spec: str) -> str:
    return format(value, spec).replace("-", "−")


def _bar(mark: Element, it: Point, scale: _Scale, height: int, spec: str) -> None:
    """A figure that can be negative is a dot, as papers draw a coefficient."""
    middle, thickness, figure = height / 2, min(height - 4, 20), it.figure(spec)
    if it.value is not None and scale.low < 0:
        middle += 7
        _add(mark, "circle", "dot", cx=scale.across(it.value), cy=middle, r=5)
        _add(mark, "text", "value over", figure, x=scale.across(it.value), y=middle - 9)
    else:
        box = {"y": middle - thickness / 2, "width": scale.across(it.value or 0)}
        _add(mark, "rect", "bar", "", **box, height=thickness, rx=2)
        end = scale.across(max(it.value or 0, it.high or 0))
        _add(mark, "text", "value", figure, x=end, dx=7, y=middle + 5)
    if it.value is not None and it.low is not None and it.high is not None and it.low != it.high:
        ends = {"x1": scale.across(it.low), "x2": scale.across(it.high)}
        _add(mark, "line", "ci", "", **ends, y1=middle, y2=middle)


def _frame(description: str, series: Mapping[str, Sequence[Point]]) -> Element:
    has_links = any(point.link for points in series.values() for point in points)
    return Element("div", {"role": "group" if has_links else "img", "aria-label": description})


def _add(parent: Element, tag: str, classes: str, text: str = "", **places: object) -> Element:
    child = SubElement(parent, tag, {"class": classes} | {k: str(it) for k, it in places.items()})
    child.text = text
    return child


def _mark(parent: Element, point: Point) -> Element:
    link = {"href": point.link, "aria-label": point.link_name} if point.link else {}
    return _add(parent, "a" if link else "g", "", "", **link)


def _figure(kind: str, plot: Element, names: Collection[str]) -> SafeString:
    kind += " long" * (max(map(len, names), default=0) > SHORT)
    drawn = mark_safe(tostring(plot, "unicode", short_empty_elements=False))  # it escapes text
    return format_html('<figure class="chart {}">{}</figure>', kind, drawn)
