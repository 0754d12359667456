"""Posts that an admin has given a higher chance. Each such choice marks them as a stratum."""

import re
from collections.abc import Collection

import numpy as np
from django.db.models import F

from annotator.core.batches import batches
from annotator.labelling.queue import locked_queue
from annotator.projects.models import Action, Project

ACTION = "oversample"
MOST_FAVOURS = 30  # the bits of `QueueRow.stratum`


def current_favour(project: Project) -> Action | None:
    last = project.actions.filter(kind=ACTION).order_by("id").last()
    return last if last and last.details["is_on"] else None


def count_favours(project: Project) -> int:
    return project.actions.filter(kind=ACTION, details__is_on=True).count()


def mark_favoured(project: Project, post_ids: Collection[int]) -> None:
    """For the choice that was logged last."""
    bit = 1 << count_favours(project) - 1
    for batch in batches(post_ids):
        with locked_queue(project):
            project.queue_rows.filter(post__in=batch).update(stratum=F("stratum").bitor(bit))


def favour_factors(project: Project, marks: np.ndarray) -> np.ndarray | None:
    """From each post's `QueueRow.stratum`: how many times the others' chance it is to get."""
    if not (favour := current_favour(project)):
        return None
    # The log of a 1.x release has the factor only in its words.
    factor = favour.details.get("factor") or re.findall(r"([\d.]+) times", favour.summary)[-1]
    return np.where(marks >> count_favours(project) - 1 & 1, float(factor), 1)
