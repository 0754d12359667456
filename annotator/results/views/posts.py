"""Browsing the posts, and a second look at the labels that the model doubts."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST, require_safe

from annotator.core.pages.merging import check_unchanged
from annotator.core.pages.paging import page_of
from annotator.corpus.models import Post
from annotator.labelling.adjudication import decide
from annotator.labelling.circumstances import note_reading
from annotator.labelling.consensus import read_units
from annotator.labelling.queue import locked_queue
from annotator.learning.predictions.loading import ranked_topics
from annotator.learning.predictions.refreshing import live_run
from annotator.projects.access import done, requires
from annotator.projects.forms import refusals_on
from annotator.projects.models import Annotator, Project, Role
from annotator.results.forms.search import SearchForm
from annotator.results.search import Search, find_posts, search_terms
from annotator.results.sections.doubts import find_doubts
from annotator.results.sections.posts import list_posts, post_sheet
from annotator.results.views.results import OFFERED_TOPICS

DOUBTS_A_PAGE = 10


@requires(Role.REVIEWER)
@require_safe
def browse(request: HttpRequest, member: Annotator) -> HttpResponse:
    project, form = member.project, SearchForm.read(member, request.GET, "page")
    context = {"form": form, "topics": ranked_topics(project)[:OFFERED_TOPICS]}
    if form.is_valid():
        with refusals_on(form):
            context |= _found(request, project, form.search())
    return render(request, "results/posts.html", context)


@requires(Role.REVIEWER)
@require_safe
def show(request: HttpRequest, member: Annotator, post_id: int) -> HttpResponse:
    project, post = member.project, _find_post(member, post_id)
    note_reading(member, post)
    return render(request, "results/post.html", {"post": post, "sheet": post_sheet(project, post)})


@requires(Role.REVIEWER)
@require_safe
def doubts(request: HttpRequest, member: Annotator) -> HttpResponse:
    project, run = member.project, live_run(member.project)
    page = page_of(request, find_doubts(run) if run else [], DOUBTS_A_PAGE)
    posts = project.posts.in_bulk([doubt.unit.post_id for doubt in page])
    rows = [(doubt, posts[doubt.unit.post_id]) for doubt in page]
    return render(request, "results/doubts.html", {"run": run, "page": page, "doubts": rows})


@requires(Role.REVIEWER)
@require_POST
def settle_doubt(request: HttpRequest, member: Annotator, post_id: int) -> HttpResponse:
    """Keeping the label is a decision too, so that the post is not offered again."""
    post, value = _find_post(member, post_id), request.POST.get("value", "")
    key = request.POST.get("question", "")
    with locked_queue(member.project):
        labels = {it.question.key: it.consensus for it in read_units(member.project, [post.pk])}
        check_unchanged(request.POST, f"the label of {post.key}", value, labels.get(key) or "")
        decide(member, post, {key: value}, confirm=True, saw_model=True)
    page = {"page": request.POST.get("page", "")}
    return done(request, "results:doubts", f"The post {post.key} is settled as “{value}”.", page)


def _found(request: HttpRequest, project: Project, search: Search) -> dict[str, Any]:
    page = page_of(request, find_posts(project, search))
    terms = search_terms(search.words) or [it.phrase for it in [search.topic] if it]
    rows = list_posts(project, [int(pk) for pk in page], search.question, terms)
    return {"search": search, "page": page, "rows": rows}


def _find_post(member: Annotator, post_id: int) -> Post:
    return get_object_or_404(Post.objects.visible(member.project), pk=post_id)
