"""The drawn posts that have no answer, which widen every interval until someone labels them."""

import numpy as np

from annotator.core.batches import batches
from annotator.core.pages.wording import counted
from annotator.labelling.assignment import offer_again
from annotator.projects.log import log_action
from annotator.projects.models import Annotator
from annotator.results.study import load_study
from ml.study import Study

MOST_TOPICS = 30


def unanswered_posts(study: Study) -> np.ndarray:
    """The id of one post for each such text, over all reported questions."""
    keys = study.codebook.keys or study.topics[:MOST_TOPICS]
    rows = [it.rows[it.is_skipped] for it in map(study.evidence, keys)]
    found = np.unique(np.concatenate([np.empty(0, int), *rows]))
    # Of a text's copies, the one that was handed out is the one that people can go back to.
    found = found[np.argsort(~study.sample.handed_out[found], kind="stable")]
    return study.posts.ids[found[np.unique(study.posts.texts[found], return_index=True)[1]]]


def ask_again(admin: Annotator) -> str:
    ids = unanswered_posts(load_study(admin.project)).tolist()
    for batch in batches(ids):
        offer_again(admin.project, batch)
    summary = f"Put {counted(len(ids), 'unanswered post')} at the head of the queue"
    log_action(admin.project, admin, "ask_again", summary)
    return summary
