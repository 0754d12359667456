"""Agreement figures as bars with their intervals."""

import math
from collections.abc import Sequence

from annotator.core.pages.charts import Point, bar_chart
from ml.agreement.groups import GroupAgreement
from ml.agreement.questions import QuestionAgreement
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
    lowest = min(min(point.low or 0, point.value or 0) for point in points.values())
    return bar_chart(
        f"{title}, with 95% intervals",
        list(points),
        {title: list(points.values())},
        limits=(math.floor(lowest * 5) / 5, 1),
        spec=".2f",
    )
