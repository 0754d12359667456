"""A post as one annotator sees it: its text and questions, and nobody else's answers."""

import zlib
from dataclasses import dataclass

from annotator.corpus.context import PostContext, post_context
from annotator.labelling.bodies import ReasonSpan
from annotator.labelling.models import Origin
from annotator.labelling.questions import PostQuestion
from annotator.labelling.rationales import standing_reasons
from annotator.labelling.state import PostState
from annotator.projects.models import Project
from ml.gates import conditions
from ml.questions import STANCE, Gate


@dataclass(frozen=True)
class Piece:
    """A stretch of the text. Pieces, unlike offsets, mean the same in every language's strings."""

    text: str
    question: str | None  # the key of the topic that it names


@dataclass(frozen=True)
class CardQuestion:
    key: str
    kind: str
    name: str
    description: str
    values: tuple[str, ...]
    place: int  # among the post's questions of its kind, asked now or not: it fixes a tag's key
    answer: str | None  # the annotator's own, if they gave one
    suggestion: str | None
    sentences: tuple[str, ...]  # of the values; some may be empty
    is_ordered: bool
    # The card's other questions that this one waits for, each with the answers that open it.
    only_if: Gate


@dataclass(frozen=True)
class Card:
    post: int
    pieces: list[Piece]
    questions: list[CardQuestion]
    is_labelled: bool  # by this annotator, before now
    last_annotation: int  # their own, which the answers to this card are based on
    context: PostContext | None
    reasons: list[ReasonSpan]  # the annotator's own, when revising


def codebook_version(project: Project) -> str:
    """Changes with the guidelines, and with anything about the questions that a card shows."""
    words = repr((project.guidelines, sorted(project.sides.items())))
    return f"{project.revision}.{zlib.crc32(words.encode())}"


def make_card(state: PostState, annotator_id: int, *, revising: bool = False) -> Card:
    """The questions that are open to the annotator and, when revising, those they answered."""
    shown = {each.key for each in state.open_to(annotator_id)}
    if revising:
        shown |= {each.key for each in state.revisable_by(annotator_id)}
    asked = [each for each in state.questions if each.key in shown]
    own = state.own_values(annotator_id)
    assignment = state.assignment(annotator_id)
    suggestion = (assignment.suggested and assignment.suggestion) or {}
    gates = state.gates
    own_gates = shown - state.values_by_key(Origin.ADJUDICATOR).keys() if gates else set()
    groups = {each.question.group: each.question for each in asked}
    descriptions = {group: state.project.describe(each) for group, each in groups.items()}
    by_kind: dict[str, list[str]] = {}
    for each in state.questions:
        by_kind.setdefault(each.question.kind, []).append(each.key)

    def describe(each: PostQuestion) -> CardQuestion:
        question, description = each.question, descriptions[each.question.group]
        only_if: dict[str, tuple[str, ...]] = {}
        for key, values in conditions(each.key, gates):
            if key in own_gates:
                only_if[key] = tuple(it for it in values if it in only_if.get(key, values))
        given = {own[pk] for pk in each.ids if pk in own}
        return CardQuestion(
            key=each.key,
            kind=question.kind,
            name="The post’s stance" if question.kind == STANCE else question.name,
            description=question.description,
            values=description.values,
            place=by_kind[question.kind].index(each.key),
            answer=given.pop() if len(given) == 1 else None,
            suggestion=suggestion.get(str(each.ids[0])),
            sentences=tuple(description.sentences.values()),
            is_ordered=description.ordered,
            only_if=only_if,
        )

    pieces = split_text(state.row.post.text, asked)
    questions = [describe(each) for each in asked]
    last, context = state.last_annotation(annotator_id), post_context(state.project, state.row.post)
    reasons = [
        ReasonSpan(question=it.question.key, start=it.start, end=it.end)
        for it in (standing_reasons(state.project, state.row.post_id) if revising and own else ())
        if it.annotator_id == annotator_id and it.question.key in shown
    ]
    return Card(state.row.post_id, pieces, questions, bool(own), last, context, reasons)


def split_text(text: str, questions: list[PostQuestion]) -> list[Piece]:
    """Cut a text at its topics. Where two overlap, the first and then the longest is marked."""
    spans = [(start, end, each.key) for each in questions for start, end in each.spans]
    pieces, position = [], 0
    for start, end, key in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= position:
            pieces += [Piece(text[position:start], None), Piece(text[start:end], key)]
            position = end
    return [piece for piece in [*pieces, Piece(text[position:], None)] if piece.text]
