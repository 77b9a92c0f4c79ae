"""A covariance matrix: its inverse, determinant, eigenvectors and square root, and Fisher's directions."""

from copy import copy
from typing import Self

import numpy as np
from scipy.sparse.linalg import LinearOperator

from dmlib.engines.factorisation import Factorisation
from dmlib.numerics import first_best


class Covariance:
    """The matrix S = weight × AᵀA + diag(diagonal), where A holds deviations from one or several ``means``.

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
        largest_means = abs(np.atleast_2d(means)).max(axis=0)
        factors = Factorisation(A, largest_means * np.sqrt(weight), diagonal if diagonal.any() else None)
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

    def solve(self, v: np.ndarray) -> np.ndarray:
        """S⁻¹ v, for a vector v."""
        return self.whitener @ (v @ self.whitener)

    def squared_mahalanobis(self, deviations: np.ndarray) -> np.ndarray:
        """uᵀ S⁻¹ u, for each row u of the deviations."""
        whitened = deviations @ self.whitener
        return np.einsum("ij,ij->i", whitened, whitened)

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


def fisher_directions(means: np.ndarray, priors: np.ndarray, S: Covariance) -> tuple[np.ndarray, np.ndarray]:
    """The directions w that maximise Fisher's criterion J, as columns, and each one's proportion of the total J.

    J(w) is the variance of the projected class means w · μ, weighted by the priors, divided by wᵀ S w. With two
    classes, the one direction is a multiple of S⁻¹ (μ₂ - μ₁). With K classes there are at most K - 1, and each is
    the best of those that are uncorrelated with the earlier ones within the classes.
    Each has wᵀ S w = 1, and its largest standardised entry is positive.
    """
    # In whitened coordinates S is the identity, so the directions are the principal components of the means.
    whitened_means = np.sqrt(priors)[:, None] * (means - priors @ means) @ S.whitener
    _, sd, components = np.linalg.svd(whitened_means, full_matrices=False)
    n_directions = min(len(means) - 1, means.shape[1])
    directions = S.whitener @ components[:n_directions].T
    for w in directions.T:
        largest = first_best(np.abs(w) * np.sqrt(S.variances()))
        w *= np.sign(w[largest])
    return directions, sd[:n_directions] ** 2 / (sd @ sd or 1)


def eigenvectors_of_wide_table(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues of the columns' covariance matrix S, from the largest, and an eigenvector in each row.

    S is never built. If the table's singular value decomposition is U Σ Vᵀ, then S = V Σ² Vᵀ / (n - 1).
    """
    _, singular_values, vectors = np.linalg.svd(centred, full_matrices=False)
    return singular_values**2 / (len(centred) - 1), vectors


def square_root(S: np.ndarray) -> np.ndarray:
    """The symmetric square root of a covariance matrix: R R = S. It does not depend on the eigenvectors' signs.

    >>> square_root(np.array([[5, 4], [4, 5]])).round(6).tolist()
    [[2.0, 1.0], [1.0, 2.0]]
    """
    variances, axes = np.linalg.eigh(S)
    return axes * np.sqrt(variances.clip(0)) @ axes.T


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
