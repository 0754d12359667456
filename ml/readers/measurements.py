"""What was measured of each entailment model. `docs/reference/entailment.md` has the method."""

from dataclasses import dataclass

from ml.readers import (
    BEST_ENTAILMENT_MODEL,
    ENTAILMENT_MODEL,
    LARGE_ENTAILMENT_MODEL,
    SMALL_ENTAILMENT_MODEL,
)


@dataclass(frozen=True)
class Measurement:
    macro_f1: float  # of the stance from 100 labels, in percent: the mean of two debate corpora
    cost: float  # its time for a post, as a multiple of the default model's


MEASUREMENTS = {
    SMALL_ENTAILMENT_MODEL: Measurement(62.6, 0.4),
    ENTAILMENT_MODEL: Measurement(70.4, 1),
    LARGE_ENTAILMENT_MODEL: Measurement(76.5, 2.8),  # on 360 random posts of each corpus
    BEST_ENTAILMENT_MODEL: Measurement(78.4, 3),
}
