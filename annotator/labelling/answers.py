"""Reading and adding stored answers, as they were given."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from annotator.labelling.models import Annotation, Answer, Queue
from annotator.projects.models import Annotator, Project


class GivenAnswer(NamedTuple):
    annotation_id: int
    post_id: int
    annotator_id: int
    role: str
    reason: str
    suggested: bool
    advised: bool
    question_id: int
    value: str


def given_answers(
    project: Project, post_ids: Collection[int] | None = None, roles: Collection[str] = ()
) -> list[GivenAnswer]:
    """Every visible answer of every revision, oldest first."""
    annotations = Annotation.objects.visible(project)
    if post_ids is not None:
        annotations = annotations.filter(post__in=post_ids)
    if roles:
        annotations = annotations.filter(role__in=roles)
    columns = ["id", "post", "annotator", "role", "reason", "suggested", "advised"]
    rows = annotations.values_list(*columns, "answers__question", "answers__value").order_by("id")
    return [GivenAnswer._make(row) for row in rows if row[-1] is not None]


def add_annotation(
    annotator: Annotator, post_id: int, values: Mapping[int, str], **fields: Any
) -> Annotation:
    """Store a revision with these values by question id. The caller holds the queue's lock."""
    annotation = Annotation.objects.create(
        project_id=annotator.project_id, post_id=post_id, annotator=annotator, **fields
    )
    Answer.objects.bulk_create(
        Answer(annotation=annotation, question_id=question_id, value=value)
        for question_id, value in values.items()
    )
    return annotation


def labels_version(project: Project) -> str:
    """A cache key that changes whenever an answer, or what counts as one, does."""
    version = Queue.objects.filter(project=project).values_list("version", flat=True).first()
    return f"{project.pk}.{project.revision}.{version or 0}"
