"""What an answer may count for, by its circumstances alone.

`ml.answers` then takes each person's latest answer among those that may count, and applies the
gates to them. It does so for each use apart, so what one use leaves out cannot reach it by a gate.
"""

from typing import NamedTuple

import numpy as np

from ml.records import ADJUDICATOR, DOUBT, TIE_BREAK, has_purpose


class Verdicts(NamedTuple):
    """A flag for each answer."""

    training: np.ndarray  # and the consensus
    estimate: np.ndarray
    agreement: np.ndarray


def judge(given: np.ndarray) -> Verdicts:
    is_person = given["rater"] > 0
    # The model sways people towards itself. Its errors would then be hidden from the estimate,
    # which corrects for them. A doubt mends only those labels that differ from the model.
    is_swayed = given["suggested"] | has_purpose(given, DOUBT)
    # So is a decision swayed that has only swayed answers to choose among.
    unit = given["post"] << 32 | given["root"]
    swayed_units = np.setdiff1d(unit[is_person & is_swayed], unit[is_person & ~is_swayed])
    is_swayed |= (given["rater"] == ADJUDICATOR) & np.isin(unit, swayed_units)

    may_have_conferred = given["advised"] | given["saw_answers"] | given["is_late"]
    # Only disputed posts get a tie-break, so it would pull agreement down.
    is_independent = ~(is_swayed | may_have_conferred | has_purpose(given, TIE_BREAK))
    return Verdicts(
        training=np.ones(len(given), bool),
        estimate=~is_swayed,
        agreement=is_person & is_independent,
    )
