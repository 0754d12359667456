"""Changing who is in a project. Nobody's work is touched."""

from annotator.labelling.assignment import release_holds
from annotator.labelling.queue import locked_queue
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Role
from ml.refusal import Refusal


def set_role(admin: Annotator, member: Annotator, role: str) -> None:
    """Give a member another role, or let one who was removed back in."""
    with locked_queue(admin.project):
        _load_account(member)
        if role == member.role and not member.is_removed:
            return
        if role != Role.ADMIN:
            _step_down(member)
        verb = "Brought back {} as {}" if member.is_removed else "Changed the role of {} to {}"
        member.role, member.is_removed = role, False
        member.save(update_fields=["role", "is_removed"])
        log_action(admin.project, admin, "set_role", verb.format(member.name, role))


def remove_member(admin: Annotator, member: Annotator) -> None:
    """End someone's access, and give the posts that they hold back to the queue."""
    with locked_queue(admin.project):
        _load_account(member)
        if member.is_removed:
            return
        _step_down(member)
        member.is_removed = True
        member.save(update_fields=["is_removed"])
        release_holds(member)
        log_action(admin.project, admin, "remove_member", f"Removed {member.name}")


def _load_account(member: Annotator) -> None:
    member.refresh_from_db(fields=["role", "is_removed", "user"])
    if member.user is None:
        raise Refusal(f"{member.name} came with a file and has no account.")


def _step_down(member: Annotator) -> None:
    if member.user and member.user.is_superuser:
        raise Refusal(f"{member.name} is this server's admin, and so an admin of every project.")
    admins = member.project.annotators.filter(role=Role.ADMIN, is_removed=False).exclude(user=None)
    if member.is_admin and not member.is_removed and not admins.exclude(pk=member.pk).exists():
        raise Refusal(f"{member.name} is the last admin. Make someone else an admin first.")
    # Otherwise a link of their own would let them back in.
    member.issued_invites.all().delete()
