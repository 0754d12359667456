"""The one place where a project's rows become a `Study`."""

from functools import partial
from statistics import median

from annotator.corpus.loading import load_corpus
from annotator.labelling.history import load_answers
from annotator.labelling.models import Origin
from annotator.labelling.sampling import load_sample
from annotator.labelling.suggestions import WITHHELD_ONE_IN
from annotator.learning.predictions.loading import load_predictions, ranked_topics
from annotator.projects.models import Project, Selection
from ml.analyses.plans import Pace
from ml.study import Study

TIMED = 500  # the latest annotations


def load_study(project: Project) -> Study:
    posts = load_corpus(project)
    return Study(
        posts,
        load_answers(project),
        read_predictions=partial(load_predictions, project, posts),
        read_sample=partial(load_sample, project, posts),
        read_topics=lambda: [topic.key for topic in ranked_topics(project)],
        read_pace=partial(load_pace, project),
    )


def load_pace(project: Project) -> Pace:
    timed = project.annotations.filter(role=Origin.ANNOTATOR, seconds__gt=0).order_by("-id")
    seconds = [it or 0 for it in timed.values_list("seconds", flat=True)[:TIMED]]
    training = 1 / WITHHELD_ONE_IN if project.show_suggestions else 1
    training *= project.selection == Selection.RANDOM
    return Pace(
        sample_yield=project.test_share + (1 - project.test_share) * training,
        seconds=median(seconds) * project.mean_overlap if seconds else None,
    )
