"""The token vectors of spaCy's convolutional pipelines, from the same weights in less time.

spaCy embeds every token anew, keeps what training would need, and multiplies with a BLAS that
leaves the newer vector instructions unused. This is most of what tagging costs.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model, NumpyOps

COMPONENT = "tok2vec"
# These settle every other attribute that an embedding may read here.
WORD = ["ORTH", "NORM", "SPACY"]
OF_THE_WORD = {*WORD, "LOWER", "PREFIX", "SUFFIX", "SHAPE", "IS_SPACE"}
BLOCK = 512  # tokens; their activations stay in the processor's cache


class TokenVectors:
    def __init__(self, model: Model[Any, Any]) -> None:
        self.embed = model.get_ref("embed")
        for node in self.embed.walk():
            node.ops = NumpyOps(use_blis=False)
        nodes = list(model.get_ref("encode").walk(order="dfs_pre"))
        maxouts, norms = (
            [it for it in nodes if it.name == name] for name in ("maxout", "layernorm")
        )
        self.layers = [_Layer(*pair) for pair in zip(maxouts, norms, strict=True)]

    @classmethod
    def of(cls, nlp: Language) -> Self | None:
        """None for a pipeline of another design, which spaCy then runs itself."""
        if COMPONENT not in nlp.pipe_names:
            return None
        config = nlp.get_pipe_config(COMPONENT)["model"]
        embed, encode = config.get("embed", {}), config.get("encode", {})
        fits = (
            [part.get("@architectures") for part in (config, embed, encode)]
            == ["spacy.Tok2Vec.v2", "spacy.MultiHashEmbed.v2", "spacy.MaxoutWindowEncoder.v2"]
            and set(embed["attrs"]) <= OF_THE_WORD
            and encode["window_size"] == 1
        )
        return cls(nlp.get_pipe(COMPONENT).model) if fits else None

    def annotate(self, docs: Sequence[Doc]) -> None:
        """Set each `doc.tensor`, which the later components read."""
        # As in spaCy, blank tokens stand between the texts, as many as the layers see to one side.
        reach = len(self.layers)
        ends = np.cumsum([len(doc) + reach for doc in docs])
        places = np.concatenate(
            [np.arange(end - len(doc), end) for doc, end in zip(docs, ends, strict=True)]
        )
        embeddings, words = self._embed(docs)
        rows = np.zeros(ends[-1] + reach, int)
        rows[places] = words + 1
        table = np.vstack([np.zeros((1, self.layers[0].width), np.float32), embeddings])
        vectors = np.empty((len(rows), table.shape[1]), np.float32)
        for start in range(reach, ends[-1], BLOCK):
            block = table[rows[start - reach : start + BLOCK + reach]].T.copy()
            for layer in self.layers:
                block = layer(block)
            vectors[start : start + block.shape[1]] = block.T
        for doc, end in zip(docs, ends, strict=True):
            doc.tensor = vectors[end - len(doc) : end]

    def _embed(self, docs: Sequence[Doc]) -> tuple[np.ndarray, np.ndarray]:
        """The embedding of each distinct word, and which of them each token is."""
        distinct, words = distinct_rows(np.vstack([doc.to_array(WORD) for doc in docs]))
        if not len(distinct):
            return np.empty((0, self.layers[0].width), np.float32), words
        listed = Doc(docs[0].vocab, words=distinct[:, 0].tolist(), spaces=distinct[:, 2].tolist())
        return self.embed.predict([listed.from_array(["NORM"], distinct[:, 1:2])])[0], words


class _Layer:
    """A window of three tokens, a maxout, layer normalisation and a residual connection.

    It works on features by tokens, and drops the first and the last token, which lack a neighbour.
    """

    def __init__(self, maxout: Model[Any, Any], norm: Model[Any, Any]) -> None:
        self.width = maxout.get_dim("nO")
        weights = np.dstack([np.asarray(maxout.get_param(it)) for it in "Wb"])
        self.weights = np.vstack(list(weights.swapaxes(0, 1)))  # one piece after another
        self.gains, self.shifts = (np.asarray(norm.get_param(it))[:, None] for it in "Gb")

    def __call__(self, block: np.ndarray) -> np.ndarray:
        own = block[:, 1:-1]
        window = np.vstack([block[:, :-2], own, block[:, 2:], np.ones_like(own[:1])])
        best = (self.weights @ window).reshape(-1, *own.shape).max(axis=0)
        best -= best.mean(axis=0)
        best *= (np.einsum("ft,ft->t", best, best) / self.width + 1e-8) ** -0.5
        best *= self.gains
        best += self.shifts
        best += own
        return best


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As the much slower `np.unique(rows, axis=0, return_inverse=True)`, for rows of hashes."""
    keys = rows @ (np.arange(rows.shape[1], dtype=np.uint64) * 2 + 1) ** 13
    found, numbers = np.unique_inverse(keys)
    distinct = np.empty((len(found), rows.shape[1]), rows.dtype)
    distinct[numbers] = rows
    return distinct, numbers
