"""The row of the table of answers: what someone said, and in which circumstances."""

import numpy as np
from numpy.typing import ArrayLike

NO_VALUE = -1
ROUND_NAME_LENGTH = 60
# A rater is an annotator, by id, or one of these: all who adjudicate, or import, count as one.
ADJUDICATOR, IMPORTED = -1, -2
# Why a post came to be labelled.
REASONS = TEST, RANDOM, COVERAGE, UNCERTAIN, PICKED, FILE, AIMED = (
    "test",
    "random",
    "coverage",
    "uncertain",
    "picked",
    "file",
    "aimed",  # by lot, with a chance that follows the study's focus
)
DRAWN = (TEST, RANDOM, AIMED)
# Why one person was asked. A post's first answers are by the lot, or on a post that was chosen.
PURPOSES = IN_FILE, LOT, CHOSEN, SECOND_OPINION, TIE_BREAK, DECISION, DOUBT, PILOT, RECODING = (
    "file",
    "lot",
    "chosen",
    "second opinion",
    "tie-break",
    "decision",
    "doubt",
    "pilot",  # an answer in a pilot, or a decision among such answers
    "recoding",
)


def record(**fields: object) -> np.dtype:
    return np.dtype(list(fields.items()))


# One revision of one person's answers on a post.
ANNOTATION = record(
    id="i8",
    post="i8",
    annotator="i8",
    rater="i8",
    reason="i1",  # its place in `REASONS`
    purpose="i1",  # its place in `PURPOSES`
    suggested="?",  # they had seen the model's answer
    advised="?",  # or a reviewer's note
    saw_answers="?",  # or other people's answers
    is_late="?",  # it changes their own earlier answers, and not at once
    round="i4",  # its number
)
# An answer with its annotation. `root` is the question that its own was merged into, or its own.
GIVEN = record(
    **{name: ANNOTATION[name] for name in ANNOTATION.names or ()},
    root="i8",
    question="i8",
    value="i1",  # its place among the question's values
    gate="i1",  # a `GateState`
    is_outdated="?",  # it was set aside, to be recoded
    is_repiloted="?",  # it is of a pilot, and another has started since
)


def given_answers(
    posts: ArrayLike,
    questions: ArrayLike,
    values: ArrayLike,
    annotators: ArrayLike,
    is_drawn: ArrayLike,
) -> np.ndarray:
    """Annotators' unaided answers, each in a revision of its own, on drawn posts or from a file."""
    given = np.zeros(np.size(posts), GIVEN)
    given["id"], given["post"], given["value"] = np.arange(len(given)), posts, values
    given["root"] = given["question"] = questions
    given["rater"] = given["annotator"] = annotators
    given["reason"] = np.where(is_drawn, REASONS.index(RANDOM), REASONS.index(FILE))
    return given


def has_purpose(given: np.ndarray, purpose: str) -> np.ndarray:
    return given["purpose"] == PURPOSES.index(purpose)


def in_order(given: np.ndarray) -> np.ndarray:
    """By post and question, with each rater's revisions together and the latest last."""
    # On records, `take` and `compress` are several times as fast as indexing.
    return given.take(order_of(given))


def order_of(given: np.ndarray) -> np.ndarray:
    return np.lexsort([given[it] for it in ("id", "question", "rater", "root", "post")])


def distinct_places(values: np.ndarray) -> tuple[np.ndarray, ...]:
    """`np.unique`'s first rows, inverse and counts, without the slow, stable sort that it needs."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    first = np.full(len(counts), len(values))
    np.minimum.at(first, places, np.arange(len(values)))
    return first, places, counts
