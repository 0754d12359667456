"""Pretrained transformers, and their stored outputs. Only `loading` and its users import torch."""

from dataclasses import dataclass

from ml.data import Store

SENTENCE_MODEL = "sentence-transformers/all-mpnet-base-v2"
ENTAILMENT_MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
SMALL_SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SMALL_ENTAILMENT_MODEL = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
LARGE_ENTAILMENT_MODEL = "MoritzLaurer/deberta-v3-large-zeroshot-v2.0"
# At the end of a name, so that outputs in eight bits are stored apart from the others.
EIGHT_BITS = "#int8"
# Its last layers serve only its own task, and a head learns more from the states below them.
BEST_ENTAILMENT_MODEL = f"{LARGE_ENTAILMENT_MODEL}#layer20"
MULTILINGUAL_SENTENCE_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_ENTAILMENT_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
# Outputs are stored under a model's name, so a name must always mean the same weights.
REVISIONS = {
    SENTENCE_MODEL: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    ENTAILMENT_MODEL: "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
    SMALL_SENTENCE_MODEL: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    SMALL_ENTAILMENT_MODEL: "262ae02f29173eec1c250f90804dc7edc677dcff",
    LARGE_ENTAILMENT_MODEL: "cf44676c28ba7312e5c5f8f8d2c22b3e0c9cdae2",
    MULTILINGUAL_SENTENCE_MODEL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    MULTILINGUAL_ENTAILMENT_MODEL: "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
}


@dataclass(frozen=True)
class Encoders:
    """Which models to use, and where outputs go. Each is a folder, a name on the hub, or
    `NAME@REVISION`. The entailment model may end in `#layerN`, the layer whose states are kept,
    and then in `#int8`.
    """

    store: Store
    sentence: str = SENTENCE_MODEL
    entailment: str = ENTAILMENT_MODEL
