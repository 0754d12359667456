from axes.utils import reset as lift_lockout
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.contrib.messages.views import SuccessMessageMixin
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from annotator.projects.access import user_of
from annotator.projects.invites import SPENT, accept_invite, find_invite, obstacle
from annotator.projects.models import Invite
from annotator.projects.resets import TOKENS


class SignIn(auth.LoginView):
    template_name = "projects/sign_in.html"


class Account(SuccessMessageMixin, auth.PasswordChangeView):
    template_name = "projects/account.html"
    success_url = reverse_lazy("projects:account")
    success_message = "Your password is changed. Other sign-ins and all API tokens have ended."

    def form_valid(self, form: PasswordChangeForm) -> HttpResponse:
        _revoke_tokens(form.user)
        return super().form_valid(form)


class Reset(auth.PasswordResetConfirmView):
    template_name = "projects/reset.html"
    token_generator = TOKENS
    post_reset_login = True
    post_reset_login_backend = settings.SIGN_IN_BACKEND
    success_url = reverse_lazy("projects:list")

    def form_valid(self, form: SetPasswordForm) -> HttpResponse:
        lift_lockout(username=form.user.username)
        _revoke_tokens(form.user)
        return super().form_valid(form)


@never_cache
@require_http_methods(["GET", "POST"])
def invite(request: HttpRequest, token: str) -> HttpResponse:
    found = find_invite(token)
    if found is None:
        context = {"title": "This link no longer works", "message": SPENT}
        return render(request, "core/pages/error.html", context, status=404)
    if request.user.is_authenticated:
        if request.method == "POST":
            accept_invite(found, user_of(request))
            return redirect("setup:overview", found.project.slug)
        reason = obstacle(found, user_of(request))
        return render(request, "projects/invite.html", {"invite": found, "obstacle": reason})
    form: UserCreationForm[User] = UserCreationForm(
        request.POST if request.method == "POST" else None
    )
    if form.is_valid() and (user := _sign_up(form, found)):
        login(request, user, settings.SIGN_IN_BACKEND)
        return redirect("setup:overview", found.project.slug)
    return render(request, "projects/invite.html", {"invite": found, "form": form})


def _revoke_tokens(user: User) -> None:
    """Whoever knew the old password, such as an admin who set it, keeps no way back in."""
    user.tokens.all().delete()


def _sign_up(form: "UserCreationForm[User]", invite: Invite) -> User | None:
    """No account is left behind if someone else has just used the link."""
    try:
        with transaction.atomic():
            user = form.save()
            accept_invite(invite, user)
    except IntegrityError:
        form.add_error("username", "Someone has just taken that name.")
        return None
    return user
