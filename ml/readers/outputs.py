"""Encoder outputs are computed once for each model and input, and kept in a `Store`."""

import hashlib
import json
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from ml.data import Store

Input = TypeVar("Input", bound=str | tuple[str, ...])

# How many inputs are encoded between two writes, so that an interruption loses seconds of work.
CHUNK = 32


class TextPair(NamedTuple):
    text: str
    hypothesis: str


class EncoderUnavailable(Exception):
    """A model could not be loaded. The message tells a user why, and what to do."""


def output_key(model: str, text: str | tuple[str, ...]) -> str:
    """The key of one model's output for a text, or for a pair of texts: 32 hexadecimal digits."""
    return hashlib.blake2b(json.dumps([model, text]).encode(), digest_size=16).hexdigest()


def stored_outputs(
    store: Store,
    model: str,
    inputs: Sequence[Input],
    encode: Callable[[Sequence[Input]], np.ndarray],
) -> list[np.ndarray]:
    """One float16 vector for each input. `encode` sees only what the store lacks, by length."""
    keys = {item: output_key(model, item) for item in inputs}
    found = store.get(list(keys.values()))
    missing = sorted(
        (item for item in keys if keys[item] not in found), key=lambda item: len("".join(item))
    )
    for start in range(0, len(missing), CHUNK):
        chunk = missing[start : start + CHUNK]
        rows = encode(chunk).astype(np.float16)
        outputs = {keys[item]: row for item, row in zip(chunk, rows, strict=True)}
        store.put(outputs)
        found.update(outputs)
    return [found[keys[item]] for item in inputs]
