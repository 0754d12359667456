from django.contrib import messages
from django.db.models import Count, ExpressionWrapper, F, Q
from django.db.models.fields import BooleanField
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from annotator.core.pages.merging import check_unchanged
from annotator.core.pages.paging import page_of, search_words
from annotator.labelling.models import Annotation, Origin
from annotator.projects.access import done, requires
from annotator.projects.forms import cleaned
from annotator.projects.invites import LIFETIME, create_invite, open_invites, withdraw_invite
from annotator.projects.models import IMPORTED, PARTICIPANT, Annotator, Role
from annotator.projects.resets import issue_reset, public_link
from annotator.setup.forms import InviteForm, RoleForm
from annotator.setup.team import remove_member, set_role
from annotator.setup.views.editing import editing


@requires(Role.ADMIN)
@require_GET
@never_cache
def team(request: HttpRequest, member: Annotator) -> HttpResponse:
    project, words = member.project, search_words(request)
    people = project.annotators.exclude(name=IMPORTED).exclude(role=PARTICIPANT)
    listed = (
        people.filter(name__icontains=words)
        .annotate(from_file=ExpressionWrapper(Q(user=None), BooleanField()))
        .annotate(is_superuser=F("user__is_superuser"))
        .order_by("from_file", "is_removed", Lower("name"), "id")
    )
    page = page_of(request, listed)
    work = Annotation.objects.visible(project).filter(
        role=Origin.ANNOTATOR, annotator__in=[person.pk for person in page]
    )
    posts = dict(work.values_list("annotator").annotate(Count("post", distinct=True)))
    context = {
        "page": page,
        "people": [(person, posts.get(person.pk, 0)) for person in page],
        "words": words,
        "counts": people.aggregate(
            active=Count("user", filter=Q(is_removed=False)), files=Count("id", filter=Q(user=None))
        ),
        "invites": open_invites().filter(project=project).order_by("-id"),
        "form": InviteForm(),
        "roles": Role.choices,
        "link": request.session.pop(_link_key(member), None),
    }
    return render(request, "setup/team.html", context)


@requires(Role.ADMIN)
@require_POST
def invite(request: HttpRequest, member: Annotator, annotator_id: int = 0) -> HttpResponse:
    """With an annotator who came with a file, the new account carries on their work."""
    person = _person(member, annotator_id) if annotator_id else None
    data = cleaned(InviteForm(request.POST))
    path = create_invite(member, data["role"], data["note"], person)
    whom = person.name if person else data["note"] or "one person"
    words = f"Send this link to {whom}, to join as {data['role']}."
    return _show_link(request, member, path, f"{words} It works once, for {LIFETIME.days} days.")


@requires(Role.ADMIN)
@require_POST
def withdraw(request: HttpRequest, member: Annotator, invite_id: int) -> HttpResponse:
    if found := member.project.invites.filter(pk=invite_id).first():
        withdraw_invite(member, found)
    return done(request, "setup:team", "The link no longer works.", request.GET)


@requires(Role.ADMIN)
@require_POST
def role(request: HttpRequest, member: Annotator, annotator_id: int) -> HttpResponse:
    with editing(request, member.project) as data:
        person, chosen = _person(member, annotator_id), cleaned(RoleForm(data))["role"]
        stored = "removed" if person.is_removed else person.role
        check_unchanged(data, f"the role of {person.name}", chosen, stored)
        set_role(member, person, chosen)
    messages.success(request, f"The role of {person.name} is {person.role}.")
    if person == member and not person.is_admin:
        return redirect("setup:overview", member.project.slug)
    return _back(request, member)


@requires(Role.ADMIN)
@require_POST
def remove(request: HttpRequest, member: Annotator, annotator_id: int) -> HttpResponse:
    person = _person(member, annotator_id)
    remove_member(member, person)
    messages.success(request, f"{person.name} has no access now. Their work still counts.")
    return redirect("projects:list") if person == member else _back(request, member)


@requires(Role.ADMIN)
@require_POST
def reset(request: HttpRequest, member: Annotator, annotator_id: int) -> HttpResponse:
    person = _person(member, annotator_id)
    words = f"Send this link to {person.name}, to set a new password. It works once, for 3 days."
    return _show_link(request, member, issue_reset(member, person), words)


def _person(member: Annotator, annotator_id: int) -> Annotator:
    return get_object_or_404(member.project.annotators, pk=annotator_id)


def _link_key(member: Annotator) -> str:
    return f"link.{member.project_id}"


def _show_link(request: HttpRequest, member: Annotator, path: str, words: str) -> HttpResponse:
    """The link waits in the session for one page view, so that a reload makes no second one."""
    address = public_link(path, f"{request.scheme}://{request.get_host()}")
    request.session[_link_key(member)] = {"address": address, "words": words}
    return _back(request, member)


def _back(request: HttpRequest, member: Annotator) -> HttpResponse:
    return redirect(reverse("setup:team", args=[member.project.slug], query=request.GET))
