"""The posts on which people differ, worst first."""

from dataclasses import dataclass
from itertools import groupby

from django.db.models import TextChoices

from annotator.agreement.tally import load_tally
from annotator.labelling.models import Lane
from annotator.projects.models import Project


class State(TextChoices):
    OPEN = "open", "Open"
    WAITING = "waiting", "With one more annotator"
    SETTLED = "settled", "Settled"


@dataclass(frozen=True, slots=True)
class Dispute:
    """A post's undecided questions, or all its disputed ones once they are settled."""

    post_id: int
    state: State
    deadlocks: int  # questions with no majority, or with one person's conflicting answers
    dissent: float

    @property
    def rank(self) -> tuple[int, float, int]:
        return -self.deadlocks, -round(self.dissent, 6), self.post_id


def find_disputes(project: Project, question_id: int | None = None) -> list[Dispute]:
    """Every disputed post. An excluded annotator's answers start no dispute."""
    disagreements = load_tally(project).disagreements
    if question_id is not None:
        disagreements = [each for each in disagreements if each.question_id == question_id]
    sent = project.queue_rows.filter(lane=Lane.STARTED, missing__gt=0, wanted__gt=0)
    wanted = dict(sent.values_list("post", "wanted"))
    disputes = []
    for post_id, group in groupby(disagreements, lambda each: each.post_id):
        own = list(group)
        undecided = [each for each in own if not each.is_settled]
        is_waiting = any(each.people < wanted.get(post_id, 0) for each in undecided)
        state = State.WAITING if is_waiting else State.OPEN
        disputes.append(
            Dispute(
                post_id,
                state if undecided else State.SETTLED,
                sum(not each.has_majority for each in undecided or own),
                sum(each.dissent for each in undecided or own),
            )
        )
    return sorted(disputes, key=lambda dispute: dispute.rank)


def open_disputes(project: Project) -> list[Dispute]:
    return [dispute for dispute in find_disputes(project) if dispute.state == State.OPEN]
