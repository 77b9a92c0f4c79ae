"""Linear algebra on a table of centred columns that stays accurate when the columns are nearly collinear.

Forming AᵀA loses twice as many digits as factorising A itself, but it is several times faster. So AᵀA is
used when the columns are far from collinear, and the QR factorisation of A when they are not.
"""

from functools import cached_property

import numpy as np
from scipy.linalg import lapack, qr_multiply, solve_triangular

from dmlib.numerics import sums_of_squares

MAX_CONDITION = 1e4  # up to this condition number of A, AᵀA keeps at least half of the digits
EPSILON = np.finfo(float).eps
# A column is redundant if earlier columns explain all but this fraction of its length. The fraction is far above
# EPSILON, because standardising a column hides how large the rounding errors of its original values were.
UNEXPLAINED = 1e-11


class Factorisation:
    """An upper triangular ``R`` with RᵀR = AᵀA + diag(ridge), over the columns that are ``independent``.

    A column is independent unless it is constant, or a linear combination of earlier columns, within rounding
    error. ``means`` were subtracted from the columns, and tell how large that error is. ``doubtful`` lists the
    redundant columns that differ from such a combination by more than the rounding of their own values.
    With a ``ridge``, which must be above 0 for every column, all columns are independent.
    """

    def __init__(self, A: np.ndarray, means: np.ndarray, ridge: np.ndarray | None = None) -> None:
        self.A = A
        self.doubtful: list[int] = []
        self.is_well_conditioned = False
        is_wide = ridge is None and A.shape[1] >= len(A)  # then AᵀA is singular, and may be very large
        lengths = np.sqrt(sums_of_squares(A) if is_wide else self.gram.diagonal())
        storage_error = 32 * EPSILON * np.sqrt(len(A)) * abs(means)
        if ridge is None:
            self.varying = np.flatnonzero(lengths > storage_error)
            self.independent = self.varying
            if is_wide:
                self._skip_redundant_columns(lengths, storage_error)
                return
            matrix = self.gram.take(self.independent, axis=0).take(self.independent, axis=1)
            noise = (storage_error[self.independent] / lengths[self.independent]).max(initial=0)
        else:
            self.varying = np.arange(A.shape[1])
            self.independent = self.varying
            matrix = self.gram + np.diag(ridge)
            noise = 0
        self.R, reciprocal_condition = _cholesky(matrix)
        self.is_well_conditioned = reciprocal_condition > max(1 / MAX_CONDITION, 10 * noise)
        if self.is_well_conditioned:
            return
        if ridge is None:
            self._skip_redundant_columns(lengths, storage_error)
        else:
            self.R = _triangular_factor(np.vstack([A, np.diag(np.sqrt(ridge))]))

    def _skip_redundant_columns(self, lengths: np.ndarray, storage_error: np.ndarray) -> None:
        """Gram-Schmidt, on a small matrix whose columns have the same lengths and angles as those of A."""
        small = _triangular_factor(self.A[:, self.independent])
        tolerance = storage_error + UNEXPLAINED * lengths
        rounding_error = storage_error + 16 * EPSILON * np.sqrt(len(self.A)) * lengths
        basis = np.zeros((len(small), len(small)))
        R = np.zeros_like(basis)
        kept: list[int] = []
        for j, column in zip(self.independent.tolist(), small.T, strict=True):
            rank = len(kept)
            if rank == len(self.A) - 1:  # n centred rows have at most n - 1 independent columns
                break
            projections = basis[:rank] @ column
            residual = column - projections @ basis[:rank]
            residual -= (basis[:rank] @ residual) @ basis[:rank]  # a second pass removes the rounding error
            length = np.linalg.norm(residual)
            # The errors of the earlier columns reach the residual in proportion to their weights.
            weights = abs(solve_triangular(R[:rank, :rank], projections, check_finite=False))
            if length > tolerance[j] + weights @ tolerance[kept]:
                basis[rank] = residual / length
                R[:rank, rank] = projections
                R[rank, rank] = length
                kept.append(j)
            elif length > rounding_error[j] + weights @ rounding_error[kept]:
                self.doubtful.append(j)
        self.independent = np.array(kept, dtype=int)
        self.R = R[: len(kept), : len(kept)]

    @cached_property
    def gram(self) -> np.ndarray:
        """AᵀA."""
        return self.A.T @ self.A

    @cached_property
    def inverse_factor(self) -> np.ndarray:
        """R⁻¹. With no ridge, ``A[:, independent] @ R⁻¹`` has orthonormal columns."""
        return lapack.dtrtri(self.R)[0] if self.R.size else self.R

    def least_squares(self, B: np.ndarray) -> np.ndarray:
        """The W that minimises ‖A W - B‖, with a row for each independent column and a column for each of B's."""
        A = self.A if len(self.independent) == self.A.shape[1] else self.A[:, self.independent]
        if A.size and not self.is_well_conditioned:
            projections, R = qr_multiply(A, B.T)
            return solve_triangular(R, projections.T)
        inverse = self.inverse_factor @ self.inverse_factor.T
        W = inverse @ (A.T @ B)
        return W + inverse @ (A.T @ (B - A @ W))  # solving again for the residuals recovers the lost digits

    def solve_normal_equations(self, b: np.ndarray) -> np.ndarray:
        """The least-squares weights: the w with AᵀA w = Aᵀb, or the shortest such w if there are many.

        A constant column gets weight 0.
        """
        w = np.zeros(self.A.shape[1])
        used = self.varying
        if len(used) == len(self.independent):
            w[used] = self.least_squares(b[:, None])[:, 0]
        elif len(self.independent):
            solutions = self.least_squares(np.column_stack([self.A[:, used], b]))
            w[used] = np.linalg.lstsq(solutions[:, :-1], solutions[:, -1], rcond=0)[0]
        return w


def varying_columns(centred: np.ndarray) -> np.ndarray:
    """The positions of the columns that are not constant. With shrinkage or a penalty, all of them can be used."""
    return np.flatnonzero(sums_of_squares(centred) > 0)


def _triangular_factor(A: np.ndarray) -> np.ndarray:
    """The R of the QR factorisation."""
    return np.asarray(np.linalg.qr(A, mode="r"))


def _cholesky(matrix: np.ndarray) -> tuple[np.ndarray, float]:
    """The upper triangular factor, and 1 over its condition number with columns of length 1; or 0 if it fails."""
    if not matrix.size:
        return matrix, 1
    R, failure = lapack.dpotrf(matrix)
    return R, 0 if failure else lapack.dtrcon(R / np.sqrt(matrix.diagonal()))[0]
