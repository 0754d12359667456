"""A post's key topics, from its candidates and the corpus's frequencies."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet

from annotator.core.batches import batches, delete_in_batches
from annotator.core.bulk import insert
from annotator.core.rows import query
from annotator.core.transactions import write_transaction
from annotator.corpus.models import Frequency, Post, PostTopics, Tagger
from annotator.projects.models import Project
from ml.scheme_file import NAME_LENGTH
from ml.text.languages import ENGLISH, phrase_pattern
from ml.text.parses import Parse
from ml.text.topics import find_topics, key_topics, resolve_overlaps

Span = tuple[int, int]


def find_candidates(parse: Parse) -> dict[str, list[Span]]:
    return {name: spans for name, spans in find_topics(parse).items() if len(name) <= NAME_LENGTH}


@transaction.atomic
def store_candidates(project: Project, candidates: Mapping[int, dict[str, list[Span]]]) -> None:
    """Keep each post's candidates and count them, unless that was done before."""
    # Workers take turns here, so that no post is counted twice and no two upserts deadlock.
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    counted = PostTopics.objects.filter(post__in=candidates, is_stale=False)
    known = set(counted.values_list("post", flat=True))
    new = {post_id: found for post_id, found in candidates.items() if post_id not in known}
    rows = [(post_id, json.dumps(found)) for post_id, found in new.items()]
    insert(PostTopics, ["post_id", "candidates"], rows, replacing=["candidates", "is_stale"])
    counts = Counter(phrase for found in new.values() for phrase in [Frequency.ANY, *found])
    with connection.cursor() as cursor:
        cursor.executemany(
            "INSERT INTO corpus_frequency (project_id, phrase, posts) VALUES (%s, %s, %s) "
            "ON CONFLICT (project_id, phrase) "
            "DO UPDATE SET posts = corpus_frequency.posts + excluded.posts",
            [(project.pk, phrase, count) for phrase, count in counts.items()],
        )


def outdate_candidates(project: Project) -> None:
    """No post counts as parsed from now on. `clear_candidates` must come before the next parse."""
    project.frequencies.filter(phrase=Frequency.ANY).delete()
    Tagger.objects.filter(project=project).delete()


def clear_candidates(project: Project, labelled: QuerySet[Any, Any]) -> None:
    """Have every post parsed anew, in short transactions. Labelled posts keep their key topics."""
    counted = PostTopics.objects.filter(post__project=project, is_stale=False)
    for batch in batches(sorted(counted.values_list("post", flat=True)), 2_000):
        rows = PostTopics.objects.filter(post__in=batch)
        with write_transaction():
            rows.update(is_stale=True)
            rows.filter(frozen__isnull=False).exclude(
                post__in=labelled.filter(post__in=batch)
            ).update(frozen=None)
    delete_in_batches(project.frequencies.all(), 5_000)


def load_frequencies(project: Project, phrases: Iterable[str]) -> dict[str, int]:
    frequencies: dict[str, int] = {}
    for batch in batches({Frequency.ANY, *phrases}, 5000):
        sql = "SELECT phrase, posts FROM corpus_frequency WHERE project_id = ? AND phrase IN (?)"
        frequencies.update(query(sql, project.pk, batch))
    return frequencies


def key_phrases(project: Project, rows: Sequence[PostTopics]) -> list[list[str]]:
    """Each post's key topics before any curation: frozen, or else as the corpus stands now."""
    if not project.has_topics:
        return [[] for _ in rows]
    unfrozen = [row.candidates for row in rows if row.frozen is None]
    phrases = {phrase for candidates in unfrozen for phrase in candidates}
    frequencies = load_frequencies(project, phrases) if phrases else {}

    def rank(candidates: Mapping[str, Sequence[Span]]) -> list[str]:
        counts = {phrase: len(spans) for phrase, spans in candidates.items()}
        # A text that is not in the corpus may hold a phrase that no post does.
        known = {phrase: frequencies.get(phrase, 1) for phrase in counts}
        if project.language != ENGLISH:
            counts = resolve_overlaps(candidates, known, project.min_posts)
        posts = frequencies.get(Frequency.ANY, 1)
        return key_topics(counts, known, posts, project.top_topics, project.min_posts)

    return [rank(row.candidates) if row.frozen is None else row.frozen for row in rows]


def phrase_spans(post: Post, phrase: str) -> list[Span]:
    """Where a phrase occurs: where the extractor saw it, or else as whole words or their plural."""
    if spans := post.topics.candidates.get(phrase):
        return [(start, end) for start, end in spans]
    return [match.span() for match in re.finditer(phrase_pattern(phrase), post.text, re.IGNORECASE)]


def parsed_count(project: Project) -> int:
    return load_frequencies(project, []).get(Frequency.ANY, 0)


def lacks_key_topics(project: Project) -> bool:
    """Whether the parsed posts are too few for any phrase to reach `min_posts`."""
    common = project.frequencies.filter(posts__gte=project.min_posts).exclude(phrase=Frequency.ANY)
    return project.has_topics and parsed_count(project) > 0 and not common.exists()
