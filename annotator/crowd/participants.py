"""What each participant has done, whom to pay, and what an admin can do about them."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, fields
from typing import Any

from django.db.models import Avg, Count, Max, Q, QuerySet

from annotator.agreement.exclusion import set_excluded
from annotator.crowd.models import PAID, Participant, ParticipantStage, Use
from annotator.crowd.studies import study_of
from annotator.files.downloads import Download
from annotator.files.exports.exporting import download
from annotator.files.exports.tables import ExportTable
from annotator.labelling.queue import locked_queue
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project
from ml.refusal import Refusal

ACTIONS = ("resume", "change_browser", "exclude", "include")


@dataclass(frozen=True)
class WorkRecord:
    """A row of the table for paying. Scores run from 0 to 1."""

    id: int  # of their annotator
    name: str
    participant_id: str
    study_id: str
    session_id: str
    stage: str
    excluded: bool
    posts: int  # towards the quota, so with the checks
    minutes: float  # from consenting to their last answer
    practice_score: float | None
    checks: int
    check_score: float | None
    code: str
    approve: bool
    awaits_review: bool  # their work is excluded until then

    @property
    def stage_title(self) -> str:
        return ParticipantStage(self.stage).label


def work_records(project: Project) -> list[WorkRecord]:
    """In order of arrival."""
    done = project.handouts.exclude(done_at=None).values("annotator")
    sums = done.annotate(
        posts=Count("id", filter=~Q(use=Use.PRACTICE)),
        practice_score=Avg("score", filter=Q(use=Use.PRACTICE)),
        checks=Count("score", filter=Q(use=Use.CHECK)),
        check_score=Avg("score", filter=Q(use=Use.CHECK)),
        last=Max("done_at"),
    )
    by_annotator, study, records = {it["annotator"]: it for it in sums}, study_of(project), []
    for person in project.participants.select_related("annotator").order_by("id"):
        person.study = study
        own: Mapping[str, Any] = by_annotator.get(person.annotator_id, {})
        spent = own.get("last", person.consented_at) - person.consented_at
        records.append(
            WorkRecord(
                id=person.annotator_id,
                name=person.annotator.name,
                participant_id=person.platform_id,
                study_id=person.study_id,
                session_id=person.session_id,
                stage=person.stage,
                excluded=person.annotator.is_excluded,
                posts=own.get("posts", 0),
                minutes=round(spent.total_seconds() / 60, 1),
                practice_score=own.get("practice_score"),
                checks=own.get("checks", 0),
                check_score=own.get("check_score"),
                code=person.code,
                approve=own.get("posts", 0) > 0 and _is_owed(person),
                awaits_review=person.awaits_review,
            )
        )
    return records


def _is_owed(person: Participant) -> bool:
    """What the checks say of someone's work never costs them their pay."""
    return person.stage in PAID and (person.is_held or not person.is_dismissed)


def payments_file(project: Project) -> Download:
    rows = (
        [("no", "yes")[cell] if isinstance(cell, bool) else cell for cell in astuple(record)[1:]]
        for record in work_records(project)
    )
    columns = [field.name for field in fields(WorkRecord)[1:]]
    return download(f"{project.slug}-participants", ExportTable(columns, rows), "csv")


def awaiting_review(project: Project) -> QuerySet[Participant]:
    return project.participants.filter(is_held=True, is_reviewed=False, annotator__is_excluded=True)


def decide_about(admin: Annotator, participant: Participant, action: str) -> None:
    """Carry out one of `ACTIONS`."""
    annotator = participant.annotator
    row = Participant.objects.filter(pk=participant.pk)
    with locked_queue(admin.project):
        if action in ("exclude", "include"):
            _review(admin, participant, is_excluded=action == "exclude")
        elif action == "change_browser":
            row.update(may_change_browser=True)
            log_action(admin.project, admin, action, f"Let {annotator.name} change browsers")
        elif action == "resume":
            checks = annotator.handouts.filter(use=Use.CHECK).exclude(score=None).count()
            paused = row.filter(stage=ParticipantStage.PAUSED)
            stage = ParticipantStage.LABELLING
            if not paused.update(stage=stage, forgiven_checks=checks, given_code=""):
                raise Refusal(f"{annotator.name} is not paused.")
            _review(admin, participant, is_excluded=False)
            log_action(admin.project, admin, "resume_participant", f"Resumed {annotator.name}")
        else:
            raise Refusal(f"The action must be one of {', '.join(ACTIONS)}.")


def _review(admin: Annotator, participant: Participant, *, is_excluded: bool) -> None:
    participant.refresh_from_db()
    if is_excluded and participant.awaits_review:
        summary = f"Excluded the work of {participant.annotator.name}"
        log_action(admin.project, admin, "exclude", summary)
    participant.is_held, participant.is_reviewed = participant.is_held and is_excluded, True
    participant.save(update_fields=["is_held", "is_reviewed"])
    set_excluded(admin, participant.annotator, is_excluded)
