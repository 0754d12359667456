"""Reading what the rules need to know of a project."""

from dataclasses import fields, replace

from django.db.models import Max
from django.utils import timezone

from annotator.core.jobs.models import UNFINISHED, Status
from annotator.corpus.topics import parsed_count
from annotator.labelling.progress import finished_count
from annotator.labelling.tasks import preparing_jobs
from annotator.learning.context import model_settings
from annotator.learning.models import Run, Schedule
from annotator.learning.outside import borrowing
from annotator.learning.predictions.packing import packing_jobs
from annotator.learning.predictions.refreshing import prediction_jobs
from annotator.learning.reading.encoding import can_read
from annotator.learning.reading.order import Backlog
from annotator.learning.runs.outdated import outdated_reasons
from annotator.learning.runs.requesting import run_jobs
from annotator.learning.schedule.rules import Facts, Marks, Reading
from annotator.projects.models import Project, Selection


def read_facts(project: Project) -> Facts:
    # The counts come first. Whatever changes after them is found by the next look.
    parsed, version = parsed_count(project), project.queue.version
    runs = set(run_jobs(project).filter(status__in=UNFINISHED).values_list("status", flat=True))
    row = Schedule.objects.filter(project=project).first() or Schedule()
    live = project.runs.filter(is_live=True).defer("report_json").first()
    is_first = not live and not run_jobs(project).exists()
    has_old_encoders = live is not None and live.settings != model_settings(project)
    backlog = Backlog(project)
    is_predicting = prediction_jobs(project).filter(status__in=UNFINISHED).exists()
    facts = Facts(
        Marks(**{field.name: getattr(row, field.name) for field in fields(Marks)}),
        revision=project.revision,
        parsed_posts=parsed,
        labels_version=version,
        reading_stamp=backlog.stamp,
        has_doubts=backlog.shared_questions.exists(),
        finished_posts=finished_count(project),
        scheme_json=backlog.codebook.to_json(),
        retrain_every=project.retrain_every,
        is_drawn_by_lot=project.selection == Selection.RANDOM,
        is_trained=live is not None,
        is_run_waiting=Status.WAITING in runs,
        is_run_going=Status.RUNNING in runs,
        could_run_better=is_first or row.wants_encoding or has_old_encoders,
        half_scored_annotation=live.last_annotation if live and _can_be_renewed(live) else None,
        is_predicting=is_predicting,
        is_being_packed=live is not None and _is_being_packed(live, row, is_predicting),
        needs_packing=row.needs_packing,
        seconds_since_packing=_seconds_since_packing(project) if row.needs_packing else 0,
        can_ask_borrowed=borrowing.is_due(project),
        can_read=can_read(project),
    )
    return replace(facts, reading=_reading(backlog)) if facts.awaits_reading else facts


def _is_being_packed(live: Run, row: Schedule, is_predicting: bool) -> bool:
    """No pack can be whole while an import is still being prepared."""
    packing, preparing = (
        jobs(live.project).filter(status__in=UNFINISHED) for jobs in (packing_jobs, preparing_jobs)
    )
    return (
        row.packed_run != live.pk
        and (is_predicting or row.needs_packing or packing.exists())
        and not preparing.exists()
    )


def _can_be_renewed(live: Run) -> bool:
    """With retraining off, only if that would learn nothing else. A run that was put back stays."""
    return (
        any(score.get("unread_posts") for score in live.scores.values())
        and not Run.objects.whole().filter(project=live.project, pk__gt=live.pk).exists()
        and (live.project.retrain_every > 0 or not outdated_reasons(live))
    )


def _seconds_since_packing(project: Project) -> float:
    last = packing_jobs(project).aggregate(at=Max("created_at"))["at"]
    return (timezone.now() - last).total_seconds() if last else float("inf")


def _reading(backlog: Backlog) -> Reading:
    read, labelled = backlog.count(backlog.labelled)
    return Reading(
        labelled,
        *backlog.count(backlog.teaching),
        has_labelled=read == labelled,
        has_labelled_test=not backlog.unread(backlog.labelled_test).exists(),
        has_test_sample=not backlog.unread(backlog.test_sample).exists(),
        has_random_sample=not backlog.unread(backlog.random_sample).exists(),
    )
