"""Whether a run still fits its project, and if not, why."""

from collections.abc import Iterator

from django.db.models import Count, Q

from annotator.core.pages.wording import counted
from annotator.labelling.models import Annotation
from annotator.learning.context import model_settings
from annotator.learning.models import Run
from annotator.projects.models import Project
from annotator.projects.questions import load_codebook


def excluded_ids(project: Project) -> list[int]:
    return sorted(project.annotators.filter(is_excluded=True).values_list("id", flat=True))


def outdated_reasons(run: Run) -> list[str]:
    """A sentence for each thing that a run today would be trained on, and this one was not."""
    return [*_exclusions(run), *_settings(run), *_labels(run)]


def _exclusions(run: Run) -> Iterator[str]:
    """Nobody is named, since a report may have to do without names."""
    if run.excluded_ids is None:
        return
    then, now = set(run.excluded_ids), set(excluded_ids(run.project))
    if count := len(now - then):
        yield f"It was trained on the work of {counted(count, 'annotator')} excluded since."
    if count := len(then - now):
        yield f"It left out the work of {counted(count, 'annotator')} no longer excluded."


def _settings(run: Run) -> Iterator[str]:
    project = run.project
    if run.scheme_json != load_codebook(project).to_json():
        yield "The questions or their sentences have changed since it was trained."
    set_aside = project.questions.exclude(phrase="").exclude(is_retired=False, merged_into=None)
    if not run.question_keys.keys().isdisjoint(set_aside.values_list("id", flat=True)):
        yield "Topics that it learnt have been merged or hidden since."
    if run.test_share not in (None, project.test_share):
        yield f"The test share was {run.test_share:.0%} then, and is {project.test_share:.0%} now."
    if run.settings != model_settings(project):
        yield "The encoders or the lexicon have changed since it was trained."


def _labels(run: Run) -> Iterator[str]:
    if run.started_at and run.project.recodings.filter(created_at__gt=run.started_at).exists():
        yield "It learnt from answers that have been set aside since."
    is_old = Q(pk__lte=run.last_annotation)
    now = Annotation.objects.visible(run.project).aggregate(
        all=Count("id"), old=Count("id", filter=is_old)
    )
    seen = now["old"] if run.annotations is None else run.annotations
    if seen > now["old"]:
        yield f"It learnt from {counted(seen - now['old'], 'annotation')} taken back since."
    if new := now["all"] - min(seen, now["old"]):
        yield f"It has not seen {counted(new, 'newer annotation')}."
