from typing import Annotated, Any

from django.core.exceptions import PermissionDenied
from drf_spectacular.utils import extend_schema
from pydantic import BeforeValidator, Field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.paging import PageQuery
from annotator.api.views.base import Body, Route
from annotator.labelling.progress import own_count, project_progress
from annotator.projects.access import find_member, may_create_projects, visible_projects
from annotator.projects.creating import create_project
from annotator.projects.models import Annotator, Project, Role
from annotator.projects.questions import load_codebook
from ml.codebook import Codebook
from ml.questions import CHOICE, STANCE, TAG, TARGET
from ml.scheme_file import SchemeFile, check_scheme


class NewProject(Body):
    slug: str = Field(pattern=r"^[-a-zA-Z0-9_]{1,60}$")
    scheme: Annotated[SchemeFile, BeforeValidator(check_scheme)]  # refused as a file would be


class ProjectSerializer(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = read_only_fields = ("id", "slug", "title", "created_at")


def _gate(source: str) -> serializers.DictField:
    return serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        source=source,
        help_text="By question key, the answers that open this question. All must hold.",
    )


class ChoiceSerializer(serializers.Serializer):
    text = serializers.CharField(allow_blank=True)
    values = serializers.ListField(child=serializers.CharField(), help_text="In their order.")
    sentences = serializers.DictField(child=serializers.CharField(allow_blank=True))
    ordered = serializers.BooleanField()
    only_if = _gate("gate")


class SchemeSerializer(serializers.Serializer):
    language = serializers.CharField(help_text="Of the posts, in ISO 639-1.")
    stance = serializers.DictField(child=serializers.CharField())
    targets = serializers.ListField(child=serializers.CharField())
    tags = serializers.DictField(child=serializers.CharField(allow_blank=True))
    has_topics = serializers.BooleanField()
    choices = serializers.DictField(child=ChoiceSerializer(), help_text="By name.")
    stance_only_if = _gate("stance_gate")


class ProgressSerializer(serializers.Serializer):
    posts = serializers.IntegerField()
    parsed = serializers.IntegerField()
    is_open = serializers.BooleanField(help_text="Enough posts are parsed to start labelling.")
    labelled = serializers.IntegerField(help_text="Posts that at least one person has labelled.")
    finished = serializers.IntegerField(help_text="Labelled posts that need nothing more.")
    unfinished = serializers.IntegerField(help_text="Posts that still need an annotation.")


class ProjectStateSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="project.pk")
    slug = serializers.CharField(source="project.slug")
    title = serializers.CharField(source="project.title")
    created_at = serializers.DateTimeField(source="project.created_at")
    guidelines = serializers.CharField(source="project.guidelines", help_text="Markdown.")
    aim = serializers.CharField(source="project.aim", help_text="`estimate` or `classify`.")
    models = serializers.CharField(
        source="project.model_preset", help_text="`quick`, `balanced` or `best`."
    )
    annotators_per_post = serializers.IntegerField(source="project.annotators_per_post")
    overlap_share = serializers.FloatField(source="project.overlap_share")
    break_ties = serializers.BooleanField(source="project.break_ties")
    consensus = serializers.CharField(
        source="project.consensus", help_text="`majority` or `weighted`."
    )
    test_share = serializers.FloatField(source="project.test_share")
    scheme = SchemeSerializer()
    progress = ProgressSerializer()
    role = serializers.ChoiceField(Role.values, help_text="Yours.")
    labelled_by_you = serializers.IntegerField()


def _by_kind(codebook: Codebook) -> dict[str, Any]:
    stance = codebook.describe(STANCE)
    return {
        "language": codebook.language,
        "stance": stance.sentences,
        "targets": codebook.names(TARGET),
        "tags": {it.name: it.text for it in codebook.of_kind(TAG)},
        "has_topics": codebook.has_topics,
        "choices": {it.name: it for it in codebook.of_kind(CHOICE)},
        "stance_gate": stance.gate,
    }


def project_state(member: Annotator) -> Any:
    project = member.project
    state = {
        "project": project,
        "scheme": _by_kind(load_codebook(project)),
        "progress": project_progress(project),
        "role": member.role,
        "labelled_by_you": own_count(member),
    }
    return ProjectStateSerializer(state).data


class ProjectList(Route):
    roles = {}
    query_class = PageQuery

    @extend_schema(operation_id="list_projects", responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your projects."""
        return self.page(visible_projects(self.user), ProjectSerializer)

    @extend_schema(
        operation_id="create_project", request=NewProject, responses={201: ProjectStateSerializer}
    )
    def post(self, request: Request) -> Response:
        """Make a project, if you are an admin of another. `scheme` has a scheme file's keys."""
        if not may_create_projects(self.user):
            raise PermissionDenied("Only admins can make a project.")
        new = self.read(NewProject)
        create_project(new.slug, new.scheme, self.user)
        return Response(project_state(find_member(self.user, new.slug, Role.ADMIN)), 201)


class ProjectDetail(Route):
    roles = {"GET": Role.ANNOTATOR}

    @extend_schema(operation_id="get_project", responses=ProjectStateSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """A project's scheme, guidelines and progress."""
        return Response(project_state(self.member))
