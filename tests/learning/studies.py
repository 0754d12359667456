"""A small labelled project, and runs on it."""

from annotator.core.jobs.inline import finish_jobs
from annotator.learning.models import PredictedAnswer
from annotator.learning.predictions.refreshing import finish_predictions
from annotator.learning.runs.requesting import request_run, run_jobs
from annotator.learning.schedule.tick import request_due_jobs
from annotator.projects.models import Project
from tests.factories import add_labels

ANSWERS = [
    {"stance": "for", "topic:bus": "support", "topic:tax": "support"},
    {"stance": "against", "topic:bus": "oppose", "topic:tax": "oppose"},
]


def label(project, posts, name="ann", shift=0):
    """Label `debate_texts` truly, or with a `shift` of 1 the wrong way round."""
    for post in posts:
        add_labels(project, name, post, ANSWERS[(int(post.key[1:]) + shift) % 2])


def retrain(project, model="crdd-both"):
    request_run(project, forced=model)
    finish_jobs(run_jobs(project))
    return finish_predictions(project)


def look(project):
    """What a tick does when it looks at a project."""
    return request_due_jobs(Project.objects.get(pk=project.pk)).jobs


def predicted(project):
    """Each prediction's value and probability, by post and question."""
    rows = PredictedAnswer.objects.asked(project).select_related("post", "question")
    return {(row.post.key, row.question.key): (row.value, row.probability) for row in rows}
