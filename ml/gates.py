"""What a gate does to the question behind it. Nothing is stored, so nothing can go stale.

- Someone's own answer to a gate decides whether they are asked what is behind it, and whether what
  they said there still stands. An adjudicator's answer to the gate overrules theirs.
- The gate's consensus decides whether the question counts on that post at all.
- Agreement goes by each person's own answer to the gate alone, so that no decision moves it.
- A gate that nobody has answered shuts nothing, so labels that came without it are not lost.
"""

from collections.abc import Iterator, Mapping
from enum import IntEnum

from ml.questions import Gate
from ml.refusal import Refusal


class GateState(IntEnum):
    """Where a question's gates stand on one post, by their consensus. The highest prevails."""

    OPEN = 0
    UNDECIDED = 1  # people differ on a gate, with no majority
    SHUT = 2


def conditions(key: str, gates: Mapping[str, Gate]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each question that this one is behind, directly or not, with the answers that let it pass."""
    for other, values in gates.get(key, {}).items():
        yield from conditions(other, gates)
        yield other, values


def shut_by(key: str, gates: Mapping[str, Gate], answers: Mapping[str, str]) -> str | None:
    """The key of the first of these answers that shuts a question, if any does."""
    shutting = (
        other
        for other, values in conditions(key, gates)
        if other in answers and answers[other] not in values
    )
    return next(shutting, None)


def refuse_if_shut(key: str, gates: Mapping[str, Gate], answers: Mapping[str, str]) -> None:
    if other := shut_by(key, gates, answers):
        raise Refusal(f"“{key}” is not asked when “{other}” is “{answers[other]}”.")
