"""Setting answers aside, so that the queue asks their questions again. Nothing is deleted.

All of a post's answers to the question go together, decisions too: kept alone, those that escaped
would be the ones that disagreed. Until it is recoded, a drawn post stretches the interval.
"""

from collections.abc import Collection

from django.db.models import QuerySet

from annotator.core.batches import batches
from annotator.labelling.history import note_rewrite
from annotator.labelling.models import Annotation, Answer, Lane, Purpose, Reason, Recoding
from annotator.labelling.queue import locked_queue, refresh_posts, start_post
from annotator.labelling.selection import count_fresh, serve_first
from annotator.projects.models import Annotator, Project, Question


def set_aside(
    project: Project,
    admin: Annotator | None,
    question: Question | None,
    values: Collection[str] = (),
    *,
    is_revision: bool = False,
) -> Recoding:
    """On the posts where anyone gave one of these values, or on all. No question: every topic."""
    with locked_queue(project):
        recoding = Recoding(
            project=project,
            question=question,
            values=list(values),
            round=project.round,
            version=project.version,
            is_revision=is_revision,
        )
        answers = _answers(recoding).filter(is_outdated=False)
        _apply(recoding, answers)
        count_fresh(project)
        note_rewrite(project, admin, describe_recoding(recoding))
    return recoding


def catch_up(project: Project, annotation: Annotation) -> None:
    """Treat answers that arrive after a revision, but were given before it, like the others."""
    missed = project.recodings.filter(is_revision=True, version__gt=annotation.version)
    for recoding in missed.order_by("id"):
        answers = _answers(recoding).filter(
            annotation__post=annotation.post_id, annotation__version__lt=recoding.version
        )
        if _apply(recoding, answers):
            summary = f"Set aside an answer that was given before version {recoding.version}"
            note_rewrite(project, None, summary)


def awaiting_recoding(project: Project) -> int:
    """How many posts have had answers set aside, and still lack one."""
    outdated = Answer.objects.filter(question__project=project, is_outdated=True)
    posts = outdated.exclude(annotation__purpose=Purpose.PILOT).values("annotation__post")
    return project.queue_rows.filter(lane=Lane.STARTED, missing__gt=0, post__in=posts).count()


def describe_recoding(recoding: Recoding) -> str:
    return f"Set aside {recoding.summary}"


def _answers(recoding: Recoding) -> QuerySet[Answer]:
    visible = Annotation.objects.visible(recoding.project)
    return Answer.objects.filter(question__in=recoding.questions, annotation__in=visible)


def _apply(recoding: Recoding, answers: QuerySet[Answer]) -> bool:
    """Outdate those of these answers that share a unit with a touched one. Returns if any did."""
    project, units = recoding.project, dict[tuple[int, int, bool], list[tuple[int, bool]]]()
    touched, known = set(), set()
    for pk, post, question, root, purpose, value, is_outdated in answers.values_list(
        *("id", "annotation__post", "question", "question__merged_into", "annotation__purpose"),
        *("value", "is_outdated"),
    ):
        unit = post, root or question, purpose == Purpose.PILOT
        units.setdefault(unit, []).append((pk, is_outdated))
        if is_outdated:
            known.add(unit)
        if value in recoding.values or not recoding.values:
            touched.add(unit)
    ids = [pk for unit in touched for pk, is_outdated in units[unit] if not is_outdated]
    for batch in batches(ids):
        Answer.objects.filter(pk__in=batch).update(is_outdated=True)
    recoding.post_count += len({post for post, _, is_pilot in touched - known if not is_pilot})
    recoding.pilot_post_count += len({post for post, _, is_pilot in touched - known if is_pilot})
    recoding.save()
    for batch in batches(sorted({post for post, _, is_pilot in touched if not is_pilot})):
        _ask_again(project, batch)
    project.mark_changed()
    return bool(ids)


def _ask_again(project: Project, post_ids: Collection[int]) -> None:
    """Posts that only a file had labelled wait for their lots, unless that file was the sample."""
    stated = Annotation.objects.visible(project, post_ids).filter(source__is_random=True)
    rows = project.queue_rows.filter(post__in=stated.values("post"))
    for row in rows.exclude(lane__in=[Lane.STARTED, Lane.PILOT]):
        start_post(row, Reason.FILE)
    serve_first(project, post_ids)
    refresh_posts(project, post_ids)
