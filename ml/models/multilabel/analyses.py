"""The paper's two analyses (sections 5.1 and 5.2): resampled splits, and learning curves.

Both read only the training posts. Their results are plain data that `asdict` turns into JSON.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from statistics import fmean, stdev
from typing import TYPE_CHECKING

import numpy as np

from ml.data import Example, ParsedPost
from ml.models.base import CannotTrain, Settings
from ml.models.multilabel.base import held_out_score
from ml.models.multilabel.labels import count_posts
from ml.models.registry import model_class
from ml.runs.folds import FOLDS, fold_groups, fold_numbers
from ml.runs.scores import main_metric

if TYPE_CHECKING:  # pages import this module for its results, and must not load the solver
    from ml.runs.trials import Experiment

COMPARED = ("mtl", "mtl-xld", "mtl-lp", "powerset")  # the paper's three, and ours
SPLITS = 30
FRACTIONS = (0.1, 0.25, 0.5, 0.75, 1.0)
CURVE_SPLITS = 3
MIN_POSTS = 10
MAX_POSTS = 2000  # 120 fits on so many take minutes
ENCODED_AT_ONCE = 64
OVERLAP = "The splits share most of their posts, so these p-values are optimistic."

# Called before each fit with how many are done, and of how many. It may raise, to cancel.
Progress = Callable[[int, int], None]
Split = tuple[list[Example], list[Example]]


@dataclass(frozen=True)
class Spread:
    """One model's scores over the splits. `deviation` needs two of them, and `mean` one."""

    model: str
    training_posts: int  # the mean over the splits
    scores: list[float]
    mean: float | None
    deviation: float | None


@dataclass(frozen=True)
class Welch:
    """`p` is None where the scores do not vary."""

    first: str
    second: str
    difference: float
    p: float | None


@dataclass(frozen=True)
class Comparison:
    metric: str
    posts: int
    models: list[Spread]
    tests: list[Welch]  # none for learning curves


def resampled_splits(
    study: "Experiment",
    group: str,
    models: Mapping[str, Settings],
    progress: Progress = lambda done, total: None,
    splits: int = SPLITS,
) -> Comparison:
    """Score each model, under its tuned settings, on random 80/20 splits, and test each pair."""
    found = _compare(study, group, models, [1.0], splits, progress)
    scored = [it for it in found.models if it.scores]
    return replace(found, tests=[welch(*pair) for pair in combinations(scored, 2)])


def learning_curves(
    study: "Experiment",
    group: str,
    models: Mapping[str, Settings],
    progress: Progress = lambda done, total: None,
    splits: int = CURVE_SPLITS,
) -> Comparison:
    """One `Spread` for each model and each growing share of a split's training part."""
    return _compare(study, group, models, FRACTIONS, splits, progress)


def welch(first: Spread, second: Spread) -> Welch:
    from scipy.stats import ttest_ind_from_stats

    p = None
    if first.deviation is not None and second.deviation is not None:
        summaries = [(it.mean, it.deviation, len(it.scores)) for it in (first, second)]
        if first.deviation or second.deviation:
            p = float(ttest_ind_from_stats(*summaries[0], *summaries[1], equal_var=False).pvalue)
    return Welch(first.model, second.model, fmean(first.scores) - fmean(second.scores), p)


def random_split(examples: Sequence[Example], seed: int) -> Split:
    """Four fifths, in random order, and the other fifth. Duplicates stay on one side."""
    folds = fold_numbers(fold_groups([example.post for example in examples]), FOLDS, seed)
    order = np.random.default_rng(seed).permutation(len(examples))
    return [examples[i] for i in order if folds[i]], [examples[i] for i in order if not folds[i]]


def _compare(
    study: "Experiment",
    group: str,
    models: Mapping[str, Settings],
    fractions: Sequence[float],
    splits: int,
    progress: Progress,
) -> Comparison:
    examples = _first_posts(study.labelled(group), MAX_POSTS)  # they come in random order
    if len({example.post.group for example in examples}) < MIN_POSTS:
        raise CannotTrain(f"This needs at least {MIN_POSTS} different labelled training posts.")
    _encode(study, group, models, [example.post for example in examples])
    parts = [random_split(examples, study.context.seed + number) for number in range(splits)]
    spreads: list[Spread] = []
    for name, fraction in product(models, fractions):
        scores, sizes = [], []
        for number, (training, held_out) in enumerate(parts):
            progress(len(spreads) * splits + number, len(models) * len(fractions) * splits)
            shortened = _first_posts(training, max(1, round(fraction * count_posts(training))))
            sizes.append(count_posts(shortened))
            model = study.fitter(group, name, models[name])(shortened)
            if (score := held_out_score(model, held_out)) is not None:
                scores.append(score)
        mean, deviation = fmean(scores) if scores else None, stdev(scores) if scores[1:] else None
        spreads.append(Spread(name, round(fmean(sizes)), scores, mean, deviation))
    metric = main_metric(study.context.codebook, group)
    return Comparison(metric.name, count_posts(examples), spreads, [])


def _first_posts(examples: Sequence[Example], count: int) -> list[Example]:
    """With key topics as tags a post has a row for each annotator, and they stay together."""
    kept = set(list(dict.fromkeys(example.post.id for example in examples))[:count])
    return [example for example in examples if example.post.id in kept]


def _encode(
    study: "Experiment", group: str, names: Iterable[str], posts: Sequence[ParsedPost]
) -> None:
    for name in names:
        model = model_class(name)(group, study.context)
        missing = [post for post, ready in zip(posts, model.ready(posts), strict=True) if not ready]
        for start in range(0, len(missing), ENCODED_AT_ONCE):
            study.stage(f"Encoding {len(missing) - start:,} more posts")
            model.encode(missing[start : start + ENCODED_AT_ONCE])
