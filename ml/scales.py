"""The scores of an ordered choice's values. A value without one is off the scale."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from ml.columns.numbers import read_numbers
from ml.refusal import Refusal

_NUMBER = re.compile(r"[-+−]?\.?\d+([.,]\d+)*")
_CODE = re.compile(r"-?(9+|9+[78]|88+|77+)")  # for a missing answer, in surveys
# At the end of a scale of words. In its middle, “unsure” is a step like any other.
_NO_ANSWER = re.compile(
    r"(i )?((do ?n.?t|do not) know|(can.?t|cannot) (tell|say|judge)|dk|n/?a|not applicable|"
    r"does(n.?t| not) apply|no (answer|opinion)|unclear|unsure|not sure|unknown|other|irrelevant)",
    re.IGNORECASE,
)


def score_values(
    values: Sequence[str], known: Mapping[str, float | None] | None = None
) -> dict[str, float]:
    """Those that are `known` keep their scores, or stay off the scale with None.

    On a scale of numbers, another value counts as its number, and a word is off the scale. On one
    of words they count as 1, 2, 3…, or by their places between those that have scores.
    """
    known = {value: score for value, score in (known or {}).items() if value in values}
    scores = {value: score for value, score in known.items() if score is not None}
    numbers = _numbers(values)
    plain = {value: it for value, it in numbers.items() if _NUMBER.fullmatch(value)}
    if len(set(plain.values())) > 1:
        # Where the numbers are not the scores, a new one goes by its place, as a word would.
        if any(scores.get(value, it) != it for value, it in plain.items()):
            steps = [it for it in values if it in scores or (it in numbers and it not in known)]
            numbers = _between(steps, scores)
        scores |= {value: it for value, it in numbers.items() if value not in known}
    else:
        steps = [it for it in values if it in scores or it not in known]
        for end in (-1, 0):
            while len(steps) > 2 and steps[end] not in scores and _NO_ANSWER.fullmatch(steps[end]):
                steps.pop(end)
        scores = _between(steps, scores) | scores
    return {value: scores[value] for value in values if value in scores}


def check_scores(name: str, scores: Mapping[str, float]) -> None:
    if len(set(scores.values())) < 2:
        raise Refusal(f"The scale “{name}” needs two values with different scores.")


def _numbers(values: Sequence[str]) -> dict[str, float]:
    """Of the values that start with one, as “5 (very)” does."""
    starts = {value: found[0] for value in values if (found := _NUMBER.match(value))}
    numbers = read_numbers(list(starts.values()))
    return (
        {} if numbers is None else _without_codes(dict(zip(starts, numbers.tolist(), strict=True)))
    )


def _without_codes(numbers: Mapping[str, float]) -> dict[str, float]:
    """Such as 99 after 1 to 5: one that lies two steps or more beyond the other numbers."""
    steps = sorted({it for it in numbers.values() if not _CODE.fullmatch(f"{it:g}")})
    reach = 2 * max(high - low for low, high in pairwise(steps)) if len(steps) > 2 else math.inf
    low, high = min(steps, default=0) - reach, max(steps, default=0) + reach
    return {value: it for value, it in numbers.items() if low < it < high}


def _between(steps: Sequence[str], scores: Mapping[str, float]) -> dict[str, float]:
    """Evenly spaced between the nearest scores, and in steps of 1 beyond the last."""
    fixed = [(place, scores[it]) for place, it in enumerate(steps) if it in scores] or [(0, 1.0)]
    rising, found = 1 if fixed[-1][1] >= fixed[0][1] else -1, {}
    for place, value in enumerate(steps):
        start, low = max((it for it in fixed if it[0] <= place), default=fixed[0])
        end, high = min((it for it in fixed if it[0] >= place), default=fixed[-1])
        slope = (high - low) / (end - start) if end > start else rising
        found[value] = low + slope * (place - start)
    return found
