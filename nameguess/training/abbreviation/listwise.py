"""A conditional logit, fitted by L-BFGS.

`training.weights.listwise` standardises a dense matrix. This takes a sparse one, fixed offsets and bounds on weights.
"""

from typing import Any

import numpy as np
from scipy.optimize import Bounds, minimize

from nameguess.abbreviation.model.hashing import Array


def fit_listwise(
    rows: Any, lists: Array, right: Array, l2: float, offsets: Array | float = 0.0, bounds: Bounds | None = None
) -> Array:
    """[feature]: weights for `rows` [row, feature]. `lists` [row] numbers their lists, each with one `right` row."""
    _, starts, owners = np.unique(lists, return_index=True, return_inverse=True)

    def loss(weights: Array) -> tuple[float, Array]:
        scores = rows @ weights.astype(np.float32) + offsets
        scores -= np.logaddexp.reduceat(scores, starts)[owners]
        slope = rows.T @ (np.exp(scores) - right).astype(np.float32)
        return l2 * weights @ weights / 2 - scores[right].sum(dtype=float), slope + l2 * weights

    return np.asarray(
        minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 30}).x
    )
