"""The kernel matrix of a support vector machine, computed a row at a time."""

from typing import Protocol

import numpy as np

BLOCK = 2**16  # kernel values computed at a time
CACHE = 2**23  # kernel values remembered during a fit: 64 MB


class FactoredKernel(Protocol):
    """A kernel whose values are ``finish`` of the inner products of its ``factors``."""

    @property
    def name(self) -> str: ...

    def factors(self, A: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...

    def finish(self, products: np.ndarray) -> np.ndarray: ...


class KernelMatrix:
    """The kernel of every pair of training rows. A row of it is computed when needed, and kept while there is room."""

    def __init__(self, kernel: FactoredKernel, X: np.ndarray) -> None:
        self.kernel, self.X = kernel, X
        self.left, self.right = kernel.factors(X, X)
        self.right = np.asfortranarray(self.right)  # it is used transposed
        self.cache = np.empty((min(len(X), CACHE // len(X) + 1), len(X)))
        self.place, self.used = np.full(len(X), -1), 0

    def among(self, rows: np.ndarray) -> np.ndarray:
        """The square part of the matrix that these rows share."""
        return self.kernel.finish(self.left[rows] @ self.right[rows].T)

    def times(self, weights: np.ndarray) -> np.ndarray:
        """The matrix times a vector, most of which is 0."""
        rows = np.flatnonzero(weights != 0)
        if self.kernel.name == "linear":
            return self.X @ (weights[rows] @ self.X[rows])
        total, size = np.zeros(len(weights)), min(len(self.cache), max(8, BLOCK // len(weights)))
        for start in range(0, len(rows), size):
            block = rows[start : start + size]
            total += weights[block] @ self._rows(block)
        return total

    def _rows(self, rows: np.ndarray) -> np.ndarray:
        if self.used + (self.place[rows] < 0).sum() > len(self.cache):
            self.place[:], self.used = -1, 0  # full: start afresh
        new = rows[self.place[rows] < 0]
        self.cache[self.used : self.used + len(new)] = self.kernel.finish(self.left[new] @ self.right.T)
        self.place[new], self.used = self.used + np.arange(len(new)), self.used + len(new)
        return self.cache[self.place[rows]]
