"""Links that set a new password, with no mail server."""

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db.models import Q
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Role
from ml.refusal import Refusal


class ResetTokens(PasswordResetTokenGenerator):
    """Django's tokens end at a sign-in or a new password. These also end when the account's
    projects, or their admins, change: the issuer's right to the account may have ended too."""

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        people = Annotator.objects.filter(
            Q(user=user) | Q(role=Role.ADMIN, user__is_superuser=False),
            project__in=user.annotators.values("project"),
        )
        standing = list(people.order_by("id").values_list("id", "role", "is_removed"))
        return f"{super()._make_hash_value(user, timestamp)}{user.is_superuser}{standing}"


TOKENS = ResetTokens()


def reset_path(user: User) -> str:
    encoded = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("projects:reset", args=[encoded, TOKENS.make_token(user)])


def issue_reset(admin: Annotator, member: Annotator) -> str:
    """The link opens the whole account, so the admin must already govern all that it reaches."""
    issuer, user = admin.user, member.user
    if issuer is None or user is None or member.is_removed:
        raise Refusal(f"{member.name} does not sign in to this project.")
    # Made first, so that a project which the account joins during the check ends the link.
    path = reset_path(user)
    if not issuer.is_superuser:
        governed = issuer.annotators.filter(role=Role.ADMIN, is_removed=False).values("project")
        if user.is_superuser or user.annotators.exclude(project__in=governed).exists():
            raise Refusal(
                f"The account of {member.name} reaches beyond your projects. "
                "Ask this server's admin for the reset link."
            )
    log_action(admin.project, admin, "reset_link", f"Made a password reset link for {member.name}")
    return path


def public_link(path: str, origin: str) -> str:
    """A link to pass on. `origin` serves where no public address is set."""
    public = settings.PUBLIC_URL
    return f"{public.scheme}://{public.netloc}{path}" if public.netloc else f"{origin}{path}"
