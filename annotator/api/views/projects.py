from datetime import datetime
from typing import Annotated, Any

from django.core.exceptions import PermissionDenied
from pydantic import BeforeValidator, Field

from annotator.api.views.base import Page, PageQuery, Result, Route, operation
from annotator.core.requests import StrictRequest, Text, build
from annotator.labelling.progress import ProjectProgress, own_count, project_progress
from annotator.projects import models
from annotator.projects.access import find_member, may_create_projects, visible_projects
from annotator.projects.creating import create_project
from annotator.projects.models import Annotator, Role
from annotator.projects.questions import load_codebook
from annotator.projects.schemes import only_if
from annotator.setup.deletion import count_contents, delete_project
from annotator.setup.next_study import create_like
from ml.questions import CHOICE, STANCE, TAG, TARGET
from ml.scheme_file import SchemeFile, check_scheme

Gate = Annotated[
    dict[str, list[str]],
    Field(description="By question key, the answers that open this question. All must hold."),
]


class Project(Result):
    id: int
    slug: str
    title: str
    created_at: datetime


class Choice(Result):
    text: str
    values: list[str] = Field(description="In their order.")
    sentences: dict[str, str]
    ordered: bool
    scores: dict[str, float] = Field({}, description="Of the values that are on the scale.")
    only_if: Gate


class Scheme(Result):
    """It can be posted back, wherever a scheme file's keys can."""

    title: str
    language: str = Field(description="Of the posts, in ISO 639-1.")
    stance: dict[str, str]
    targets: list[str]
    tags: dict[str, str]
    has_topics: bool
    topics: dict[str, int] = Field({}, description="`top` and `min_posts`.")
    choices: dict[str, Choice] = Field(description="By name.")
    stance_only_if: Gate


def _as_file(scheme: Any) -> SchemeFile:
    """It is refused as a file would be."""
    if not isinstance(scheme, dict) or "has_topics" not in scheme:
        return check_scheme(scheme)
    own = build(Scheme, scheme)
    gate = {"only_if": only_if(own.stance_only_if)}
    rest = {key: it for key, it in scheme.items() if key not in ("has_topics", "stance_only_if")}
    return check_scheme(
        rest
        | {
            "stance": own.stance | gate if own.stance else None,
            "topics": own.topics if own.has_topics else None,
            "choices": {
                name: it.model_dump(exclude={"sentences"})
                | {"values": {value: it.sentences.get(value, "") for value in it.values}}
                | {"only_if": only_if(it.only_if)}
                for name, it in own.choices.items()
            },
        }
    )


PostedScheme = Annotated[SchemeFile, BeforeValidator(_as_file)]


class NewProject(StrictRequest):
    slug: str = Field(pattern=r"^[-a-zA-Z0-9_]{1,60}$")
    scheme: PostedScheme


class NextStudy(StrictRequest):
    slug: str = Field(pattern=r"^[-a-zA-Z0-9_]{1,60}$")
    title: Text = Field("", description="By default, this project's.")


class ProjectState(Project):
    guidelines: str = Field(description="Markdown.")
    aim: str = Field(description="`estimate` or `classify`.")
    models: str = Field(description="`quick`, `balanced` or `best`.")
    annotators_per_post: int
    overlap_share: float = Field(description="Under `auto`, what it is at present.")
    break_ties: bool
    consensus: str = Field(description="`majority` or `weighted`.")
    test_share: float
    scheme: Scheme
    progress: ProjectProgress = Field(description="In posts. Labelling starts once it `is_open`.")
    role: Role = Field(description="Yours.")
    labelled_by_you: int


def _scheme(project: models.Project) -> Scheme:
    codebook = load_codebook(project)
    stance = codebook.describe(STANCE)
    return Scheme.of(
        codebook,
        title=project.title,
        topics={"top": project.top_topics, "min_posts": project.min_posts},
        stance=stance.sentences,
        targets=codebook.names(TARGET),
        tags={it.name: it.text for it in codebook.of_kind(TAG)},
        choices={it.name: Choice.of(it, only_if=it.gate) for it in codebook.of_kind(CHOICE)},
        stance_only_if=stance.gate,
    )


def project_state(member: Annotator) -> ProjectState:
    project = member.project
    return ProjectState.of(
        project,
        models=project.model_preset,
        scheme=_scheme(project),
        progress=project_progress(project),
        role=member.role,
        labelled_by_you=own_count(member),
    )


class ProjectList(Route):
    def admit(self, role: str | None) -> None:
        if self.request.method == "POST" and not may_create_projects(self.user):
            raise PermissionDenied("Only admins can make a project.")

    @operation("list_projects", role=None)
    def get(self, query: PageQuery) -> Page[Project]:
        """Your projects."""
        return self.page(visible_projects(self.user), query, Project.of)

    @operation("create_project", role=None, status=[201])
    def post(self, body: NewProject) -> ProjectState:
        """Make a project, if you are an admin of another.

        `scheme` has a scheme file's keys, or is the `scheme` of another project.
        """
        create_project(body.slug, body.scheme, self.user)
        return project_state(find_member(self.user, body.slug, Role.ADMIN))


class ProjectLike(Route):
    @operation("create_project_like", status=[201])
    def post(self, body: NextStudy) -> ProjectState:
        """Make a project with this one's codebook and guidelines, and a copy of its live model."""
        create_like(body.slug, self.project, self.user, body.title)
        return project_state(find_member(self.user, body.slug, Role.ADMIN))


class ProjectDetail(Route):
    @operation("get_project", Role.ANNOTATOR)
    def get(self) -> ProjectState:
        """A project's scheme, guidelines and progress."""
        return project_state(self.member)


class Contents(Result):
    posts: int
    answers: int
    notes: int
    runs: int


def _contents(project: models.Project) -> Contents:
    return Contents(**{f"{name}s": count for name, count in count_contents(project).items()})


class Deletion(StrictRequest):
    name: str = Field(description="The project's title or short name, to confirm.")


class DeleteProject(Route):
    @operation("plan_deletion")
    def get(self) -> Contents:
        """What deleting the project would erase."""
        return _contents(self.project)

    @operation("delete_project")
    def post(self, body: Deletion) -> Contents:
        """Delete the project for good. It is gone at once, and a worker erases its rows."""
        contents = _contents(self.project)
        delete_project(self.member, body.name)
        return contents
