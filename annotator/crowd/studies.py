"""Setting a study up, and making or revoking its link."""

import secrets
from typing import Any

from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils.crypto import get_random_string

from annotator.crowd.models import PROLIFIC_ID, PROLIFIC_PARAMETERS, CrowdStudy, Participant
from annotator.labelling.queue import locked_queue
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project
from annotator.projects.resets import public_link
from annotator.setup.configuration import change_settings
from ml.refusal import Refusal

CODES = ("completion_code", "failure_code", "decline_code")
SETTINGS = (
    *("consent", "id_parameter", "max_participants", "ends_on", "quota"),
    *("pass_mark", "check_share", "check_mark", *CODES, "return_url"),
)
CODE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"


def study_of(project: Project) -> CrowdStudy:
    """With the defaults and no id, if the project has none yet."""
    return CrowdStudy.objects.filter(project=project).first() or CrowdStudy(project=project)


def configure_study(admin: Annotator, **values: Any) -> CrowdStudy:
    """Set any of `SETTINGS`. An empty code is replaced by a random one."""
    with locked_queue(admin.project):
        study = study_of(admin.project)
        before = {name: getattr(study, name) for name in SETTINGS}
        if any(values.get(name, before[name]) != before[name] for name in CODES):
            _keep_codes(study)
        for name, value in values.items():
            setattr(study, name, value)
        for name in CODES:
            setattr(study, name, getattr(study, name) or get_random_string(8, CODE_LETTERS))
        _check(study)
        study.save()
        if changed := [name for name in SETTINGS if getattr(study, name) != before[name]]:
            words = ", ".join(changed).replace("_", " ")
            log_action(admin.project, admin, "configure_crowd", f"Set the crowd study's {words}")
        return study


def set_link(admin: Annotator, is_open: bool) -> CrowdStudy:
    """Make a link if there is none, or revoke it for good."""
    with locked_queue(admin.project):
        study = study_of(admin.project)
        if not study.pk:
            raise Refusal("Save the study's settings first. It needs a consent text.")
        if is_open != bool(study.token):
            study.token = secrets.token_urlsafe(18) if is_open else None
            study.save(update_fields=["token"])
            if is_open and admin.project.is_overlap_auto:  # the careless are found by overlap
                change_settings(admin, overlap_share=1.0)
            summary = f"{'Made' if is_open else 'Revoked'} the study link"
            log_action(admin.project, admin, "study_link", summary)
        return study


def study_link(study: CrowdStudy, origin: str) -> str:
    """The address to give the platform. Prolific fills in what stands between the braces."""
    if not study.token:
        return ""
    address = public_link(reverse("crowd:join", args=[study.token]), origin)
    if study.id_parameter != PROLIFIC_ID:
        return f"{address}?{study.id_parameter}="
    return address + "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PROLIFIC_PARAMETERS)


def _keep_codes(study: CrowdStudy) -> None:
    """People keep the code that they were given."""
    people = list(study.project.participants.select_related("annotator"))
    for person in people:
        person.study = study
        person.given_code = person.code
    Participant.objects.bulk_update(people, ["given_code"], batch_size=500)


def _check(study: CrowdStudy) -> None:
    try:
        study.clean_fields()
    except ValidationError as error:
        name, faults = next(iter(error.message_dict.items()))
        raise Refusal(f"“{name}” is not valid. {faults[0]}") from None
    if len({getattr(study, name) for name in CODES}) < len(CODES):
        raise Refusal("The three codes must differ, or you could not tell whom to pay.")
    if study.return_url and "{code}" not in study.return_url:
        raise Refusal("Write {code} in the return address, where each person's code belongs.")
