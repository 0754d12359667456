from datetime import date
from typing import Annotated, Any, Literal

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, BeforeValidator, Field
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.views.base import Body, Id, Route, Text, Texts
from annotator.crowd.checks import (
    MOST_CHECKS,
    CheckText,
    add_check_post,
    add_check_texts,
    remove_check,
    right_answers,
)
from annotator.crowd.marks import CHECK_MARK, CHECK_SHARE
from annotator.crowd.models import PROLIFIC_ID, CrowdStudy
from annotator.crowd.participants import WorkRecord, decide_about, work_records
from annotator.crowd.studies import SETTINGS, configure_study, set_link, study_link, study_of
from annotator.projects.questions import load_questions

CheckUse = Literal["check", "practice"]


def _read_date(value: Any) -> Any:
    """JSON has no dates, and pydantic's own reading would take a number for one."""
    return date.fromisoformat(value) if isinstance(value, str) else value


class CrowdSettings(Body):
    """A key that is left out stays as it is. The first request needs `consent`."""

    consent: Text = Field("", description="Markdown.")
    id_parameter: Text = PROLIFIC_ID
    max_participants: int = Field(50, ge=1, le=10_000)
    ends_on: Annotated[date, BeforeValidator(_read_date)] | None = None
    quota: int = Field(50, ge=1, le=2000)
    pass_mark: float = Field(0, ge=0, le=1)
    check_share: float = Field(CHECK_SHARE, ge=0, le=0.5)
    check_mark: float = Field(CHECK_MARK, ge=0, le=1)
    completion_code: Text = ""
    failure_code: Text = ""
    decline_code: Text = ""
    return_url: Text = Field("", description="With `{code}` where the code belongs.")


class CrowdState(CrowdSettings):
    """A study's settings and its link."""

    link: str = Field(description="Empty if there is none.")


class LinkChange(Body):
    is_open: bool = Field(description="Makes a link if there is none, or revokes it.")


class Participants(BaseModel):
    participants: list[WorkRecord]
    participant_ids: list[str] = Field(description="Of those to approve, as Prolific takes them.")
    submission_ids: list[str] = Field(description="The same people's session ids.")


class ParticipantDecision(Body):
    action: Literal["resume", "change_browser", "exclude", "include"]


class AdjudicatedCheck(Body):
    post: Id
    use: CheckUse = "check"
    reason: Text = ""


class OwnCheck(Body):
    text: Text
    answers: Texts
    use: CheckUse = "check"
    reason: Text = ""
    subject: Text = ""


class OwnChecks(Body):
    posts: list[OwnCheck] = Field(min_length=1, max_length=MOST_CHECKS)


class StoredCheck(BaseModel):
    id: int
    use: CheckUse
    post: int | None
    text: str
    answers: dict[str, str]
    reason: str


class StoredChecks(BaseModel):
    checks: list[StoredCheck]


class CrowdRoute(Route):
    def study_state(self, study: CrowdStudy) -> Response:
        link = study_link(study, f"{self.request.scheme}://{self.request.get_host()}")
        return Response({name: getattr(study, name) for name in SETTINGS} | {"link": link})

    def participants(self) -> Response:
        records = work_records(self.project)
        listed = Participants(
            participants=records,
            participant_ids=[it.participant_id for it in records if it.approve],
            submission_ids=[it.session_id for it in records if it.approve and it.session_id],
        )
        return Response(listed.model_dump())

    def checks(self) -> Response:
        questions = load_questions(self.project)
        rows: list[dict[str, Any]] = [
            {name: getattr(it, name) for name in ("id", "use", "text", "reason")}
            | {"post": it.post_id, "answers": right_answers(self.project, it, questions)}
            for it in self.project.check_posts.order_by("id")
        ]
        return Response({"checks": rows})


class CrowdDetail(CrowdRoute):
    @extend_schema(operation_id="get_crowd", responses=CrowdState)
    def get(self, request: Request, slug: str) -> Response:
        """The crowd study's settings and link."""
        return self.study_state(study_of(self.project))

    @extend_schema(operation_id="set_crowd", request=CrowdSettings, responses=CrowdState)
    def post(self, request: Request, slug: str) -> Response:
        """Set up the crowd study, or change it."""
        values = self.read(CrowdSettings).model_dump(exclude_unset=True)
        return self.study_state(configure_study(self.member, **values))


class StudyLink(CrowdRoute):
    @extend_schema(operation_id="set_study_link", request=LinkChange, responses=CrowdState)
    def post(self, request: Request, slug: str) -> Response:
        """Make or revoke the study link."""
        return self.study_state(set_link(self.member, self.read(LinkChange).is_open))


class ParticipantList(CrowdRoute):
    @extend_schema(operation_id="list_participants", responses=Participants)
    def get(self, request: Request, slug: str) -> Response:
        """Each participant's posts, time, checks and code, and whom to approve."""
        return self.participants()


class ParticipantDetail(CrowdRoute):
    @extend_schema(
        operation_id="decide_participant", request=ParticipantDecision, responses=Participants
    )
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Resume or exclude a participant, undo an exclusion, or allow one new browser."""
        participant = get_object_or_404(self.project.participants, annotator=id)
        decide_about(self.member, participant, self.read(ParticipantDecision).action)
        return self.participants()


class CheckList(CrowdRoute):
    @extend_schema(operation_id="list_checks", responses=StoredChecks)
    def get(self, request: Request, slug: str) -> Response:
        """The check posts and the practice posts."""
        return self.checks()

    @extend_schema(operation_id="add_checks", request=OwnChecks, responses=StoredChecks)
    def post(self, request: Request, slug: str) -> Response:
        """Add texts of your own, all or none. They do not join the corpus."""
        posts = enumerate(self.read(OwnChecks).posts, 1)
        add_check_texts(self.member, {f"Post {n}": CheckText(**vars(it)) for n, it in posts})
        return self.checks()


class AdjudicatedChecks(CrowdRoute):
    @extend_schema(operation_id="add_check", request=AdjudicatedCheck, responses=StoredChecks)
    def post(self, request: Request, slug: str) -> Response:
        """Use an adjudicated post, with its consensus as the right answers."""
        new = self.read(AdjudicatedCheck)
        add_check_post(self.member, new.post, new.use, new.reason)
        return self.checks()


class RemoveCheck(CrowdRoute):
    @extend_schema(operation_id="remove_check", request=None, responses=StoredChecks)
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Stop using a check post or a practice post."""
        remove_check(self.member, get_object_or_404(self.project.check_posts, pk=id).pk)
        return self.checks()
