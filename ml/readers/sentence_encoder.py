"""A post as vectors: a transformer's token states, averaged at three depths.

The last layer of a sentence encoder says what a text is about. How it is said (hedged, demanded,
foretold) is easier to read from the layers below.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.readers import Encoders
from ml.readers.outputs import output_key, stored_outputs

DEPTHS = (1 / 3, 2 / 3, 1)
MAX_TOKENS = 256


@dataclass(frozen=True)
class SentenceEncoder:
    encoders: Encoders

    @property
    def name(self) -> str:
        """Outputs are stored under the pooling too, since one model can serve in other ways."""
        return f"{self.encoders.sentence}#mean-by-thirds"

    def stored(self, texts: Sequence[str]) -> list[bool]:
        keys = [output_key(self.name, text) for text in texts]
        found = self.encoders.store.get(keys)
        return [key in found for key in keys]

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Float32, shaped (texts, depths, width). The model loads only if an output is missing,
        and raises `EncoderUnavailable` if it cannot.
        """
        if not texts:
            return np.empty((0, len(DEPTHS), 0), np.float32)
        outputs = stored_outputs(self.encoders.store, self.name, texts, self._encode)
        return np.array(outputs, np.float32).reshape(len(texts), len(DEPTHS), -1)

    def _encode(self, texts: Sequence[str]) -> np.ndarray:
        from ml.readers.loading import load  # torch is not needed to read stored outputs

        transformer = load(self.encoders.sentence)
        rows: dict[int, np.ndarray] = {}
        for indices, batch in transformer.batches(texts, max_tokens=MAX_TOKENS):
            states = transformer.model(**batch, output_hidden_states=True).hidden_states
            mask = batch["attention_mask"].unsqueeze(-1)
            layers = [states[round(depth * (len(states) - 1))].float() for depth in DEPTHS]
            means = [((layer * mask).sum(1) / mask.sum(1)).cpu().numpy() for layer in layers]
            rows.update(zip(indices, np.hstack(means), strict=True))
        return np.array([rows[index] for index in range(len(texts))])
