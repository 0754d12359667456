"""A released function that the product does not use: `annotator.labelling.gates` has its rule."""

from collections.abc import Mapping

from ml.questions import Gate


def passes_gate(key: str, gates: Mapping[str, Gate], answers: Mapping[str, str]) -> bool:
    """Whether a question is asked, given a post's answers by key. No answer leaves a gate shut.

    An answer that is itself behind a shut gate opens nothing.
    """
    return all(
        answers.get(other) in values and passes_gate(other, gates, answers)
        for other, values in gates.get(key, {}).items()
    )
