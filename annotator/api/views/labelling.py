from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.paging import LARGEST_ID, PageQuery
from annotator.api.views.base import Body, Route, query_text
from annotator.corpus.context import LONGEST_CHAIN, post_context
from annotator.labelling.adjudication import decide
from annotator.labelling.assignment import find_state, leave_post, next_posts
from annotator.labelling.bodies import AnnotatorAnswers, PostAnswers
from annotator.labelling.cards import make_card
from annotator.labelling.models import Annotation, Assignment, Origin
from annotator.labelling.progress import why_no_post
from annotator.labelling.queue import locked_queue
from annotator.labelling.state import PostState
from annotator.labelling.submitting import accept_answers
from annotator.projects.models import Annotator, Role
from ml.refusal import Refusal


class Decision(Body, PostAnswers):
    pass


class Submission(Body, AnnotatorAnswers):
    pass


class QuestionSerializer(serializers.Serializer):
    question = serializers.CharField(source="key", help_text="`stance`, or such as `topic:tax`.")
    values = serializers.ListField(child=serializers.CharField())
    spans = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="Where a topic occurs: starts and ends, in code points.",
    )
    suggestion = serializers.CharField(allow_null=True, help_text="The model's, if it is shown.")
    text = serializers.CharField(source="description", help_text="A choice's or a tag's wording.")
    sentences = serializers.ListField(
        child=serializers.CharField(), help_text="What each value means. Some may be empty."
    )
    ordered = serializers.BooleanField(source="is_ordered")
    only_if = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        help_text="Answer this question only if you give each of these one of the listed values.",
    )


class ContextSerializer(serializers.Serializer):
    subject = serializers.CharField(allow_blank=True)
    columns = serializers.DictField(
        child=serializers.CharField(), help_text="Those that an admin chose to show."
    )
    chain = serializers.ListField(
        child=serializers.CharField(), help_text="The posts that lead to this one, its parent last."
    )
    note = serializers.CharField(allow_blank=True, help_text="Why the chain is not whole.")


class HeldPostSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    text = serializers.CharField()
    context = ContextSerializer(allow_null=True)  # type: ignore[assignment]
    questions = QuestionSerializer(many=True)
    held_until = serializers.DateTimeField()


class NextSerializer(serializers.Serializer):
    post = HeldPostSerializer(allow_null=True)
    state = serializers.ChoiceField(
        ["ready", "empty", "preparing", "held", "finished"],
        help_text="Why there is no post. With `held`, others have the rest for now.",
    )


class AnnotationSerializer(serializers.ModelSerializer):
    annotator = serializers.CharField(source="annotator.name")
    answers = serializers.SerializerMethodField()

    class Meta:
        model = Annotation
        fields = read_only_fields = (
            *("id", "post", "annotator", "role", "answers", "seconds", "suggested", "created_at"),
        )

    @extend_schema_field(serializers.DictField(child=serializers.CharField()))
    def get_answers(self, annotation: Annotation) -> dict[str, str]:
        return {answer.question.key: answer.value for answer in annotation.answers.all()}


class AnnotationQuery(PageQuery):
    post = serializers.IntegerField(min_value=1, max_value=LARGEST_ID, required=False)
    annotator = query_text(required=False, help_text="A name.")


def _annotations(member: Annotator) -> Any:
    visible = Annotation.objects.visible(member.project).select_related("annotator")
    return visible.prefetch_related("answers__question")


def _held_post(state: PostState, member: Annotator) -> dict[str, Any]:
    hold = state.assignment(member.pk)
    spans = {each.key: each.spans for each in state.questions}
    questions = [
        vars(each) | {"spans": spans[each.key]} for each in make_card(state, member.pk).questions
    ]
    post = state.row.post
    return {
        "id": post.pk,
        "text": post.text,
        "context": post_context(member.project, post, LONGEST_CHAIN),
        "questions": questions,
        "held_until": hold.expires_at,
    }


class NextPost(Route):
    roles = {"POST": Role.ANNOTATOR}

    @extend_schema(operation_id="next_post", request=None, responses=NextSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Hold a post to label. Asking again gives the same one, until you answer or skip it."""
        if states := next_posts(self.member):
            found = {"post": _held_post(states[0], self.member), "state": "ready"}
            return Response(NextSerializer(found).data)
        return Response({"post": None, "state": why_no_post(self.member)})


class SkipPost(Route):
    roles = {"POST": Role.ANNOTATOR}

    @extend_schema(operation_id="skip_post", request=None, responses={204: None})
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Leave a post that you hold to the others."""
        get_object_or_404(self.member.assignments, post=id)
        leave_post(self.member, id, Assignment.Status.SKIPPED)
        return Response(status=204)


class AnnotationList(Route):
    roles = {"GET": Role.ANNOTATOR, "POST": Role.ANNOTATOR}
    query_class = AnnotationQuery

    @extend_schema(operation_id="list_annotations", responses=AnnotationSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Every revision, oldest first; for each question the last answer stands.

        Annotators see their own, and reviewers see everyone's.
        """
        rows = _annotations(self.member).filter(**self.filters("post", annotator="annotator__name"))
        own = rows if self.member.is_reviewer else rows.filter(annotator=self.member)
        return self.page(own, AnnotationSerializer)

    @extend_schema(
        operation_id="create_annotation",
        request=Submission,
        responses={200: AnnotationSerializer, 201: AnnotationSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Answer a post that was handed to you, or change your answers.

        Safe to repeat: the same answers give 200. Leave out the questions that your answers shut.
        """
        body = self.read(Submission)
        with locked_queue(self.project) as queue:
            is_new = accept_answers(queue, self.member, body)
        own = _annotations(self.member).filter(annotator=self.member, role=Origin.ANNOTATOR)
        saved = own.filter(post=body.post).latest("id")
        return Response(AnnotationSerializer(saved).data, 201 if is_new else 200)


class Adjudications(Route):
    roles = {"POST": Role.REVIEWER}

    @extend_schema(
        operation_id="adjudicate", request=Decision, responses={201: AnnotationSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Decide some of a post's questions. The decision becomes their consensus."""
        body = self.read(Decision)
        if not body.answers:
            raise Refusal("There are no answers to save.")
        post = find_state(self.project, body.post).row.post
        decide(self.member, post, body.answers, confirm=True)
        decided = _annotations(self.member).filter(post=post, role=Origin.ADJUDICATOR).latest("id")
        return Response(AnnotationSerializer(decided).data, 201)
