"""What was measured of each entailment model. `docs/reference/entailment.md` has the method."""

from dataclasses import dataclass

from ml.readers import (
    BEST_ENTAILMENT_MODEL,
    EIGHT_BITS,
    ENTAILMENT_MODEL,
    SMALL_ENTAILMENT_MODEL,
)


@dataclass(frozen=True)
class Measurement:
    macro_f1: float  # of the stance from 100 labels, in percent: the mean of two debate corpora
    cost: float  # its time for a post, as a multiple of the `balanced` model's


MEASUREMENTS = {
    SMALL_ENTAILMENT_MODEL: Measurement(62.6, 0.4),
    ENTAILMENT_MODEL: Measurement(70.4, 1),
    BEST_ENTAILMENT_MODEL: Measurement(78.6, 3),
}


def measurement(name: str) -> Measurement | None:
    """Eight bits change neither a model's score nor its place among the others by much."""
    return MEASUREMENTS.get(name.removesuffix(EIGHT_BITS))
