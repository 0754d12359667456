from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.views.base import Body, Route
from annotator.corpus.languages import check_language, tagger_note
from annotator.projects.models import Project
from annotator.setup.configuration import change_settings


class NewLanguage(Body):
    language: str = Field(pattern="^[a-z]{2}$", description="In ISO 639-1.")


class LanguageSerializer(serializers.Serializer):
    language = serializers.CharField(help_text="The project's, in ISO 639-1.")
    counts = serializers.DictField(
        child=serializers.IntegerField(),
        help_text="A sample of each import's posts, by language. The empty key: unclear.",
    )
    suggestion = serializers.CharField(help_text="The language of most posts, if it is another.")
    warning = serializers.CharField(help_text="Empty unless posts are in another language.")
    note = serializers.CharField(help_text="Empty unless key topics come from the plainer method.")


def language_state(project: Project) -> Any:
    check = check_language(project)
    state = asdict(check) | {"warning": check.warning, "note": tagger_note(project)}
    return LanguageSerializer(state).data


class ProjectLanguage(Route):
    @extend_schema(operation_id="get_language", responses=LanguageSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The project's language, and those that its posts seem to be in."""
        return Response(language_state(self.project))

    @extend_schema(operation_id="set_language", request=NewLanguage, responses=LanguageSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Change the language. Key topics are found again, and no answer is lost."""
        change_settings(self.member, language=self.read(NewLanguage).language)
        return Response(language_state(self.project))
