"""A covariance matrix with its inverse and its determinant, for discriminant analysis."""

from copy import copy
from typing import Self

import numpy as np
from scipy.sparse.linalg import LinearOperator

from dmlib.engines.factorisation import Factorisation


class Covariance:
    """The matrix S = weight × AᵀA + diag(diagonal), where A holds deviations from ``means``.

    ``redundant`` lists the columns that make S singular. If there are none, ``whitener`` is a W with W Wᵀ = S⁻¹,
    and ``log_determinant`` is ln det S. With more columns than rows, S is built only when ``matrix`` is called.
    """

    whitener: np.ndarray | LinearOperator

    def __init__(self, A: np.ndarray, means: np.ndarray, weight: float, diagonal: np.ndarray) -> None:
        self._diagonal = diagonal
        self._gram = None
        A = A * np.sqrt(weight)
        if diagonal.any() and A.shape[1] > len(A):
            self._rows = A
            self.redundant = np.arange(0)
            self.whitener = _LowRankWhitener(A, diagonal)
            self.log_determinant = self.whitener.log_determinant
            return
        factors = Factorisation(A, means * np.sqrt(weight), diagonal if diagonal.any() else None)
        self._gram = factors.gram
        self.redundant = np.delete(np.arange(A.shape[1]), factors.independent)
        self.whitener = factors.inverse_factor
        self.log_determinant = 2 * np.log(abs(factors.R.diagonal())).sum()

    def matrix(self) -> np.ndarray:
        """S itself."""
        gram = self._rows.T @ self._rows if self._gram is None else self._gram
        return gram + np.diag(self._diagonal)

    def variances(self) -> np.ndarray:
        """The diagonal of S."""
        squares = (self._rows**2).sum(axis=0) if self._gram is None else self._gram.diagonal()
        return squares + self._diagonal

    def rescaled(self, scales: np.ndarray) -> Self:
        """The covariance after each column is multiplied by its scale."""
        result = copy(self)
        result._diagonal = self._diagonal * scales**2
        result.log_determinant = self.log_determinant + np.log(scales**2).sum()
        if self._gram is None:
            result._rows = self._rows * scales
            result.whitener = _LowRankWhitener(result._rows, result._diagonal)
        else:
            result._gram = self._gram * np.outer(scales, scales)
            result.whitener = self.whitener / scales[:, None]
        return result


class _LowRankWhitener(LinearOperator):
    """A W with W Wᵀ = (AᵀA + D)⁻¹, for an A with few rows. It multiplies like a matrix, but is never built.

    With Z = A D^(-1/2) and Z Zᵀ = U Λ Uᵀ, it is D^(-1/2) (I - Zᵀ U F Uᵀ Z), where F = (1 - (1 + Λ)^(-1/2)) / Λ.
    """

    def __init__(self, A: np.ndarray, diagonal: np.ndarray) -> None:
        super().__init__(float, (len(diagonal), len(diagonal)))
        self.sd = np.sqrt(diagonal)[:, None]
        self.Z = A / self.sd.T
        eigenvalues, U = np.linalg.eigh(self.Z @ self.Z.T)
        root = np.sqrt(1 + eigenvalues.clip(min=0))
        self.middle = U / (root * (1 + root)) @ U.T
        self.log_determinant = np.log(diagonal).sum() + 2 * np.log(root).sum()

    def _symmetric_part(self, X: np.ndarray) -> np.ndarray:
        return X - self.Z.T @ (self.middle @ (self.Z @ X))

    def _matmat(self, X: np.ndarray) -> np.ndarray:
        return self._symmetric_part(X) / self.sd

    def _rmatmat(self, X: np.ndarray) -> np.ndarray:
        return self._symmetric_part(X / self.sd)
