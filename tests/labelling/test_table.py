"""The table of answers, and the units that are read from it."""

import random
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.core.batches import batches
from annotator.core.caching import forget
from annotator.corpus.models import PostTopics
from annotator.labelling.answers import add_annotation, given_answers
from annotator.labelling.consensus import read_units
from annotator.labelling.history import load_answers
from annotator.labelling.models import Origin, Reason
from annotator.labelling.questions import post_questions
from annotator.projects.models import Question
from annotator.projects.questions import ensure_topics, new_topic
from ml.records import NO_VALUE
from tests.factories import SIDES, make_project

pytestmark = [pytest.mark.django_db, pytest.mark.races]


def tangled_project(seed):
    """Revisions, adjudications, merges, hidden topics, withdrawals and an excluded annotator."""
    chance = random.Random(seed)
    project = make_project(stance=SIDES | {"none": "Neither."}, tags={"sure": "It is sure."})
    bus, coach, tax, levy = ensure_topics(project, ["bus", "coach", "tax", "levy"]).values()
    project.questions.filter(pk=coach.pk).update(merged_into=bus)
    project.questions.filter(pk=levy.pk).update(is_retired=True)
    people = [project.annotators.create(name=name, is_excluded=name == "d") for name in "abcd"]
    source, hidden = (project.imports.create(status=it) for it in ("ready", "storing"))
    posts = [
        project.posts.create(source=source, key=key, draw=0, is_test=False) for key in range(12)
    ]
    PostTopics.objects.create(post=posts[0], candidates={}, withdrawn=[tax.pk])
    questions = list(project.questions.order_by("id"))
    reasons = {post: chance.choice(Reason.values) for post in posts}
    for post in chance.choices(posts, k=70):
        add_annotation(
            chance.choice(people),
            post.pk,
            {it.pk: chance.choice(project.values(it.kind)) for it in chance.sample(questions, 3)},
            role=chance.choices(Origin.values, [8, 1, 1])[0],
            reason=reasons[post],
            suggested=chance.random() < 0.2,
            advised=chance.random() < 0.1,
            source=chance.choice([None, source, source, hidden]),
        )
    return project


@pytest.mark.parametrize("seed", range(6))
def test_it_equals_the_units(seed):
    project, with_excluded = tangled_project(seed), bool(seed % 2)
    table = load_answers(project).table(with_excluded=with_excluded)
    units = read_units(project, with_excluded=with_excluded)
    assert len(table.units) == len(units) > 30
    for number, (row, unit) in enumerate(zip(table.units, units, strict=True)):
        values = dict(enumerate(project.values(unit.question.kind))) | {NO_VALUE: None}
        assert (row["post"], row["question"]) == (unit.post_id, unit.question.pk)
        for name in ("adjudicated", "imported", "majority", "consensus"):
            assert values[row[name]] == getattr(unit, name)
        assert (row["is_disputed"], row["conflicts"]) == (unit.is_disputed, len(unit.conflicts))
        assert row["from_file"] == (unit.reason == Reason.FILE or unit.imported is not None)
        own = table.standing[table.standing["unit"] == number]
        assert {it["annotator"]: values[it["value"]] for it in own} == unit.answers


@pytest.mark.parametrize("seed", range(3))
def test_the_latest_answers_stand_and_a_majority_of_them_is_the_consensus(seed):
    project = tangled_project(seed)
    stance, excluded = project.questions.get(kind="stance"), project.annotators.get(name="d")
    latest = {}
    for it in given_answers(project):
        if it.question_id == stance.pk and it.annotator_id != excluded.pk:
            rater = it.annotator_id if it.role == Origin.ANNOTATOR else it.role
            latest.setdefault(it.post_id, {})[rater] = it.value
    units = [unit for unit in read_units(project) if unit.question == stance]
    assert [unit for unit in read_units(project, latest) if unit.question == stance] == units
    for unit in units:
        own = latest.pop(unit.post_id)
        decided, imported = own.pop("adjudicator", None), own.pop("imported", None)
        values = list(own.values())
        majority = next((it for it in values if 2 * values.count(it) > len(values)), None)
        assert (unit.answers, unit.consensus) == (own, decided or majority or imported)
    assert not latest


def test_a_second_reading_takes_in_new_answers_and_an_import_that_became_visible():
    project = tangled_project(0)
    before = load_answers(project).table().standing
    project.imports.update(status="ready")
    stance = project.questions.get(kind="stance")
    add_annotation(project.annotators.first(), project.posts.first().pk, {stance.pk: "none"})
    topped_up = load_answers(project).table()
    forget()
    afresh = load_answers(project).table()
    assert len(afresh.standing) > len(before)
    assert (topped_up.units == afresh.units).all() and (topped_up.standing == afresh.standing).all()


@pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's query plan")
def test_the_answers_of_many_posts_are_found_by_index():
    project = make_project()
    with CaptureQueriesContext(connection) as queries:
        given_answers(project, range(1000))
    plan = connection.cursor().execute(f"EXPLAIN QUERY PLAN {queries[0]['sql']}").fetchall()
    assert plan and not [step for *_, step in plan if re.match("SCAN (?!json_each)", step)]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's query plan")
def test_a_posts_questions_are_found_without_reading_every_topic():
    project = make_project()
    with CaptureQueriesContext(connection) as queries:
        post_questions(project, [], [])
    plan = connection.cursor().execute(f"EXPLAIN QUERY PLAN {queries[0]['sql']}").fetchall()
    steps = [step for *_, step in plan if "projects_question" in step]
    assert steps and not [it for it in steps if re.search(r"^SCAN|project_id_\w+ \(", it)]


def test_it_reads_some_questions_with_their_synonyms():
    project = tangled_project(0)
    bus, whole = project.questions.get(name="bus"), load_answers(project).table().units
    assert (load_answers(project).table([bus.pk]).units == whole[whole["question"] == bus.pk]).all()
    assert len(load_answers(project).table([]).units) == 0


@pytest.mark.slow
def test_more_answered_topics_than_a_statement_has_variables_are_read():
    project = make_project()
    post = project.posts.create(source=project.imports.create(), key="p", draw=0, is_test=False)
    topics = Question.objects.bulk_create(new_topic(project, str(it)) for it in range(16_400))
    annotator = project.annotators.create(name="a")
    for batch in batches(topics):
        add_annotation(annotator, post.pk, {topic.pk: "support" for topic in batch})
    assert len(read_units(project)) == len(topics)
