"""What must hold whatever was killed. Each check yields a sentence for each breach."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.faults.server import Server
from benchmarks.faults.team import Work
from ml.questions import question_key

Rows = Callable[[str], list[Any]]


def of_project(slug: str) -> str:
    return f"project_id = (SELECT id FROM projects_project WHERE slug = '{slug}')"


def annotations(rows: Rows, slug: str, work: Work, overlap: int) -> Iterator[str]:
    stored: dict[tuple[str, int], dict[int, dict[str, str]]] = defaultdict(dict)
    for name, post, revision, kind, question, value in rows(
        "SELECT p.name, a.post_id, a.id, q.kind, q.name, w.value FROM labelling_annotation a "
        "JOIN projects_annotator p ON p.id = a.annotator_id "
        "LEFT JOIN labelling_answer w ON w.annotation_id = a.id "
        "LEFT JOIN projects_question q ON q.id = w.question_id "
        f"WHERE a.role = 'annotator' AND a.{of_project(slug)}"
    ):
        stored[name, post].setdefault(revision, {})[question_key(kind, question)] = value
    for (name, post), answers in work.saved.items():
        if answers not in stored.get((name, post), {}).values():
            yield f"Lost: {name}'s answers on post {post}."
    for (name, post), revisions in stored.items():
        if len(revisions) > 1:
            yield f"Doubled: {name}'s answers on post {post}."
        if (name, post) not in work.saved:
            yield f"Stored, though refused: {name}'s answers on post {post}."
    # An answer that outlives its hold is kept, although its place may have gone to someone else.
    late = Counter(
        post
        for (post,) in rows(
            "SELECT a.post_id FROM labelling_annotation a JOIN labelling_assignment s "
            "ON s.post_id = a.post_id AND s.annotator_id = a.annotator_id "
            f"WHERE a.role = 'annotator' AND a.created_at > s.expires_at AND a.{of_project(slug)}"
        )
    )
    for post, people in (Counter(post for _, post in stored) - late).items():
        if people > overlap:
            yield f"Over its overlap: post {post} has {people} annotators within their holds."
    for status, count in work.refusals.items():
        if status != 409:  # a hold that ended while the server was down
            yield f"Unexplained: {count} answers with status {status}."


def jobs(rows: Rows, last_job: int) -> Iterator[str]:
    """Periodic tasks may have added jobs since `last_job`, which have had no time to run."""
    for pk, kind, status in rows(
        f"SELECT id, kind, status FROM jobs_job WHERE id <= {last_job} "
        "AND (status IN ('waiting', 'running') OR (status = 'failed' AND cause = ''))"
    ):
        yield f"Stuck: job {pk} ({kind}) is {status}, with no cause."


def runs(server: Server, slug: str) -> Iterator[str]:
    """Whatever can be seen of a run is whole. This holds at any moment."""
    for run in server.api(f"{slug}/runs/")["results"]:
        [(models, posts)] = server.rows(
            f"SELECT (SELECT COUNT(*) FROM training_storedsystem WHERE run_id = {run['id']}), "
            f"COUNT(DISTINCT post_id) FROM training_heldoutanswer WHERE run_id = {run['id']}"
        )
        is_whole = models and posts == run["training_posts"] + run["test_posts"]
        if not (is_whole and server.api(f"{slug}/runs/{run['id']}/")["scores"]):
            yield f"Half written: run {run['id']} is listed."
    for (pk,) in server.rows(
        "SELECT id FROM training_run WHERE finished_at IS NULL "
        "AND (is_live OR id IN (SELECT run_id FROM training_predictedpost))"
    ):
        yield f"Half written: run {pk} is in use."


def visible_posts(server: Server, slug: str, each_file: int) -> Iterator[str]:
    """Only whole files can be seen. This holds at any moment."""
    if (posts := server.api(f"{slug}/")["progress"]["posts"]) % each_file:
        yield f"Half written: {slug} shows {posts} posts."


def imports(rows: Rows, slug: str, each_file: int) -> Iterator[str]:
    """In the end, an import has all its posts, ready to label, or none and a cause."""
    for pk, status, message, posts, queued in rows(
        "SELECT i.id, i.status, i.message, COUNT(p.id), COUNT(q.post_id) FROM corpus_import i "
        "LEFT JOIN corpus_post p ON p.source_id = i.id "
        "LEFT JOIN labelling_queuerow q ON q.post_id = p.id "
        f"WHERE i.{of_project(slug)} GROUP BY i.id, i.status, i.message"
    ):
        due = {"ready": each_file, "failed": 0}.get(status)
        if not (message and posts == queued == due):
            yield f"Half written: import {pk} is {status}, with {posts} posts, {queued} queued."
