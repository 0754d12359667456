"""How a round came out, and what a pilot's team should do next."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
from django.db.models import Max, Min

from annotator.labelling.history import load_answers
from annotator.labelling.models import Annotation, Lane, Origin, Round
from annotator.labelling.rounds import Work, all_rounds, work_in
from annotator.projects.models import Project
from ml.agreement.reliability import (
    RELIABLE,
    RELIABLE_FROM,
    TENTATIVE_FROM,
    UNRELIABLE,
    Reliability,
    measure_reliability,
    weakest,
)
from ml.answers import Answers
from ml.records import ADJUDICATOR


class Advice(StrEnum):
    WAIT = "wait"
    REVISE = "revise"
    PILOT_AGAIN = "pilot again"
    START = "start"


@dataclass(frozen=True)
class Disagreement:
    post_id: int
    question_id: int
    givers: dict[str, list[str]]  # by value, in their order: who gave it


@dataclass(frozen=True)
class RoundResult:
    project: Project
    round: Round
    answers: Answers  # the round's own

    @property
    def is_current(self) -> bool:
        return self.round.number == self.project.round

    @cached_property
    def groups(self) -> list[Reliability]:
        return measure_reliability(self.answers)

    @cached_property
    def work(self) -> list[Work]:
        return work_in(self.project, self.round.number)

    @cached_property
    def posts(self) -> int:
        """Those that were labelled."""
        given = self.answers.given
        return len(np.unique(given["post"][given["rater"] > 0]))

    @cached_property
    def versions(self) -> list[int]:
        """Of the codebook: the first and the last that it was labelled under, if they differ."""
        own = Annotation.objects.visible(self.project).filter(round=self.round.number)
        ends = own.filter(role=Origin.ANNOTATOR).aggregate(Min("version"), Max("version"))
        return sorted({it for it in ends.values() if it})

    @cached_property
    def finishers(self) -> list[Work]:
        """Of the running pilot. An undone import may have taken some of its posts."""
        size = self.project.queue_rows.filter(lane=Lane.PILOT).count()
        return [it for it in self.work if it.posts + it.skipped >= size]

    @cached_property
    def is_under_way(self) -> bool:
        """A running pilot that two people have yet to finish, or the one person of a team."""
        is_running = self.round.is_pilot and self.is_current
        needed = 1 if self.project.team_size == 1 and len(self.work) < 2 else 2
        return is_running and len(self.finishers) < needed

    @cached_property
    def advice(self) -> tuple[Advice, str]:
        """After a pilot, with the reason."""
        if self.is_under_way:
            return Advice.WAIT, "Its result shows once two people have finished it."
        if (worst := weakest(self.groups)) is None:
            if len(self.work) < 2:
                return Advice.START, "One person labelled the pilot, so it has no agreement."
            return Advice.PILOT_AGAIN, "The pilot's α is undefined, so it needs more posts."
        found = f"α = {worst.alpha.value:.2f} on the {worst.noun} question" + "s" * bool(
            worst.questions
        )
        if worst.verdict == RELIABLE:
            least = ", and no question is lower" * (len(self.groups) > 1)
            return (
                Advice.START,
                f"The pilot reached {found}{least}. {RELIABLE_FROM:.2f} counts as reliable.",
            )
        if self.project.version > max(self.versions):
            return Advice.PILOT_AGAIN, f"The pilot had {found}, and the codebook has changed since."
        if worst.verdict == UNRELIABLE:
            return (
                Advice.REVISE,
                f"The pilot had {found}. Under {TENTATIVE_FROM}, no conclusion can be drawn.",
            )
        return (
            Advice.PILOT_AGAIN,
            f"The pilot had {found}. Under {RELIABLE_FROM:.2f}, conclusions are only tentative.",
        )

    def disagreements(self) -> list[Disagreement]:
        """Among the independent answers, the most evenly split first."""
        table, names = self.answers.independent, self.answers.annotators
        counts, found = table.units["counts"], []
        unity = counts.max(axis=1) / np.maximum(counts.sum(axis=1), 1)
        rows = np.flatnonzero((unity < 1) & counts.any(axis=1))
        for row in rows[np.argsort(unity[rows], kind="stable")]:
            post, question = table.units[["post", "question"]][row].tolist()
            own = table.standing[table.standing["unit"] == row]
            givers = {
                value: sorted(names[pk] for pk in own["annotator"][own["value"] == place].tolist())
                for place, value in enumerate(
                    self.answers.codebook.values(self.answers.keys[question])
                )
            }
            found.append(Disagreement(post, question, givers))
        return found


def round_result(project: Project, found: Round) -> RoundResult:
    return RoundResult(project, found, load_answers(project).of_round(found.number))


def round_results(project: Project) -> list[RoundResult]:
    answers = load_answers(project)
    return [RoundResult(project, it, answers.of_round(it.number)) for it in all_rounds(project)]


def running_pilot(project: Project) -> RoundResult | None:
    found = project.rounds.filter(number=project.round).first() if project.is_piloting else None
    return round_result(project, found) if found else None


def settled_answers(project: Project, post_ids: Collection[int]) -> dict[tuple[int, int], str]:
    """By post and question id, the last decision that is not set aside, in a pilot or not."""
    answers = load_answers(project, post_ids)
    given = answers.given[(answers.given["rater"] == ADJUDICATOR) & ~answers.given["is_outdated"]]
    return {
        (post, pk): answers.codebook.values(answers.keys[pk])[value]
        for _, post, pk, value in sorted(given[["id", "post", "root", "value"]].tolist())
    }
