"""The models for a group of questions: how they were chosen, their reach and calibration."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils.safestring import SafeString

from annotator.core.pages.charts import Point, line_chart
from annotator.learning.models import PackedAnswers
from annotator.learning.sections.scores import score_bars
from annotator.learning.templatetags.scores import system_title
from annotator.projects.models import Project
from ml.figure import Figure
from ml.models.debate import name_with_ilp
from ml.questions import kind_of, name_of
from ml.runs.report import TEST, CalibrationBin, GroupReport, ModelChoice

SMALL_BIAS = 0.05


@dataclass(frozen=True)
class Reach:
    """How much of the corpus one model answers."""

    model: str
    answers: int
    share: float
    score: Figure | None  # none for a model of an earlier run


@dataclass(frozen=True)
class Calibration:
    bins: list[CalibrationBin]
    answers: int
    confidence: float
    accuracy: float
    gap: float  # the expected calibration error
    chart: SafeString

    @property
    def verdict(self) -> str:
        if abs(self.confidence - self.accuracy) < SMALL_BIAS:
            return "about as sure as it should be"
        return f"{'more' if self.confidence > self.accuracy else 'less'} sure than it should be"


@dataclass(frozen=True)
class Candidates:
    choice: ModelChoice
    metric: str
    has_test: bool
    chart: SafeString | None


def packs_of(project: Project, group: str) -> QuerySet[PackedAnswers]:
    questions = project.questions.filter(kind=kind_of(group), is_retired=False, merged_into=None)
    if name := name_of(group):
        questions = questions.filter(name=name)
    return PackedAnswers.objects.filter(question__in=questions)


def model_reach(project: Project, report: GroupReport) -> list[Reach]:
    scores = {classifier.name: classifier.score for classifier in report.classifiers}
    # The ILP renames the answers that it settles, but their classifier is the same.
    classifier_of = {name_with_ilp(name): name for name in scores}
    answers = Counter(dict.fromkeys(scores, 0))
    for answered_by in packs_of(project, report.group).values_list("answered_by", flat=True):
        for name, posts in answered_by.items():
            answers[classifier_of.get(name, name)] += posts
    total = answers.total()
    return [Reach(name, n, n / total, scores.get(name)) for name, n in answers.items() if total]


def calibration_section(report: GroupReport) -> Calibration | None:
    bins = [(it, it.accuracy.value) for it in report.calibration if it.accuracy.value is not None]
    if not (answers := sum(it.answers for it, _ in bins)):
        return None
    start = min(it.confidence for it, _ in bins) // 0.1 / 10
    points = [Point(right, it.accuracy.low, it.accuracy.high, it.confidence) for it, right in bins]
    chart = line_chart(
        "How often the model is right, by how sure it is",
        {"Observed": points},
        x_title="Confidence",
        y_title="Answers that are right",
        x_spec=".0%",
        limits=(min(start, *(it.low or it.value or 0 for it in points)) // 0.1 / 10, 1),
        guide=("Perfect", Point(start, x=start), Point(1, x=1)),
    )
    return Calibration(
        report.calibration,
        answers,
        sum(it.answers * it.confidence for it, _ in bins) / answers,
        sum(it.answers * right for it, right in bins) / answers,
        sum(it.answers * abs(right - it.confidence) for it, right in bins) / answers,
        chart,
    )


def candidates_section(report: GroupReport) -> Candidates:
    choice = report.choice
    has_test = choice.basis == TEST
    series = {"Cross-validation": [it.cross_validated for it in choice.candidates]}
    if has_test:
        series["Test posts"] = [it.score for it in choice.candidates]
    names = [system_title(it.name) for it in choice.candidates]
    chart = score_bars(report.metric, names, **series) if len(names) > 1 else None
    return Candidates(choice, report.metric, has_test, chart)
