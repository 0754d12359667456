"""The starred posts, for anyone in the team."""

from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from annotator.core.pages.paging import page_of
from annotator.core.requests import read_query, takes
from annotator.corpus.models import Post
from annotator.files.exports.exporting import StarredRequest, export
from annotator.files.exports.forms import ExportForm
from annotator.labelling.stars import visible_stars
from annotator.projects.access import requires
from annotator.projects.models import Annotator, Role


@requires(Role.ANNOTATOR)
@require_GET
@takes("page")
def starred(request: HttpRequest, member: Annotator) -> HttpResponse:
    stars = visible_stars(member)
    posts = Post.objects.visible(member.project).filter(pk__in=stars.values("post"))
    people = Prefetch("stars", stars.select_related("annotator").order_by("id"))
    page = page_of(request, posts.prefetch_related(people).order_by("id"), 20)
    return render(request, "files/starred.html", {"page": page, "export": ExportForm()})


@requires(Role.ANNOTATOR)
@require_GET
def export_starred(request: HttpRequest, member: Annotator) -> StreamingHttpResponse:
    options = vars(read_query(StarredRequest, request.GET))
    return export(member.project, "starred", reader=member, **options).response()
