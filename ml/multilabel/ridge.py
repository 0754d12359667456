"""Ridge regression, whose leave-one-out predictions come free with the fit."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg, sparse

PENALTY = 1.0  # for rows of length 1
# A fit costs the cube of its rows, so more than these are split and the fits averaged.
BLOCK = 3000

Rows = np.ndarray | sparse.csr_array


@dataclass(frozen=True)
class Ridge:
    weights: np.ndarray  # features by outputs, with the intercepts as the last row
    left_out: np.ndarray  # each training row's outputs, had it not been trained on

    @classmethod
    def fit(cls, rows: Rows, targets: np.ndarray) -> Self:
        blocks = math.ceil(len(targets) / BLOCK)
        weights = np.zeros((rows.shape[1] + 1, targets.shape[1]), np.float32)
        influence = np.zeros_like(targets)
        for block in (slice(first, None, blocks) for first in range(blocks)):
            part, penalty = rows[block], PENALTY / blocks
            kernel = part @ part.T
            kernel = (kernel if isinstance(kernel, np.ndarray) else kernel.toarray()) + 1
            kernel[np.diag_indices_from(kernel)] += penalty
            inverse = linalg.inv(kernel, overwrite_a=True, check_finite=False, assume_a="pos")
            dual = inverse @ targets[block]
            weights += np.vstack([part.T @ dual, dual.sum(axis=0)]) / blocks
            # A row's residual is penalty·dual when fitted, and dual/inverse[i, i] when left out.
            influence[block] = dual * (1 / inverse.diagonal()[:, None] - penalty) / blocks
        return cls(weights, outputs(rows, weights) - influence)


def outputs(rows: Rows, weights: np.ndarray) -> np.ndarray:
    return rows @ weights[:-1] + weights[-1]
