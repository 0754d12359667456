"""Saving an annotator's or an adjudicator's answers."""

from collections.abc import Collection, Mapping
from typing import Any

from django.utils import timezone

from annotator.core.errors import Conflict
from annotator.core.rows import save
from annotator.labelling import circumstances
from annotator.labelling.answers import GivenAnswer, add_annotation
from annotator.labelling.assignment import find_state, freeze_topics
from annotator.labelling.bodies import AnnotatorAnswers
from annotator.labelling.models import Annotation, Assignment, Origin, Purpose, Queue, Reason
from annotator.labelling.questions import PostQuestion
from annotator.labelling.queue import locked_queue, save_state, start_post
from annotator.labelling.rationales import check_spans, store_spans
from annotator.labelling.recoding import catch_up
from annotator.labelling.renamed import under_present_names
from annotator.labelling.state import PostState
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project
from annotator.projects.questions import ensure_topics
from ml.gates import refuse_if_shut, shut_by
from ml.questions import CHOICE, TOPIC, kind_of, question_key, topic_phrase
from ml.refusal import Refusal
from ml.scheme_file import NAME_LENGTH


def accept_answers(queue: Queue, annotator: Annotator, body: AnnotatorAnswers) -> Annotation | None:
    """Save answers as a new revision, of a post that the queue chose for their sender.

    The same answers again save nothing.
    """
    state = find_state(annotator.project, body.post)
    if not (state.assignment(annotator.pk).asked or state.own_values(annotator.pk)):
        raise Conflict(f"Post {body.post} was not handed to you. Ask for the next post first.")
    return save_answers(queue, state, annotator, body)


def save_answers(
    queue: Queue, state: PostState, annotator: Annotator, body: AnnotatorAnswers
) -> Annotation | None:
    freeze_topics(state)
    assignment = state.assignment(annotator.pk)
    # The pilot ended while the post was on their screen, or their answers on the way.
    is_after_pilot = assignment.is_pilot and state.pilot is None
    if is_after_pilot:
        state = state.in_pilot(assignment.round)
    answers = under_present_names(state, assignment, body.answers)
    added = _add_topics(state, annotator, body.added_topics, answers)
    allowed = _allowed(state, assignment, answers) | added
    values = _values_by_id(state, answers, allowed)
    answered = {key: allowed.get(key, assignment.asked.get(key, [])) for key in body.answers}
    spans = check_spans(state.row.post, body.reasons or [], answered)
    _check_complete(state, assignment, values)
    annotation = None
    if not values.items() <= state.own_values(annotator.pk).items():
        if body.based_on not in (None, state.last_annotation(annotator.pk)):
            raise Conflict("You have given this post other answers since, perhaps in another tab.")
        annotation = _add_revision(state, annotator, values, body.seconds)
        queue.version += 1
    if body.reasons is not None:
        store_spans(state, annotator.pk, values, spans, is_new=bool(annotation))
    if not is_after_pilot:
        _finish(state, assignment)
    if annotation and annotation.version < state.project.version:
        catch_up(state.project, annotation)
    return annotation


def _finish(state: PostState, assignment: Assignment) -> None:
    assignment.status = Assignment.Status.DONE
    assignment.left_at = assignment.left_at or timezone.now()
    save(assignment, *(["status", "left_at"] if assignment.pk else []))
    save_state(state)


def adjudicate(
    reviewer: Annotator, post_id: int, answers: Mapping[str, str], *, saw_model: bool = False
) -> Annotation:
    """Decide some of a post's questions. The annotators' own answers stay as they are."""
    with locked_queue(reviewer.project) as queue:
        state = find_state(reviewer.project, post_id)
        freeze_topics(state)
        values = _values_by_id(state, answers, _ids_by_key(state.questions))
        purpose, number = Purpose.DECISION, state.project.round
        pilots = [it.round for it in state.stored if it.is_pilot]
        if state.pilot is not None or (pilots and state.is_fresh):
            purpose, number = Purpose.PILOT, max(pilots, default=number)
        elif state.is_fresh:
            start_post(state.row, Reason.PICKED)
        queue.version += 1
        # Deciding a doubt once more, from another page, does not make it one's own idea.
        decided = (it for it in state.answers if it.role == Origin.ADJUDICATOR)
        saw_model |= any(it.suggested and it.question_id in values for it in decided)
        annotation = _store(
            state,
            reviewer,
            values,
            role=Origin.ADJUDICATOR,
            purpose=Purpose.DOUBT if saw_model and purpose != Purpose.PILOT else purpose,
            round=number,
            version=state.project.version,
            suggested=saw_model,
            saw_answers=True,
        )
        save_state(state)  # a gate may have opened or shut
        return annotation


def ask_one_more(project: Project, post_id: int) -> None:
    """Send a post to one more annotator than has answered it."""
    with locked_queue(project) as queue:
        state = find_state(project, post_id)
        state.row.wanted = len(state.labellers) + 1
        state.row.save(update_fields=["wanted"])
        save_state(state)
        queue.version += 1


def ask_no_more(project: Project, post_id: int) -> None:
    """Take back `ask_one_more`. An answer that is on its way is still a tie-break."""
    with locked_queue(project):
        state = find_state(project, post_id)
        if state.row.wanted > len(state.labellers):
            state.row.wanted = len(state.labellers)
            state.row.save(update_fields=["wanted"])
            save_state(state)


def _ids_by_key(questions: list[PostQuestion]) -> dict[str, list[int]]:
    return {question.key: question.ids for question in questions}


def _allowed(
    state: PostState, assignment: Assignment, answers: Mapping[str, str]
) -> dict[str, list[int]]:
    """The questions that may be answered now."""
    current = _ids_by_key(state.questions)
    still_open = _ids_by_key(state.open_to(assignment.annotator_id))
    answered = _ids_by_key(state.revisable_by(assignment.annotator_id))
    # A question that was renamed, merged or hidden since it was handed out keeps its answer.
    # One that was deleted has no ids, and its answer goes to the question that took its name.
    # The promise outlasts the hold: one answer more than was wanted beats one thrown away.
    is_owed = assignment.status in (Assignment.Status.HELD, Assignment.Status.OPEN)
    promised = {
        key: ids or current.get(key, [])
        for key, ids in assignment.asked.items()
        if is_owed or (key not in current and (still_open or answered))
    }
    allowed = still_open | answered | promised
    if not allowed:
        raise Conflict("This post has all the answers that it needs, or others are holding it.")
    for key in answers:
        if key in assignment.asked and key not in allowed:
            raise Conflict(f"You have left this post, and others have taken “{key}”.")
    return allowed


def _check_complete(state: PostState, assignment: Assignment, values: Mapping[int, str]) -> None:
    """Refuse answers that leave out a question that they open, or answer one that they shut."""
    # Under today's keys, in case a gate was renamed while it was on the screen.
    answers = {each.key: values[pk] for each in state.questions for pk in each.ids if pk in values}
    person, gates = assignment.annotator_id, state.gates
    own = state.values_by_key(Origin.ANNOTATOR, person)
    before, after = state.gate_answers(own), state.gate_answers({**own, **answers})
    # Only what they said themselves: a decision that came while they read is not their fault.
    said = {key: value for key, value in {**own, **answers}.items() if after.get(key) == value}
    for key in answers:
        refuse_if_shut(key, gates, said)
    required = state.open_to(person)
    if assignment.asked or own:
        handed = {pk for ids in assignment.asked.values() for pk in ids}
        required = [each for each in required if handed.intersection(each.ids)]
    if own and gates:
        required += [it for it in state.revisable_by(person) if shut_by(it.key, gates, before)]
    for each in required:
        if each.key not in answers and not shut_by(each.key, gates, after):
            raise Refusal(f"“{each.key}” has no answer.")


def _values_by_id(
    state: PostState, answers: Mapping[str, str], allowed: Mapping[str, list[int]]
) -> dict[int, str]:
    if not answers:
        raise Refusal("There are no answers to save.")
    for key, value in answers.items():
        if key not in allowed:
            raise Refusal(f"“{key}” was not asked of this post.")
        if allowed[key] and value not in (values := _values_of(state, key, allowed[key])):
            raise Refusal(f"“{value}” is not an answer to “{key}”. Use {', '.join(values)}.")
    if not any(allowed[key] for key in answers):
        raise Conflict("An admin has deleted the questions that you answered.")
    return {pk: value for key, value in answers.items() for pk in allowed[key]}


def _values_of(state: PostState, key: str, ids: list[int]) -> tuple[str, ...]:
    """By id, because the question may have been renamed or retired since it was handed out."""
    if kind_of(key) != CHOICE:
        return state.project.values(kind_of(key))
    question = next((each.question for each in state.questions if each.ids == ids), None)
    if question := question or state.project.questions.filter(pk__in=ids).first():
        return state.project.describe(question).values
    raise Conflict(f"An admin has deleted “{key}”.")


def _add_topics(
    state: PostState, annotator: Annotator, names: Collection[str], answers: Mapping[str, str]
) -> dict[str, list[int]]:
    """Make the annotator's own topics questions of the post. Returns their ids by key."""
    added = {}
    for name in names:
        key, phrase = question_key(TOPIC, name), topic_phrase(name)
        if not state.project.has_topics:
            raise Refusal("This project does not ask about topics.")
        if not 0 < len(phrase) <= NAME_LENGTH or not phrase.isprintable():
            raise Refusal(f"A topic needs 1 to {NAME_LENGTH} printable characters.")
        if key not in answers:
            raise Refusal(f"“{key}” has no answer.")
        topic = ensure_topics(state.project, [phrase])[phrase]
        if topic.root.is_retired or topic.pk in (state.row.post.topics.withdrawn or ()):
            raise Refusal(f"An admin has hidden the topic “{name}”.")
        question = next((each for each in state.questions if each.key == topic.root.key), None)
        if question is None:
            question = PostQuestion(topic.root, [topic], [])
            state.questions.append(question)
            summary = f"Added the topic “{topic.name}” to the post {state.row.post.key}"
            details = {"post": state.row.post.key, "phrase": topic.phrase}
            log_action(state.project, annotator, "add_post_topic", summary, **details)
        added[key] = question.ids
    return added


def _add_revision(
    state: PostState, annotator: Annotator, values: dict[int, str], seconds: float | None
) -> Annotation:
    if state.is_fresh:
        start_post(state.row, Reason.PICKED)
    fields = circumstances.of_answers(state, annotator.pk, values)
    return _store(state, annotator, values, seconds=seconds, **fields)


def _store(
    state: PostState, person: Annotator, values: dict[int, str], **fields: Any
) -> Annotation:
    """Add an annotation to the database and to the state."""
    new = add_annotation(person, state.row.post_id, values, reason=state.row.reason, **fields)
    head = new.pk, new.post_id, person.pk, new.role, new.reason, new.suggested, new.advised
    state.add([GivenAnswer(*head, new.purpose, new.round, *it) for it in values.items()])
    if person.is_excluded:
        state.excluded.add(person.pk)
    return new
