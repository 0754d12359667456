"""Take back a finished import: at once for everyone, and then row by row in a job."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from annotator.core.errors import Conflict
from annotator.core.jobs.kinds import job_kind
from annotator.core.jobs.models import BULK, UNFINISHED, Job
from annotator.core.jobs.running import Progress
from annotator.core.jobs.sending import cancel, enqueue
from annotator.core.pages.wording import counted
from annotator.corpus.models import Import
from annotator.corpus.sizes import has_many_posts
from annotator.files.imports.models import AddedCells
from annotator.files.imports.storing import erasing
from annotator.files.imports.storing.cells import has_only_columns
from annotator.files.imports.storing.writing import clear
from annotator.files.layout import PARENT
from annotator.labelling.models import Annotation, Answer, Assignment
from annotator.labelling.queue import locked_queue
from annotator.labelling.tasks import prepare_posts, preparing_jobs, refresh_queue, repack_posts
from annotator.learning.models import Schedule
from annotator.learning.predictions.refreshing import prediction_jobs
from annotator.learning.runs.requesting import request_run, run_jobs
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project
from ml.refusal import Refusal

UNDO = "undo_import"  # in the log


@dataclass(frozen=True)
class UndoPlan:
    posts: int
    answers: int
    kept_posts: int  # somebody has worked on them since
    open_posts: int  # of those that go, the ones that an annotator has on screen
    columns: list[str]  # that it filled in on earlier posts
    withdraws_run: bool  # the live run learnt from its answers
    has_later_files: bool

    @property
    def removed(self) -> str:
        return f"{counted(self.posts, 'post')} and {counted(self.answers, 'answer')}"

    @property
    def sentences(self) -> list[str]:
        said = [f"Undoing it removes {self.removed}."]
        if self.columns:
            names = ", ".join(f"“{name}”" for name in self.columns)
            said.append(f"What it filled in on earlier posts goes too: {names}.")
        if self.kept_posts:
            said.append(
                f"It keeps {counted(self.kept_posts, 'post')} that somebody has labelled, "
                "starred or written a note on since, with all of that work."
            )
        if self.open_posts:
            said.append(f"Annotators have {self.open_posts:,} of the posts that go open now.")
        if self.has_later_files:
            said.append(
                "What a later file only repeated was not stored twice, so it goes too. "
                "Import that file again to get it back."
            )
        if self.withdraws_run:
            said.append("The model learnt from these answers, so it is trained again without them.")
        return said


def find_import(project: Project, number: int | None) -> Import:
    """By default, the last one that added something."""
    standing = project.imports.filter(status=Import.Status.READY).order_by("id")
    if number is None:
        filled = Exists(AddedCells.objects.filter(source=OuterRef("pk")))
        files = standing.filter(kind__in=[Import.Kind.POSTS, Import.Kind.LABELS])
        source = files.filter(Q(post_count__gt=0) | Q(answer_count__gt=0) | filled).last()
    else:
        source = project.imports.filter(pk=number).first()
    if source is None:
        known = "; ".join(f"{each.pk}, {each.file_name}" for each in standing)
        which = "import to undo" if number is None else f"import {number}"
        raise Refusal(f"The project has no {which}.{f' Its imports are: {known}.' * bool(known)}")
    return source


def plan_undo(source: Import) -> UndoPlan:
    """What undoing this import would do now. Refuses what cannot be undone."""
    if source.status == Import.Status.UNDONE:
        raise Conflict("This import has already been undone.")
    if source.status != Import.Status.READY:
        raise Refusal("Only a finished import can be undone.")
    if source.kind == Import.Kind.ARCHIVE:
        raise Refusal("A restore cannot be undone. Delete the project in its settings instead.")
    kept = erasing.worked_on(source)
    held = erasing.assignments_of(source).filter(status=Assignment.Status.HELD)
    first = source.annotations.order_by("id").values_list("id", flat=True).first()
    runs = source.project.runs.filter(is_live=True)
    later = source.project.imports.filter(status=Import.Status.READY, pk__gt=source.pk)
    return UndoPlan(
        posts=source.posts.count() - len(kept),
        answers=Answer.objects.filter(annotation__source=source).count(),
        kept_posts=len(kept),
        open_posts=len(set(held.values_list("post", flat=True)) - kept),
        columns=_filled_columns(source),
        withdraws_run=first is not None and runs.filter(last_annotation__gte=first).exists(),
        has_later_files=later.exclude(digest="").exists(),
    )


def _filled_columns(source: Import) -> list[str]:
    """An archive before format 3 has no record of the cells, only the names of the new columns."""
    names = list(source.added_cells.order_by("id").values_list("column", flat=True))
    if not names and not source.post_count:
        others = source.project.imports.filter(status=Import.Status.READY).exclude(pk=source.pk)
        known = {name for own in others.values_list("columns", flat=True) for name in own}
        names = [name for name in source.columns if name not in known]
    return [PARENT if name == "parent_key" else name for name in dict.fromkeys(names)]


def undo_import(source: Import, actor: Annotator | None = None) -> Job:
    """Its rows are hidden when this returns, and the job erases them."""
    project = source.project
    with locked_queue(project) as queue:
        source.refresh_from_db()
        plan = plan_undo(source)
        if project.imports.filter(status=Import.Status.STORING).exists():
            raise Conflict("Another import is under way. Undo this one when that has ended.")
        source.status = Import.Status.UNDONE
        kept = f" Kept {counted(plan.kept_posts, 'post')} with work on them." * bool(
            plan.kept_posts
        )
        source.message = f"Undone: removed {plan.removed}.{kept}"
        source.save(update_fields=["status", "message"])
        log_action(project, actor, UNDO, f"{source.file_name}: {source.message}")
        if has_only_columns(source):
            return enqueue(erase_import, project, retrain=False, columns_of=source.pk)
        was_training = run_jobs(project).filter(status__in=UNFINISHED).exists()
        was_preparing = preparing_jobs(project).filter(status__in=UNFINISHED).exists()
        for jobs in (preparing_jobs, run_jobs, prediction_jobs):
            cancel(jobs(project))
        erasing.keep_worked_on(source)
        only_cells = not (plan.posts or plan.kept_posts or plan.answers or was_preparing)
        if not only_cells:
            erasing.dequeue(source, queue)
        if plan.withdraws_run:
            project.runs.update(is_live=False)
        project.mark_changed()
        retrain = plan.withdraws_run or was_training
        return enqueue(erase_import, project, retrain=retrain, only_cells=only_cells)


@job_kind("erase_import", BULK, is_long=has_many_posts)
def erase_import(
    progress: Progress, retrain: bool, only_cells: bool = False, columns_of: int = 0
) -> None:
    project = progress.project
    if columns_of:
        clear(project.imports.get(pk=columns_of), progress)
        repack_posts(project)
        return
    erasing.erase_undone(project, progress)
    erasing.drop_orphaned_predictions(project, progress)
    with transaction.atomic():
        prepare_posts(project)
        if not only_cells:  # which change nothing that a post needs
            refresh_queue(project)
        Schedule.note(project, needs_packing=True)
        if retrain and Annotation.objects.visible(project).exists():
            request_run(project)
