"""The posts on which people differ, worst first."""

from typing import NamedTuple

import numpy as np
from django.db.models import TextChoices

from annotator.labelling.history import load_answers
from annotator.labelling.models import Lane
from annotator.projects.models import Project
from ml.agreement.answers import reviewed_units
from ml.records import NO_VALUE


class DisputeState(TextChoices):
    OPEN = "open", "Open"
    WAITING = "waiting", "With one more annotator"
    SETTLED = "settled", "Settled"


class Dispute(NamedTuple):
    post_id: int
    state: DisputeState
    deadlocks: int  # questions with no majority, or with one person's conflicting answers


def find_disputes(project: Project, question_id: int | None = None) -> list[Dispute]:
    """Every post with a dispute or a decision. An excluded annotator's answers start no dispute.

    A post ranks by its deadlocks, then by the summed share of people who dissent: on its
    undecided questions, or on all its disputed ones once they are settled.
    """
    units = reviewed_units(load_answers(project))
    if question_id is not None:
        units = units[units["question"] == question_id]
    posts, row = np.unique(units["post"], return_inverse=True)

    def by_post(values: np.ndarray) -> np.ndarray:
        return np.bincount(row, values, len(posts))

    unfinished = project.queue_rows.filter(lane=Lane.STARTED, missing__gt=0)
    at_a_tie = (project.annotators_per_post + 1) * project.break_ties
    wanted = {pk: max(own, at_a_tie) for pk, own in unfinished.values_list("post", "wanted")}
    people = units["counts"].sum(axis=1) + units["conflicts"]
    is_short = people < np.array([wanted.get(pk, 0) for pk in posts.tolist()])[row]
    undecided = units["adjudicated"] == NO_VALUE
    is_settled = by_post(undecided) == 0
    ranked = (undecided | is_settled[row]) & units["is_disputed"]
    deadlocks = by_post(ranked & ((units["majority"] == NO_VALUE) | (units["conflicts"] > 0)))
    dissent = by_post(ranked * (1 - units["counts"].max(axis=1) / np.maximum(people, 1)))
    order = np.lexsort((posts, -dissent.round(6), -deadlocks))
    places = np.where(is_settled, 2, by_post(undecided & is_short) > 0)
    states = np.array(list(DisputeState), object)[places]
    columns = posts[order].tolist(), states[order], deadlocks[order].astype(int).tolist()
    return list(map(Dispute, *columns))


def open_disputes(project: Project) -> list[Dispute]:
    return [dispute for dispute in find_disputes(project) if dispute.state == DisputeState.OPEN]
