"""`make faults` finds nothing. This shows that it would."""

from collections import Counter

from django.db import connection

from benchmarks.faults import audit
from benchmarks.faults.team import Work
from tests.factories import add_labels, add_posts, debate_texts


def rows(query):
    with connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchall()


def test_the_audit_names_each_kind_of_breach(project):
    [post] = add_posts(project, debate_texts(1))
    project.imports.update(message="Imported 1 post.")
    answers = {"stance": "for"}
    add_labels(project, "alice", post, answers)
    work = Work({("alice", post.pk): answers}, refusals=Counter([409]))

    def breaches():
        found = [
            *audit.annotations(rows, "town", work, overlap=1),
            *audit.jobs(rows, last_job=project.jobs.latest("id").pk),
            *audit.imports(rows, "town", each_file=1),
        ]
        return [breach.partition(":")[0] for breach in found]

    assert breaches() == []
    work.saved["carol", post.pk] = answers
    work.refusals[500] += 1
    add_labels(project, "alice", post, answers)
    add_labels(project, "bob", post, answers)
    project.jobs.create(kind="train", status="failed")
    project.imports.update(status="failed")
    assert sorted(breaches()) == [
        *("Doubled", "Half written", "Lost", "Over its overlap"),
        *("Stored, though refused", "Stuck", "Unexplained"),
    ]
