"""What is known about a question on every post, as the estimator needs it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ml.estimates.estimator import Observations, Peers
from ml.estimates.shares import (
    MIN_GROUP_SAMPLE,
    Basis,
    ShareEstimate,
    mean_score,
    value_shares,
)
from ml.questions import Description


@dataclass(frozen=True)
class Design:
    """How a question's sample came about. Each array has a row for each post of the corpus."""

    chances: np.ndarray  # 0 where the lot has hardly reached
    strata: np.ndarray
    weights: np.ndarray
    clusters: np.ndarray
    drawn_chances: np.ndarray  # counting the skipped posts with the sample
    is_alone: np.ndarray  # a file drew it, and not its copies with it
    is_labelled: np.ndarray  # itself, and not through a copy of its text
    is_finite: bool
    first_phase: np.ndarray | None  # its chances, if only those posts' predictions count


@dataclass(frozen=True)
class Evidence:
    """One question. Each array has a row for each post that has it; NaN is unknown.

    Behind a gate, a row of `probabilities` or `answers` sums to how far the post passes it.
    """

    question: Description
    rows: np.ndarray  # where the posts are in the corpus
    draws: np.ndarray  # duplicates share theirs
    probabilities: np.ndarray
    answers: np.ndarray  # each labelled post's mean answer
    is_sampled: np.ndarray
    is_skipped: np.ndarray  # drawn, and passed over or left blank
    may_assist: bool  # whether the probabilities are fit to narrow an interval
    has_every_post: bool  # a topic's posts are only all known once a run has predicted them
    design: Design
    gates: Sequence[tuple["Evidence", Sequence[str]]]  # each with the values that pass
    peers: Peers | None = None  # if these posts were cut from more
    is_subset: bool = False  # the request keeps only some posts

    @property
    def values(self) -> tuple[str, ...]:
        return self.question.values

    @cached_property
    def has_sample(self) -> bool:
        """Anywhere in the corpus."""
        return bool(self.design.chances.any())

    def scoped(self, weights: np.ndarray, is_finite: bool) -> "Evidence":
        gates = [(gate.scoped(weights, is_finite), values) for gate, values in self.gates]
        design = replace(self.design, weights=weights, is_finite=is_finite)
        return replace(self, design=design, gates=gates)

    def grouped(self, groups: np.ndarray) -> "Evidence":
        """For cutting into these groups, which then share the model's weight."""
        return replace(self, peers=Peers(self.observations, groups))

    def where(self, kept: np.ndarray, is_known: bool = True) -> "Evidence":
        """On some of its posts. Unless `is_known`, there may be others that belong with them."""
        places = np.flatnonzero(kept)
        arrays = ("rows", "draws", "probabilities", "answers", "is_sampled", "is_skipped")
        return replace(
            self,
            may_assist=self.may_assist and is_known,
            has_every_post=self.has_every_post and is_known,
            **{it: getattr(self, it).take(places, axis=0) for it in arrays},
        )

    def as_subset(self) -> "Evidence":
        return replace(self, is_subset=True)

    def without_peers(self) -> "Evidence":
        return replace(self, peers=None)

    def within(self, values: Collection[str]) -> "Evidence":
        """Among the posts that have one of these values of the question itself."""
        passes = np.isin(self.values, list(values))
        answers, probabilities = self.answers * passes, self.probabilities * passes
        return replace(self, answers=answers, probabilities=probabilities, peers=None)

    def behind(self, gate: "Evidence", values: Sequence[str]) -> "Evidence":
        """Among the posts with some values of a question that all have."""
        passes = np.isin(gate.values, values)[:, None]
        phases = (it.design.first_phase for it in (gate, self))
        first_phase = next((it for it in phases if it is not None), None)
        return replace(
            self,
            design=replace(self.design, first_phase=first_phase),
            probabilities=self.probabilities * (gate.probabilities[self.rows] @ passes),
            answers=self.answers * (gate.answers[self.rows] @ passes),
            is_sampled=(is_sampled := self.is_sampled & gate.is_sampled[self.rows]),
            is_skipped=self._is_drawn & gate._is_drawn[self.rows] & ~is_sampled,
            peers=None,
            may_assist=self.may_assist and gate.may_assist,
            gates=[*self.gates, (gate, values)],
        )

    @property
    def _is_drawn(self) -> np.ndarray:
        return self.is_sampled | self.is_skipped

    @cached_property
    def observations(self) -> Observations:
        design, rows = self.design, self.rows
        chances, predictions = design.chances[rows], np.zeros_like(self.probabilities)
        if self.may_assist:
            # Which posts a model has reached can depend on the sample. So it helps in a stratum
            # only once it has predicted all of it, and elsewhere says the same of every post.
            strata = design.strata[rows]
            is_missing = np.isin(strata, strata[np.isnan(self.probabilities[:, 0])])
            predictions = self.probabilities
            if is_missing.any():
                usual = predictions[~is_missing].mean(axis=0) if not is_missing.all() else 0
                predictions = np.where(is_missing[:, None], usual, predictions)
        return Observations(
            np.where(self.is_sampled[:, None], self.answers, np.nan),
            predictions,
            chances,
            design.weights[rows],
            np.where(design.is_alone[rows] & design.is_finite, -1 - rows, self.draws),
            design.clusters[rows],
            design.is_finite,
            np.ones(len(rows)) if design.first_phase is None else design.first_phase[rows],
            self.is_skipped,
            design.drawn_chances[rows],
            self.peers,
        )

    @property
    def labelled(self) -> int:
        """The labelled posts behind a figure."""
        passes = self.answers[self.is_sampled].any(axis=1)
        own = int(self.design.is_labelled[self.rows[self.is_sampled][passes]].sum())
        # In a group, a text may have been labelled through a copy outside it.
        return max(own, len(np.unique(self.draws[self.is_sampled][passes])))

    @property
    def unanswered(self) -> int:
        """The drawn texts that were skipped or left blank."""
        return len(np.unique(self.draws[self.is_skipped]))

    @property
    def left_out(self) -> int:
        """The posts that no figure covers yet, such as those of a new import."""
        return int(np.sum(self.design.chances[self.rows] == 0)) if self.has_sample else 0

    def shares(self, *, is_part: bool = True, may_guess: bool = True) -> dict[str, ShareEstimate]:
        """A part of the corpus needs `MIN_GROUP_SAMPLE` sampled texts for a number."""
        is_part, may_guess = is_part or self.is_subset, may_guess and not self.is_subset
        if self.has_sample:
            found = value_shares(self.observations, MIN_GROUP_SAMPLE if is_part else 1)
            shares = [self._counting_posts(share) for share in found]
        else:
            shares = [self._passing_posts(share) for share in self._guessed(may_guess)]
        return dict(zip(self.values, shares, strict=True))

    def mean(self) -> ShareEstimate | None:
        """For an ordered choice."""
        if not self.question.ordered:
            return None
        if not self.has_sample:
            return ShareEstimate(None, None, None, 0, len(self.rows), Basis.UNBACKED)
        scaled, points = (
            self.on_scale()
            if np.isnan(self.question.points).any()
            else (self, np.array(self.question.points))
        )
        return scaled._counting_posts(mean_score(scaled.observations, points))

    def on_scale(self) -> tuple["Evidence", np.ndarray]:
        """With each value's score. An answer that is off the scale works as a shut gate."""
        points = np.array(self.question.points)
        scaled = self.within(np.compress(~np.isnan(points), self.values).tolist())
        return scaled, np.nan_to_num(points, nan=np.nanmin(points))

    def _counting_posts(self, share: ShareEstimate) -> ShareEstimate:
        part = share.part and replace(share.part, n=self.labelled)
        return self._passing_posts(replace(share, n=self.labelled, part=part))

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
            gate = gate.behind(*other)
        is_own = np.zeros(len(gate.rows), bool)
        is_own[self.rows] = True
        design = replace(gate.design, weights=np.ones(len(is_own)))
        shares = replace(gate, design=design).where(is_own).shares(is_part=False)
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
