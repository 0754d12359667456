"""The page of check posts and practice posts."""

from django.db.models import Avg, Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods, require_POST

from annotator.core.pages.paging import page_of
from annotator.crowd.check_files import read_checks
from annotator.crowd.checks import (
    add_check_post,
    add_check_texts,
    adjudicated_posts,
    confirm_check,
    remove_check,
    right_answers,
)
from annotator.crowd.forms import CheckFileForm, CheckPostForm
from annotator.labelling.consensus import read_units
from annotator.projects.access import done, requires
from annotator.projects.forms import cleaned, refusals_on
from annotator.projects.models import Annotator, Role
from annotator.projects.questions import load_questions


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def checks(request: HttpRequest, member: Annotator) -> HttpResponse:
    project = member.project
    form = (
        CheckFileForm(request.POST, request.FILES) if request.method == "POST" else CheckFileForm()
    )
    if form.is_valid():
        with refusals_on(form):
            file, use = form.cleaned_data["file"], form.cleaned_data["use"]
            added = add_check_texts(member, read_checks(project, file, file.name, use))
            return done(request, "crowd:checks", f"Posts added from the file: {len(added)}.")
    rows = project.check_posts.annotate(seen=Count("handouts__score"), score=Avg("handouts__score"))
    questions = load_questions(project)
    unused = adjudicated_posts(project).exclude(check_post__is_outdated=False)
    page = page_of(request, unused.order_by("id"), 10)
    units = read_units(project, [post.pk for post in page])
    context = {
        "form": form,
        "checks": [
            (it, right_answers(project, it, questions))
            for it in rows.order_by("-is_outdated", "-use", "id")
        ],
        "page": page,
        "offered": [(post, [it for it in units if it.post_id == post.pk]) for post in page],
    }
    return render(request, "crowd/checks.html", context)


@requires(Role.ADMIN)
@require_POST
def add(request: HttpRequest, member: Annotator) -> HttpResponse:
    data = cleaned(CheckPostForm(request.POST))
    add_check_post(member, data["post"], data["use"], data["reason"])
    return done(request, "crowd:checks", f"The post is now a {data['use']} post.")


@requires(Role.ADMIN)
@require_POST
def confirm(request: HttpRequest, member: Annotator, check_id: int) -> HttpResponse:
    confirm_check(member, get_object_or_404(member.project.check_posts, pk=check_id).pk)
    return done(request, "crowd:checks", "The post is in use again.")


@requires(Role.ADMIN)
@require_POST
def remove(request: HttpRequest, member: Annotator, check_id: int) -> HttpResponse:
    remove_check(member, get_object_or_404(member.project.check_posts, pk=check_id).pk)
    message = "The post is no longer used. The scores that it gave stay."
    return done(request, "crowd:checks", message)
