"""Which posts the encoders have yet to read, in order of need."""

import hashlib
import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from annotator.corpus.models import Import, Post
from annotator.labelling.models import Annotation
from annotator.labelling.selection import queue_head
from annotator.learning.context import model_settings
from annotator.learning.models import EncodedPost, PredictedAnswer
from annotator.learning.reading.pace import seconds_a_post
from annotator.projects.models import Project, Question
from annotator.projects.questions import load_codebook
from ml.codebook import Codebook
from ml.models.registry import MOST_TAUGHT, TAUGHT_ON, TEST_SAMPLE, readings
from ml.questions import CHOICE, STANCE, TARGET, TOPIC

HEAD = 50  # posts at the head of the queue
# Past its random sample, the slow model reads this share of a corpus: what the fast one doubts.
DOUBTED_SHARE = 0.04
READ_ALL_SECONDS = 3600  # if one worker needs no longer for what would be left, that is read too


@dataclass(frozen=True)
class Backlog:
    project: Project

    @cached_property
    def codebook(self) -> Codebook:
        return load_codebook(self.project)

    @property
    def slow_groups(self) -> list[str]:
        """Those for which a slow model reads every post."""
        return [group for it, own in readings(self.codebook).items() if it.is_slow for group in own]

    @property
    def needs_vectors(self) -> bool:
        """Whether any model needs a reading of the labelled posts alone."""
        return any(not reading.is_slow for reading in readings(self.codebook))

    @cached_property
    def stamp(self) -> str:
        """Changes with anything that may change what the encoders are asked of a post."""
        codebook = self.codebook
        topics = codebook.has_topics and self.project.revision
        asked: list[object] = [
            dict(codebook.describe(STANCE).sentences),
            sorted(codebook.names(TARGET)),
            topics,
            self.needs_vectors,
        ]
        asked += [(it.text, list(it.sentences.items())) for it in codebook.of_kind(CHOICE)]
        text = json.dumps([model_settings(self.project), asked], sort_keys=True)
        return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()

    @property
    def posts(self) -> QuerySet[Post]:
        return self._needed(Post.objects.visible(self.project))

    @property
    def labelled(self) -> QuerySet[Post]:
        return self.among(self._annotations.values("post")).filter(is_test=False)

    @property
    def labelled_test(self) -> QuerySet[Post]:
        return self.among(self._annotations.values("post")).filter(is_test=True)

    @property
    def test_sample(self) -> QuerySet[Post]:
        return self.among(self.posts.filter(is_test=True).values("id")[:TEST_SAMPLE])

    @property
    def head(self) -> QuerySet[Post]:
        return self.among(queue_head(self.project, HEAD))

    @property
    def teaching(self) -> QuerySet[Post]:
        """The posts that a run teaches the fast model on."""
        return self._teaching(TAUGHT_ON)

    @property
    def random_sample(self) -> QuerySet[Post]:
        """Those, and the further ones that it learns from once they are read."""
        return self._teaching(MOST_TAUGHT)

    def _teaching(self, count: int) -> QuerySet[Post]:
        training = self.posts.filter(~self.is_labelled, is_test=False)
        is_scored = self.is_labelled & Q(pk__in=self.test_sample.values("id"))
        first: list[int] = []
        for part in (training, self.posts.filter(~is_scored, is_test=True)):
            first += part.values_list("id", flat=True)[: count - len(first)]
        return self.among(first)

    @property
    def shared_questions(self) -> QuerySet[Question]:
        """Those on which a fast model stands in for a slow one, once it has predicted every post.

        Topics count only where there is no other, since each post has several to doubt.
        """
        shared = self.project.questions.filter(packed__is_fast=True, packed__is_whole=True)
        return shared if self.slow_groups == [TOPIC] else shared.exclude(kind=TOPIC)

    def planned(self, total: int) -> int:
        """How many of its `total` posts are to be read."""
        labelled = self._annotations.values("post").distinct().count()
        planned = labelled + TEST_SAMPLE + MOST_TAUGHT + round(DOUBTED_SHARE * total)
        if planned >= total or self.project.reads_every_post or not self.slow_groups:
            return total
        pace = seconds_a_post(self.project)
        return total if pace and (total - planned) * pace <= READ_ALL_SECONDS else planned

    def unread(self, posts: QuerySet[Post]) -> QuerySet[Post]:
        return posts.filter(self._is_unread)

    def count(self, posts: QuerySet[Post]) -> tuple[int, int]:
        """How many of these posts are read, and how many there are."""
        counts = posts.aggregate(all=Count("id"), unread=Count("id", filter=self._is_unread))
        return counts["all"] - counts["unread"], counts["all"]

    def count_all(self) -> tuple[int, int]:
        """As `count` for the whole corpus, but it looks only at the posts that are read."""
        if not self.slow_groups:
            return self.count(self.among(self._annotations.values("post")))
        marked = self.among(EncodedPost.objects.filter(stamp=self.stamp).values("post"))
        ready = self.project.imports.filter(status=Import.Status.READY)
        # The sum keeps SQLite from going through each post of those imports.
        read, _ = self.count(marked.alias(origin=F("source") + 0).filter(origin__in=ready))
        return read, Post.objects.visible(self.project).count()

    @property
    def _is_unread(self) -> Q:
        unread = Q(~self._is_read("pk"))
        if self.codebook.has_topics or self.needs_vectors:
            # An annotation may add a topic to its post, and makes its sentence vector needed.
            later = self._annotations.filter(created_at__gt=F("post__encoded__checked_at"))
            unread |= Q(pk__in=later.values("post"))
        return unread

    def next_posts(
        self, count: int, taken: Collection[int] = (), only_needed: bool = False
    ) -> list[int]:
        """The ids of the unread posts that are needed most, apart from those `taken`. Only the
        first tiers are needed for a run and its scores.
        """
        found: list[int] = []
        scored = self.among(self.labelled_test.values("id")[:TEST_SAMPLE])
        tiers = (
            self.labelled,
            scored,
            self.test_sample,
            self.head,
            self.teaching,
            self.labelled_test,
        )
        for tier in tiers:
            found += self._first_unread(tier, count - len(found), [*taken, *found])
        if only_needed:
            return found
        if len(found) < count:
            found += self._first_unread(self.random_sample, count - len(found), [*taken, *found])
        if len(found) < count:
            found += self._later_posts(count - len(found), [*taken, *found])
        return found

    def _later_posts(self, count: int, taken: Collection[int]) -> list[int]:
        """All the others if there is time for them, or else the most doubted."""
        read, total = self.count_all()
        if (planned := self.planned(total)) == total:
            return self._first_unread(self.posts, count, taken)
        answers = PredictedAnswer.objects.filter(question__in=self.shared_questions)
        unread = answers.exclude(value="").exclude(post__in=taken).filter(~self._is_read("post"))
        count = max(min(count, planned - read - len(taken)), 0)
        doubted = unread.order_by("probability", "post").values_list("post", flat=True)[:count]
        return list(dict.fromkeys(doubted))

    def _first_unread(self, posts: QuerySet[Post], count: int, taken: Collection[int]) -> list[int]:
        return list(self.unread(posts).exclude(pk__in=taken).values_list("id", flat=True)[:count])

    def _is_read(self, post: str) -> Exists:
        return Exists(EncodedPost.objects.filter(post=OuterRef(post), stamp=self.stamp))

    def among(self, ids: Iterable[Any]) -> QuerySet[Post]:
        """These are the project's already. Told so again, SQLite would walk all of its posts."""
        return self._needed(Post.objects.filter(pk__in=ids))

    def _needed(self, posts: QuerySet[Post]) -> QuerySet[Post]:
        parsed = posts.filter(topics__isnull=False).order_by("draw", "id")
        return parsed if self.slow_groups else parsed.filter(self.is_labelled)

    @property
    def _annotations(self) -> QuerySet[Annotation]:
        return Annotation.objects.visible(self.project)

    @property
    def is_labelled(self) -> Q:
        return Q(pk__in=self._annotations.values("post"))
