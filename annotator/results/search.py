"""Finding posts by their words, their labels and their predictions."""

import re
import string
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
from django.db.models import BooleanField, F, Func, Q, Value

from annotator.core.arrays import ids_of
from annotator.corpus.loading import scan_posts
from annotator.labelling.models import Annotation
from annotator.projects.models import Annotator, Project, Question
from annotator.results.study import load_study
from annotator.results.unanswered import unanswered_posts
from ml.answers import Answers
from ml.columns.groups import group_posts
from ml.posts import Posts
from ml.questions import STANCE
from ml.records import NO_VALUE
from ml.study import Study
from ml.text import spellings

ANY, MISSING, DIFFERENT = "any", "missing", "different"
LEAST_SURE, SUREST = "least-sure", "surest"
MOST_TERMS = 8
_TERM = re.compile(r'["“„«「]([^"”“»」]+)["”“»」]|(\S+)')
_DIRECTION_MARKS = str.maketrans("", "", "\u200e\u200f")  # pasted along with right-to-left text
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


@dataclass(frozen=True)
class Search:
    """Every filter must hold. `label`, `prediction`, `answer` and the confidence are about
    `question`, and `answer` is the label or else the prediction.
    """

    words: str = ""
    topic: Question | None = None
    question: Question | None = None
    label: str = ""
    prediction: str = ""
    answer: str = ""
    least: int | None = None  # confidence, in percent
    most: int | None = None
    annotator: Annotator | None = None
    disputed: bool = False
    unanswered: bool = False  # drawn, and skipped or left blank
    side: str = ""
    column: str = ""
    group: str = ""
    period: str = ""
    dates: str = ""
    order: str = ""
    bands: str = ""

    @property
    def has_confidence(self) -> bool:
        return self.least is not None or self.most is not None

    @property
    def is_about_answers(self) -> bool:
        return self.has_confidence or any([self.label, self.prediction, self.answer, self.order])


class _Like(Func):
    """LIKE that ignores the case of ASCII letters, which is all that SQLite's does.

    On PostgreSQL, folding the case of every other letter would take several times as long.
    """

    output_field = BooleanField()
    template = "(%(expressions)s ESCAPE '!')"
    arg_joiner = " LIKE "

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        template = "(LOWER(%(expressions)s ESCAPE '!')"
        return self.as_sql(
            compiler, connection, template=template, arg_joiner=' COLLATE "C") LIKE '
        )


def search_terms(words: str) -> list[str]:
    """Words, and phrases in quotes."""
    found = _TERM.findall(words.translate(_DIRECTION_MARKS))
    terms = (" ".join((phrase or word).split()) for phrase, word in found)
    return list(filter(None, terms))[:MOST_TERMS]


def find_posts(project: Project, search: Search) -> np.ndarray:
    """The ids in the order of import, which also breaks the ties of any other order."""
    question = search.question if search.is_about_answers else None
    study = load_study(project)
    corpus = study.posts
    kept = np.ones(len(corpus), bool)
    if search.words:
        kept &= corpus.holds(_with_words(project, corpus, search.words))
    if search.annotator:
        own = Annotation.objects.visible(project).filter(annotator=search.annotator)
        kept &= corpus.holds(ids_of(own))
    if search.disputed:
        kept &= corpus.holds(_disputed(study.answers))
    if search.unanswered:
        kept &= corpus.holds(unanswered_posts(study))
    if search.topic:
        kept &= study.is_asked(search.topic.key)
    if search.side:
        kept &= study.best_answers(STANCE) == study.codebook.values(STANCE).index(search.side)
    if search.column:
        grouping = group_posts(
            corpus.column(search.column), search.period, search.dates, search.bands
        )
        kept &= grouping.holds(search.group)
    if not question:
        return corpus.ids[kept]
    predicted = study.predictions(question.key)
    confidence = corpus.spread(predicted.posts, predicted.confidence, np.nan)
    kept &= _by_answers(study, question.key, search) & _by_confidence(confidence, search)
    sign = {LEAST_SURE: 1, SUREST: -1}.get(search.order)
    order = np.argsort(sign * confidence[kept], kind="stable") if sign else slice(None)
    return corpus.ids[kept][order]


def _with_words(project: Project, corpus: Posts, words: str) -> np.ndarray:
    """The posts that hold every term, and the one whose id the words are."""

    def read() -> np.ndarray:
        terms = search_terms(words)
        holding = scan_posts(project, corpus.ids).filter(*map(_holds, terms))
        # LIKE lets anything stand between a phrase's words, and where spellings differ.
        loose = [it for it in terms if " " in it or spellings.varies(it)]
        phrases = [re.compile(spellings.pattern(it), re.I) for it in loose]
        if phrases:
            texts = holding.values_list("id", "text").iterator()
            found = np.array(
                [pk for pk, text in texts if all(it.search(text) for it in phrases)], int
            )
        else:
            found = ids_of(holding, "id")
        return np.concatenate([found, ids_of(project.posts.filter(key=words), "id")])

    return corpus.memo(("search", words), read)


def _holds(term: str) -> Q:
    cases = (term, term.lower(), term.capitalize(), term.title(), term.upper())
    folded = {re.sub("[!%_]", r"!\g<0>", it.translate(_ASCII_LOWER)) for it in cases}
    outlines = sorted({spellings.outline(it, "_", "%") for it in folded})
    return reduce(or_, (Q(_Like(F("text"), Value(f"%{it}%"))) for it in outlines))


def _disputed(answers: Answers) -> np.ndarray:
    def read() -> np.ndarray:
        units = answers.table().units
        return np.unique(units["post"][units["is_disputed"]])

    return answers.memo("disputed posts", read)


def _by_answers(study: Study, key: str, search: Search) -> np.ndarray:
    labels, predictions, values = (
        study.labelled(key),
        study.predicted(key),
        study.codebook.values(key),
    )
    is_labelled = study.posts.holds(study.answers.labels(key).posts)
    differ = (labels != predictions) & (labels != NO_VALUE) & (predictions != NO_VALUE)
    special = {ANY: is_labelled, MISSING: ~is_labelled, DIFFERENT: differ}
    kept = np.ones(len(labels), bool)
    for wanted, places in (
        (search.label, labels),
        (search.prediction, predictions),
        (search.answer, study.best_answers(key)),
    ):
        if wanted:
            kept &= places == values.index(wanted) if wanted in values else special[wanted]
    return kept


def _by_confidence(confidence: np.ndarray, search: Search) -> np.ndarray | bool:
    if not search.has_confidence:
        return True
    percent = np.rint(100 * confidence)  # as the list shows it
    return (percent >= (search.least or 0)) & (
        percent <= (100 if search.most is None else search.most)
    )
