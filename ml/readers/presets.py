"""Which encoders read a project's posts: its `models` setting and its language decide."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ml.readers import (
    BEST_ENTAILMENT_MODEL,
    EIGHT_BITS,
    ENTAILMENT_MODEL,
    MULTILINGUAL_ENTAILMENT_MODEL,
    MULTILINGUAL_SENTENCE_MODEL,
    SENTENCE_MODEL,
    SMALL_ENTAILMENT_MODEL,
    SMALL_SENTENCE_MODEL,
)
from ml.text.languages import ENGLISH

QUICK, BALANCED, BEST = PRESETS = ("quick", "balanced", "best")
# In bytes: what a server takes while it reads with the large model, and room for the system.
MEMORY_FOR_BEST = 5e9
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclass(frozen=True)
class EncoderNames:
    sentence: str
    entailment: str


_ENGLISH = {
    QUICK: EncoderNames(SMALL_SENTENCE_MODEL, SMALL_ENTAILMENT_MODEL),
    BALANCED: EncoderNames(SENTENCE_MODEL, ENTAILMENT_MODEL),
    BEST: EncoderNames(SENTENCE_MODEL, BEST_ENTAILMENT_MODEL),
}
_MULTILINGUAL = EncoderNames(MULTILINGUAL_SENTENCE_MODEL, MULTILINGUAL_ENTAILMENT_MODEL)


def pick_encoders(preset: str, language: str, eight_bits: bool = True) -> EncoderNames:
    """Other languages have one pair, whatever the preset."""
    names = _ENGLISH[preset] if language == ENGLISH else _MULTILINGUAL
    return replace(names, entailment=names.entailment + EIGHT_BITS) if eight_bits else names


def is_read_with_vectors(entailment: str) -> bool:
    """Whether the sentence encoder's vectors join this model's states. They add to the weaker,
    multilingual one, but a project that reads it in floating point has stored none.
    """
    return entailment == MULTILINGUAL_ENTAILMENT_MODEL + EIGHT_BITS


def default_preset() -> str:
    return BEST if machine_memory() >= MEMORY_FOR_BEST else BALANCED


def machine_memory() -> int:
    """In bytes. In a container, as much as it may use."""
    sizes = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for limit in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # there is none, or it reads "max"
            sizes.append(int(Path(limit).read_text()))
    return min(sizes)
