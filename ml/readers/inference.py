"""Runs a natural language inference model over texts and the hypotheses about them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise, product

import numpy as np
import torch
from torch import Tensor

from ml.readers import EIGHT_BITS
from ml.readers.deberta import Deberta, Tokens
from ml.readers.int8 import CALIBRATION_HYPOTHESES, CALIBRATION_TEXT
from ml.readers.loading import BATCH_TOKENS, Transformer, hardware, load_classifier
from ml.readers.outputs import EncoderUnavailable, TextPair

WINDOW = 300  # tokens
MOST_WINDOWS = 4  # a longer text loses what lies between its first three and its last
HYPOTHESIS_TOKENS = 96
HYPOTHESES_A_ROW = 32  # attention grows with the square of a row's length
SHORTEST_IN_BATCH = 0.85  # as a share of the longest; padding costs as much as text

# Some pairs, and a row for each that is still on the device.
Outputs = Iterator[tuple[list[TextPair], Tensor]]


@dataclass
class TokenRow:
    """One sequence for the model: a window of a text, then hypotheses about it.

    A token's owner is 0 in the window, else the number of its hypothesis, from 1.
    """

    ids: list[int]
    positions: list[int]
    owners: list[int]
    averaged: list[int]  # a token's owner if it is a word of a hypothesis, else 0
    pairs: list[TextPair] = field(default_factory=list)
    firsts: list[int] = field(default_factory=list)  # each pair's classification token


class Inference:
    def __init__(self, name: str) -> None:
        source, _, layer = name.removesuffix(EIGHT_BITS).partition("#layer")
        is_rounded = name.endswith(EIGHT_BITS)
        self.device, dtype = hardware()
        loaded = load_classifier(source)
        self.tokenizer, config = loaded.tokenizer, loaded.model.config
        depth = config.num_hidden_layers
        if layer and layer not in map(str, range(1, depth)):
            raise EncoderUnavailable(f"The layer in {name} must be from 1 to {depth - 1}.")
        self.layer = int(layer or -2)  # by default, the last but one
        labels = {label.lower()[:6]: index for index, label in config.id2label.items()}
        if "entail" not in labels:
            raise EncoderUnavailable(
                f"The model {name} has no label for entailment. Name one that was trained for "
                "natural language inference or zero-shot classification."
            )
        self.entails = labels["entail"]
        self.batch_tokens = BATCH_TOKENS[self.device]
        self.texts_at_once = self.batch_tokens // 16  # seconds of work
        if Deberta.fits(config):
            sample = self._sample() if is_rounded else None
            self.model = Deberta(loaded.model, self.device, dtype, sample)
        elif is_rounded:
            raise EncoderUnavailable(f"Only a DeBERTa-v3 model's name may end in {EIGHT_BITS}.")
        else:
            self.model = loaded.model.to(self.device, dtype)

    @torch.inference_mode()
    def read(self, pairs: Sequence[TextPair]) -> dict[TextPair, np.ndarray]:
        """For each pair: the log-odds of entailment, then the mean state of the hypothesis's
        tokens in one layer. Both are averaged over the text's windows.
        """
        read = self._read_rows if isinstance(self.model, Deberta) else self._read_pairs
        batches = list(read(list(dict.fromkeys(pairs))))
        rows = torch.cat([it for _, it in batches]).cpu().numpy()  # one wait for a GPU
        found = defaultdict(list)
        for pair, row in zip((pair for own, _ in batches for pair in own), rows, strict=True):
            found[pair].append(row)
        return {pair: it[0] if len(it) == 1 else np.mean(it, axis=0) for pair, it in found.items()}

    def windows(self, texts: Iterable[str]) -> dict[str, list[list[int]]]:
        """Each text's tokens, in as few equal parts as fit."""
        found = {}
        for text, ids in self._ids(texts).items():
            if len(ids) > MOST_WINDOWS * WINDOW:
                ids = ids[: (MOST_WINDOWS - 1) * WINDOW] + ids[-WINDOW:]
            parts = max(1, math.ceil(len(ids) / WINDOW))
            ends = (len(ids) * n // parts for n in range(parts + 1))
            found[text] = [ids[a:b] for a, b in pairwise(ends)]
        return found

    def _read_pairs(self, pairs: Sequence[TextPair]) -> Outputs:
        """Any model, through the library: one pass for each window and hypothesis."""
        windows, ids = self.windows(it.text for it in pairs), self._ids(it[1] for it in pairs)
        cases = [(self.tokenizer.decode(window), it) for it in pairs for window in windows[it.text]]
        passages, hypotheses = [text for text, _ in cases], [it.hypothesis for _, it in cases]
        library, limit = Transformer(self.tokenizer, self.model), WINDOW + HYPOTHESIS_TOKENS
        for indices, batch in library.batches(passages, hypotheses, max_tokens=limit):
            result = self.model(**batch, output_hidden_states=True)
            states = (result.get("hidden_states") or result.decoder_hidden_states)[self.layer]
            # The hypothesis stands last, before one closing token.
            mask = batch["attention_mask"]
            from_end = mask.flip(1).cumsum(1).flip(1) * mask
            lengths = mask.new_tensor([len(ids[hypotheses[index]]) for index in indices])
            own = (from_end > 1) & (from_end <= lengths[:, None] + 1)
            outputs = self._outputs(result.logits[:, None], states, own[:, None])
            yield [cases[index][1] for index in indices], outputs

    def _read_rows(self, pairs: Sequence[TextPair]) -> Outputs:
        """One pass over a window serves all of its hypotheses. The window sees only itself, so no
        output depends on what else is asked.
        """
        rows = sorted(self._rows(pairs), key=lambda row: -len(row.ids))
        while rows:
            longest = len(rows[0].ids)
            batch = rows[: max(1, self.batch_tokens // longest)]
            batch = [row for row in batch if len(row.ids) >= SHORTEST_IN_BATCH * longest]
            del rows[: len(batch)]
            tokens, averaged = _tokens(batch, self.device), _padded(batch, "averaged", self.device)
            most = tokens.firsts.shape[1]
            asked = [n * most + i for n, row in enumerate(batch) for i in range(len(row.pairs))]
            places = averaged.new_tensor(asked)  # copied first, since a copy waits for the device
            own = averaged[:, None] == torch.arange(1, most + 1, device=self.device)[:, None]
            logits, states = self.model(tokens, self.layer)
            outputs = self._outputs(logits, states, own)
            yield [pair for row in batch for pair in row.pairs], outputs[places]

    def _rows(self, pairs: Sequence[TextPair]) -> Iterator[TokenRow]:
        first, last = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        hypotheses = self._ids(it.hypothesis for it in pairs)
        by_text = defaultdict(list)
        for pair in pairs:
            by_text[pair.text].append(pair)
        for text, windows in self.windows(by_text).items():
            own = by_text[text]
            for window, start in product(windows, range(0, len(own), HYPOTHESES_A_ROW)):
                size = len(window) + 2
                row = TokenRow([first, *window, last], list(range(size)), [0] * size, [0] * size)
                for owner, pair in enumerate(own[start : start + HYPOTHESES_A_ROW], 1):
                    words = hypotheses[pair.hypothesis][:HYPOTHESIS_TOKENS]
                    row.pairs.append(pair)
                    row.firsts.append(len(row.ids))
                    row.ids += [first, *words, last]
                    row.positions += [0, *range(size, size + len(words) + 1)]
                    row.owners += [owner] * (len(words) + 2)
                    row.averaged += [0, *[owner] * len(words), 0]
                yield row

    def _sample(self) -> Tokens:
        pairs = [TextPair(CALIBRATION_TEXT, it) for it in CALIBRATION_HYPOTHESES]
        return _tokens(list(self._rows(pairs)), "cpu")

    def _ids(self, texts: Iterable[str]) -> dict[str, list[int]]:
        distinct = list(dict.fromkeys(texts))
        tokens = self.tokenizer(distinct, add_special_tokens=False, verbose=False)
        return dict(zip(distinct, tokens["input_ids"], strict=True))

    def _outputs(self, logits: Tensor, states: Tensor, own: Tensor) -> Tensor:
        """`own[row, hypothesis]` marks the tokens to average. One output for each, row by row."""
        logits, at = logits.float(), self.entails
        others = torch.cat([logits[..., :at], logits[..., at + 1 :]], -1).logsumexp(-1, True)
        # A hypothesis of characters that the tokeniser drops has no tokens to average.
        means = own.float() @ states.float() / own.sum(-1, keepdim=True).clamp(min=1)
        return torch.cat([logits[..., at, None] - others, means], -1).flatten(0, 1)


def _tokens(rows: Sequence[TokenRow], device: str) -> Tokens:
    positions, owners = _padded(rows, "positions", device), _padded(rows, "owners", device, -1)
    # A hypothesis has a classification token of its own, in place of the window's.
    in_window = (owners == 0) & (positions > 0)
    sees = (owners[:, :, None] == owners[:, None]) | in_window[:, None]
    return Tokens(_padded(rows, "ids", device), positions, sees, _padded(rows, "firsts", device))


def _padded(rows: Sequence[TokenRow], part: str, device: str, padding: int = 0) -> Tensor:
    lists = [getattr(row, part) for row in rows]
    table = np.full((len(lists), max(map(len, lists))), padding, np.int64)
    for line, values in zip(table, lists, strict=True):
        line[: len(values)] = values
    return torch.from_numpy(table).to(device)


# Two projects can take turns, and a model that none uses any more makes room.
inference = lru_cache(maxsize=2)(Inference)
