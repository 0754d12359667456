"""Cross-validation folds in which a thread, and the copies of a post, stay together."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:  # a replication package carries this file, and runs without pydantic
    from ml.data import Example, ParsedPost

FOLDS = 5


def fold_groups(posts: Sequence["ParsedPost"]) -> list[str]:
    """What each post stays with: its thread, or else its copies.

    A thread that holds nearly all of them is split, since its fold would leave nothing to learn.
    """
    sizes = Counter(post.thread for post in posts)
    largest = len(posts) * (FOLDS - 1) / FOLDS
    return [it.thread if it.thread and sizes[it.thread] <= largest else it.group for it in posts]


def fold_numbers(groups: Sequence[str], folds: int = FOLDS, seed: int = 0) -> np.ndarray:
    """Deal the groups into folds at random, and give each row its group's fold."""
    names, rows = np.unique(np.asarray(groups, dtype=str), return_inverse=True)
    return np.random.default_rng(seed).permutation(len(names))[rows] % folds


def split_folds(
    examples: Sequence["Example"], folds: int = FOLDS, seed: int = 0
) -> list[tuple[list["Example"], list["Example"]]]:
    """List (training, held out) pairs. With few distinct texts there are fewer, or none."""
    numbers = fold_numbers(fold_groups([example.post for example in examples]), folds, seed)
    splits = [
        (
            [example for example, n in zip(examples, numbers, strict=True) if n != fold],
            [example for example, n in zip(examples, numbers, strict=True) if n == fold],
        )
        for fold in np.unique(numbers)
    ]
    return [(training, held_out) for training, held_out in splits if training]
