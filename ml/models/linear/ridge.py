"""Ridge regression on blocks of features, with each post's out-of-fold scores in closed form.

scikit-learn has that form for single rows only. Here a post's topics, and its copies, must be left
out together, which would take it a fit for each post.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

PENALTY = 2.0
# For each dense block, the mean squared length of its rows once it is standardised.
WEIGHTS = {"contrast": 0.7, "common": 0.3, "logits": 0.2, "sentence": 0.5, "votes": 1.0}

Blocks = Mapping[str, np.ndarray]  # each is rows by features


@dataclass(frozen=True)
class BlockRidge:
    terms: np.ndarray  # the sparse features' weights, features by values
    dense: np.ndarray  # those of the blocks, side by side
    intercepts: np.ndarray

    def scores(self, terms: sparse.csr_array, blocks: Blocks) -> np.ndarray:
        return terms @ self.terms + _side_by_side(blocks, terms) @ self.dense + self.intercepts


def fit_ridge(
    terms: sparse.csr_array,
    gram: np.ndarray,
    blocks: Blocks,
    targets: np.ndarray,
    groups: Sequence[str],
) -> tuple[BlockRidge, np.ndarray]:
    """Fit, and give each row the scores of a fit that lacks the row's whole group.

    `gram` is `terms` times its transpose, which several fits share. With G the inverse of the
    penalised Gram matrix, leaving a group out leaves it the residuals
    inv(G[group, group]) @ (G @ targets)[group].
    """
    dense = _side_by_side(blocks, terms)
    centre = dense.mean(axis=0)
    scale = np.concatenate([[], *(_scale(name, it) for name, it in blocks.items())], dtype="f4")
    dense = (dense - centre) * scale
    wanted = (targets - targets.mean(axis=0)).astype(np.float32)
    products = gram + dense @ dense.T
    products[np.diag_indices_from(products)] += PENALTY
    # G is root.T @ root. Only its groups' blocks are read, and the rest would double the time.
    lower = linalg.cholesky(products.T, lower=True, overwrite_a=True, check_finite=False)
    root, _ = linalg.get_lapack_funcs("trtri", [lower])(lower, lower=True, overwrite_c=True)
    dual = root.T @ (root @ wanted)
    members: dict[str, list[int]] = {}
    for row, group in enumerate(groups):
        members.setdefault(group, []).append(row)
    held_out = wanted - dual / np.einsum("ij,ij->j", root, root)[:, None]
    for rows in (rows for rows in members.values() if len(rows) > 1):
        own = root[:, rows]
        held_out[rows] = wanted[rows] - np.linalg.solve(own.T @ own, dual[rows])
    weights = scale[:, None] * (dense.T @ dual)
    return BlockRidge((terms.T @ dual).astype(np.float32), weights, -centre @ weights), held_out


def _scale(name: str, block: np.ndarray) -> np.ndarray:
    """Few rows say little about a feature's own spread, so it is drawn towards the block's."""
    variances = block.var(axis=0)
    variances = (variances + np.median(variances)) / 2 + 1e-4
    return np.sqrt(WEIGHTS[name] / len(variances) / variances)


def _side_by_side(blocks: Blocks, terms: sparse.csr_array) -> np.ndarray:
    return np.hstack([np.empty((terms.shape[0], 0)), *blocks.values()], dtype=np.float32)
