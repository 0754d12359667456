"""Pretrained transformers, and their stored outputs. Only `loading` and its users import torch."""

from dataclasses import dataclass

from ml.data import Store

SENTENCE_MODEL = "sentence-transformers/all-mpnet-base-v2"
ENTAILMENT_MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"


@dataclass(frozen=True)
class Encoders:
    """Which models to use, each by its name on the hub or its folder, and where outputs go."""

    store: Store
    sentence: str = SENTENCE_MODEL
    entailment: str = ENTAILMENT_MODEL
