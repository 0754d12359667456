"""What an answer may count for, by its circumstances alone.

`ml.answers` then takes each person's latest answer among those that may count, and applies the
gates to them. It does so for each use apart, so what one use leaves out cannot reach it by a gate.
"""

from typing import NamedTuple

import numpy as np

from ml.records import ADJUDICATOR, DOUBT, IMPORTED, PILOT, TIE_BREAK, has_purpose


class Verdicts(NamedTuple):
    """A flag for each answer."""

    training: np.ndarray  # and the consensus
    estimate: np.ndarray
    agreement: np.ndarray


def judge(given: np.ndarray, has_only_pilots: bool = False) -> Verdicts:
    """`has_only_pilots` is said of the whole study, of which `given` may be a part."""
    is_person = given["rater"] > 0
    # The model sways people towards itself. Its errors would then be hidden from the estimate,
    # which corrects for them. A doubt mends only those labels that differ from the model.
    is_swayed = given["suggested"] | has_purpose(given, DOUBT)
    # So is a decision swayed that has only swayed answers to choose among.
    unit = given["post"] << 32 | given["root"]
    is_pilot = has_purpose(given, PILOT)
    is_live = ~(given["is_outdated"] | given["is_repiloted"])
    is_main = is_live & ~is_pilot
    among = is_person & is_main
    swayed_units = np.setdiff1d(unit[among & is_swayed], unit[among & ~is_swayed])
    is_swayed |= (given["rater"] == ADJUDICATOR) & np.isin(unit, swayed_units)

    may_have_conferred = given["advised"] | given["saw_answers"] | given["is_late"]
    # Only disputed posts get a tie-break, so it would pull agreement down.
    is_independent = ~(is_swayed | may_have_conferred | has_purpose(given, TIE_BREAK))
    # A pilot's post is asked again if its lot comes up, and the new answers then take over.
    is_redone = is_pilot & np.isin(unit, unit[is_main & (given["rater"] != IMPORTED)])
    return Verdicts(
        training=is_live & ~is_redone,
        estimate=is_main & ~is_swayed,
        agreement=is_person & is_independent & (is_live if has_only_pilots else is_main),
    )
