"""From a first look at the posts to a first codebook."""

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from annotator.core.pages.paging import page_of
from annotator.labelling.progress import preparing_job, project_progress
from annotator.projects.access import done, requires
from annotator.projects.forms import refusals_on
from annotator.projects.models import Annotator, Role
from annotator.projects.new_forms import CodebookForm
from annotator.results.search import search_terms
from annotator.results.sections.posts import excerpt
from annotator.setup.applying import apply_scheme
from annotator.setup.exploring import ExploringForm, commonest_topics
from annotator.setup.revising import Meaning
from annotator.setup.views.editing import editing
from ml.refusal import Refusal
from ml.scheme_file import check_scheme

POSTS_A_PAGE, LONGEST = 10, 2000  # characters
KEPT = "title language selection annotators_per_post test_share ask_imported top_topics min_posts"


@requires(Role.ADMIN)
@require_safe
def explore(request: HttpRequest, member: Annotator) -> HttpResponse:
    """For admins, since a file's columns often give the answer away."""
    project = member.project
    form = ExploringForm(project, request.GET)
    context = {"form": form, "topics": commonest_topics(project), "job": preparing_job(project)}
    context["progress"] = project_progress(project)
    if form.is_valid():
        page, terms = page_of(request, form.found(), POSTS_A_PAGE), form.cleaned_data["q"]
        posts = project.posts.in_bulk(ids := [int(pk) for pk in page])
        context |= {
            "page": page,
            "rows": [
                (posts[pk], excerpt(posts[pk].text, search_terms(terms), LONGEST)) for pk in ids
            ],
            "shuffle": (form.cleaned_data["shuffle"] or 0) + 1,
        }
    return render(request, "setup/explore.html", context)


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def first_codebook(request: HttpRequest, member: Annotator) -> HttpResponse:
    project = member.project
    with editing(request, project) as data:
        if project.has_codebook and data is None:
            return redirect("setup:questions", project.slug)
        stored = {name: getattr(project, name) for name in KEPT.split()}
        form = CodebookForm.starting(request.GET, data, **stored)
        form.fields["test_share"].disabled = project.posts.exists()
        if form.is_valid():
            with refusals_on(form), transaction.atomic():
                if project.has_codebook:
                    raise Refusal("A codebook was saved meanwhile. Add these under Questions.")
                apply_scheme(member, check_scheme(form.scheme_data()), Meaning())
                return done(request, "setup:overview", "The codebook is saved.")
            project.refresh_from_db()  # the refusal took back what was changed
    return render(request, "setup/first_codebook.html", {"form": form})
