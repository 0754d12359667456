from datetime import date
from typing import Annotated, Any, Literal

from django.shortcuts import get_object_or_404
from pydantic import BeforeValidator, Field

from annotator.api.views.base import Result, Route, operation
from annotator.core.requests import Id, StrictRequest, Text, Texts
from annotator.crowd.checks import (
    MOST_CHECKS,
    CheckText,
    add_check_post,
    add_check_texts,
    confirm_check,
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


class CrowdSettings(StrictRequest):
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


class LinkChange(StrictRequest):
    is_open: bool = Field(description="Makes a link if there is none, or revokes it.")


class Participants(Result):
    participants: list[WorkRecord]
    participant_ids: list[str] = Field(description="Of those to approve, as Prolific takes them.")
    submission_ids: list[str] = Field(description="The same people's session ids.")


class ParticipantDecision(StrictRequest):
    action: Literal["resume", "change_browser", "exclude", "include"]


class AdjudicatedCheck(StrictRequest):
    post: Id
    use: CheckUse = "check"
    reason: Text = ""


class OwnCheck(StrictRequest):
    text: Text
    answers: Texts
    use: CheckUse = "check"
    reason: Text = ""
    subject: Text = ""


class OwnChecks(StrictRequest):
    posts: list[OwnCheck] = Field(min_length=1, max_length=MOST_CHECKS)


class StoredCheck(Result):
    id: int
    use: CheckUse
    post: int | None
    text: str
    answers: dict[str, str]
    reason: str
    is_outdated: bool = Field(description="A recoding has taken it out of use.")


class StoredChecks(Result):
    checks: list[StoredCheck]


class CrowdRoute(Route):
    def study_state(self, study: CrowdStudy) -> CrowdState:
        link = study_link(study, f"{self.request.scheme}://{self.request.get_host()}")
        return CrowdState.model_construct(**{it: getattr(study, it) for it in SETTINGS}, link=link)

    def participants(self) -> Participants:
        records = work_records(self.project)
        return Participants(
            participants=records,
            participant_ids=[it.participant_id for it in records if it.approve],
            submission_ids=[it.session_id for it in records if it.approve and it.session_id],
        )

    def checks(self) -> StoredChecks:
        questions = load_questions(self.project)
        checks = [
            StoredCheck.of(it, post=it.post_id, answers=right_answers(self.project, it, questions))
            for it in self.project.check_posts.order_by("id")
        ]
        return StoredChecks(checks=checks)


class CrowdDetail(CrowdRoute):
    @operation("get_crowd")
    def get(self) -> CrowdState:
        """The crowd study's settings and link."""
        return self.study_state(study_of(self.project))

    @operation("set_crowd")
    def post(self, body: CrowdSettings) -> CrowdState:
        """Set up the crowd study, or change it."""
        values = body.model_dump(exclude_unset=True)
        return self.study_state(configure_study(self.member, **values))


class StudyLink(CrowdRoute):
    @operation("set_study_link")
    def post(self, body: LinkChange) -> CrowdState:
        """Make or revoke the study link."""
        return self.study_state(set_link(self.member, body.is_open))


class ParticipantList(CrowdRoute):
    @operation("list_participants")
    def get(self) -> Participants:
        """Each participant's posts, time, checks and code, and whom to approve."""
        return self.participants()


class ParticipantDetail(CrowdRoute):
    def admit(self, role: str | None) -> None:
        super().admit(role)
        self.participant = get_object_or_404(self.project.participants, annotator=self.kwargs["id"])

    @operation("decide_participant")
    def post(self, id: int, body: ParticipantDecision) -> Participants:
        """Resume a participant, exclude or include their work, or allow one new browser."""
        decide_about(self.member, self.participant, body.action)
        return self.participants()


class CheckList(CrowdRoute):
    @operation("list_checks")
    def get(self) -> StoredChecks:
        """The check posts and the practice posts."""
        return self.checks()

    @operation("add_checks")
    def post(self, body: OwnChecks) -> StoredChecks:
        """Add texts of your own, all or none. They do not join the corpus."""
        posts = enumerate(body.posts, 1)
        add_check_texts(self.member, {f"Post {n}": CheckText(**vars(it)) for n, it in posts})
        return self.checks()


class AdjudicatedChecks(CrowdRoute):
    @operation("add_check")
    def post(self, body: AdjudicatedCheck) -> StoredChecks:
        """Use an adjudicated post, with its consensus as the right answers."""
        add_check_post(self.member, body.post, body.use, body.reason)
        return self.checks()


class ConfirmCheck(CrowdRoute):
    @operation("confirm_check")
    def post(self, id: int) -> StoredChecks:
        """Say that its answers are still right after a recoding, so that it is used again."""
        confirm_check(self.member, get_object_or_404(self.project.check_posts, pk=id).pk)
        return self.checks()


class RemoveCheck(CrowdRoute):
    @operation("remove_check")
    def post(self, id: int) -> StoredChecks:
        """Stop using a check post or a practice post."""
        remove_check(self.member, get_object_or_404(self.project.check_posts, pk=id).pk)
        return self.checks()
