"""Does a model agree with the annotators as well as they do with each other?"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ml.figure import Figure
from ml.runs.scores import bootstrap

ONE_VALUE = "Every answer is the same."


@dataclass(frozen=True)
class ModelAgreement:
    """Kappas over the same answers."""

    among_people: Figure
    with_people: Figure
    difference: Figure  # the model's less the people's


def compare_with_people(
    counts: np.ndarray, places: np.ndarray, units: np.ndarray, seed: int = 0
) -> ModelAgreement:
    """`counts` has, for each question on a post, how many people gave each value: two or more.
    `units` is as in `bootstrap`.

    The model is set against one person at a time, as they are. Against their majority, it would
    look better than any of them.
    """
    people = counts.sum(axis=1, keepdims=True)
    mix, said = counts / people, np.eye(counts.shape[1])[places]
    agreed = (mix * (counts - 1) / (people - 1)).sum(axis=1), (mix * said).sum(axis=1)
    rows = np.column_stack([*agreed, mix, said])

    def kappa(sums: np.ndarray, of_model: bool) -> np.ndarray:
        theirs, its = np.split(sums[..., 2:], 2, axis=-1)
        n = theirs.sum(axis=-1)
        chance = (theirs * (its if of_model else theirs)).sum(axis=-1) / n**2
        with np.errstate(divide="ignore", invalid="ignore"):
            return (sums[..., int(of_model)] / n - chance) / (1 - chance)

    figure = partial(bootstrap, rows, seed=seed, undefined=ONE_VALUE, units=units, least=-1)
    return ModelAgreement(
        figure(lambda sums: kappa(sums, False)),
        figure(lambda sums: kappa(sums, True)),
        figure(lambda sums: kappa(sums, True) - kappa(sums, False)),
    )
