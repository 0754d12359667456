"""A run's scores: the live system for each group of questions, and Hasan and Ng's Table 2."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from django.utils.safestring import SafeString
from django.utils.text import capfirst

from annotator.core.pages.charts import Point, bar_chart, line_chart
from annotator.learning.models import Run
from annotator.learning.templatetags.scores import system_name, system_title
from ml.figure import Figure
from ml.questions import KINDS, STANCE, name_of, traits_of
from ml.runs.report import TEST, GroupReport, SystemScore

TITLES = {kind: traits_of(kind).title for kind in KINDS}
POINTS = (0, 100)


@dataclass(frozen=True)
class Systems:
    """Systems that were scored on the same posts, with their chart."""

    metric: str
    rows: list[SystemScore]
    chart: SafeString

    @property
    def has_gains(self) -> bool:
        return any(row.gain for row in self.rows)


@dataclass(frozen=True)
class GroupScores:
    title: str
    report: GroupReport
    basis: str
    systems: Systems

    @property
    def is_cross_validated(self) -> bool:
        return self.report.basis != TEST


@dataclass(frozen=True)
class Scores:
    groups: list[GroupScores]
    ablation: Systems | None
    verdict: str  # on the ablation's steps


def title_of(group: str) -> str:
    return TITLES.get(group) or capfirst(name_of(group))


def in_shown_order(groups: Iterable[str]) -> list[str]:
    """The preset kinds, then the choices by name."""
    groups = set(groups)
    return [*filter(groups.__contains__, TITLES), *sorted(groups - TITLES.keys())]


def scores_section(run: Run) -> Scores:
    report = run.report
    groups = [group_scores(report.groups[group]) for group in in_shown_order(report.groups)]
    if not report.ablation:
        return Scores(groups, None, "")
    stance = report.groups[STANCE]
    ablation = _systems(stance.metric, [stance.majority, *report.ablation])
    return Scores(groups, ablation, _verdict(report.ablation))


def group_scores(report: GroupReport) -> GroupScores:
    rows = [report.majority, SystemScore(report.model, report.score, report.accuracy)]
    rows += [it for it in report.classifiers if it.name != report.model]
    return GroupScores(
        title_of(report.group), report, basis_of(report), _systems(report.metric, rows)
    )


def basis_of(report: GroupReport) -> str:
    if report.basis == TEST:
        return f"on {report.score.n:,} test posts"
    return f"by cross-validation over {report.score.n:,} training posts"


def in_points(score: Figure, x: float = 0) -> Point:
    figures = (score.value, score.low, score.high)
    value, low, high = (None if it is None else 100 * it for it in figures)
    return Point(value, low, high, x)


def score_bars(metric: str, names: Sequence[str], **series: Sequence[Figure]) -> SafeString:
    points = {title: [in_points(score) for score in own] for title, own in series.items()}
    description = f"{metric}, with 95% intervals"
    return bar_chart(description, names, points, limits=POINTS, spec=".0f", x_title=description)


def score_lines(
    description: str,
    series: Mapping[str, Sequence[Point]],
    x_title: str,
    x_names: Mapping[float, str] | None = None,
    metric: str = "Score",
) -> SafeString:
    """Lines of points, on an axis that has room for their intervals."""
    points = [point for own in series.values() for point in own]
    ends = [end for it in points for end in (it.value, it.low, it.high) if end is not None]
    lowest, highest = min(ends, default=0) // 10 * 10, max(ends, default=100) // 10 * 10
    limits = (min(lowest, 90), min(highest + 10, 100))
    return line_chart(
        description,
        series,
        x_title=x_title,
        y_title=metric,
        x_names=x_names,
        limits=limits,
        spec=".0f",
    )


def _systems(metric: str, rows: list[SystemScore]) -> Systems:
    names, scores = [system_title(row.name) for row in rows], [row.score for row in rows]
    return Systems(metric, rows, score_bars(metric, names, score=scores))


def _verdict(ablation: Sequence[SystemScore]) -> str:
    steps = [(system_name(row.name), row.gain) for row in ablation if row.gain]
    better = [name for name, gain in steps if (gain.low or 0) > 0]
    worse = [name for name, gain in steps if (gain.high or 0) < 0]
    found = [
        *(f"{name} is clearly better than the system before it" for name in better),
        *(f"{name} is clearly worse than the system before it" for name in worse),
    ]
    if not found:
        return "No step from one system to the next is larger than chance could explain."
    return f"Of the steps, {' and '.join(found)}."
