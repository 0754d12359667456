"""A participant's work: practice posts, then a quota of posts with checks among them."""

import random
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from statistics import fmean

from django.utils import timezone

from annotator.core.errors import Conflict
from annotator.core.jobs.sending import enqueue
from annotator.core.rows import save, select
from annotator.crowd import marks
from annotator.crowd.checks import blank_state, right_answers
from annotator.crowd.models import CheckPost, Handout, Participant, ParticipantStage, Use
from annotator.crowd.screening import set_held
from annotator.crowd.tasks import screen_crowd
from annotator.labelling import assignment
from annotator.labelling.bodies import AnnotatorAnswers
from annotator.labelling.cards import Card, make_card
from annotator.labelling.models import Assignment, Queue
from annotator.labelling.progress import preparing_job
from annotator.labelling.queue import locked_queue
from annotator.labelling.selection import may_prefetch
from annotator.labelling.state import PostState, is_held
from annotator.labelling.submitting import accept_answers
from annotator.projects.log import log_action
from ml.scheme_file import VALUE_LENGTH

SCREEN_EVERY = 10  # posts of anyone's, since those who drop out never end


@dataclass(frozen=True)
class QuotaProgress:
    is_practice: bool
    done: int
    total: int


@contextmanager
def open_worklist(participant: Participant) -> Iterator["Worklist"]:
    """Under the queue's lock, which keeps two tabs within one quota."""
    with locked_queue(participant.project) as queue:
        [now] = select(Participant, "WHERE id = ?", participant.pk)
        for name in ("stage", "forgiven_checks", "is_held", "is_reviewed"):
            if (value := getattr(now, name)) != getattr(participant, name):
                setattr(participant, name, value)
                participant.annotator.refresh_from_db(fields=["is_excluded"])
        yield Worklist(queue, participant)


class Worklist:
    def __init__(self, queue: Queue, participant: Participant) -> None:
        self.queue, self.participant, self.study = queue, participant, participant.study
        self.annotator, self.project = participant.annotator, participant.project
        rows = select(Handout, "WHERE annotator_id = ? ORDER BY id", participant.annotator_id)
        self.handouts = {handout.pk: handout for handout in rows}

    def begin(self) -> None:
        if self.participant.stage == ParticipantStage.GUIDELINES:
            self._move_to(ParticipantStage.PRACTICE)

    def progress(self) -> QuotaProgress:
        if self.participant.stage in (ParticipantStage.PRACTICE, ParticipantStage.FAILED):
            total = self.project.check_posts.filter(use=Use.PRACTICE, is_outdated=False).count()
            return QuotaProgress(True, len(self._scores(Use.PRACTICE)), total)
        return QuotaProgress(
            False, sum(bool(it.done_at) for it in self._in_quota()), self.study.quota
        )

    def hand_out(self, count: int, ahead: int, known: Collection[int]) -> list[Card]:
        """As `labelling` does, but by handout ids. With nothing left to do, the stage ends."""
        if not self.participant.may_work:
            return []
        if self.participant.stage == ParticipantStage.LABELLING and may_prefetch(self.queue):
            count += ahead
        assignment.hand_out(self.queue, self.annotator, 0, 0, ())  # renews the holds
        again = (self.card(handout) for handout in self._open() if handout.pk not in known)
        cards = [card for card in again if card][:count]
        while len(cards) < count and (card := self._next_card()):
            cards.append(card)
        return cards

    def answer(self, body: AnnotatorAnswers) -> None:
        """Only the first answers to a handout count, so nobody can replace them."""
        handout = self.handouts.get(body.post)
        if handout is None or handout.done_at:
            return
        if handout.use:
            self._score(handout, body)
        elif handout.post_id:
            own = {"post": handout.post_id, "added_topics": [], "based_on": None}
            try:
                accept_answers(self.queue, self.annotator, body.model_copy(update=own))
            except Conflict:  # as when its questions were deleted; the work is still paid
                handout.answers = _clipped(body)
        handout.done_at = timezone.now()
        save(handout, "answers", "score", "done_at")
        scores, done = self._judged_scores(), self.progress().done
        if handout.use == Use.CHECK and marks.is_below(scores, self.study.check_mark):
            self._pause(scores)
        elif self.participant.stage == ParticipantStage.LABELLING:
            if done >= self.study.quota:
                self._end(ParticipantStage.COMPLETED)
            elif done % SCREEN_EVERY == 0:
                enqueue(screen_crowd, self.project, key=screen_crowd.name)

    def card(self, handout: Handout) -> Card | None:
        """If its post has gone to others or was deleted, an open handout ends and has no card."""
        state = self.state(handout)
        if state and (handout.use or is_held(state.assignment(self.annotator.pk))):
            card = self._card(handout, state)
            if card.questions:
                return card
        self.handouts.pop(handout.pk).delete()
        return None

    def state(self, handout: Handout) -> PostState | None:
        if handout.use:
            return blank_state(self.project, handout.check_post) if handout.check_post else None
        return assignment.find_state(self.project, handout.post_id) if handout.post_id else None

    def follow_questions(self, shown: Collection[int]) -> list[Card]:
        """These handouts' cards, after the scheme has changed."""
        handouts = [handout for handout in self._open() if handout.pk in shown]
        posts = [handout.post_id for handout in handouts if handout.post_id and not handout.use]
        assignment.follow_questions(self.annotator, posts)
        return [card for handout in handouts if (card := self.card(handout))]

    def _next_card(self) -> Card | None:
        if self.participant.stage == ParticipantStage.PRACTICE and not self._open():
            if card := self._next_known(Use.PRACTICE):
                return card
            has_passed = marks.reaches(self._scores(Use.PRACTICE), self.study.pass_mark)
            self._move_to(ParticipantStage.LABELLING if has_passed else ParticipantStage.FAILED)
        if self.participant.stage != ParticipantStage.LABELLING:
            return None
        card, handouts = None, self._in_quota()
        if len(handouts) < self.study.quota:
            checks = sum(handout.use == Use.CHECK for handout in handouts)
            is_failing = not marks.reaches(self._judged_scores(), self.study.check_mark)
            is_due = marks.is_check_due(
                self.study.check_share, len(handouts), checks, is_failing=is_failing
            )
            card = (self._next_known(Use.CHECK) if is_due else None) or self._next_post()
        # That the posts ran out is not their fault.
        if not (card or self._open() or preparing_job(self.project)):
            self._end(ParticipantStage.COMPLETED)
        return card

    def _next_post(self) -> Card | None:
        while True:
            in_hand = [handout.post_id for handout in self._open() if handout.post_id]
            states = assignment.hand_out(self.queue, self.annotator, 1, 0, in_hand)
            if not states:
                return None
            # Or else a hold that had ended was only taken up again.
            if states[0].row.post_id not in in_hand:
                return self._card(self._add(post_id=states[0].row.post_id), states[0])

    def _next_known(self, use: Use) -> Card | None:
        """Practice posts come in their order and checks by lot, each at most once."""
        checks = {handout.check_post_id for handout in self.handouts.values()}
        posts = {handout.post_id for handout in self.handouts.values() if handout.post_id}
        usable = self.project.check_posts.filter(use=use, is_outdated=False)
        rows = usable.order_by("id").values_list("id", "post")
        unseen = [pk for pk, post_id in rows if pk not in checks and post_id not in posts]
        if use == Use.CHECK:
            random.shuffle(unseen)
        for check in (CheckPost.objects.get(pk=pk) for pk in unseen):
            if right_answers(self.project, check):
                if check.post_id:  # so that the queue never offers it to them
                    self.project.assignments.update_or_create(
                        post_id=check.post_id,
                        annotator=self.annotator,
                        defaults={"status": Assignment.Status.SKIPPED},
                    )
                return self.card(self._add(use=use, check_post=check, post_id=check.post_id))
        return None

    def _add(self, **fields: object) -> Handout:
        handout = Handout(project=self.project, annotator=self.annotator, **fields)
        save(handout)
        self.handouts[handout.pk] = handout
        return handout

    def _card(self, handout: Handout, state: PostState) -> Card:
        return replace(make_card(state, self.annotator.pk), post=handout.pk)

    def _score(self, handout: Handout, body: AnnotatorAnswers) -> None:
        handout.answers = _clipped(body)
        check = handout.check_post
        if check and not check.is_outdated and (right := right_answers(self.project, check)):
            handout.score = marks.score(body.answers, right)

    def _pause(self, scores: list[float]) -> None:
        self._end(ParticipantStage.PAUSED)
        if not self.participant.is_dismissed:
            self.participant.is_reviewed = False
            save(self.participant, "is_reviewed")
            set_held(self.participant, True)
        summary = (
            f"Paused {self.annotator.name}, who scored {fmean(scores):.0%} "
            f"on {len(scores)} check posts"
        )
        log_action(self.project, None, "pause_participant", summary)

    def _end(self, stage: ParticipantStage) -> None:
        self._move_to(stage)
        for handout in self._open():
            self.handouts.pop(handout.pk).delete()
        assignment.release_holds(self.annotator)
        enqueue(screen_crowd, self.project, key=screen_crowd.name)

    def _move_to(self, stage: ParticipantStage) -> None:
        self.participant.stage, self.participant.given_code = stage, ""
        save(self.participant, "stage", "given_code")

    def _open(self) -> list[Handout]:
        return [handout for handout in self.handouts.values() if not handout.done_at]

    def _in_quota(self) -> list[Handout]:
        return [handout for handout in self.handouts.values() if handout.use != Use.PRACTICE]

    def _judged_scores(self) -> list[float]:
        return self._scores(Use.CHECK)[self.participant.forgiven_checks :]

    def _scores(self, use: Use) -> list[float]:
        return [it.score for it in self.handouts.values() if it.use == use and it.score is not None]


def _clipped(body: AnnotatorAnswers) -> dict[str, str]:
    """Answers that nothing has checked, cut to a size that any real ones have."""
    return {key[:300]: value[:VALUE_LENGTH] for key, value in list(body.answers.items())[:500]}
