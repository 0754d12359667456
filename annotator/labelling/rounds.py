"""Rounds of labelling. In a pilot, everyone gets the same fresh posts and no others.

A pilot is no part of the draw. Its posts keep their lots, and one whose lot comes up later is asked
again, so the sample still speaks for the whole corpus. They are taken from the end of the order,
which is as random as its start, so that this seldom happens.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Count, F, Q
from pydantic import ConfigDict, Field

from annotator.core.batches import batches
from annotator.core.pages.wording import counted
from annotator.core.requests import StrictRequest
from annotator.labelling.models import Annotation, Assignment, Lane, Origin, Reason, Round
from annotator.labelling.queue import locked_queue, refresh_posts
from annotator.labelling.selection import count_fresh, leave_pilot
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project
from ml.records import ROUND_NAME_LENGTH
from ml.refusal import Refusal

INITIAL = "initial"  # the name of round 0, which lasts until someone starts one
PILOT_POSTS, MOST_PILOT_POSTS = 50, 2000
Status = Assignment.Status


class RoundRequest(StrictRequest):
    model_config = ConfigDict(str_strip_whitespace=True)

    name: str = Field(min_length=1, max_length=ROUND_NAME_LENGTH, pattern=r"^[^\x00-\x1f]*$")
    pilot: bool = Field(False, description="Everyone gets the same fresh posts, and no others.")
    posts: int | None = Field(
        None, ge=1, le=MOST_PILOT_POSTS, description=f"In a pilot. Default: {PILOT_POSTS}."
    )


def start_round(project: Project, admin: Annotator | None, request: RoundRequest) -> Round:
    """End the current round, and start one."""
    if request.posts and not request.pilot:
        raise Refusal("Only a pilot has a number of posts.")
    with locked_queue(project) as queue:
        project.refresh_from_db()
        _check_name(project, request.name)
        if request.pilot and not project.has_codebook:
            raise Refusal("A pilot tests a codebook. Write one first.")
        if request.pilot and not queue.is_open:
            raise Refusal("A pilot needs posts. Import some, and wait until they are ready.")
        changed = _end_round(project)
        chosen = _fresh_posts(project, request.posts) if request.pilot else []
        project.queue_rows.filter(post__in=chosen).update(lane=Lane.PILOT, reason=Reason.RANDOM)
        project.round, project.is_piloting = max(round_names(project)) + 1, request.pilot
        project.save(update_fields=["round", "is_piloting"])
        new = project.rounds.create(
            number=project.round, name=request.name, is_pilot=request.pilot, post_count=len(chosen)
        )
        for batch in batches(sorted(changed.union(chosen))):
            refresh_posts(project, batch)
        count_fresh(project)
        project.mark_changed()
        log_action(project, admin, "start_round", describe_start(new))
    return new


def adopt_rounds(project: Project, pilot_posts: Mapping[str, int]) -> dict[str, int]:
    """The numbers of a file's rounds, which are given in order with how many pilot posts each has.

    Those that the project lacks are added, and the current round goes on.
    """
    with locked_queue(project):
        numbers = {name.casefold(): number for number, name in round_names(project).items()}
        for name, posts in pilot_posts.items():
            if name.casefold() not in numbers:
                number = numbers[name.casefold()] = max(numbers.values()) + 1
                project.rounds.create(
                    number=number, name=name, is_pilot=posts > 0, post_count=posts
                )
    return {name: numbers[name.casefold()] for name in pilot_posts}


def drop_adopted_rounds(project: Project) -> None:
    """Those that only a file had brought, once its answers are gone."""
    adopted = project.rounds.filter(number__gt=F("project__round"))
    adopted.exclude(number__in=project.annotations.values("round")).delete()


def describe_start(new: Round) -> str:
    if new.is_pilot:
        return f"Started the pilot “{new.name}”, of {counted(new.post_count, 'post')}"
    return f"Started the round “{new.name}”"


def all_rounds(project: Project) -> list[Round]:
    """Oldest first. The initial one is there if anyone labelled in it, or if it is the only one."""
    rounds = list(project.rounds.order_by("number"))
    early = Annotation.objects.visible(project).filter(round=0, role=Origin.ANNOTATOR)
    if rounds and not early.exists():
        return rounds
    return [Round(project=project, number=0, name=INITIAL, started_at=project.created_at), *rounds]


def round_names(project: Project) -> dict[int, str]:
    return {0: INITIAL} | dict(project.rounds.values_list("number", "name"))


def find_round(project: Project, name: str) -> Round:
    rounds = all_rounds(project)
    for each in rounds:
        if each.name.casefold() == name.strip().casefold():
            return each
    known = ", ".join(f"“{it.name}”" for it in rounds)
    raise Refusal(f"There is no round called “{name}”. The rounds are: {known}.")


@dataclass(frozen=True)
class Work:
    """How far one person has come in a round."""

    annotator_id: int
    name: str
    posts: int
    skipped: int


def work_in(project: Project, number: int) -> list[Work]:
    """Of those who have labelled in a round, by name. Only a running pilot's skips are known."""
    own = Annotation.objects.visible(project).filter(round=number, role=Origin.ANNOTATOR)
    people = own.values_list("annotator", "annotator__name").annotate(Count("post", distinct=True))
    skips = project.assignments.filter(round=number, is_pilot=True, status=Status.SKIPPED)
    skipped = dict(skips.values_list("annotator").annotate(Count("post")))
    rows = people.order_by("annotator__name")
    return [Work(pk, name, posts, skipped.get(pk, 0)) for pk, name, posts in rows]


def note_pilot_seen(reviewer: Annotator) -> None:
    """They have read the running pilot's disagreements, so what they answer now is not blind."""
    project = reviewer.project
    own = reviewer.assignments.filter(post__queue_row__lane=Lane.PILOT)
    rows = project.queue_rows.filter(lane=Lane.PILOT)
    if unseen := list(rows.exclude(post__in=own.filter(saw_answers=True).values("post"))):
        new = [Assignment(project=project, post_id=it.pk, annotator=reviewer) for it in unseen]
        with locked_queue(project):
            Assignment.objects.bulk_create(new, ignore_conflicts=True)
            own.update(saw_answers=True)


def _check_name(project: Project, name: str) -> None:
    for taken in round_names(project).values():
        if taken.casefold() == name.casefold():
            raise Refusal(f"There is already a round called “{taken}”. Choose another name.")


def _end_round(project: Project) -> set[int]:
    """End every hold, and a pilot's record of who is done. Returns the ids of their posts."""
    in_pilot = project.queue_rows.filter(lane=Lane.PILOT).values_list("post", flat=True)
    held = project.assignments.filter(status=Status.HELD)
    changed = {*in_pilot, *held.values_list("post", flat=True)}
    held.update(status=Status.OPEN)
    project.assignments.filter(is_pilot=True).update(status=Status.OPEN, left_at=None)
    leave_pilot(project)
    return changed


def _fresh_posts(project: Project, count: int | None) -> list[int]:
    """One post for each of so many training texts that nobody has been shown."""
    by_people = Annotation.objects.visible(project).exclude(role=Origin.IMPORTED)
    seen = project.queue_rows.filter(
        Q(post__in=project.assignments.values("post")) | Q(post__in=by_people.values("post"))
    )
    rows = project.queue_rows.filter(lane=Lane.TRAINING, missing__gt=0)
    rows = rows.exclude(group__in=seen.values("group")).order_by("-post__draw", "post")
    chosen: dict[str, int] = {}
    for group, pk in rows.values_list("group", "post").iterator():
        chosen.setdefault(group, pk)
        if len(chosen) == (count or PILOT_POSTS):
            break
    if len(chosen) < (count or 1):
        raise Refusal(
            f"The pilot can have at most {counted(len(chosen), 'post')}. The others have been "
            "labelled or handed out, or are test posts or copies."
        )
    return list(chosen.values())
