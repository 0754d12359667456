"""Runs a natural language inference model over texts and the hypotheses about them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ml.readers.deberta import Deberta
from ml.readers.loading import BATCH_TOKENS, load
from ml.readers.outputs import EncoderUnavailable, TextPair

WINDOW = 300  # tokens
MOST_WINDOWS = 4  # a longer text loses what lies between its first three and its last
HYPOTHESIS_TOKENS = 96
HYPOTHESES_A_ROW = 32  # attention grows with the square of a row's length
SHORTEST_IN_BATCH = 0.85  # as a share of the longest; padding costs as much as text

Outputs = Iterator[tuple[TextPair, np.ndarray]]


@dataclass
class TokenRow:
    """One sequence for the model: a window of a text, then hypotheses about it.

    A token's owner is 0 in the window, else the number of its hypothesis, from 1.
    """

    ids: list[int]
    positions: list[int]
    owners: list[int]
    pairs: list[TextPair] = field(default_factory=list)
    firsts: list[int] = field(default_factory=list)  # each pair's classification token
    spans: list[slice] = field(default_factory=list)  # each pair's hypothesis


class Inference:
    def __init__(self, name: str) -> None:
        source, _, layer = name.partition("#layer")
        self.transformer = load(source, classifier=True)
        model = self.transformer.model
        depth = model.config.num_hidden_layers
        if layer and layer not in map(str, range(1, depth)):
            raise EncoderUnavailable(f"The layer in {name} must be from 1 to {depth - 1}.")
        self.layer = int(layer or -2)  # by default, the last but one
        labels = {label.lower()[:6]: index for index, label in model.config.id2label.items()}
        if "entail" not in labels:
            raise EncoderUnavailable(
                f"The model {name} has no label for entailment. Name one that was trained for "
                "natural language inference or zero-shot classification."
            )
        self.entails = labels["entail"]
        self.deberta = Deberta(model) if Deberta.fits(model.config) else None
        self.batch_tokens = BATCH_TOKENS[model.device.type]
        self.texts_at_once = self.batch_tokens // 64  # seconds of work

    @torch.inference_mode()
    def read(self, pairs: Sequence[TextPair]) -> dict[TextPair, np.ndarray]:
        """For each pair: the log-odds of entailment, then the mean state of the hypothesis's
        tokens in one layer. Both are averaged over the text's windows.
        """
        found = defaultdict(list)
        outputs = self._read_rows(self.deberta, pairs) if self.deberta else self._read_pairs(pairs)
        for pair, output in outputs:
            found[pair].append(output)
        return {pair: np.mean(windows, axis=0) for pair, windows in found.items()}

    def windows(self, text: str) -> list[list[int]]:
        """The text's tokens, in as few equal parts as fit."""
        ids = self._ids(text)
        if len(ids) > MOST_WINDOWS * WINDOW:
            ids = ids[: (MOST_WINDOWS - 1) * WINDOW] + ids[-WINDOW:]
        parts = max(1, math.ceil(len(ids) / WINDOW))
        return [ids[a:b] for a, b in pairwise(len(ids) * n // parts for n in range(parts + 1))]

    def _read_pairs(self, pairs: Sequence[TextPair]) -> Outputs:
        """Any model, through the library: one pass for each window and hypothesis."""
        decode = self.transformer.tokenizer.decode
        windows = {
            text: list(map(decode, self.windows(text))) for text in {it.text for it in pairs}
        }
        cases = [(window, it) for it in pairs for window in windows[it.text]]
        passages, hypotheses = [text for text, _ in cases], [it.hypothesis for _, it in cases]
        limit = WINDOW + HYPOTHESIS_TOKENS
        for indices, batch in self.transformer.batches(passages, hypotheses, max_tokens=limit):
            result = self.transformer.model(**batch, output_hidden_states=True)
            states = (result.get("hidden_states") or result.decoder_hidden_states)[self.layer]
            for row, index in enumerate(indices):
                # The hypothesis stands last, before one closing token.
                tokens = states[row, batch["attention_mask"][row].bool()][:-1]
                own = tokens[-len(self._ids(hypotheses[index])) :]
                yield cases[index][1], self._output(result.logits[row], own)

    def _read_rows(self, deberta: Deberta, pairs: Sequence[TextPair]) -> Outputs:
        """One pass over a window serves all of its hypotheses. The window sees only itself, so no
        output depends on what else is asked.
        """
        by_text = defaultdict(list)
        for pair in dict.fromkeys(pairs):
            by_text[pair.text].append(pair)
        rows = [row for text, own in by_text.items() for row in self._rows(text, own)]
        rows.sort(key=lambda row: -len(row.ids))
        while rows:
            longest = len(rows[0].ids)
            batch = rows[: max(1, self.batch_tokens // longest)]
            batch = [row for row in batch if len(row.ids) >= SHORTEST_IN_BATCH * longest]
            del rows[: len(batch)]
            positions, owners = self._padded(batch, "positions"), self._padded(batch, "owners", -1)
            # A hypothesis has a classification token of its own, in place of the window's.
            in_window = (owners == 0) & (positions > 0)
            sees = (owners[:, :, None] == owners[:, None]) | in_window[:, None]
            ids, firsts = self._padded(batch, "ids"), self._padded(batch, "firsts")
            logits, states = deberta(ids, positions, sees, firsts, self.layer)
            for number, row in enumerate(batch):
                for pair, span, scores in zip(row.pairs, row.spans, logits[number], strict=False):
                    yield pair, self._output(scores, states[number, span])

    def _rows(self, text: str, pairs: Sequence[TextPair]) -> Iterator[TokenRow]:
        tokenizer = self.transformer.tokenizer
        first, last = tokenizer.cls_token_id, tokenizer.sep_token_id
        for window in self.windows(text):
            length = len(window) + 2
            for start in range(0, len(pairs), HYPOTHESES_A_ROW):
                row = TokenRow([first, *window, last], list(range(length)), [0] * length)
                for owner, pair in enumerate(pairs[start : start + HYPOTHESES_A_ROW], 1):
                    more = [first, *self._ids(pair.hypothesis)[:HYPOTHESIS_TOKENS], last]
                    row.pairs.append(pair)
                    row.firsts.append(len(row.ids))
                    row.spans.append(slice(len(row.ids) + 1, len(row.ids) + len(more) - 1))
                    row.ids += more
                    row.positions += [0, *range(length, length + len(more) - 1)]
                    row.owners += [owner] * len(more)
                yield row

    def _ids(self, text: str) -> list[int]:
        return self.transformer.tokenizer.encode(text, add_special_tokens=False, verbose=False)

    def _padded(self, rows: Sequence[TokenRow], part: str, padding: int = 0) -> Tensor:
        lists = [torch.tensor(getattr(row, part)) for row in rows]
        return pad_sequence(lists, True, padding).to(self.transformer.model.device)

    def _output(self, logits: Tensor, hypothesis: Tensor) -> np.ndarray:
        logits = logits.float()
        others = torch.cat([logits[: self.entails], logits[self.entails + 1 :]]).logsumexp(0)
        # A hypothesis of characters that the tokeniser drops has no tokens to average.
        mean = hypothesis.float().mean(0).nan_to_num()
        return torch.cat([(logits[self.entails] - others)[None], mean]).cpu().numpy()


inference = cache(Inference)
