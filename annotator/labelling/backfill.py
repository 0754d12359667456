"""The circumstances of answers from releases before 2.0.0, as far as their rows and the log tell.

A migration calls this with its own models, so it may use only the fields that those had.
"""

import re
from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

from django.apps.registry import Apps

from annotator.projects.log import setting_history

_SLIP_TIME, _SLIP_POSTS = timedelta(minutes=5), 2
_FIELDS = (
    *("purpose", "suggested", "advised", "saw_answers", "is_late"),
    *("shown_columns", "overlap", "overlap_share"),
)


def infer_circumstances(apps: Apps, project_id: int, model_since: datetime | None) -> None:
    """`model_since` is the earliest that a model's answers can have been on a screen."""
    project = apps.get_model("projects", "Project")._base_manager.get(pk=project_id)
    annotations = apps.get_model("labelling", "Annotation").objects
    rows = annotations.filter(project=project).exclude(role="imported")
    visible = rows.filter(source=None) | rows.filter(source__status="ready")
    past, changed = _Past(apps, project, model_since), []
    for row in visible.select_related("source", "post").order_by("id").iterator(2_000):
        before = [getattr(row, name) for name in _FIELDS]
        past.add(row)
        if before != [getattr(row, name) for name in _FIELDS]:
            changed.append([row.pk, *(getattr(row, name) for name in _FIELDS)])
    for pk, *values in changed:
        annotations.filter(pk=pk).update(**dict(zip(_FIELDS, values, strict=True)))


class _Past:
    """Takes a project's annotations, oldest first, and fills each in from what came before it."""

    def __init__(self, apps: Apps, project: Any, model_since: datetime | None) -> None:
        self.model_since = model_since
        self.handed = set(project.assignments.values_list("post", "annotator"))
        self.flags = list(project.flags.values_list("post", "created_at", "reply"))
        self.replied = {post for post, _, reply in self.flags if reply}
        self.overlap = setting_history(
            project, "annotators per post", project.annotators_per_post, int
        )
        shared = "the share of posts with several annotators"
        self.share = setting_history(project, shared, project.overlap_share, float)
        shown, names = "the columns that annotators see", re.compile("“(.*?)”").findall
        self.columns = setting_history(project, shown, project.shown_columns, names)
        self.answers: dict[int, dict[int, str]] = defaultdict(dict)
        given = apps.get_model("labelling", "Answer").objects.filter(annotation__project=project)
        columns = "annotation", "question", "question__merged_into", "value"
        for pk, question, root, value in given.values_list(*columns).iterator(2_000):
            self.answers[pk][root or question] = value
        # By post and question: each person's latest answer.
        self.said: dict[tuple[int, int], dict[int, str]] = defaultdict(dict)
        self.purposes: dict[int, dict[int, str]] = defaultdict(dict)  # by post, then person
        self.posts: dict[int, list[int]] = defaultdict(list)  # of each person's annotations
        # By post, person and question: the time of the first answer, and its place in `posts`.
        self.firsts: dict[tuple[int, int, int], tuple[datetime, int]] = {}

    def add(self, row: Any) -> None:
        # A restored archive may own every row, so it takes a hand-out to tell those from a file's.
        is_from_file = row.source is not None and row.source.kind != "archive"
        is_here = not is_from_file and (row.post_id, row.annotator_id) in self.handed
        if row.role == "annotator":
            self._add_answers(row, is_here)
        elif is_here:
            row.saw_answers, row.suggested = True, self._was_prompted(row)
            row.purpose = "doubt" if row.suggested else "decision"

    def _add_answers(self, row: Any, is_here: bool) -> None:
        post, person, when = row.post_id, row.annotator_id, row.created_at
        purposes, posts = self.purposes[post], self.posts[person]
        places = [(post, person, question) for question in self.answers[row.pk]]
        if revised := [self.firsts[place] for place in places if place in self.firsts]:
            time, count = min(revised)
            is_soon = is_here and when - time <= _SLIP_TIME
            row.is_late = not is_soon or len(set(posts[count:]) - {post}) > _SLIP_POSTS
        if is_here:
            if person in purposes:
                row.purpose = purposes[person]
            elif row.purpose != "tie-break":
                first = "lot" if row.reason in ("test", "random") else "chosen"
                row.purpose = "second opinion" if purposes else first
            if row.advised and post not in self.replied:
                row.advised, row.saw_answers = False, True
            cells = row.post.columns | {"author": row.post.author}
            row.shown_columns = [name for name in self.columns(when) if cells.get(name)]
            row.overlap, row.overlap_share = self.overlap(when), self.share(when)
        purposes.setdefault(person, row.purpose)
        posts.append(post)
        for place, value in zip(places, self.answers[row.pk].values(), strict=True):
            self.firsts.setdefault(place, (when, len(posts)))
            self.said[post, place[2]][person] = value

    def _was_prompted(self, row: Any) -> bool:
        """With no dispute and no note, only the pages that show the model led to a decision."""
        post, when = row.post_id, row.created_at
        if not self.model_since or when < self.model_since:
            return False
        is_disputed = any(len(set(self.said[post, it].values())) > 1 for it in self.answers[row.pk])
        return not is_disputed and not any(it == post and at < when for it, at, _ in self.flags)
