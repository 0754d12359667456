from datetime import datetime
from typing import Any, Literal

from django.shortcuts import get_object_or_404
from pydantic import Field

from annotator.api.views.base import Page, PageQuery, Result, Route, operation
from annotator.core.requests import Id, StrictRequest
from annotator.corpus.context import LONGEST_CHAIN, PostContext, post_context
from annotator.labelling import models
from annotator.labelling.adjudication import decide
from annotator.labelling.assignment import find_state, leave_post, next_posts
from annotator.labelling.bodies import AnnotatorAnswers, PostAnswers, ReasonSpan
from annotator.labelling.cards import make_card
from annotator.labelling.models import Assignment, Origin
from annotator.labelling.progress import why_no_post
from annotator.labelling.queue import locked_queue
from annotator.labelling.state import PostState
from annotator.labelling.submitting import accept_answers
from annotator.projects.models import Annotator, Role
from ml.refusal import Refusal


class Decision(StrictRequest, PostAnswers):
    pass


class Submission(StrictRequest, AnnotatorAnswers):
    pass


class Question(Result):
    question: str = Field(description="`stance`, or such as `topic:tax`.")
    values: list[str]
    spans: list[list[int]] = Field(
        description="Where a topic occurs: starts and ends, in code points."
    )
    suggestion: str | None = Field(description="The model's, if it is shown.")
    text: str = Field(description="A choice's or a tag's wording.")
    sentences: list[str] = Field(description="What each value means. Some may be empty.")
    ordered: bool
    only_if: dict[str, list[str]] = Field(
        description="Answer this question only if you give each of these one of the listed values."
    )


class HeldPost(Result):
    id: int
    text: str
    context: PostContext | None = Field(
        description="`chain` has the posts that lead to this one, its parent last, and `note` says "
        "why it is not whole. `columns` are those that an admin chose to show."
    )
    questions: list[Question]
    held_until: datetime


class Next(Result):
    post: HeldPost | None
    state: Literal["ready", "empty", "preparing", "held", "finished"] = Field(
        description="Why there is no post. With `held`, others have the rest for now."
    )


class Annotation(Result):
    id: int
    post: int
    annotator: str
    role: Origin
    answers: dict[str, str]
    reasons: list[ReasonSpan]
    seconds: float | None
    suggested: bool
    round: int = Field(description="Its number.")
    version: int = Field(description="Of the codebook.")
    created_at: datetime


class AnnotationQuery(PageQuery):
    post: Id | None = None
    annotator: str = Field("", description="A name.")


def _annotations(member: Annotator) -> Any:
    visible = models.Annotation.objects.visible(member.project).select_related("annotator")
    return visible.prefetch_related("answers__question", "rationales__question")


def _shown(row: models.Annotation) -> Annotation:
    answers = {answer.question.key: answer.value for answer in row.answers.all()}
    reasons = [
        ReasonSpan(question=it.question.key, start=it.start, end=it.end)
        for it in sorted(row.rationales.all(), key=lambda it: it.pk)
    ]
    own = {"post": row.post_id, "annotator": row.annotator.name}
    return Annotation.of(row, **own, answers=answers, reasons=reasons)


def _held_post(state: PostState, member: Annotator) -> HeldPost:
    post, hold = state.row.post, state.assignment(member.pk)
    spans = {each.key: each.spans for each in state.questions}
    questions = [
        Question.of(
            it, question=it.key, spans=spans[it.key], text=it.description, ordered=it.is_ordered
        )
        for it in make_card(state, member.pk).questions
    ]
    context = post_context(member.project, post, LONGEST_CHAIN)
    return HeldPost.of(post, context=context, questions=questions, held_until=hold.expires_at)


class NextPost(Route):
    @operation("next_post", Role.ANNOTATOR)
    def post(self) -> Next:
        """Hold a post to label. Asking again gives the same one, until you answer or skip it."""
        if states := next_posts(self.member):
            return Next(post=_held_post(states[0], self.member), state="ready")
        return Next.model_validate({"post": None, "state": why_no_post(self.member)})


class SkipPost(Route):
    @operation("skip_post", Role.ANNOTATOR)
    def post(self, id: int) -> None:
        """Leave a post that you hold to the others."""
        get_object_or_404(self.member.assignments, post=id)
        leave_post(self.member, id, Assignment.Status.SKIPPED)


class AnnotationList(Route):
    @operation("list_annotations", Role.ANNOTATOR)
    def get(self, query: AnnotationQuery) -> Page[Annotation]:
        """Every revision, oldest first; for each question the last answer stands.

        Annotators see their own, and reviewers see everyone's.
        """
        rows = _annotations(self.member).filter(
            **query.filters("post", annotator="annotator__name")
        )
        own = rows if self.member.is_reviewer else rows.filter(annotator=self.member)
        return self.page(own, query, _shown)

    @operation("create_annotation", Role.ANNOTATOR, status=[201, 200])
    def post(self, body: Submission) -> Annotation:
        """Answer a post that was handed to you, or change your answers.

        Safe to repeat: the same answers give 200. Leave out the questions that your answers shut.
        """
        with locked_queue(self.project) as queue:
            self.status = 201 if accept_answers(queue, self.member, body) else 200
        own = _annotations(self.member).filter(annotator=self.member, role=Origin.ANNOTATOR)
        return _shown(own.filter(post=body.post).latest("id"))


class Adjudications(Route):
    @operation("adjudicate", Role.REVIEWER, status=[201])
    def post(self, body: Decision) -> Annotation:
        """Decide some of a post's questions. The decision becomes their consensus."""
        if not body.answers:
            raise Refusal("There are no answers to save.")
        post = find_state(self.project, body.post).row.post
        decide(self.member, post, body.answers, confirm=True)
        decided = _annotations(self.member).filter(post=post, role=Origin.ADJUDICATOR).latest("id")
        return _shown(decided)
