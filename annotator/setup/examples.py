"""Where a topic's phrase occurs, found in a sample so that a large corpus costs no more."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from annotator.corpus.loading import load_corpus
from annotator.corpus.models import Frequency, Post
from annotator.corpus.topics import parsed_count, phrase_spans
from annotator.projects.models import Project

SAMPLE = 2000
MOST_PHRASES = 10_000
EXAMPLES = 6  # for each phrase


@dataclass(frozen=True)
class PhraseCounts:
    """The phrases that can be asked about: the common ones, and those that an admin added."""

    posts: dict[str, int]  # how many hold each
    estimated: Collection[str]  # added phrases, if they were counted in a part of the corpus
    examples: dict[str, list[int]]  # ids of posts


@dataclass(frozen=True)
class Occurrence:
    post_id: int
    key: str
    before: str
    words: str  # empty where the topic was answered on a post that does not spell it
    after: str


def count_phrases(project: Project) -> PhraseCounts:
    pinned = list(project.questions.filter(is_pinned=True).values_list("phrase", flat=True))
    parsed = parsed_count(project)
    key = "phrases", parsed, project.min_posts, *sorted(pinned)
    return load_corpus(project).memo(key, lambda: _count(project, pinned, parsed))


def load_examples(
    post_ids: Mapping[str, Collection[int]], reach: int
) -> dict[str, list[Occurrence]]:
    """Each phrase in each of its posts, with `reach` characters on either side."""
    posts = Post.objects.filter(topics__isnull=False).select_related("topics")
    found = posts.in_bulk(set().union(*post_ids.values()))
    return {
        phrase: [_example(found[pk], phrase, reach) for pk in ids if pk in found]
        for phrase, ids in post_ids.items()
    }


def _count(project: Project, pinned: list[str], parsed: int) -> PhraseCounts:
    common = project.frequencies.filter(posts__gte=project.min_posts).exclude(phrase=Frequency.ANY)
    counts = dict(common.order_by("-posts").values_list("phrase", "posts")[:MOST_PHRASES])
    sample = project.posts.filter(topics__isnull=False).order_by("draw")
    holders: dict[str, list[int]] = {phrase: [] for phrase in counts}
    for pk, candidates in sample.values_list("id", "topics__candidates")[:SAMPLE]:
        for phrase in candidates.keys() & holders.keys():
            holders[phrase].append(pk)
    posts = list(sample.select_related("topics")[:SAMPLE]) if pinned else []
    for phrase in pinned:
        holders[phrase] = list(_holding(posts, phrase))
        estimate = round(len(holders[phrase]) * parsed / max(len(posts), 1))
        counts[phrase] = max(counts.get(phrase, 0), estimate)
    examples = {phrase: ids[:EXAMPLES] for phrase, ids in holders.items() if ids}
    return PhraseCounts(counts, pinned if parsed > SAMPLE else (), examples)


def _holding(posts: Iterable[Post], phrase: str) -> Iterable[int]:
    start = phrase.split()[0]
    for post in posts:
        may_hold = phrase in post.topics.candidates or start in post.text.lower()
        if may_hold and phrase_spans(post, phrase):
            yield post.pk


def _example(post: Post, phrase: str, reach: int) -> Occurrence:
    start, end = next(iter(phrase_spans(post, phrase)), (0, 0))
    before, after = post.text[:start], post.text[end:]
    if len(before) > reach:
        before = "…" + before[-reach:].split(" ", 1)[-1]
    if len(after) > (room := 2 * reach - len(before)):
        after = after[:room].rsplit(" ", 1)[0] + "…"
    return Occurrence(post.pk, post.key, before, post.text[start:end], after)
