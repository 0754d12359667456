"""Posts and their labels, as the models read them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from itertools import islice

from django.db.models import QuerySet

from annotator.core.batches import batches
from annotator.corpus.models import Import, Post
from annotator.corpus.parsing import lazy_parses
from annotator.corpus.replies import parent_texts
from annotator.labelling.history import load_answers
from annotator.labelling.questions import PostQuestion, post_questions
from annotator.learning.models import Schedule
from annotator.projects.models import Project, Question
from ml import data
from ml.models.registry import MOST_TAUGHT, TAUGHT_ON, TEST_SAMPLE
from ml.questions import name_of
from ml.text.parses import Parse

# A run holds its posts in memory. Past these it takes a random sample, people's labels first.
MOST_TRAINING_POSTS = 10_000
MOST_TEST_POSTS = 3_000
MOST_UNLABELLED_POSTS = TAUGHT_ON + TEST_SAMPLE
MOST_RECENT_PARSES = 2_000


@dataclass(frozen=True)
class AskedPost:
    """A post with its questions, under the keys that a run's models know them by."""

    post: Post
    questions: dict[str, PostQuestion]
    parent_text: str = ""

    @classmethod
    def of(cls, post: Post, asked: list[PostQuestion], keys: Mapping[int, str]) -> "AskedPost":
        return cls(post, {keys.get(each.question.pk, each.key): each for each in asked})

    def for_models(self, parse: Parse) -> data.ParsedPost:
        post = self.post
        topics = tuple(
            data.AskedTopic(name_of(key), tuple(part.phrase for part in each.parts))
            for key, each in self.questions.items()
            if each.question.traits.is_per_post
        )
        return data.ParsedPost(
            post.pk,
            post.text,
            post.group,
            parse,
            topics,
            post.subject,
            post.author,
            thread=post.thread or "",
            parent_text=self.parent_text,
        )


@dataclass(frozen=True)
class Examples:
    training: list[data.Example]
    test: list[data.Example]  # in their fixed random order
    questions: dict[str, Question]  # of these posts, by key
    omitted: int  # labelled posts past the limits


def ask_posts(
    project: Project, post_ids: Sequence[int], keys: Mapping[int, str] | None = None
) -> list[AskedPost]:
    """The parsed ones of these posts, in order. `keys` has the old keys of renamed questions."""
    found = []
    for batch in batches(post_ids):
        rows = Post.objects.filter(pk__in=batch, topics__isnull=False).select_related("topics")
        by_id = {post.pk: post for post in rows.defer("columns")}
        posts = [by_id[pk] for pk in batch if pk in by_id]
        asked = zip(posts, post_questions(project, posts), strict=True)
        parents = parent_texts(project, posts)
        found += [
            replace(
                AskedPost.of(post, own, keys or {}), parent_text=parents.get(post.parent_key, "")
            )
            for post, own in asked
        ]
    return found


def model_posts(
    posts: Sequence[AskedPost], known: Mapping[tuple[str, str], Parse] | None = None
) -> list[data.ParsedPost]:
    if not posts:
        return []
    project = posts[0].post.project
    keys = [(project.language, each.post.text) for each in posts]
    parses = dict(known or {})
    new = [key for key in dict.fromkeys(keys) if key not in parses]
    parses.update(zip(new, lazy_parses(project, [text for _, text in new]), strict=True))
    return [each.for_models(parses[key]) for each, key in zip(posts, keys, strict=True)]


def load_posts(project: Project, post_ids: Sequence[int]) -> list[data.ParsedPost]:
    return model_posts(ask_posts(project, post_ids))


def load_head(project: Project, post_ids: Sequence[int]) -> list[data.ParsedPost]:
    """As `load_posts`, for the posts that a refit reorders."""
    return _reusing("head", project, ask_posts(project, post_ids))


def load_examples(project: Project) -> Examples:
    answers = load_answers(project)
    units = answers.by_post()
    # Told the project too, SQLite would walk all of its posts.
    annotated = Post.objects.filter(pk__in=project.annotations.values("post"))
    found = _in_random_order(annotated.filter(source__status=Import.Status.READY))
    labelled = [(pk, is_test) for pk, is_test in found.values_list("id", "is_test") if pk in units]
    training = [pk for pk, is_test in labelled if not is_test]
    if len(training) > MOST_TRAINING_POSTS:
        table = answers.table()
        by_people = set(table.units["post"][table.standing["unit"]].tolist())
        training.sort(key=lambda pk: pk not in by_people)
    test = [pk for pk, is_test in labelled if is_test][:MOST_TEST_POSTS]
    asked = ask_posts(project, training[:MOST_TRAINING_POSTS] + test)
    sides: dict[bool, list[data.Example]] = {False: [], True: []}
    for each, post in zip(asked, _reusing("labelled", project, asked), strict=True):
        example = _example(post, each.questions, *units[post.id])
        sides[each.post.is_test].append(replace(example, is_aimed=post.id in answers.aimed_posts))
    questions = {key: it.question for each in asked for key, it in each.questions.items()}
    return Examples(sides[False], sides[True], questions, len(labelled) - len(asked))


def unlabelled_ids(project: Project, training: Collection[int]) -> list[int]:
    """The posts that a slow model teaches a fast one on. Test posts only fill up a short list."""
    # More teach it better and make each run longer, which pays only while it answers some posts.
    is_used = Schedule.objects.filter(project=project, has_fast_answers=True).exists()
    count = MOST_TAUGHT + TEST_SAMPLE if is_used else MOST_UNLABELLED_POSTS
    posts = _in_random_order(Post.objects.visible(project)).values_list("id", flat=True)
    sides = (posts.filter(is_test=it)[: count + len(training)] for it in (False, True))
    return list(islice((pk for side in sides for pk in side if pk not in training), count))


@lru_cache(maxsize=2)
def _recent(use: str, project: Project, _created: datetime) -> dict[tuple[str, str], Parse]:
    """The parses that the last refit had, by language and text. They carry their features, which
    are half the cost of the next one.

    They are a project's own, since reading one tags and stores its whole batch as that project
    would, even if it has been deleted since. The time is in the key because ids can come again.
    """
    return {}


def _reusing(use: str, project: Project, asked: Sequence[AskedPost]) -> list[data.ParsedPost]:
    recent = _recent(use, project, project.created_at)
    posts = model_posts(asked, recent)
    recent.clear()
    recent.update(((project.language, it.text), it.parse) for it in posts[:MOST_RECENT_PARSES])
    return posts


def _in_random_order(posts: QuerySet[Post]) -> QuerySet[Post]:
    return posts.filter(topics__isnull=False).order_by("draw", "id")


def _example(
    post: data.ParsedPost,
    asked: Collection[str],
    consensus: Mapping[str, str],
    answers: Sequence[Mapping[str, str]],
) -> data.Example:
    agreed, *own = (
        {k: it for k, it in given.items() if k in asked} for given in (consensus, *answers)
    )
    return data.Example(post, agreed, tuple(filter(None, own)))
