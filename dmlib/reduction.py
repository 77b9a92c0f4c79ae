"""Principal component analysis (aula 10)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from dmlib.engines.covariance import eigenvectors_of_wide_table
from dmlib.numerics import deviations, sums_of_squares
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import TableLike, check_count, check_number, matrix, numeric_input

__all__ = ["PCA"]

MANY_COLUMNS = 200  # with more columns than this and than rows, no covariance matrix is computed
FIRST_ROWS = 8  # kept to show how scores are found


def _signed(vectors: np.ndarray) -> np.ndarray:
    """Each row, flipped if need be so that its entry of largest size is positive: the first, if they tie."""
    sizes = abs(vectors)
    largest = (sizes >= sizes.max(axis=1, keepdims=True) - 1e-9).argmax(axis=1)
    return vectors * np.sign(vectors[np.arange(len(vectors)), largest])[:, None] + 0.0


class PCA(TransformerMixin, BaseEstimator):
    r"""Finds the perpendicular directions along which the rows vary most.

    They are the eigenvectors of the covariance matrix, :math:`S w = \lambda w`, and :math:`\lambda` is the
    variance along :math:`w`. With ``standardize``, each column is first divided by its standard deviation, which
    makes :math:`S` the correlation matrix; a constant column stays at 0. Variances divide by :math:`n - 1`.

    ``n_components`` is how many to keep (by default, all), or a proportion below 1 of the variance that they must
    reach. ``components_`` has one in each row, signed so that its entry of largest size is positive (the first,
    if they tie). ``eigenvalues_`` holds the variances of all of them, kept or not.

    >>> from dmlib.reduction import PCA
    >>> model = PCA().fit([[1, 2], [3, 6], [5, 4]])
    >>> model.explained_variance_.round(3), model.components_[0].round(3)
    (array([6., 2.]), array([0.707, 0.707]))
    """

    covariance_: np.ndarray | None  # None for a wide table

    def __init__(self, n_components: float | None = None, standardize: bool = False) -> None:
        self.n_components = n_components
        self.standardize = standardize

    def fit(self, X: TableLike, y: None = None) -> Self:
        """Centre the columns, scale them if asked to, and find the components."""
        rows = numeric_input(self, X, fitting=True)

        # Step 1. Subtract each column's mean.
        self.mean_, centred = deviations(rows)

        # Step 2. Standardise if asked to, and find the eigenvalues and eigenvectors of the covariance matrix.
        is_wide = rows.shape[1] > max(len(rows), MANY_COLUMNS)
        self.eigenvalues_, vectors = (
            self._from_wide_table(centred) if is_wide else self._from_covariance(centred)
        )

        # Step 3. Keep the k eigenvectors with the largest eigenvalues (the lesson calls this number q).
        proportions = self.eigenvalues_ / self.eigenvalues_.sum()
        k = self._how_many(proportions)
        self.n_components_ = k
        self.components_ = _signed(vectors[:k])
        self.explained_variance_ = self.eigenvalues_[:k]
        self.explained_variance_ratio_ = proportions[:k]

        self.n_samples_ = len(rows)
        self.first_rows_ = rows[:FIRST_ROWS].copy()
        return self

    def _divisors(self, squares: np.ndarray, n: int) -> np.ndarray:
        """What each column is divided by: its standard deviation with ``standardize``, and otherwise 1.

        ``squares`` has each column's sum of squared deviations.
        """
        if not squares.any():
            template = marked("X does not vary (n_samples={n}): PCA needs at least two different rows.")
            raise ValueError(message(template, n=n))
        if not np.isfinite(squares).all():
            template = marked("The values of X are so large that their variances overflow: rescale them.")
            raise ValueError(message(template))
        if not self.standardize:
            return np.ones(len(squares))
        standard_deviations = np.sqrt(squares / (n - 1))
        return np.where(squares > 0, standard_deviations, 1)  # a constant column stays at 0

    def _from_covariance(self, centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues from the largest, and an eigenvector in each row. There are at most n of them."""
        n = len(centred)
        with np.errstate(over="ignore", invalid="ignore"):
            sums_of_products = centred.T @ centred
        self.scale_ = self._divisors(sums_of_products.diagonal(), n)
        S = sums_of_products / (n - 1)
        # Standardising divides each column j by its standard deviation s_j. That divides the covariance S[j, k]
        # by s_j × s_k, and makes it a correlation. It is faster to divide S than to divide all the rows.
        self.covariance_ = S / np.outer(self.scale_, self.scale_)
        values, vectors = np.linalg.eigh(self.covariance_)  # from the smallest, with a vector in each column
        return np.maximum(values[::-1][:n], 0), vectors.T[::-1][:n]

    def _from_wide_table(self, centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same result, for a table with so many columns that its covariance matrix would be too large."""
        self.scale_ = self._divisors(sums_of_squares(centred), len(centred))
        self.covariance_ = None
        return eigenvectors_of_wide_table(centred / self.scale_)

    def _how_many(self, proportions: np.ndarray) -> int:
        wanted = len(proportions) if self.n_components is None else self.n_components
        if isinstance(wanted, float | np.floating) and 0 < wanted < 1:
            return int((proportions.cumsum() >= wanted - 1e-12).argmax()) + 1
        check_count("n_components", wanted)
        check_number("n_components", wanted, 1, len(proportions))
        return int(wanted)

    def transform(self, X: TableLike) -> np.ndarray:
        """The scores: each row's coordinates along the components."""
        return (numeric_input(self, X, fitting=False) - self.mean_) @ (self.components_ / self.scale_).T

    def inverse_transform(self, X: TableLike) -> np.ndarray:
        """Rows rebuilt from their scores, in the original units."""
        check_is_fitted(self)
        scores = matrix(X)
        if scores.shape[1] != self.n_components_:
            template = marked("Each row needs {needed} scores, not {given}.")
            raise ValueError(message(template, needed=self.n_components_, given=scores.shape[1]))
        return scores @ self.components_ * self.scale_ + self.mean_

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """PC1, PC2, and so on. With them, ``set_output(transform="pandas")`` gives the scores as a DataFrame."""
        check_is_fitted(self)
        return np.array([f"PC{j + 1}" for j in range(self.n_components_)], dtype=object)
