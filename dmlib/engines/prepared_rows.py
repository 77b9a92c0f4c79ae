"""The two costly operations of k-means, made fast for many iterations over the same rows."""

import numpy as np
from scipy.sparse import csc_array
from scipy.spatial.distance import cdist

from dmlib.numerics import closest

BLOCK = 2**17  # scores held at a time


class PreparedRows:
    """The rows of X, with what every iteration needs computed only once."""

    def __init__(self, X: np.ndarray) -> None:
        self.X = X
        self.origin = np.ones(len(X)) @ X / len(X)
        centred = np.subtract(X.T, self.origin[:, None], order="C")
        self.unit = max(centred.max(), -centred.min()) or 1.0
        self.columns = np.ones((X.shape[1] + 1, len(X)), dtype=np.float32)  # the last one multiplies ‖m‖²
        scaled = np.divide(centred, self.unit, out=self.columns[:-1], casting="same_kind")
        # Since ‖m‖² ≤ 4‖x‖² + 2 score, the errors of two close scores add up to less than
        # precision × (‖x‖² + |score|). The constant allows for numbers too small for single precision.
        self.precision = 16 * (X.shape[1] + 4) * float(np.finfo(np.float32).eps)
        self.squared_norms = np.einsum("ij,ij->j", scaled, scaled) + 1e-25
        self.membership: csc_array | None = None  # a 1 in each row's column, on the line of its cluster

    def nearest_centre(self, centres: np.ndarray) -> np.ndarray:
        """For each row, the number of the nearest centre. A tie goes to the lowest number.

        The centres m are compared by the score ‖m‖² − 2 x·m, which is ‖x − m‖² without its constant term. The
        scores come from one matrix product in single precision. Where the rounding error could change a row's
        nearest centre, its distances are measured directly. So the result is that of ``closest(cdist(...))``.
        """
        scaled = (centres - self.origin) / self.unit
        if abs(scaled).max() > 1e12:  # its square might not fit in single precision
            return closest(cdist(self.X, centres, "sqeuclidean"))
        terms = np.empty((len(centres), len(self.columns)), dtype=np.float32)
        terms[:, :-1] = -2 * scaled
        terms[:, -1] = (scaled * scaled).sum(axis=1)
        numbers = np.arange(len(centres), dtype=np.min_scalar_type(len(centres)))[:, None]
        labels = np.empty(len(self.X), dtype=int)
        step = max(1, BLOCK // len(centres))
        for start in range(0, len(labels), step):
            rows = slice(start, start + step)
            scores = terms @ self.columns[:, rows]
            lowest = scores.min(axis=0)
            is_best = scores <= lowest + self.precision * (abs(lowest) + self.squared_norms[rows])
            labels[rows] = (is_best.view(np.uint8) * numbers).max(axis=0)
            if np.count_nonzero(is_best) > len(lowest):
                close = start + np.flatnonzero(is_best.view(np.uint8).sum(axis=0, dtype=numbers.dtype) > 1)
                labels[close] = closest(cdist(self.X[close], centres, "sqeuclidean"))
        return labels

    def cluster_sums(self, labels: np.ndarray, k: int) -> np.ndarray:
        """The sum of the rows of each of the k clusters."""
        n = len(self.X)
        if self.membership is None or self.membership.shape[0] != k:
            self.membership = csc_array((np.ones(n), labels.copy(), np.arange(n + 1)), shape=(k, n))
        self.membership.indices[:] = labels  # this is faster than making the matrix again
        return self.membership @ self.X
