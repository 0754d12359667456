"""Loading a project's table of predictions."""

from collections import Counter

from django.db.models import Count

from annotator.labelling.models import Answer
from annotator.learning.models import PackedAnswers
from annotator.learning.outside.votes import read_answers, ready_models, votes_on
from annotator.learning.predictions.packing import load_packs
from annotator.projects.models import Project, Question
from annotator.projects.questions import asked_questions
from ml.posts import Posts
from ml.predictions import Predictions
from ml.questions import TOPIC, kind_of, name_of


def load_predictions(project: Project, posts: Posts, key: str) -> Predictions:
    question = project.questions.get(kind=kind_of(key), name=name_of(key))
    pack, models = load_packs(project, [question])[question.pk], ready_models(project)
    is_known = posts.has(pack.answers["post"])
    answers = pack.answers.compress(is_known)
    outside = (
        posts.memo(
            ("outside", models, question.pk, *pack.values, project.revision),
            lambda: votes_on(read_answers(models, [question.pk], pack.values), models, posts.ids),
        )
        if models
        else ()
    )
    return Predictions(
        posts=answers["post"],
        best=answers["probabilities"],
        uniform=pack.one_model_probabilities.compress(is_known, axis=0),
        is_fast=answers["is_fast"],
        values=answers["value"],
        confidence=answers["probability"],
        is_whole=pack.is_whole,
        outside=outside,
    )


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
