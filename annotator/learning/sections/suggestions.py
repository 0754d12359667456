"""What suggestions do to annotators, against the posts on which they were withheld by lot."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.safestring import SafeString

from annotator.core.pages.charts import Point, bar_chart
from annotator.labelling.consensus import read_units
from annotator.labelling.history import load_answers
from annotator.labelling.models import Annotation, Answer, Origin
from annotator.projects.models import Project
from ml.figure import Figure
from ml.runs.scores import bootstrap, share

LONGEST = 300  # seconds; beyond it, someone has left their desk
LATEST = 5000  # annotations
MIN_POSTS = 10  # each way, before a difference is given
FEW_POSTS = f"It needs {MIN_POSTS} posts each way."


@dataclass(frozen=True)
class Contrast:
    shown: Figure
    withheld: Figure
    difference: Figure  # shown less withheld


@dataclass(frozen=True)
class Suggestions:
    shown: int  # annotations
    withheld: int
    whole: Contrast  # annotations that equal the suggestion throughout
    answers: Contrast  # single answers that equal it
    seconds: Contrast
    latest: int = LATEST
    longest: int = LONGEST

    @property
    def sway(self) -> str:
        """Whether people who see a suggestion give its answer more often than those who do not."""
        difference = self.answers.difference
        if difference.low is None:
            return "It is too early to tell whether they sway people."
        if difference.low > 0:
            return "They sway people: answers match the model’s more often when it is shown."
        return "There is no clear sign that they sway people."

    @property
    def saving(self) -> str:
        difference = self.seconds.difference
        if difference.value is None or difference.low is None or difference.high is None:
            return ""
        if difference.low <= 0 <= difference.high:
            return "They make no clear difference to the time that a post takes."
        effect = "save" if difference.value < 0 else "cost"
        return f"They {effect} {abs(difference.value):.1f} seconds a post."

    @property
    def chart(self) -> SafeString:
        shares = (self.whole, self.answers)
        series = {
            "Shown": [_point(contrast.shown) for contrast in shares],
            "Withheld": [_point(contrast.withheld) for contrast in shares],
        }
        description = "How often people answer as the model does"
        return bar_chart(
            description, ["Whole posts", "Single answers"], series, x_title=description
        )


@dataclass(frozen=True)
class _Case:
    post: int
    shown: bool
    same: int
    answers: int
    seconds: float | None


def suggestions_section(project: Project) -> Suggestions:
    return load_answers(project).memo("suggestions", lambda: _compare(project))


def _compare(project: Project) -> Suggestions:
    cases = _read_cases(project)
    timed = [case for case in cases if case.seconds is not None]
    shown = sum(case.shown for case in cases)
    return Suggestions(
        shown,
        len(cases) - shown,
        _contrast(cases, [(case.same == case.answers, 1) for case in cases]),
        _contrast(cases, [(case.same, case.answers) for case in cases]),
        _contrast(timed, [(round(min(case.seconds or 0, LONGEST)), 1) for case in timed]),
    )


def _read_cases(project: Project) -> list[_Case]:
    """Each person's first annotation of a post for which the model had answers ready."""
    own = Annotation.objects.visible(project).filter(role=Origin.ANNOTATOR)
    earlier = Annotation.objects.filter(
        post=OuterRef("post"), annotator=OuterRef("annotator"), pk__lt=OuterRef("pk")
    )
    kept = own.filter(~Exists(earlier), suggestion__isnull=False, annotator__is_excluded=False)
    latest = kept.order_by("-id")[:LATEST]
    rows = Answer.objects.filter(annotation__in=latest.values("id")).order_by("annotation")
    answers = rows.values_list("id", "annotation", "question", "value")
    shut = _behind_shut_gates(project, rows)
    counted = (row[1:] for row in answers if row[0] not in shut)
    given = {pk: list(group) for pk, group in groupby(counted, lambda row: row[0])}
    cases = []
    columns = ("id", "post", "suggested", "suggestion", "seconds")
    for pk, post, shown, suggestion, seconds in latest.values_list(*columns):
        pairs = [((suggestion or {}).get(str(asked)), it) for _, asked, it in given.get(pk, ())]
        if same := [suggested == value for suggested, value in pairs if suggested]:
            cases.append(_Case(post, shown, sum(same), len(same), seconds))
    return cases


def _behind_shut_gates(project: Project, answers: QuerySet[Answer]) -> set[int]:
    """The ids of those that no longer count, by the person's own gate or by its consensus."""
    gated = answers.exclude(question__only_if={})
    rows = list(gated.values_list("id", "annotation__post", "question", "annotation__annotator"))
    units = read_units(project, {row[1] for row in rows}) if rows else []
    standing = {(it.post_id, it.question.pk, person) for it in units for person in it.answers}
    return {row[0] for row in rows if row[1:] not in standing}


def _contrast(cases: Sequence[_Case], ratios: Sequence[tuple[float, float]]) -> Contrast:
    """Each case adds a part and a whole to its post, and posts are resampled."""
    posts: dict[int, np.ndarray] = {}
    for case, ratio in zip(cases, ratios, strict=True):
        posts.setdefault(case.post, np.zeros((2, 2)))[int(not case.shown)] += ratio
    table = np.array(list(posts.values())).reshape(-1, 2, 2)
    shown, withheld = (bootstrap(arm[arm[:, 1] > 0], share) for arm in table.swapaxes(0, 1))
    if min(shown.n, withheld.n) < MIN_POSTS:
        return Contrast(shown, withheld, Figure(None, len(table), reason=FEW_POSTS))
    rows = table.reshape(-1, 4)
    difference = bootstrap(rows, lambda sums: share(sums[..., :2]) - share(sums[..., 2:]))
    return Contrast(shown, withheld, difference)


def _point(score: Figure) -> Point:
    return Point(score.value, score.low, score.high)
