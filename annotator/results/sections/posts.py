"""Posts with their labels and predictions: as rows of a list, and one with its explanation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from annotator.corpus.models import Post
from annotator.labelling.cards import Piece, split_text
from annotator.labelling.consensus import Unit, read_units
from annotator.labelling.questions import post_questions
from annotator.learning.models import PredictedAnswer, PredictedPost, Run
from annotator.projects.models import Project, Question
from ml.data import is_outweighed
from ml.models.debate.rules import Rule
from ml.questions import OPINIONS, STANCE, TAG
from ml.text import spellings

EXCERPT = 280  # characters
LEAD = 60  # of them, before the first match


@dataclass(frozen=True)
class QuestionEntry:
    """One question of a post."""

    question: Question
    unit: Unit | None
    predicted: PredictedAnswer | None
    values: tuple[str, ...]

    @property
    def probabilities(self) -> list[tuple[str, float]]:
        given = self.predicted.probabilities.tolist() if self.predicted else []
        return list(zip(self.values, given, strict=False))

    @property
    def is_weighted(self) -> bool:
        """Whether the classifier's own answer, before any ILP, was not its likeliest."""
        if not (self.predicted and (odds := dict(self.probabilities))):
            return False
        own = self.predicted.before_ilp or self.predicted.value
        return is_outweighed(odds.get(own, 1), odds.values(), "")


@dataclass(frozen=True)
class Listed:
    post: Post
    excerpt: list[Piece]  # a piece with a `question` matches the search
    entry: QuestionEntry | None
    is_disputed: bool


@dataclass(frozen=True)
class Firing:
    """A rule on one of a post's topics, and the classifier's chance that its opinion holds."""

    rule: Rule
    name: str
    chance: float
    fired: bool


@dataclass(frozen=True)
class Explanation:
    run: Run
    stance: QuestionEntry
    firings: list[Firing]
    uses_ilp: bool

    @property
    def has_fired(self) -> bool:
        side = self.stance.predicted and self.stance.predicted.value
        return any(it.fired and it.rule.side == side for it in self.firings)


@dataclass(frozen=True)
class PostSheet:
    pieces: list[Piece]
    entries: list[tuple[QuestionEntry, list[tuple[str, str]]]]  # with each annotator's answer
    explanation: Explanation | None
    columns: list[tuple[str, str]]

    @property
    def is_labelled(self) -> bool:
        return any(entry.unit for entry, _ in self.entries)

    @property
    def is_predicted(self) -> bool:
        return any(entry.predicted for entry, _ in self.entries)


def list_posts(
    project: Project, ids: Sequence[int], question: Question | None, terms: Sequence[str]
) -> list[Listed]:
    posts = project.posts.only("project", "key", "text").in_bulk(ids)
    units = read_units(project, ids)
    own = {unit.post_id: unit for unit in units if unit.question == question}
    rows = PredictedAnswer.objects.asked(project).filter(post__in=ids, question=question)
    predicted = {row.post_id: row for row in rows}
    disputed = {unit.post_id for unit in units if unit.is_disputed}
    return [
        Listed(
            posts[pk],
            excerpt(posts[pk].text, terms),
            QuestionEntry(question, own.get(pk), predicted.get(pk), ()) if question else None,
            pk in disputed,
        )
        for pk in ids
    ]


def excerpt(text: str, terms: Sequence[str] = (), length: int = EXCERPT) -> list[Piece]:
    """The stretch around the first of these terms, cut at each of them."""
    text = " ".join(text.split())
    pattern = re.compile(f"({'|'.join(map(spellings.pattern, terms)) or '(?!)'})", re.IGNORECASE)
    match = pattern.search(text)
    if match and match.end() > length:
        text = "…" + text[max(match.start() - LEAD, 0) :]
    if len(text) > length:
        text = text[:length] + "…"
    return [Piece(part, part if n % 2 else None) for n, part in enumerate(pattern.split(text))]


def post_sheet(project: Project, post: Post) -> PostSheet:
    """A post that is not parsed yet has only its text."""
    columns = [(name, cell) for name, cell in post.columns.items() if cell]
    if not hasattr(post, "topics"):
        return PostSheet([Piece(post.text, None)], [], None, columns)
    asked = post_questions(project, [post])[0]
    units = {unit.question.pk: unit for unit in read_units(project, [post.pk])}
    predicted = {row.question_id: row for row in post.predicted.asked(project)}
    entries = [
        QuestionEntry(
            it, units.get(it.pk), answer, post.prediction.run.values(it) if answer else ()
        )
        for it in (each.question for each in asked)
        for answer in [predicted.get(it.pk)]
    ]
    entries.sort(key=lambda entry: (entry.question.kind != STANCE, entry.question.kind == TAG))
    names = dict(project.annotators.values_list("id", "name"))
    given = [
        sorted((names[pk], value) for pk, value in it.unit.answers.items()) if it.unit else []
        for it in entries
    ]
    pairs = list(zip(entries, given, strict=True))
    return PostSheet(split_text(post.text, asked), pairs, _explain(post, entries), columns)


def _explain(post: Post, entries: Sequence[QuestionEntry]) -> Explanation | None:
    predicted = {entry.question.pk: entry for entry in entries if entry.predicted}
    stance = next((it for it in predicted.values() if it.question.kind == STANCE), None)
    prediction = PredictedPost.objects.filter(post=post).select_related("run").first()
    if not (stance and prediction):
        return None
    run = prediction.run
    firings = [
        Firing(rule, entry.question.name, chance, entry.predicted.value == rule.opinion)
        for rule in run.report.rules
        if (entry := predicted.get(run.question_ids.get(rule.question))) and entry.predicted
        for chance in [entry.probabilities[OPINIONS.index(rule.opinion)][1]]
    ]
    firings.sort(key=lambda firing: -firing.chance)
    return Explanation(run, stance, firings, bool(run.report.ilp and run.report.ilp.live))
