from django.urls import reverse

from annotator.core.jobs.inline import finish_jobs
from annotator.labelling.consensus import read_units
from annotator.labelling.questions import post_questions
from annotator.labelling.tasks import preparing_jobs


def address(name, *arguments):
    return reverse(f"setup:{name}", args=["town", *arguments])


def settle(project):
    """Do what the worker does after a change."""
    finish_jobs(preparing_jobs(project))
    project.refresh_from_db()


def asked(project, post):
    loaded = project.posts.select_related("topics").get(pk=post.pk)
    return [each.key for each in post_questions(project, [loaded])[0]]


def consensus(project):
    return {(unit.post_id, unit.question.key): unit.consensus for unit in read_units(project)}
