"""Joining a study's answers, predictions and sample into the evidence on one question."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ml.analyses.evidence import Design, Evidence
from ml.estimates.sampling import first_phase_chances
from ml.gates import conditions
from ml.models.outside.stacking import predict_for_estimates
from ml.questions import traits_of
from ml.sample import Drawn

if TYPE_CHECKING:
    from ml.study import Study


def gather_evidence(study: "Study", key: str, in_two_phases: bool = True) -> Evidence:
    """Without `in_two_phases`, the fast model answers for all while a slow one has read a part."""
    posts, codebook, is_topic = study.posts, study.codebook, traits_of(key).is_per_post
    question, labels, is_asked = (
        codebook.describe(key),
        study.answers.labels(key),
        study.is_asked(key),
    )
    gates = [
        (gate, np.isin(codebook.values(gate), passing))
        for gate, passing in dict.fromkeys(conditions(key, codebook.gates))
        if gate in codebook.keys
    ]
    if is_topic:
        drawn = study.sample.of_topic(labels, is_asked)
    else:
        drawn = study.sample.of_question([labels, *(study.answers.labels(it) for it, _ in gates)])

    rows = np.flatnonzero(is_asked)
    answers, unaided = (
        posts.spread(labels.posts, it, np.nan) for it in (labels.mean, labels.unaided)
    )
    for gate, passes in gates:
        said = study.answers.labels(gate)
        shut = posts.holds(said.posts[said.unaided @ passes <= 0.5]) & np.isnan(unaided[:, 0])
        answers[shut] = unaided[shut] = 0
    is_labelled = ~np.isnan(unaided[:, 0])
    if is_topic:
        answers, unaided = answers[rows], unaided[rows]
    _answer_copies(unaided, posts.texts[rows], drawn.by_lot[rows])
    is_sampled, is_skipped = drawn.is_done & drawn.is_drawn, np.zeros(len(posts), bool)
    is_sampled[rows] = drawn.is_drawn[rows] & ~np.isnan(unaided[:, 0])
    is_skipped[rows] = (drawn.is_drawn & ~is_sampled & ~_is_excused(study, key, drawn))[rows]
    chances = drawn.chances(is_sampled)
    is_sampled &= chances > 0
    is_skipped &= chances > 0
    drawn_chances = drawn.chances(is_sampled | is_skipped) if is_skipped.any() else chances
    keys = [key, *(gate for gate, _ in gates)]
    first_phase = _first_phase(study, keys, drawn, is_sampled, chances) if in_two_phases else None
    is_sampled = is_sampled[rows]
    answers[is_sampled] = unaided[is_sampled]

    def predicted(key: str) -> tuple[np.ndarray, bool]:
        return _probabilities(study, key, rows, is_sampled, chances[rows], first_phase is not None)

    probabilities, may_assist = predicted(key)
    for gate, passes in gates:
        of_gate, is_whole = predicted(gate)
        if is_whole:
            probabilities *= (of_gate @ passes)[:, None]
    clusters = np.array(list(posts.clusters.values()), int).reshape(len(posts.clusters), len(posts))
    return Evidence(
        question,
        rows,
        posts.texts[rows],
        probabilities,
        answers,
        is_sampled,
        is_skipped[rows],
        may_assist=may_assist,
        has_every_post=study.predictions(key).is_whole or not is_topic,
        design=Design(
            chances=chances,
            strata=drawn.strata,
            weights=np.ones(len(posts)),
            clusters=clusters.T,
            drawn_chances=drawn_chances,
            is_alone=drawn.is_stated & ~drawn.by_lot,
            is_labelled=is_labelled,
            is_finite=False,
            first_phase=first_phase,
        ),
        gates=[
            (study.evidence(it), own) for it, own in question.gate.items() if it in codebook.keys
        ],
    )


def _is_excused(study: "Study", key: str, drawn: Drawn) -> np.ndarray:
    """The posts whose lack of an answer tells nothing about them.

    One is still on a screen, or is to be asked again. Another came with a suggestion, and a lot
    decides which do.
    """
    posts, sample = study.posts, study.sample
    is_untouched = ~posts.with_copies(sample.skipped | posts.holds(study.answers.answered_posts))
    is_aided = posts.with_copies(posts.holds(study.answers.labels(key).aided_posts))
    return ((is_untouched & ~drawn.is_stated) | is_aided) & ~drawn.is_certain


def _first_phase(
    study: "Study", keys: Sequence[str], drawn: Drawn, is_sampled: np.ndarray, chances: np.ndarray
) -> np.ndarray | None:
    """The `first_phase_chances` of a question and its gates, while a student answers some posts.

    An outside model that has answered most of the corpus is worth more there than on a part.
    """
    posts, predictions = study.posts, [study.predictions(key) for key in keys]
    unread = np.concatenate([it.posts[it.is_fast] for it in predictions])
    is_covered = any(votes.is_given.mean() > 0.5 for it in predictions for votes in it.outside)
    if not len(unread) or is_covered or not predictions[0].is_whole:
        return None
    is_read = ~posts.holds(unread)
    return first_phase_chances(
        posts.lots, posts.is_test, drawn.strata, is_read, is_sampled, chances
    )


def _probabilities(
    study: "Study",
    key: str,
    rows: np.ndarray,
    is_sampled: np.ndarray,
    chances: np.ndarray,
    has_first_phase: bool,
) -> tuple[np.ndarray, bool]:
    """Our model's probabilities with the outside ones stacked in, and whether they may assist."""
    posts, known = study.posts, study.predictions(key)
    table = (known.best if has_first_phase else known.uniform).astype(float)
    own = table if len(table) == len(rows) else posts.spread(known.posts, table, np.nan)[rows]
    # Only a run can tell which posts have a topic.
    if not known.outside or (traits_of(key).is_per_post and not known.is_whole):
        return own, known.is_whole
    labels = study.answers.labels(key)
    training = posts.spread(labels.posts, labels.mean, np.nan)[rows]
    training[posts.is_test[rows]] = np.nan
    stacked = predict_for_estimates(
        np.nan_to_num(own, nan=1 / own.shape[1]) if known.is_whole else None,
        [it.take(rows) for it in known.outside],
        *(training, posts.texts[rows], is_sampled, chances),
    )
    if stacked is None:
        return own, known.is_whole
    if known.is_whole:
        stacked[np.isnan(own[:, 0])] = np.nan  # posts that came after the run
    return stacked, True


def _answer_copies(answers: np.ndarray, texts: np.ndarray, by_lot: np.ndarray) -> None:
    """Give an unlabelled copy of a drawn text its answer, since the queue serves copies last."""
    is_known = ~np.isnan(answers[:, 0])
    known, copies = np.flatnonzero(is_known), np.flatnonzero(by_lot & ~is_known)
    known = known[np.argsort(texts[known], kind="stable")]
    copies = copies[np.isin(texts[copies], texts[known])]
    answers[copies] = answers[known[np.searchsorted(texts[known], texts[copies])]]
