"""A post's predicted answers as fixed-size records, so that a corpus loads as one array."""

import numpy as np

from ml.data import Answer, Prediction
from ml.questions import Scheme, kind_of

SEPARATOR = "\x1f"
WIDTH = 3  # the most values that a question has; the places of the others hold NaN
RECORD = np.dtype(
    [("value", "u1"), ("probabilities", "<f4", WIDTH), ("fast", "<f4", WIDTH), ("model", "S15")]
)


def pack(scheme: Scheme, prediction: Prediction) -> tuple[str, bytes]:
    """The questions' keys, each with a separator after it, and a record for each."""
    records = [
        (
            scheme.values(kind_of(key)).index(answer.value),
            _padded(answer.probabilities),
            _padded(answer.fast),
            answer.model.encode(),
        )
        for key, answer in prediction.items()
    ]
    return "".join(key + SEPARATOR for key in prediction), np.array(records, RECORD).tobytes()


def unpack(scheme: Scheme, questions: str, answers: bytes) -> Prediction:
    """`scheme` is the one that was given to `pack`."""
    prediction = {}
    for key, record in zip(split_keys(questions), np.frombuffer(answers, RECORD), strict=True):
        values = scheme.values(kind_of(key))
        own, fast = (
            record[name][: len(values)].astype(float) for name in ("probabilities", "fast")
        )
        prediction[key] = Answer(
            values[record["value"]],
            own,
            record["model"].decode(),
            None if np.isnan(fast[0]) else fast,
        )
    return prediction


def split_keys(questions: str) -> list[str]:
    return questions.split(SEPARATOR)[:-1]


def _padded(probabilities: np.ndarray | None) -> list[float]:
    given = [] if probabilities is None else probabilities.tolist()
    return given + [np.nan] * (WIDTH - len(given))
