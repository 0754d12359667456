"""The words of a post that decided an answer: storing them, and reading them back."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Q

from annotator.corpus.models import Post
from annotator.labelling.bodies import ReasonSpan
from annotator.labelling.history import load_answers
from annotator.labelling.models import Annotation, Answer, Origin, Rationale
from annotator.labelling.state import PostState
from annotator.projects.models import Project, Question
from annotator.projects.questions import load_questions
from ml.answers import OUTDATED, REPLACED
from ml.refusal import Refusal

Span = tuple[int, int, int]  # a question's id, a start and an end


@dataclass(frozen=True)
class GivenReason:
    post_id: int
    annotator_id: int
    question: Question  # under its present name
    value: str
    status: str  # of its answer, as `Answers.statuses` gives it; empty if no longer asked
    start: int
    end: int
    text: str


def check_spans(
    post: Post, reasons: Sequence[ReasonSpan], answered: Mapping[str, Sequence[int]]
) -> set[Span]:
    """`answered` has the ids that each answer's key is stored under."""
    for it in reasons:
        if it.question not in answered:
            raise Refusal(f"A reason is given for “{it.question}”, which has no answer.")
        if not it.start < it.end <= len(post.text):
            raise Refusal(
                f"A reason cannot run from {it.start} to {it.end}: it must start before it ends, "
                f"and the post has {len(post.text):,} code points."
            )
    return {(pk, it.start, it.end) for it in reasons for pk in answered[it.question][:1]}


def store_spans(
    state: PostState, annotator_id: int, asked: Collection[int], spans: set[Span], *, is_new: bool
) -> None:
    """Make these the reasons of someone's standing answers to the `asked` questions.

    A change of reasons alone is no revision, which would take the answer out of agreement.
    """
    standing = {
        it.question_id: it.annotation_id
        for it in state.answers
        if (it.annotator_id, it.role) == (annotator_id, Origin.ANNOTATOR)
    }
    if not is_new:
        for pk in standing.keys() & asked:
            Rationale.objects.filter(annotation=standing[pk], question=pk).delete()
    if spans:
        Rationale.objects.bulk_create(
            Rationale(annotation_id=standing[pk], question_id=pk, start=start, end=end)
            for pk, start, end in sorted(spans)
            if pk in standing
        )


def read_reasons(project: Project, post_ids: Collection[int]) -> list[GivenReason]:
    """Those of every revision, by post and oldest first."""
    annotations = Annotation.objects.visible(project, post_ids).values("id")
    rows = Rationale.objects.filter(annotation__in=annotations).select_related("annotation")
    if not (found := list(rows.order_by("annotation__post", "annotation", "question", "start"))):
        return []
    posts = {it.annotation.post_id for it in found}
    texts = dict(project.posts.filter(pk__in=posts).values_list("id", "text"))
    questions = load_questions(project, Q(pk__in={it.question_id for it in found}))
    given = Answer.objects.filter(annotation__in=rows.values("annotation"))
    values = {
        (pk, asked): it for pk, asked, it in given.values_list("annotation", "question", "value")
    }
    answers = load_answers(project, posts)
    keys = answers.given[["id", "question"]].tolist()
    statuses = dict(zip(keys, answers.statuses().tolist(), strict=True))
    return [
        GivenReason(
            it.annotation.post_id,
            it.annotation.annotator_id,
            questions[it.question_id].root,
            values[key],
            statuses.get(key, ""),
            it.start,
            it.end,
            texts[it.annotation.post_id][it.start : it.end],
        )
        for it in found
        if (key := (it.annotation_id, it.question_id)) in values
    ]


def standing_reasons(project: Project, post_id: int) -> list[GivenReason]:
    return [
        it for it in read_reasons(project, [post_id]) if it.status not in (REPLACED, OUTDATED, "")
    ]
