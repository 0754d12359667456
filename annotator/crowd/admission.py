"""Who comes in by the study link, and who may come back.

An id is no secret, so it opens nothing by itself. A participant has no account either: a cookie
binds them to one browser, and no page outside this package looks at that cookie.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from annotator.core.errors import Conflict
from annotator.core.rows import select_joined
from annotator.crowd.models import (
    ENDED,
    ID_LENGTH,
    PAID,
    SESSION_ID,
    STUDY_ID,
    CrowdStudy,
    Participant,
)
from annotator.labelling.queue import locked_queue
from annotator.projects.access import first_free, secret_digest
from annotator.projects.models import PARTICIPANT, Annotator, Project
from ml.refusal import Refusal

PLATFORM_ID = re.compile(rf"\w[\w.@+-]{{0,{ID_LENGTH - 1}}}", re.ASCII)
AT_WORK_FOR = timedelta(minutes=20)  # after someone's last answer


class NoRoom(Conflict):
    """A newcomer is turned away, and needs a code to hand their place back."""


@dataclass(frozen=True)
class Visitor:
    platform_id: str
    study_id: str
    session_id: str
    browser: str


def find_study(token: str) -> CrowdStudy | None:
    studies = CrowdStudy.objects.filter(token=token, project__is_deleted=False)
    return studies.select_related("project").first()


def read_visitor(study: CrowdStudy, query: Mapping[str, str], cookie: str) -> Visitor:
    words = (query.get(it, "").strip() for it in (study.id_parameter, STUDY_ID, SESSION_ID))
    platform_id, study_id, session_id = (it if PLATFORM_ID.fullmatch(it) else "" for it in words)
    if not platform_id:
        raise Refusal(
            f"The address has no participant id as “{study.id_parameter}”. "
            "Open the study from the site where you accepted it."
        )
    return Visitor(platform_id, study_id, session_id, secret_digest(cookie))


def find_participant(slug: str, cookie: str) -> Participant | None:
    """The one whom this browser acts for, with their annotator, project and study."""
    found = select_joined(
        [Participant, Annotator, Project, CrowdStudy],
        "JOIN projects_annotator ON projects_annotator.id = annotator_id "
        "JOIN projects_project ON projects_project.id = crowd_participant.project_id "
        "JOIN crowd_crowdstudy ON crowd_crowdstudy.project_id = projects_project.id "
        "WHERE browser = ? AND slug = ?",
        *(secret_digest(cookie), slug),
    )
    for participant, annotator, project, study in found:
        participant.project = annotator.project = project
        participant.annotator, participant.study = annotator, study
        return participant
    return None


def enter(study: CrowdStudy, visitor: Visitor, *, consents: bool) -> Participant | None:
    """Let a known participant back in, or a new one who consents. Nothing else is stored."""
    project = study.project
    known = project.participants.filter(platform_id=visitor.platform_id)
    if not consents and not known.exists():
        _check_room(study)
        return None
    with locked_queue(project):
        if participant := known.first():
            _recognise(participant, visitor)
        else:
            _check_room(study)
            participant = _add(project, visitor)
        project.participants.filter(browser=visitor.browser).update(browser="")
        participant.browser, participant.may_change_browser = visitor.browser, False
        if participant.stage not in ENDED and visitor.session_id:  # the submission to be paid
            participant.study_id, participant.session_id = visitor.study_id, visitor.session_id
        participant.save()
        return participant


def _recognise(participant: Participant, visitor: Visitor) -> None:
    # Prolific makes a session id for each submission, which other participants never see.
    is_same_submission = bool(visitor.session_id) and constant_time_compare(
        visitor.session_id, participant.session_id
    )
    is_same_browser = participant.browser == visitor.browser
    if not (is_same_browser or is_same_submission or participant.may_change_browser):
        raise Conflict(
            "This id has started the study in another browser. Go on there, "
            "or ask the researcher to let you change browsers."
        )
    if participant.stage in ENDED and visitor.study_id not in ("", participant.study_id):
        raise Conflict("You have taken part in this research before, and can do so only once.")


def _check_room(study: CrowdStudy) -> None:
    project = study.project
    if not study.is_open:
        raise NoRoom("This study has ended.")
    if _is_full(study):
        raise NoRoom("This study has all the participants that it needs.")
    if not project.queue_rows.filter(slots__gt=0).exists():
        raise NoRoom("This study has no posts to label at the moment.")


def _is_full(study: CrowdStudy) -> bool:
    """Only those who are paid use up a place.

    A platform replaces a drop-out at once, when we cannot yet tell them from someone at work. So
    those at work only bound a rush, at twice the places.
    """
    people, lately = study.project.participants, timezone.now() - AT_WORK_FOR
    answered = study.project.handouts.filter(done_at__gte=lately).values("annotator")
    at_work = people.exclude(stage__in=ENDED).filter(
        Q(consented_at__gte=lately) | Q(annotator__in=answered)
    )
    paid, places = people.filter(stage__in=PAID).count(), study.max_participants
    return paid >= places or paid + at_work.count() >= 2 * places


def _add(project: Project, visitor: Visitor) -> Participant:
    stem = f"Participant {project.participants.count() + 1}"
    taken = project.annotators.filter(name__startswith=stem).values_list("name", flat=True)
    annotator = project.annotators.create(name=first_free(stem, "-", set(taken)), role=PARTICIPANT)
    return Participant(project=project, annotator=annotator, **vars(visitor))
