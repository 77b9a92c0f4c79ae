"""The kernel matrix of a support vector machine, computed a few rows at a time and never held whole."""

from typing import Protocol

import numpy as np

BLOCK = 2**16  # kernel values computed at a time
CACHE = 2**23  # kernel values remembered during a fit: 64 MB


class FactoredKernel(Protocol):
    """A kernel whose values are a function of the inner products of its ``factors``."""

    @property
    def name(self) -> str: ...

    def factors(self, A: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...

    def from_products(self, products: np.ndarray) -> np.ndarray: ...

    def diagonal(self, A: np.ndarray) -> np.ndarray: ...


def distance_factors(A: np.ndarray, B: np.ndarray, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """Two matrices whose rows have the inner products -γ‖a - b‖², which is γ(2 a·b - ‖a‖² - ‖b‖²)."""
    origin = B[0]  # an origin far from the rows would lose digits
    A = (A - origin) * np.sqrt(gamma)
    B = (B - origin) * np.sqrt(gamma)
    left = np.column_stack([A, np.einsum("ij,ij->i", A, A), np.ones(len(A))])
    right = np.column_stack([2 * B, -np.ones(len(B)), -np.einsum("ij,ij->i", B, B)])
    return left, right


def kernel_times(kernel: FactoredKernel, A: np.ndarray, B: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """``kernel(A, B) @ weights``."""
    left, right = kernel.factors(A, B)
    size = max(16, BLOCK // len(B))
    blocks = (left[start : start + size] for start in range(0, len(A), size))
    return np.concatenate([kernel.from_products(block @ right.T) @ weights for block in blocks])


class KernelMatrix:
    """The kernel of every pair of training rows. A row of it is computed when needed, and kept while there is room."""

    def __init__(self, kernel: FactoredKernel, X: np.ndarray) -> None:
        self.kernel = kernel
        self.X = X
        self.squared_radius = kernel.diagonal(X).max() or 1  # no kernel value is larger
        self._left, right = kernel.factors(X, X)
        self._right = np.asfortranarray(right)  # it is used transposed
        self._cache = np.empty((min(len(X), CACHE // len(X) + 1), len(X)))
        self._position = np.full(len(X), -1)  # of each row in the cache, or -1
        self._n_cached = 0

    def among(self, rows: np.ndarray) -> np.ndarray:
        """The square submatrix of these rows and the same columns."""
        return self.kernel.from_products(self._left[rows] @ self._right[rows].T)

    def times(self, weights: np.ndarray) -> np.ndarray:
        """The matrix times a vector, most of which is 0."""
        rows = np.flatnonzero(weights != 0)
        if self.kernel.name == "linear":
            return self.X @ (weights[rows] @ self.X[rows])
        total = np.zeros(len(weights))
        size = min(len(self._cache), max(8, BLOCK // len(weights)))
        for start in range(0, len(rows), size):
            block = rows[start : start + size]
            total += weights[block] @ self._rows(block)
        return total

    def _rows(self, rows: np.ndarray) -> np.ndarray:
        if self._n_cached + (self._position[rows] < 0).sum() > len(self._cache):
            self._position[:] = -1  # the cache is full, so it is emptied
            self._n_cached = 0
        new = rows[self._position[rows] < 0]
        start = self._n_cached
        self._n_cached += len(new)
        self._cache[start : self._n_cached] = self.kernel.from_products(self._left[new] @ self._right.T)
        self._position[new] = np.arange(start, self._n_cached)
        return self._cache[self._position[rows]]
