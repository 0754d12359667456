"""Single-use links that let someone into a project, with no mail server."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from annotator.projects.access import join, secret_digest
from annotator.projects.log import log_action
from annotator.projects.models import IMPORTED, PARTICIPANT, Annotator, Invite
from ml.refusal import Refusal

LIFETIME = timedelta(days=7)
SPENT = "This invite link has been used, has expired or was withdrawn. Ask for a new one."


def open_invites() -> QuerySet[Invite]:
    return Invite.objects.filter(expires_at__gt=timezone.now(), project__is_deleted=False)


@transaction.atomic
def create_invite(
    admin: Annotator, role: str, note: str = "", annotator: Annotator | None = None
) -> str:
    """Returns the link's path, which cannot be shown again."""
    if annotator:
        if annotator.user_id or annotator.name == IMPORTED or annotator.role == PARTICIPANT:
            raise Refusal(f"The work of {annotator.name} cannot be handed to an account.")
        annotator.invites.all().delete()
        note = annotator.name
    token = secrets.token_urlsafe(24)
    invite = admin.project.invites.create(
        digest=secret_digest(token),
        role=role,
        note=note,
        issuer=admin,
        annotator=annotator,
        expires_at=timezone.now() + LIFETIME,
    )
    log_action(admin.project, admin, "invite", f"Made {_describe(invite)}")
    return reverse("projects:invite", args=[token])


@transaction.atomic
def withdraw_invite(admin: Annotator, invite: Invite) -> None:
    log_action(admin.project, admin, "withdraw_invite", f"Withdrew {_describe(invite)}")
    invite.delete()


def find_invite(token: str) -> Invite | None:
    return open_invites().select_related("project").filter(digest=secret_digest(token)).first()


def obstacle(invite: Invite, user: User) -> str:
    """Why this account cannot use the invite, if it cannot."""
    own = invite.project.annotators.filter(user=user).first()
    if user.is_superuser or (own and not own.is_removed):
        return "You are in this project already, so the link is still unused."
    if own and invite.annotator_id:
        return "Your account has work of its own in this project, so it cannot take over another's."
    return ""


@transaction.atomic
def accept_invite(invite: Invite, user: User) -> Annotator:
    if reason := obstacle(invite, user):
        raise Refusal(reason)
    # Of two people with one link, only one deletes its row.
    if not Invite.objects.filter(pk=invite.pk, expires_at__gt=timezone.now()).delete()[0]:
        raise Refusal(SPENT)
    if invite.annotator_id:
        Annotator.objects.filter(pk=invite.annotator_id, user=None).update(user=user)
    member = join(invite.project, user, invite.role)
    summary = f"Joined as {member.role}, with the account {user.username}"
    log_action(invite.project, member, "join", summary)
    return member


def _describe(invite: Invite) -> str:
    return f"an invite link for {invite.note or 'someone'}, as {invite.role}"
