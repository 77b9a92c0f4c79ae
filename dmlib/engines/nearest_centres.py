"""Finds each row's nearest centre, many times for the same rows."""

import numpy as np
from scipy.spatial.distance import cdist

from dmlib.numerics import closest

BLOCK = 2**17  # scores held at a time


class CentreSearch:
    """Compares centres m by the score ‖m‖² − 2 x·m, which is ‖x − m‖² without the term ‖x‖² common to all.

    The scores come from one matrix product in single precision. Where its rounding error could change a row's
    nearest centre, the row's distances are measured directly. So the result is that of ``closest(cdist(...))``.
    """

    def __init__(self, X: np.ndarray) -> None:
        self.X = X
        self.origin = np.ones(len(X)) @ X / len(X)
        centred = X - self.origin
        self.unit = max(centred.max(), -centred.min()) or 1.0
        centred /= self.unit
        self.columns = np.ones((X.shape[1] + 1, len(X)), dtype=np.float32)  # the last one multiplies ‖m‖²
        self.columns[:-1] = centred.T
        # The error of a score is below precision × (‖x‖² + ‖m‖²). For the two best centres of a row, if their
        # scores are close, ‖m‖ is at most about ‖x‖ + d, where d is the distance to the nearest centre.
        self.precision = 2 * (X.shape[1] + 4) * float(np.finfo(np.float32).eps)
        self.row_tolerances = (8 * self.precision * np.einsum("ij,ij->i", centred, centred) + 1e-30).astype(
            np.float32
        )

    def nearest(self, centres: np.ndarray) -> np.ndarray:
        """For each row, the number of the nearest centre. A tie goes to the lowest number."""
        scaled = (centres - self.origin) / self.unit
        if abs(scaled).max() > 1e12:  # its square might not fit in single precision
            return closest(cdist(self.X, centres, "sqeuclidean"))
        terms = np.column_stack([-2 * scaled, np.einsum("ij,ij->i", scaled, scaled)]).astype(np.float32)
        numbers = np.arange(len(centres), dtype=np.min_scalar_type(len(centres)))[:, None]
        labels = np.empty(len(self.X), dtype=int)
        step = max(1, BLOCK // len(centres))
        for start in range(0, len(labels), step):
            rows = slice(start, start + step)
            scores = terms @ self.columns[:, rows]
            lowest = scores.min(axis=0)
            is_best = scores <= lowest + 4 * self.precision * abs(lowest) + self.row_tolerances[rows]
            labels[rows] = (is_best.view(np.uint8) * numbers).max(axis=0)
            if np.count_nonzero(is_best) > len(lowest):
                close = start + np.flatnonzero(is_best.view(np.uint8).sum(axis=0, dtype=numbers.dtype) > 1)
                labels[close] = closest(cdist(self.X[close], centres, "sqeuclidean"))
        return labels
