"""Ferreira and Vlachos's tables and analyses, on this project's tags, targets or key topics."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
from django.utils.safestring import SafeString

from annotator.core.pages.charts import Point, bar_chart
from annotator.labelling.history import load_answers
from annotator.learning.predictions.loading import ranked_topics
from annotator.learning.predictions.staleness import live_run
from annotator.learning.runs.analyses import CURVES, SPLITS, Analysis, latest_analysis
from annotator.learning.sections.scores import POINTS, score_bars, score_lines
from annotator.learning.templatetags.scores import question_name
from annotator.projects.models import Project
from annotator.projects.questions import asked_questions
from ml.models.multilabel.analyses import OVERLAP, Comparison, Spread
from ml.models.multilabel.together import LabelPair, together
from ml.questions import traits_of
from ml.records import NO_VALUE
from ml.runs.report import GroupReport

CHARTED_TAGS = 12
# The pairs are found among so many posts and topics.
MOST_POSTS = 5000
MOST_TOPICS = 30
MIN_PAIR_POSTS = 5
SHOWN_PAIRS = 6  # at each end


@dataclass(frozen=True)
class NamedPair:
    name: str
    pair: LabelPair


@dataclass(frozen=True)
class Pairs:
    posts: int
    joined: list[NamedPair]
    apart: list[NamedPair]
    chart: SafeString | None

    @property
    def rows(self) -> list[NamedPair]:
        return self.joined + self.apart


@dataclass(frozen=True)
class AnalysisSection:
    name: str
    analysis: Analysis
    chart: SafeString | None
    caveat: str = OVERLAP


def multilabel_report(project: Project, group: str) -> GroupReport | None:
    return run.report.multilabel(group) if (run := live_run(project)) else None


def values_chart(report: GroupReport) -> SafeString | None:
    """Precision and recall of the commonest tags."""
    if not traits_of(report.group).is_set:
        return None
    tags = sorted(report.values, key=lambda tag: -tag.positives)[:CHARTED_TAGS]
    return score_bars(
        "Precision and recall",
        [question_name(tag.question) for tag in tags],
        Precision=[tag.precision for tag in tags],
        Recall=[tag.recall for tag in tags],
    )


def pairs_section(project: Project, group: str) -> Pairs:
    """Which agreed labels of one group fall on the same posts."""
    posts, pairs = load_answers(project).memo(("pairs", group), lambda: _find_pairs(project, group))
    named = [NamedPair(f"{_label(*it.first)} + {_label(*it.second)}", it) for it in pairs]
    joined = [it for it in named if (it.pair.phi or 0) > 0][:SHOWN_PAIRS]
    apart = [it for it in named if (it.pair.phi or 0) < 0][-SHOWN_PAIRS:]
    if not joined:
        return Pairs(posts, joined, apart, None)
    series = {
        "With both": [Point(it.pair.both) for it in joined],
        "By chance": [Point(it.pair.expected) for it in joined],
    }
    names, limits = [it.name for it in joined], (0, max(10, *(it.pair.both for it in joined)))
    description = "The labels that go together most"
    chart = bar_chart(description, names, series, limits=limits, spec=".0f", x_title="Posts")
    return Pairs(posts, joined, apart, chart)


def _find_pairs(project: Project, group: str) -> tuple[int, list[LabelPair]]:
    asked = asked_questions(project).filter(kind=group)
    shown = ranked_topics(project)[:MOST_TOPICS] if traits_of(group).is_per_post else asked
    keys = {it.pk: it.key for it in shown}
    units, values = load_answers(project).table(keys).units, project.values(group)
    units = units[units["consensus"] != NO_VALUE]
    some = np.random.default_rng(project.seed).permutation(np.unique(units["post"]))[:MOST_POSTS]
    rows = units[np.isin(units["post"], some)][["post", "question", "consensus"]].tolist()
    posts = [
        {keys[question]: values[place] for _, question, place in own}
        for _, own in groupby(rows, lambda row: row[0])
    ]
    return len(posts), [pair for pair in together(posts).pairs if pair.n >= MIN_PAIR_POSTS]


def _label(key: str, value: str) -> str:
    return question_name(key) if value == "yes" else f"{value} {question_name(key)}"


def analysis_sections(project: Project, group: str) -> list[AnalysisSection]:
    return [
        AnalysisSection(name, found, draw(found.comparison) if found.comparison else None)
        for name, draw in ((SPLITS, _splits_chart), (CURVES, _curves_chart))
        for found in [latest_analysis(project, name, group)]
    ]


def _splits_chart(comparison: Comparison) -> SafeString:
    names = [spread.model for spread in comparison.models]
    series = {comparison.metric: [_mean(spread) for spread in comparison.models]}
    title = f"Mean {comparison.metric} and standard deviation"
    return bar_chart(title, names, series, limits=POINTS, spec=".0f", x_title=title)


def _curves_chart(comparison: Comparison) -> SafeString:
    series = {
        model: [Point(_mean(spread).value, x=spread.training_posts) for spread in own]
        for model, own in groupby(comparison.models, lambda spread: spread.model)
    }
    return score_lines("Learning curves", series, "Training posts", metric=comparison.metric)


def _mean(spread: Spread) -> Point:
    """With whiskers of one standard deviation."""
    if spread.mean is None:
        return Point(None)
    mean, deviation = 100 * spread.mean, 100 * (spread.deviation or 0)
    return Point(mean, max(mean - deviation, 0), min(mean + deviation, 100))
