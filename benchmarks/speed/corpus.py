"""Builds a large, labelled and trained project in a stack's database, and prints its posts.

Parsing 100,000 posts takes about an hour. So the product itself imports, parses, labels and
predicts `BASE` posts, and SQL then copies their rows until the project has its size.
"""

import json
import random
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import F, Max, Model

from annotator.core.jobs.inline import finish_jobs
from annotator.corpus.models import Import, Post, PostTopics
from annotator.corpus.topics import parsed_count
from annotator.files.imports.importing import import_file
from annotator.labelling.assignment import next_posts
from annotator.labelling.bodies import AnnotatorAnswers
from annotator.labelling.models import Annotation, Answer, Assignment, QueueRow
from annotator.labelling.questions import post_questions
from annotator.labelling.queue import locked_queue
from annotator.labelling.selection import count_fresh
from annotator.labelling.submitting import accept_answers
from annotator.labelling.tasks import preparing_jobs
from annotator.learning.models import HeldOutAnswer, PredictedAnswer, PredictedPost, Schedule
from annotator.learning.predictions.packing import finish_packing
from annotator.learning.predictions.refreshing import finish_predictions
from annotator.learning.runs.requesting import request_run, run_jobs
from annotator.projects.access import join
from annotator.projects.creating import create_project
from annotator.projects.models import Project, Role
from benchmarks.posts import synthetic_posts, write_posts
from benchmarks.speed.cast import BASE, PASSWORD, PEOPLE, SCHEME
from ml.models.debate import CRDD_BOTH
from ml.questions import STANCE, TOPIC
from ml.scheme_file import check_scheme

COPIED: list[type[Model]] = [
    *(Post, PostTopics, QueueRow, Assignment, Annotation, Answer),
    *(PredictedPost, PredictedAnswer, HeldOutAnswer),
]


def build(slug: str, size: int) -> None:
    project = create_project(slug, check_scheme(SCHEME))
    # The benchmark starts the one run that it wants.
    project.retrain_every, project.encoding_paused = 0, True
    project.save()
    with tempfile.TemporaryDirectory() as folder:
        import_file(project, Import.Kind.POSTS, write_posts(Path(folder, "posts.csv"), BASE))
    finish_jobs(preparing_jobs(project))
    _label(project, BASE // 5)
    request_run(project, forced=CRDD_BOTH)
    finish_jobs(run_jobs(project))
    finish_predictions(project)
    posts = list(project.posts.select_related("topics"))
    tasks = [
        {"text": post.text, "topics": [q.question.name for q in own if q.question.kind == TOPIC]}
        for post, own in zip(posts, post_questions(project, posts), strict=True)
    ]
    _multiply(project, size // BASE)
    seen = {"revision": project.revision, "parsed_posts": parsed_count(project)}
    Schedule.note(project, needs_packing=True, **seen)
    finish_packing(project)
    json.dump(tasks, sys.stdout)


def _label(project: Project, annotations: int) -> None:
    """People take turns, and give the post's own stance or a random answer, four times to one."""
    people = []
    for name in PEOPLE:
        user = User.objects.filter(username=name).first()
        user = user or User.objects.create_user(name, password=PASSWORD)
        people.append(join(project, user, Role.ANNOTATOR))
    stances = {key: stance for key, _, stance in synthetic_posts(BASE)}
    chance = random.Random(0)
    for turn in range(annotations):
        person = people[turn % len(people)]
        [state] = next_posts(person)
        side = project.values(STANCE).index(stances[state.row.post.key])
        answers = {}
        for each in state.open_to(person.pk):
            values = project.values(each.question.kind)
            answers[each.key] = values[side] if chance.random() < 0.8 else chance.choice(values)
        body = AnnotatorAnswers.model_construct(
            post=state.row.post_id, answers=answers, seconds=chance.uniform(5, 60)
        )
        with locked_queue(project) as queue:
            accept_answers(queue, person, body)


@transaction.atomic
def _multiply(project: Project, times: int) -> None:
    ids: dict[type[Model], int] = {
        model: model._default_manager.aggregate(last=Max("pk"))["last"] or 0 for model in COPIED
    }
    first_post = project.posts.earliest("pk").pk
    own_rows = {
        Post: f"id BETWEEN {first_post} AND {ids[Post]}",
        Answer: f"id <= {ids[Answer]} AND annotation_id >= {project.annotations.earliest('pk').pk}",
    }
    with connection.cursor() as cursor:
        for copy in range(1, times):
            for model in COPIED:
                columns = _copied_columns(model, copy, ids)
                table, names = model._meta.db_table, ", ".join(f'"{name}"' for name in columns)
                own = own_rows.get(model, f"post_id BETWEEN {first_post} AND {ids[Post]}")
                cursor.execute(
                    f"INSERT INTO {table} ({names}) "
                    f"SELECT {', '.join(columns.values())} FROM {table} WHERE {own}"
                )
        for statement in connection.ops.sequence_reset_sql(no_style(), COPIED):
            cursor.execute(statement)
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE")  # as its own daemon would within a minute
    project.frequencies.update(posts=F("posts") * times)
    project.imports.update(post_count=BASE * times)
    count_fresh(project)


def _copied_columns(
    model: type[Model], copy: int, ids: Mapping[type[Model], int]
) -> dict[str, str]:
    """Each column's value in a copy, as SQL."""
    special = {
        "key": f"\"key\" || '-{copy}'",
        # A copy counts as a text of its own, and has its own place in the queue.
        "group": f"'{copy:04x}' || substr(\"group\", 5)",
        "priority": f"priority + ((post_id * {2 * copy + 1}) % 101) / 1000.0",
    }
    columns = {}
    for field in model._meta.concrete_fields:
        name = str(field.column)
        owner = field.related_model or (model if field.primary_key else None)
        shifted = f'"{name}" + {copy * ids[owner]}' if owner and owner in ids else f'"{name}"'
        columns[name] = special.get(name, shifted)
    return columns
