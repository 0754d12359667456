"""Who may open what. Pages and the API both ask here."""

import hashlib
from collections.abc import Callable, Container
from functools import wraps
from itertools import count
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect

from annotator.core.rows import select_joined
from annotator.projects.models import IMPORTED, Annotator, Project, Role

View = Callable[..., HttpResponseBase]


def first_free(stem: str, separator: str, taken: Container[str]) -> str:
    names = (stem if number == 1 else f"{stem}{separator}{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def join(project: Project, user: User, role: str) -> Annotator:
    """Give an account a role. Someone who was removed comes back to their own work."""
    taken = {IMPORTED, *project.annotators.values_list("name", flat=True)}
    name = first_free(user.username[:140], " ", taken)
    annotator, _ = project.annotators.update_or_create(
        user=user,
        defaults={"role": role, "is_removed": False},
        create_defaults={"role": role, "name": name},
    )
    return annotator


def visible_projects(user: User) -> QuerySet[Project]:
    if user.is_superuser:
        return Project.objects.all()
    return Project.objects.filter(annotators__user=user, annotators__is_removed=False)


def may_create_projects(user: User) -> bool:
    """Admins may. `is_staff` keeps the right for one who has deleted their own project."""
    administers = user.annotators.filter(role=Role.ADMIN, is_removed=False)
    return user.is_superuser or user.is_staff or administers.exists()


def find_member(user: User, slug: str, role: str) -> Annotator:
    """The user's place in a project. Outsiders are not told that the project exists."""
    found = select_joined(
        [Annotator, Project],
        "JOIN projects_project ON projects_project.id = project_id "
        "WHERE user_id = ? AND slug = ? AND NOT is_removed",
        *(user.pk, slug),
    )
    if found:
        [(member, project)] = found
        member.project = project
    elif user.is_superuser:
        # The server's own admin is an admin of every project, such as those made by a command.
        member = join(get_object_or_404(Project, slug=slug), user, Role.ADMIN)
    else:
        raise Http404("There is no such project.")
    if not member.has_role(role):
        raise PermissionDenied(f"Only this project's {role}s can do that.")
    return member


def user_of(request: HttpRequest) -> User:
    """The account behind a request that is known to be signed in."""
    return cast(User, request.user)


def member_context(request: HttpRequest) -> dict[str, Any]:
    """Gives the template of every page behind `requires` its `member` and its `project`."""
    member = getattr(request, "member", None)
    return {"member": member, "project": member.project} if member else {}


def done(request: HttpRequest, route: str, message: str, query: Any = None) -> HttpResponse:
    """End a form of a project's page: go to one of its pages, and say there what was done."""
    messages.success(request, message)
    return redirect(reverse(route, args=[request.member.project.slug], query=query))  # type: ignore[attr-defined]


def secret_digest(secret: str) -> str:
    """What is stored of a token or a link. It is long and random, so needs no slow, salted hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


def requires(role: str) -> Callable[[View], View]:
    """Guard a project's page. The view is called with the member in place of the slug."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return _to_sign_in(request)
            member = find_member(user_of(request), slug, role)
            request.member = member  # type: ignore[attr-defined]  # for the page's navigation
            return view(request, member, **arguments)

        return guarded

    return decorate


def _to_sign_in(request: HttpRequest) -> HttpResponseBase:
    """Signing in leads back to a form's page, where `drafts.js` puts back what was typed."""
    origin, is_form = request.headers.get("Referer", ""), request.method == "POST"
    is_known = is_form and url_has_allowed_host_and_scheme(origin, request.get_host())
    response = redirect_to_login(origin if is_known else request.get_full_path())
    is_part = is_form and "HX-Request" in request.headers
    return HttpResponseClientRedirect(response.url) if is_part else response
