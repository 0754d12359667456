"""Stacking (Wolpert, 1992): a small logistic regression over our model's and outside answers.

It learns from the labels how far to trust each, and what each outside model says too often. One
that does not show that it helps is left out, so noise costs nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ml.predictions import OutsideVotes
from ml.runs.folds import FOLDS, fold_numbers

MOST_LABELS = 5_000  # plenty for so few weights
LEAST_GAIN = 3.0  # in log-likelihood, for an outside model to be let in
SUREST = 0.999  # language models claim far more
# The prior's precision. Our own slope starts from 1, and every other weight from 0.
OWN_FIRMNESS, VOTE_FIRMNESS, CONFIDENCE_FIRMNESS, INTERCEPT_FIRMNESS = 4.0, 0.1, 2.0, 1.0


@dataclass(frozen=True)
class Inputs:
    """What a stack reads of some posts. Without a model of our own, `own` is uniform."""

    own: np.ndarray  # posts by values, made without the post's label
    outside: Sequence[OutsideVotes]

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, own=self.own[rows], outside=[it.take(rows) for it in self.outside])

    def features(self, members: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Blocks of posts by values, which get a slope each, and flags, which get intercepts."""
        size = self.own.shape[1]
        blocks, flags = [np.log(np.maximum(self.own, 1e-4))], [np.ones(len(self.own))]
        for votes in (self.outside[member] for member in members):
            sure = np.clip(votes.confidence, 1 - SUREST, SUREST)
            above_chance = np.nan_to_num(np.log((size - 1) * sure / (1 - sure)))
            blocks += [votes.one_hot(size), votes.one_hot(size) * above_chance[:, None]]
            flags.append(votes.is_given)
        return np.stack(blocks, axis=-1), np.column_stack(flags)


@dataclass(frozen=True)
class Stack:
    members: tuple[int, ...]  # the outside models that it uses, by their place in `Inputs`
    slopes: np.ndarray
    intercepts: np.ndarray  # flags by values
    loss: float

    def predict(self, inputs: Inputs) -> np.ndarray:
        blocks, flags = inputs.features(self.members)
        return np.exp(_log_softmax(blocks @ self.slopes + flags @ self.intercepts))


def fit_stack(inputs: Inputs, labels: np.ndarray) -> Stack:
    """`labels` has a row of weights over the values for each post."""
    kept = np.arange(0, len(labels), 1 + len(labels) // MOST_LABELS)
    inputs, labels = inputs.take(kept), labels[kept]
    alone = _fit(inputs, labels, ())
    tried = [_fit(inputs, labels, (member,)) for member in range(len(inputs.outside))]
    helpful = [it for it in tried if alone.loss - it.loss > LEAST_GAIN]
    if len(helpful) > 1:
        return _fit(inputs, labels, tuple(it.members[0] for it in helpful))
    return helpful[0] if helpful else alone


def cross_predict(
    inputs: Inputs, labels: np.ndarray, texts: np.ndarray
) -> tuple[Stack, np.ndarray]:
    """The stack, and every post's probabilities from one that did not learn from its text.

    `labels` is NaN on the posts that may not be learnt from. Copies share their id in `texts`.
    """
    training = np.flatnonzero(~np.isnan(labels[:, 0]))
    stack = fit_stack(inputs.take(training), labels[training])
    if not stack.members:
        return stack, inputs.own
    probabilities, folds = stack.predict(inputs), fold_numbers(texts[training].tolist())
    for fold in range(FOLDS):
        seen = training[folds != fold]
        held_out = np.flatnonzero(np.isin(texts, texts[training[folds == fold]]))
        probabilities[held_out] = fit_stack(inputs.take(seen), labels[seen]).predict(
            inputs.take(held_out)
        )
    return stack, probabilities


def follows_sample(votes: OutsideVotes, is_sampled: np.ndarray, chances: np.ndarray) -> bool:
    """Whether a model has answered clearly more, or less, of the sample than chance explains.

    Its errors on the sample then say little of its errors on the corpus.
    """
    if not (sampled := is_sampled.sum()) or not chances.any():
        return False
    expected = float(np.average(votes.is_given, weights=chances))
    excess = votes.is_given[is_sampled].sum() - sampled * expected
    return bool(abs(excess) > 1 + 3 * np.sqrt(max(sampled * expected * (1 - expected), 0)))


def predict_for_estimates(
    own: np.ndarray | None,
    outside: Sequence[OutsideVotes],
    labels: np.ndarray,
    texts: np.ndarray,
    is_sampled: np.ndarray,
    chances: np.ndarray,
) -> np.ndarray | None:
    """Every post's probabilities for the estimator, or None if the outside models add nothing."""
    usable = [
        it for it in outside if it.is_given.any() and not follows_sample(it, is_sampled, chances)
    ]
    if not usable:
        return None
    size = labels.shape[1]
    inputs = Inputs(np.full(labels.shape, 1 / size) if own is None else own, usable)
    stack, probabilities = cross_predict(inputs, labels, texts)
    if stack.members:
        return probabilities
    if own is not None:
        return None
    # Too few training labels to tell. The estimator can still weigh the plain votes.
    counts = np.sum([it.one_hot(size) for it in usable], axis=0)
    counts[~counts.any(axis=1)] = counts.sum(axis=0)
    return counts / counts.sum(axis=1, keepdims=True)


def _fit(inputs: Inputs, labels: np.ndarray, members: tuple[int, ...]) -> Stack:
    """Newton's method, which the web process can run without SciPy."""
    (blocks, flags), size = inputs.features(members), labels.shape[1]
    intercepts = np.kron(flags[:, None, :], np.eye(size))
    design = np.concatenate([blocks, intercepts], axis=-1)  # posts, values, weights
    slopes = [OWN_FIRMNESS, *(VOTE_FIRMNESS, CONFIDENCE_FIRMNESS) * len(members)]
    firmness = np.array(slopes + [INTERCEPT_FIRMNESS] * intercepts.shape[-1])
    prior, flat = np.eye(len(firmness))[0], design.reshape(-1, len(firmness))

    def loss(point: np.ndarray) -> float:
        misfit = -np.sum(labels * _log_softmax(design @ point))
        return float(misfit + firmness @ (point - prior) ** 2 / 2)

    weights, best = prior, loss(prior)
    for _ in range(50):
        chances = np.exp(_log_softmax(design @ weights))
        gradient = (chances - labels).ravel() @ flat + firmness * (weights - prior)
        means = np.einsum("nk,nkp->np", chances, design)
        hessian = flat.T @ (flat * chances.reshape(-1, 1)) - means.T @ means + np.diag(firmness)
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < 1e-6:
            break
        while (lower := loss(weights - step)) > best:
            step /= 2
        weights, best = weights - step, lower
    return Stack(members, weights[: len(slopes)], weights[len(slopes) :].reshape(-1, size), best)


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
