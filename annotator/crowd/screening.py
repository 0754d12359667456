"""Holding someone's work for a review: it counts in no figure, and their posts are asked again.

That happens to whoever is paused, and to whoever passes the checks but seems to click.
"""

from collections.abc import Iterator

from annotator.agreement.exclusion import mark_excluded
from annotator.crowd.checks import right_answers
from annotator.crowd.models import Participant, ParticipantStage, Use
from annotator.labelling.history import load_answers
from annotator.labelling.queue import locked_queue
from annotator.projects.log import log_action
from annotator.projects.models import Project
from annotator.projects.questions import load_questions
from ml.agreement.clickers import CheckAnswer, find_clickers
from ml.codebook import Codebook


def screen(project: Project) -> None:
    """Judge everyone anew, but for those whom an admin has decided about."""
    answers, people = load_answers(project), project.participants
    crowd = dict(people.values_list("annotator", "is_held"))
    left_out = {pk for pk in answers.excluded if not crowd.get(pk)}
    doubted = find_clickers(
        answers, list(_check_answers(project, answers.codebook)), crowd, left_out
    )

    def is_due(person: Participant) -> bool:
        is_wanted = person.stage == ParticipantStage.PAUSED or person.annotator_id in doubted
        is_decided = person.is_reviewed or person.is_held != person.annotator.is_excluded
        return is_wanted != person.is_held and not is_decided

    rows = people.filter(annotator__in=crowd).select_related("annotator")
    for pk in [it.pk for it in rows if is_due(it)]:
        with locked_queue(project):
            if is_due(person := rows.get(pk=pk)):
                set_held(person, not person.is_held)
                words = "Set aside" if person.is_held else "Further answers restored"
                summary = f"{words} the work of {person.annotator.name}"
                log_action(project, None, "screen_participant", summary)


def set_held(participant: Participant, is_held: bool) -> None:
    participant.is_held = participant.annotator.is_excluded = is_held
    participant.save(update_fields=["is_held"])
    mark_excluded(participant.annotator, is_held)


def _check_answers(project: Project, codebook: Codebook) -> Iterator[CheckAnswer]:
    questions = load_questions(project)
    checks = project.check_posts.filter(use=Use.CHECK)
    right = {it.pk: right_answers(project, it, questions) for it in checks}
    done = project.handouts.filter(check_post__in=right, use=Use.CHECK).exclude(score=None)
    for annotator, check, given in done.values_list("annotator", "check_post", "answers"):
        for key, value in right[check].items():
            if given.get(key) in (values := codebook.values(key)):
                yield CheckAnswer(annotator, key, values.index(given[key]), values.index(value))
