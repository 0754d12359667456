"""Is more labelling worth it? The learning curve, and how much the model can label alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.utils.safestring import SafeString

from annotator.core.pages.charts import Point, line_chart
from annotator.learning.models import Run
from annotator.learning.sections.models import packs_of
from annotator.learning.sections.scores import in_points, score_lines
from annotator.learning.templatetags.scores import with_interval
from ml.predictions import Predictions
from ml.runs.coverage import Cutoff, accuracy_by_coverage, widest_coverage
from ml.runs.report import TEST, CurvePoint, GroupReport

SMALL_GAIN = 0.02


@dataclass(frozen=True)
class Learning:
    sentence: str
    chart: SafeString | None


@dataclass(frozen=True)
class Coverage:
    curve: list[Cutoff]
    widest: Cutoff | None
    surest: Cutoff | None  # the one with the highest lower bound
    is_cross_validated: bool
    by_fast_model: bool
    chart: SafeString | None


def learning_section(report: GroupReport) -> Learning:
    chart = None
    if len(report.curve) > 1 and report.curve[-1].score.value is not None:
        points = [in_points(point.score, point.training_posts) for point in report.curve]
        description = f"{report.metric} against the number of training posts"
        names = {float(point.training_posts): f"{point.training_posts:,}" for point in report.curve}
        series = {report.metric: points}
        chart = score_lines(description, series, "Training posts", names, report.metric)
    return Learning(learning_sentence(report.curve), chart)


def learning_sentence(curve: Sequence[CurvePoint]) -> str:
    """Judge by the last doubling of the labels, whose gain was resampled in pairs."""
    gain = curve[-1].gain if curve else None
    if curve and curve[-1].score.value is None:
        return f"The chosen model has no learning curve. {curve[-1].score.reason}"
    if gain is None or gain.low is None or gain.high is None:
        return "Keep labelling: there are too few labels yet to draw a learning curve."
    step = (
        f"going from {curve[-2].training_posts:,} to {curve[-1].training_posts:,} training posts "
        f"changed the score by {with_interval(gain, '+')}"
    )
    if gain.low > 0:
        return f"More labels are likely to help: {step}."
    if gain.high < SMALL_GAIN:
        return f"More labels are unlikely to help the model much: {step}."
    return f"It is too early to tell whether more labels will help: {step}."


def coverage_section(run: Run, report: GroupReport, wanted: float) -> Coverage:
    packs = packs_of(run.project, report.group)
    questions = packs.values("question")
    # The test posts are encoded first, so their model may be better than most of the corpus's.
    fast = packs.filter(is_fast=True).exists()
    corpus = [_confidence(pack.predictions, fast) for pack in packs.iterator(20)]
    held_out = run.held_out.filter(question__in=questions, is_test=report.basis == TEST)
    columns = ("post", "consensus", "probability", "value", "fast_probabilities")
    values, judged = run.codebook.values(report.group), []
    rows = held_out.exclude(consensus="").values_list(*columns)
    for post, consensus, confidence, value, vector in rows:
        if fast and vector is not None:
            confidence, value = vector.max(), values[vector.argmax()]
        judged.append((confidence, value == consensus, post))
    table = np.array(judged, [("confidence", "f4"), ("correct", "?"), ("post", "i8")])
    curve = accuracy_by_coverage(
        np.concatenate([np.empty(0, "f4"), *corpus]),
        table["confidence"],
        table["correct"],
        table["post"],
    )
    surest = max(curve, key=lambda cutoff: cutoff.low, default=None)
    chart = _coverage_chart(curve, wanted) if len(curve) > 1 else None
    return Coverage(
        curve, widest_coverage(curve, wanted), surest, report.basis != TEST, fast, chart
    )


def _confidence(predictions: Predictions, fast: bool) -> np.ndarray:
    found = predictions.uniform.max(axis=1) if fast else predictions.confidence
    return found[predictions.values >= 0]


def _coverage_chart(curve: Sequence[Cutoff], wanted: float) -> SafeString:
    series = {
        "Accuracy": [Point(it.accuracy, x=it.coverage) for it in curve],
        "Lower bound": [Point(it.low, x=it.coverage) for it in curve],
    }
    return line_chart(
        "Accuracy against the share of the corpus that the model labels",
        series,
        x_title="Share of the corpus, the surest first",
        y_title="Accuracy",
        x_spec=".0%",
        limits=(min(wanted, *(it.low for it in curve)) // 0.1 / 10, 1),
        guide=("Wanted", Point(wanted, x=min(it.coverage for it in curve)), Point(wanted, x=1)),
    )
