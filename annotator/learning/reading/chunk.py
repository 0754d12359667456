"""Running the encoders over some of a project's posts. Only workers import this."""

from collections.abc import Iterator, Sequence

from annotator.learning.context import project_context
from annotator.learning.reading.order import Backlog
from annotator.learning.runs.examples import load_posts
from ml.data import ParsedPost
from ml.models.base import Model
from ml.models.registry import model_class, readings


class Chunk:
    def __init__(self, backlog: Backlog, post_ids: Sequence[int]) -> None:
        self.posts = load_posts(backlog.project, post_ids)
        labelled = backlog.among(post_ids).filter(backlog.is_labelled)
        self.labelled = set(labelled.values_list("id", flat=True))
        context = project_context(backlog.project)
        self.models = [
            model_class(name)(group, context)
            for readers in readings(backlog.codebook).values()
            for group, name in readers.items()
        ]

    def unread(self) -> list[ParsedPost]:
        ids = {post.id for _, missing in self._missing(self.posts) for post in missing}
        return [post for post in self.posts if post.id in ids]

    def encoder_names(self, posts: Sequence[ParsedPost]) -> list[str]:
        """Of those that these posts still need."""
        return [name for model, _ in self._missing(posts) for name in model.encoder_names()]

    def load_encoders(self, posts: Sequence[ParsedPost]) -> None:
        """Ahead of `encode`, so that loading does not count towards the time left."""
        for model, _ in self._missing(posts):
            model.load_encoder()

    def encode(self, posts: Sequence[ParsedPost]) -> None:
        for model, missing in self._missing(posts):
            model.encode(missing)

    def _missing(self, posts: Sequence[ParsedPost]) -> Iterator[tuple[Model, list[ParsedPost]]]:
        for model in self.models:
            needed = [post for post in posts if model.slow or post.id in self.labelled]
            ready = zip(needed, model.ready(needed), strict=True)
            if missing := [post for post, is_ready in ready if not is_ready]:
                yield model, missing
