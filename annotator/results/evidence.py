"""What is known about a question on every post, as the estimator needs it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from annotator.projects.models import Question
from annotator.results.data import QuestionData, votes
from annotator.results.sample import Sample, find_first_phase
from ml.estimates.estimator import Observations
from ml.estimates.sampling import inclusion_chances
from ml.estimates.shares import (
    MIN_GROUP_SAMPLE,
    Basis,
    ShareEstimate,
    mean_score,
    scale_points,
    value_shares,
)
from ml.models.outside.stacking import predict_for_estimates


@dataclass(frozen=True)
class Design:
    """How a question's sample came about. Each array has a row for each post of the corpus."""

    chances: np.ndarray  # 0 where the lot has hardly reached
    weights: np.ndarray
    clusters: np.ndarray
    is_drawn: np.ndarray
    is_labelled: np.ndarray  # itself, and not through a copy of its text
    is_finite: bool = False
    first_phase: np.ndarray | None = None  # its chances, if only those posts' predictions count


@dataclass(frozen=True)
class Evidence:
    """One question. Each array has a row for each post that has it; NaN is unknown.

    Behind a gate, a row of `probabilities` or `answers` sums to how far the post passes it.
    """

    question: Question
    values: tuple[str, ...]
    rows: np.ndarray  # where the posts are in the corpus
    draws: np.ndarray  # duplicates share theirs
    probabilities: np.ndarray
    answers: np.ndarray  # each labelled post's mean answer
    is_sampled: np.ndarray
    may_assist: bool  # whether the probabilities are fit to narrow an interval
    has_sample: bool  # in the whole corpus
    has_every_post: bool  # a topic's posts are only all known once a run has predicted them
    given_design: Design | None = None
    gates: Sequence[tuple["Evidence", Sequence[str]]] = ()  # each with the values that pass

    @cached_property
    def design(self) -> Design:
        """Unless another is given, that of a simple random sample."""
        if self.given_design:
            return self.given_design
        drawn = np.bincount(self.rows, self.is_sampled) > 0
        ones = np.ones(len(drawn))
        return Design(ones * self.is_sampled.mean(), ones, np.empty((len(ones), 0)), drawn, drawn)

    def where(self, kept: np.ndarray) -> "Evidence":
        places = np.flatnonzero(kept)
        arrays = ("rows", "draws", "probabilities", "answers", "is_sampled")
        return replace(self, **{it: getattr(self, it).take(places, axis=0) for it in arrays})

    def among(self, other: "Evidence", value: str) -> "Evidence":
        """Among the posts with a value of a question that all have. That works as a gate does."""
        return self._behind(other, [value])

    def _behind(self, gate: "Evidence", values: Sequence[str]) -> "Evidence":
        passes = np.isin(gate.values, values)[:, None]
        phases = (it.design.first_phase for it in (gate, self))
        first_phase = next((it for it in phases if it is not None), None)
        return replace(
            self,
            given_design=replace(self.design, first_phase=first_phase),
            probabilities=self.probabilities * (gate.probabilities[self.rows] @ passes),
            answers=self.answers * (gate.answers[self.rows] @ passes),
            is_sampled=self.is_sampled & gate.is_sampled[self.rows],
            may_assist=self.may_assist and gate.may_assist,
            gates=[*self.gates, (gate, values)],
        )

    @cached_property
    def with_unreached(self) -> Observations:
        """Also the posts that have had no chance yet."""
        design, rows = self.design, self.rows
        chances, predictions = design.chances[rows], np.zeros_like(self.probabilities)
        if self.may_assist:
            # Which posts a model has reached can depend on the sample. So it helps in a stratum
            # only once it has predicted all of it, and elsewhere says the same of every post.
            is_missing = np.isin(chances, np.unique(chances[np.isnan(self.probabilities[:, 0])]))
            predictions = self.probabilities
            if is_missing.any():
                usual = predictions[~is_missing].mean(axis=0) if not is_missing.all() else 0
                predictions = np.where(is_missing[:, None], usual, predictions)
        return Observations(
            np.where(self.is_sampled[:, None], self.answers, np.nan),
            predictions,
            chances,
            design.weights[rows],
            self.draws,
            design.clusters[rows],
            design.is_finite,
            np.ones(len(rows)) if design.first_phase is None else design.first_phase[rows],
        )

    @cached_property
    def observations(self) -> Observations:
        data = self.with_unreached
        return data if data.chances.all() else data.where(data.chances > 0)

    @property
    def labelled(self) -> int:
        """The labelled posts behind a figure."""
        passes = self.answers[self.is_sampled].any(axis=1)
        return int(self.design.is_labelled[self.rows[self.is_sampled][passes]].sum())

    @property
    def unanswered(self) -> int:
        """Drawn texts with no answer that counts: skipped, still held, or after a suggestion."""
        is_drawn = self.design.is_drawn[self.rows] & (self.design.chances[self.rows] > 0)
        return len(np.unique(self.draws[is_drawn & ~self.is_sampled]))

    @property
    def left_out(self) -> int:
        """The posts that no figure covers yet, such as those of a new import."""
        return int(np.sum(self.design.chances[self.rows] == 0)) if self.has_sample else 0

    def shares(self, *, is_part: bool = True, may_guess: bool = True) -> dict[str, ShareEstimate]:
        """A part of the corpus needs `MIN_GROUP_SAMPLE` sampled texts for a number."""
        if self.has_sample:
            found = value_shares(self.observations, MIN_GROUP_SAMPLE if is_part else 1)
            shares = [self._counting_posts(share) for share in found]
        else:
            shares = [self._passing_posts(share) for share in self._guessed(may_guess)]
        return dict(zip(self.values, shares, strict=True))

    def mean(self) -> ShareEstimate | None:
        """For an ordered choice."""
        if not self.question.is_ordered:
            return None
        if not self.has_sample:
            return ShareEstimate(None, None, None, 0, len(self.rows), Basis.UNBACKED)
        return self._counting_posts(mean_score(self.observations, scale_points(self.values)))

    def _counting_posts(self, share: ShareEstimate) -> ShareEstimate:
        share = replace(share, n=self.labelled, posts=share.posts or self.left_out)
        return self._passing_posts(share)

    def _passing_posts(self, share: ShareEstimate) -> ShareEstimate:
        """Behind a gate, the count is what the gate's own shares imply, so that the two agree."""
        if not self.gates:
            return share
        first, *_ = passing = self._gate_shares
        posts = share.posts
        if first.share is not None:
            posts = max(round(first.posts * sum(it.share or 0 for it in passing)), share.n)
        is_counted = first.basis == Basis.COUNTED and not first.are_posts_estimated
        return replace(share, posts=posts, are_posts_estimated=not is_counted)

    @cached_property
    def _gate_shares(self) -> list[ShareEstimate]:
        """Of the values that pass, among these posts and without weights."""
        (gate, values), *others = self.gates
        for other in others:
            gate = gate._behind(*other)
        is_own = np.zeros(len(gate.rows), bool)
        is_own[self.rows] = True
        design = replace(gate.design, weights=np.ones(len(is_own)))
        shares = replace(gate, given_design=design).where(is_own).shares(is_part=False)
        return [shares[value] for value in values]

    def _guessed(self, may_guess: bool) -> list[ShareEstimate]:
        """The mean of the labels where there are any, and of the probabilities elsewhere."""
        guesses = np.where(np.isnan(self.answers), self.probabilities, self.answers)
        is_known = ~np.isnan(guesses[:, 0])
        totals = self.design.weights[self.rows[is_known]] @ guesses[is_known]
        passing = guesses[is_known].sum() / is_known.sum() if is_known.any() else 1
        means = (
            (totals / totals.sum()).tolist() if may_guess and totals.any() else [None] * len(totals)
        )
        posts = round(len(self.rows) * passing)
        return [ShareEstimate(mean, None, None, 0, posts, Basis.UNBACKED) for mean in means]


Condition = tuple[QuestionData, Sequence[str]]  # a gate's question, and the values that pass


def build_evidence(
    known: QuestionData,
    sample: Sample,
    gates: Sequence[Condition] = (),
    weights: np.ndarray | None = None,
    clusters: Sequence[np.ndarray] = (),
    is_finite: bool = False,
) -> Evidence:
    corpus, is_topic = known.corpus, known.question.traits.is_per_post
    rows = np.flatnonzero(known.asked())
    places = np.searchsorted(corpus.ids[rows], known.units["post"])
    answers = _mean_answers(known, rows)
    unaided = np.full_like(answers, np.nan)
    unaided[places] = _normalised(known.unaided)
    for gate, passing in gates:
        passes = np.isin(gate.values, passing)
        shut = corpus.rows(gate.units["post"][_normalised(gate.unaided) @ passes <= 0.5])
        shut = shut[np.isnan(answers[shut, 0])]
        answers[shut] = unaided[shut] = 0

    is_labelled = np.zeros(len(corpus), bool)
    is_labelled[rows] = ~np.isnan(unaided[:, 0])
    _answer_copies(unaided, corpus.texts[rows], sample.by_lot[rows])
    is_sampled = sample.is_done & sample.is_drawn
    is_sampled[rows] = sample.is_drawn[rows] & ~np.isnan(unaided[:, 0])
    chances = inclusion_chances(sample.strata, is_sampled)
    is_sampled &= chances > 0
    first_phase = find_first_phase([known, *(gate for gate, _ in gates)], sample, is_sampled)
    if first_phase is not None:
        known, gates = known.by_best_model(), [(it.by_best_model(), own) for it, own in gates]
    is_sampled = is_sampled[rows]
    answers[is_sampled] = unaided[is_sampled]
    probabilities, may_assist = _predictions(known, rows, is_sampled, chances[rows])
    for gate, passing in gates:
        of_gate, is_whole = _predictions(gate, rows, is_sampled, chances[rows])
        if is_whole:
            probabilities *= (of_gate @ np.isin(gate.values, passing))[:, None]
    design = Design(
        chances,
        np.ones(len(corpus)) if weights is None else weights,
        np.array(clusters, int).reshape(len(clusters), len(corpus)).T,
        sample.is_drawn,
        is_labelled,
        is_finite,
        first_phase,
    )
    return Evidence(
        known.question,
        known.values,
        rows,
        corpus.texts[rows],
        probabilities,
        answers,
        is_sampled,
        may_assist=may_assist,
        has_sample=bool(chances.any()),
        has_every_post=known.is_whole or not is_topic,
        given_design=design,
    )


def _mean_answers(known: QuestionData, rows: np.ndarray) -> np.ndarray:
    answers = np.full((len(rows), len(known.values)), np.nan)
    given = votes(known.units, known.units["counts"])[:, : len(known.values)]
    answers[np.searchsorted(known.corpus.ids[rows], known.units["post"])] = _normalised(given)
    return answers


def _predictions(
    known: QuestionData, rows: np.ndarray, is_sampled: np.ndarray, chances: np.ndarray
) -> tuple[np.ndarray, bool]:
    """Our model's probabilities with the outside ones stacked in, and whether they may assist."""
    own, corpus = _probabilities(known, rows), known.corpus
    # Only a run can tell which posts have a topic.
    if not known.outside or (known.question.traits.is_per_post and not known.is_whole):
        return own, known.is_whole
    labels = _mean_answers(known, rows)
    labels[corpus.is_test[rows]] = np.nan
    stacked = predict_for_estimates(
        np.nan_to_num(own, nan=1 / len(known.values)) if known.is_whole else None,
        [it.take(rows) for it in known.outside],
        *(labels, corpus.texts[rows], is_sampled, chances),
    )
    if stacked is None:
        return own, known.is_whole
    if known.is_whole:
        stacked[np.isnan(own[:, 0])] = np.nan  # posts that came after the run
    return stacked, True


def _probabilities(known: QuestionData, rows: np.ndarray) -> np.ndarray:
    if len(known.predicted) == len(rows):
        return known.probabilities.astype(float)
    table = np.full((len(rows), len(known.values)), np.nan)
    table[np.searchsorted(known.corpus.ids[rows], known.predicted["post"])] = known.probabilities
    return table


def _normalised(table: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return table / (table @ np.ones((table.shape[1], 1)))


def _answer_copies(answers: np.ndarray, texts: np.ndarray, by_lot: np.ndarray) -> None:
    """Give an unlabelled copy of a drawn text its answer, since the queue serves copies last."""
    is_known = ~np.isnan(answers[:, 0])
    known, copies = np.flatnonzero(is_known), np.flatnonzero(by_lot & ~is_known)
    known = known[np.argsort(texts[known], kind="stable")]
    copies = copies[np.isin(texts[copies], texts[known])]
    answers[copies] = answers[known[np.searchsorted(texts[known], texts[copies])]]
