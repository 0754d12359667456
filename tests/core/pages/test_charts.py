import re

import pytest

from annotator.core.pages.charts import Point, bar_chart, line_chart, line_ends


def test_users_text_stays_text_and_only_answers_name_a_class():
    name = '"><script>alert(1)</script>'
    series = {"hidden": [Point(0.5, link="/?a=1&b=2", link_name=name)], "for": [Point(0.2)]}
    chart = bar_chart(name, [name], series | {name: [Point(None)]})
    assert "<script" not in chart and "style" not in chart and 'href="/?a=1&amp;b=2"' in chart
    assert set(re.findall(r"\bis-\w+", chart)) == set()
    answers = bar_chart("Stance", ["for", "against"], {"share": [Point(0.6), Point(0.4)]})
    assert re.findall(r"\bis-\w+", answers) == ["is-for", "is-against"]


def test_a_line_has_a_whisker_for_each_interval():
    points = [Point(0.5, 0.4, 0.6, x=1), Point(None, x=2), Point(1, 1, 1, x=3), Point(0.7, x=4)]
    chart = line_chart("Scores", {"F1": points}, x_title="Run")
    assert (chart.count('class="ci"'), chart.count("<circle")) == (1, 3)
    assert chart.count('class="line"') == 1  # none crosses the point that has no value


def test_the_names_of_lines_keep_their_order_and_stay_apart_on_the_axis():
    ends = {"a": [0.2, 1], "b": [0.99, None], "c": [0.5], "d": [0.48], "unknown": [None]}
    lines = {name: list(map(Point, values)) for name, values in ends.items()}
    assert line_ends(lines, (0, 1), 0.1) == pytest.approx({"a": 1, "b": 0.9, "c": 0.58, "d": 0.48})
