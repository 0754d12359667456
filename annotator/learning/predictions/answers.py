"""Writing a model's answers to their tables."""

from collections.abc import Iterable, Sequence

from annotator.core.bulk import insert
from annotator.learning.models import ModelAnswer
from annotator.learning.vectors import to_bytes
from annotator.projects.models import Project, Question
from annotator.projects.questions import ensure_topics
from ml.data import ModelOutput

COLUMNS = (
    *("value", "probability", "model", "before_ilp", "is_fast"),
    *("probabilities", "fast_probabilities", "unstacked"),
)


def answer_cells(answer: ModelOutput, values: Sequence[str]) -> list[object]:
    """An answer in the order of `COLUMNS`."""
    vectors = map(to_bytes, (answer.probabilities, answer.fast, answer.unstacked))
    origin = answer.model, answer.before_ilp, answer.is_fast
    return [answer.value, answer.probability(values), *origin, *vectors]


def insert_answers(
    table: type[ModelAnswer], own_columns: Sequence[str], rows: Sequence[Sequence[object]]
) -> None:
    """Plain SQL holds the write lock, which annotators wait for, a tenth as long as the ORM.

    Answers to a question that has been deleted are dropped. The caller holds the queue's lock,
    under which questions are deleted.
    """
    columns, place = [*own_columns, *COLUMNS], own_columns.index("question_id")
    questions = Question.objects.filter(pk__in={row[place] for row in rows})
    existing = set(questions.values_list("id", flat=True))
    insert(table, columns, (row for row in rows if row[place] in existing))


def save_new_topics(project: Project, questions: Iterable[Question]) -> None:
    """Give an id to each topic that no annotator was asked yet, so that answers can name it."""
    if new := [question for question in questions if question.pk is None]:
        saved = ensure_topics(project, {question.phrase for question in new})
        for question in new:
            question.pk = saved[question.phrase].pk
