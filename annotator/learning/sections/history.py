"""The runs of a project: what each one saw, and how it scored."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.safestring import SafeString

from annotator.learning.models import Run, StoredSystem
from annotator.learning.sections.scores import in_points, in_shown_order, score_lines, title_of
from annotator.projects.models import Project
from ml.figure import Figure
from ml.runs.report import TEST

CHARTED_RUNS = 30
NAMED_RUNS = 10  # on the chart's axis


@dataclass(frozen=True)
class RunScore:
    model: str
    metric: str
    is_cross_validated: bool
    score: Figure


@dataclass(frozen=True)
class RunTable:
    titles: list[str]  # of the groups
    rows: list[tuple[Run, list[RunScore | None]]]


def past_runs(project: Project) -> QuerySet[Run]:
    """The newest first, without their reports."""
    runs = Run.objects.whole().filter(project=project).defer("report_json", "question_ids")
    kept = Exists(StoredSystem.objects.filter(run=OuterRef("pk")))
    return runs.annotate(has_models=kept).order_by("-id")


def history_table(runs: Sequence[Run]) -> RunTable:
    groups = _scored_groups(runs)
    rows = [(run, [_run_score(run, group) for group in groups]) for run in runs]
    return RunTable([title_of(group) for group in groups], rows)


def history_chart(project: Project) -> SafeString | None:
    """Scores over the latest runs, if there are two."""
    runs = list(past_runs(project)[:CHARTED_RUNS])[::-1]
    if len(runs) < 2:
        return None
    series = {
        title_of(group): [
            in_points(found.score, place)
            for place, run in enumerate(runs)
            if (found := _run_score(run, group))
        ]
        for group in _scored_groups(runs)
    }
    named = range(0, len(runs), -(-len(runs) // NAMED_RUNS))
    names = {float(place): str(runs[place].pk) for place in named}
    return score_lines("Scores over runs", series, "Run", names)


def _run_score(run: Run, group: str) -> RunScore | None:
    if not (it := run.scores.get(group)):
        return None
    score = Figure(it["value"], it["n"], it["low"], it["high"], it["reason"])
    return RunScore(it["model"], it["metric"], it["basis"] != TEST, score)


def _scored_groups(runs: Sequence[Run]) -> list[str]:
    return in_shown_order(group for run in runs for group in run.scores)
