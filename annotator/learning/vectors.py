"""The one shape of a prediction: a probability for each of a question's values, in their order."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db import models

FLOAT = np.dtype("<f4")


def to_bytes(vector: Any) -> bytes | None:
    return None if vector is None else np.asarray(vector, FLOAT).tobytes()


class VectorField(models.Field):
    """A NumPy vector of any length."""

    def get_internal_type(self) -> str:
        return "BinaryField"

    def from_db_value(self, value: bytes | None, *_: object) -> np.ndarray | None:
        return None if value is None else np.frombuffer(value, FLOAT)

    def get_prep_value(self, value: Any) -> bytes | None:
        return to_bytes(value)


def reordered(vectors: np.ndarray, then: Sequence[str], now: Sequence[str]) -> np.ndarray:
    """Rows over the values that a question had `then`, as rows over those that it has `now`."""
    if list(then) == list(now):
        return vectors
    kept = vectors @ np.array([[old == new for new in now] for old in then], FLOAT) + 1e-9
    return kept / kept.sum(axis=1, keepdims=True)
