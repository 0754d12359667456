"""Reading and adding stored answers, as they were given."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from annotator.core.rows import query, save
from annotator.corpus.models import Import
from annotator.labelling.models import Annotation, Purpose
from annotator.projects.models import Annotator, Project


class GivenAnswer(NamedTuple):
    annotation_id: int
    post_id: int
    annotator_id: int
    role: str
    reason: str
    suggested: bool
    advised: bool
    purpose: str
    round: int
    question_id: int
    value: str
    is_outdated: bool = False

    @property
    def is_pilot(self) -> bool:
        return self.purpose == Purpose.PILOT


def given_answers(
    project: Project, post_ids: Collection[int] | None = None, roles: Collection[str] = ()
) -> list[GivenAnswer]:
    """Every visible answer of every revision, oldest first."""
    return answers_and_excluded(project, post_ids, roles)[0]


def answers_and_excluded(
    project: Project, post_ids: Collection[int] | None = None, roles: Collection[str] = ()
) -> tuple[list[GivenAnswer], set[int]]:
    """The same, and in the same query the ids of their authors whose work is excluded."""
    # The plus signs and CROSS JOIN have SQLite start from the posts' index. For a long list of
    # posts it would otherwise read every annotation, or every answer.
    scope = "a.project_id = ?" if post_ids is None else "a.post_id IN (?) AND +a.project_id = ?"
    of_roles = "AND a.role IN (?)" if roles else ""
    rows = query(
        "SELECT a.id, a.post_id, a.annotator_id, a.role, a.reason, a.suggested, a.advised, "
        "a.purpose, a.round, b.question_id, b.value, b.is_outdated, "
        "(SELECT is_excluded FROM projects_annotator WHERE id = a.annotator_id) "
        "FROM labelling_annotation a CROSS JOIN labelling_answer b "
        f"WHERE b.annotation_id = a.id AND {scope} {of_roles} AND NOT EXISTS "
        "(SELECT 1 FROM corpus_import i WHERE i.id = a.source_id AND i.status != ?) "
        "ORDER BY +a.id",
        *([] if post_ids is None else [post_ids]),
        project.pk,
        *([roles] if roles else []),
        Import.Status.READY,
    )
    return [GivenAnswer._make(row[:-1]) for row in rows], {row[2] for row in rows if row[-1]}


def add_annotation(
    annotator: Annotator, post_id: int, values: Mapping[int, str], **fields: Any
) -> Annotation:
    """Store a revision with these values by question id. The caller holds the queue's lock."""
    annotation = Annotation(
        project_id=annotator.project_id, post_id=post_id, annotator=annotator, **fields
    )
    save(annotation)
    if values:
        query(
            "INSERT INTO labelling_answer (annotation_id, question_id, value) VALUES "
            + ", ".join(["(?)"] * len(values)),
            *((annotation.pk, *answer) for answer in values.items()),
        )
    return annotation
