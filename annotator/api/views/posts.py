from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from pydantic import Field

from annotator.api.views.base import Page, PageQuery, Result, Route, operation
from annotator.corpus import models
from annotator.corpus.loading import load_corpus, scan_posts
from annotator.labelling.consensus import read_units
from annotator.labelling.questions import post_questions
from annotator.projects.models import Role
from ml.text import spellings


class Post(Result):
    id: int
    key: str = Field(description="The post's id in its file, and in exports.")
    text: str
    subject: str
    author: str
    is_test: bool
    columns: dict[str, Any] = Field(description="The file's other columns.")


class LabelledPost(Post):
    questions: list[str] = Field(description="Empty until the post is parsed.")
    consensus: dict[str, str] = Field(description="By question.")


class PostQuery(PageQuery):
    key: str = ""
    search: str = Field("", max_length=200, description="Words in the text.")


class PostList(Route):
    @operation("list_posts", Role.REVIEWER)
    def get(self, query: PostQuery) -> Page[Post]:
        """The corpus. Posts are added by an import."""
        wanted = query.filters("key", search="text__icontains")
        if spellings.varies(query.search):
            wanted = query.filters("key") | {"text__iregex": spellings.pattern(query.search)}
        posts: QuerySet[models.Post] = models.Post.objects.visible(self.project)
        if not query.key:  # by the project's index, each page would read and sort every post
            hidden = self.project.imports.exclude(status=models.Import.Status.READY)
            posts = scan_posts(self.project, load_corpus(self.project).ids).exclude(
                source__in=hidden
            )
        return self.page(posts.filter(**wanted), query, Post.of)


class PostDetail(Route):
    @operation("get_post", Role.REVIEWER)
    def get(self, id: int) -> LabelledPost:
        """A post, with its questions and their consensus."""
        posts = models.Post.objects.visible(self.project).select_related("topics")
        post = get_object_or_404(posts, pk=id)
        [asked] = post_questions(self.project, [post]) if hasattr(post, "topics") else [[]]
        units = read_units(self.project, [id])
        consensus = {unit.question.key: unit.consensus for unit in units if unit.consensus}
        return LabelledPost.of(post, questions=[it.key for it in asked], consensus=consensus)
