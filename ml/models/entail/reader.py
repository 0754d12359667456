"""What the inference model made of each text and hypothesis, computed once and stored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ml.readers import Encoders
from ml.readers.outputs import TextPair, output_key


@dataclass(frozen=True)
class Reader:
    encoders: Encoders

    def key(self, pair: TextPair) -> str:
        """The way of reading is part of it, since one model can serve in other ways."""
        return output_key(f"{self.encoders.entailment}#windows", pair)

    def stored(self, pairs: Iterable[TextPair]) -> dict[TextPair, np.ndarray]:
        """For those that have been read: the log-odds of entailment, then the state."""
        by_key = {self.key(pair): pair for pair in pairs}
        return {by_key[key]: row for key, row in self.encoders.store.get(list(by_key)).items()}

    def encode(self, pairs: Sequence[TextPair]) -> None:
        """The model loads only if an output is missing, or raises `EncoderUnavailable`."""
        keys = {pair: self.key(pair) for pair in pairs}
        found = self.encoders.store.get(list(keys.values()))
        missing: dict[str, list[TextPair]] = {}
        for pair in (pair for pair, key in keys.items() if key not in found):
            missing.setdefault(pair.text, []).append(pair)
        if not missing:
            return
        from ml.readers.inference import inference  # torch is not needed to read stored outputs

        model, texts = inference(self.encoders.entailment), sorted(missing, key=len)
        for start in range(0, len(texts), model.texts_at_once):
            chunk = texts[start : start + model.texts_at_once]
            outputs = model.read([pair for text in chunk for pair in missing[text]])
            self.encoders.store.put({keys[pair]: row for pair, row in outputs.items()})
