"""Loading a project's table of predictions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from django.db.models import Count

from annotator.labelling.models import Answer
from annotator.learning.models import PackedAnswers
from annotator.learning.outside.votes import aligned, read_votes, ready_models
from annotator.learning.vectors import FLOAT
from annotator.projects.models import Project, Question
from annotator.projects.questions import asked_questions
from ml.posts import Posts
from ml.predictions import OutsideVotes, Predictions
from ml.questions import TOPIC, name_of


def load_predictions(project: Project, posts: Posts, keys: Sequence[str]) -> dict[str, Predictions]:
    named = project.questions.filter(name__in=map(name_of, keys)).select_related("packed")
    questions, models = [it for it in named if it.key in keys], ready_models(project)
    values = {it.pk: project.describe(it).values for it in questions}

    def read_outside() -> dict[int, list[OutsideVotes]]:
        given = read_votes(models, values).items()
        return {pk: [aligned(it, posts.ids) for it in own] for pk, own in given}

    key = "outside", models, *values.items(), project.revision
    outside = posts.memo(key, read_outside) if models else {}
    return {
        it.key: replace(own.only(posts.has(own.posts)), outside=outside.get(it.pk, ()))
        for it in questions
        for own in [own_predictions(project, it)]
    }


def own_predictions(project: Project, question: Question) -> Predictions:
    """Empty, unless they were packed for the values that the question has now."""
    values, pack = list(project.describe(question).values), getattr(question, "packed", None)
    if pack and pack.values == values:
        return pack.predictions
    return Predictions.of(np.empty(0, np.int64), np.empty((0, len(values)), FLOAT))


def ranked_topics(project: Project) -> list[Question]:
    """The topics that have a prediction or an answer, the commonest first."""
    topics = project.questions.filter(kind=TOPIC)
    posts = dict(PackedAnswers.objects.filter(question__in=topics).values_list("question", "posts"))
    given = Answer.objects.filter(question__in=topics).values_list("question")
    merged = dict(topics.exclude(merged_into=None).values_list("id", "merged_into"))
    answers: Counter[int] = Counter()
    for pk, count in given.annotate(Count("question")):
        answers[merged.get(pk, pk)] += count
    asked = asked_questions(project).filter(kind=TOPIC)
    found = [topic for topic in asked if topic.pk in posts or answers[topic.pk]]
    return sorted(found, key=lambda it: (-posts.get(it.pk, 0), -answers[it.pk], it.name))
