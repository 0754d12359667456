"""Agreement figures as charts."""

import math
from collections.abc import Iterable, Sequence

from annotator.core.pages.charts import Point, bar_chart, line_chart
from ml.agreement.groups import GroupAgreement
from ml.agreement.questions import QuestionAgreement
from ml.agreement.stretches import OwnStretch, TeamStretch
from ml.figure import Figure


def figures_chart(found: GroupAgreement) -> str:
    figures = {
        title: getattr(found.overall, name)
        for name, title in found.measures.items()
        if name != "observed"
    }
    if masi := found.subsets[0].masi:
        figures["α over sets"] = masi
    return _bars("Agreement beyond chance", figures)


def questions_chart(found: GroupAgreement, questions: Sequence[QuestionAgreement]) -> str:
    figures = {question.name: getattr(question.figures, found.measure) for question in questions}
    return _bars(f"{found.measures[found.measure]} by {found.noun}", figures)


def _bars(title: str, figures: dict[str, Figure]) -> str:
    """Undefined figures get no bar, since an empty one would read as 0."""
    points = {
        name: Point(figure.value, figure.low, figure.high)
        for name, figure in figures.items()
        if figure.value is not None
    }
    if not points:
        return ""
    return bar_chart(
        f"{title}, with 95% intervals",
        list(points),
        {title: list(points.values())},
        limits=(min(_floor(points.values()), 0), 1),
        spec=".2f",
        x_title="With 95% intervals",
    )


def alpha_over_time(stretches: Sequence[TeamStretch]) -> str:
    points = [Point(it.alpha.value, it.alpha.low, it.alpha.high, it.last) for it in stretches]
    if sum(it.value is not None for it in points) < 2:
        return ""
    return line_chart(
        "α over time, with 95% intervals",
        {"α": points},
        x_title="Shared posts so far",
        y_title="α",
        limits=(_floor(points), 1),
        spec=".2f",
    )


def own_charts(stretches: Sequence[OwnStretch], values: Sequence[str]) -> list[str]:
    """One person's agreement, and their mix of answers."""
    agreement = {
        "With others": [Point(it.with_others.value, x=it.last) for it in stretches],
        "With the model": [Point(it.with_model.value, x=it.last) for it in stretches],
    }
    mix = {
        value: [Point(it.mix[place], x=it.last) for it in stretches]
        for place, value in enumerate(values)
    }
    return [
        line_chart(f"{title} over time", lines, x_title="Their posts so far", y_title=title)
        for title, lines in (("Agreement", agreement), ("Mix of answers", mix))
        if len(stretches) > 1
    ]


def _floor(points: Iterable[Point]) -> float:
    return math.floor(5 * min(min(it.low or 0, it.value or 0) for it in points)) / 5
