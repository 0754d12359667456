from pydantic import Field

from annotator.api.views.base import Result, Route, operation
from annotator.core.requests import StrictRequest
from annotator.corpus.languages import check_language, tagger_note
from annotator.projects.models import Project
from annotator.setup.configuration import change_settings


class NewLanguage(StrictRequest):
    language: str = Field(pattern="^[a-z]{2}$", description="In ISO 639-1.")


class Language(Result):
    language: str = Field(description="The project's, in ISO 639-1.")
    counts: dict[str, int] = Field(
        description="A sample of each import's posts, by language. The empty key: unclear."
    )
    suggestion: str = Field(description="The language of most posts, if it is another.")
    warning: str = Field(description="Empty unless posts are in another language.")
    note: str = Field(description="Empty unless key topics come from the plainer method.")


def language_state(project: Project) -> Language:
    return Language.of(check_language(project), note=tagger_note(project))


class ProjectLanguage(Route):
    @operation("get_language")
    def get(self) -> Language:
        """The project's language, and those that its posts seem to be in."""
        return language_state(self.project)

    @operation("set_language")
    def post(self, body: NewLanguage) -> Language:
        """Change the language. Key topics are found again, and no answer is lost."""
        change_settings(self.member, language=body.language)
        return language_state(self.project)
