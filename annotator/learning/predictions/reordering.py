"""Reordering the next posts as soon as a refit has its models. Only workers and commands import
this. Nearly all of a run's time goes into scoring, which the queue need not wait for.
"""

from annotator.labelling.selection import queue_head, rank_by_model
from annotator.learning.models import Run
from annotator.learning.runs.examples import load_head
from annotator.projects.models import Selection
from ml.data import behind_shut_gates
from ml.runs.active_learning import priorities
from ml.runs.model_selection import Chooser
from ml.runs.pipeline import refit
from ml.runs.trials import Experiment

NEXT_POSTS = 100  # more than a team labels before the run is live and ranks the others


def reorder_next_posts(live: Run, study: Experiment, chooser: Chooser) -> None:
    """Refit the live run's models on the labels of `study`, and rank the next posts by them."""
    project, gates = live.project, study.context.codebook.gates
    if project.selection != Selection.UNCERTAIN:
        return
    if not (system := refit(study, chooser, live.report)):
        return
    posts = load_head(project, queue_head(project, NEXT_POSTS))
    if not posts or system.needs_encoding(posts):
        return
    asked = []
    for prediction in system.predict(posts):
        shut = behind_shut_gates(gates, prediction)
        asked.append({key: it.probabilities for key, it in prediction.items() if key not in shut})
    # Ahead of the live run's ranks, and never ahead of those that the coming run will give.
    ranks = priorities(asked) - (live.pk + 1)
    rank_by_model(project, {post.id: rank for post, rank in zip(posts, ranks, strict=True)})
