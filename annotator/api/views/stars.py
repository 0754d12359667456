from datetime import datetime

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound

from annotator.api.views.base import Page, PageQuery, Result, Route, operation
from annotator.core.requests import StrictRequest
from annotator.corpus.models import Post
from annotator.files.exports.exporting import StarredOptions, export
from annotator.files.exports.writers import FORMATS
from annotator.labelling.stars import set_star, visible_stars
from annotator.projects.models import Role


class Starring(StrictRequest):
    starred: bool = True


class Star(Result):
    id: int
    post: int
    annotator: str
    created_at: datetime


class StarPost(Route):
    @operation("star_post", Role.ANNOTATOR)
    def post(self, id: int, body: Starring) -> None:
        """Star a post, or take your star off. Annotators can star those that they were handed."""
        own = {} if self.member.is_reviewer else {"assignments__annotator": self.member}
        get_object_or_404(Post.objects.visible(self.project), pk=id, **own)
        set_star(self.member, id, body.starred)


class StarList(Route):
    @operation("list_stars", Role.ANNOTATOR)
    def get(self, query: PageQuery) -> Page[Star]:
        """Annotators see their own, and reviewers see everyone's."""
        rows = visible_stars(self.member).select_related("annotator")
        return self.page(
            rows, query, lambda it: Star.of(it, post=it.post_id, annotator=it.annotator.name)
        )


class ExportStarred(Route):
    @extend_schema(parameters=[OpenApiParameter("extension", location="path", enum=list(FORMATS))])
    @operation("export_starred", Role.ANNOTATOR, files=[it.content_type for it in FORMATS.values()])
    def get(self, extension: str, query: StarredOptions) -> StreamingHttpResponse:
        """The posts of those stars as a file. Only reviewers get their consensus and authors."""
        if extension not in FORMATS:
            raise NotFound(f"The formats are {', '.join(FORMATS)}.")
        found = export(self.project, "starred", extension, reader=self.member, **vars(query))
        return found.response()
