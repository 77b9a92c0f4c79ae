"""What keeps Newton's method for logistic regression accurate and fast, even with nearly collinear columns."""

from itertools import combinations_with_replacement

import numpy as np

from dmlib.engines.factorisation import Factorisation, varying_columns
from dmlib.numerics import deviations


class DesignMatrix:
    """The ``rows`` (1, attributes) of a logistic regression, and the matrix of its ``penalty``.

    ``columns`` has the positions of the attributes in use. Constant ones are left out and, with C = ∞, so are
    linear combinations of earlier ones; ``doubtful`` is as in ``Factorisation``. The attributes are centred and,
    if they are nearly collinear, made orthogonal. Newton's method takes the same steps in any such coordinates,
    and the ``original_`` methods convert its results to the attributes as they were given.

    Each class but the first has a row of weights. With all the rows joined in one vector β, βᵀ penalty β is
    Σ w² / C over the original weights w of ``class_weights``, without the intercepts.
    """

    def __init__(self, X: np.ndarray, n_classes: int, C: float) -> None:
        means, centred = deviations(X)
        if np.isinf(C):
            factors = Factorisation(centred, means)
            self.columns = factors.independent
        else:
            self.columns = varying_columns(centred)
            factors = Factorisation(centred[:, self.columns], means, np.full(len(self.columns), 1 / C))
        self.doubtful = factors.doubtful
        self.rows, self._basis = _change_coordinates(X.T[self.columns], factors)
        self._n_fitted_classes = n_classes - 1
        between_classes = np.eye(n_classes - 1) - (1 / n_classes if n_classes > 2 else 0)
        self.penalty = np.kron(between_classes, self._basis[1:].T @ self._basis[1:] / C)

    def _for_each_class(self, matrix: np.ndarray) -> np.ndarray:
        """A block-diagonal matrix, which applies ``matrix`` to each class's part of a vector."""
        return np.kron(np.eye(self._n_fitted_classes), matrix)

    def original_weights(self, beta: np.ndarray) -> np.ndarray:
        """The intercepts and the weights that give the same sums on the original attributes."""
        return beta @ self._basis.T

    def original_derivatives(self, g: np.ndarray, H: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient and the information matrix with respect to the original weights."""
        A = self._for_each_class(np.linalg.inv(self._basis))
        return g @ A, A.T @ H @ A

    def original_variances(self, covariance: np.ndarray) -> np.ndarray:
        """The diagonal of the weights' covariance matrix, for the original weights: a row for each fitted class."""
        A = self._for_each_class(self._basis)
        return (A @ covariance * A).sum(axis=1).reshape(self._n_fitted_classes, -1)


def _change_coordinates(attributes: np.ndarray, factors: Factorisation) -> tuple[np.ndarray, np.ndarray]:
    """The new rows, and the basis for which they equal (1, original attributes) @ basis.

    ``attributes`` is transposed. The result is stored column by column, which makes its products faster.
    """
    n_attributes, n_rows = attributes.shape
    centre = np.median(attributes[:, :: 1 + n_rows // 200], axis=1)  # unlike the mean, it ignores outliers
    terms = np.ones((1 + n_attributes, n_rows))
    np.subtract(attributes, centre[:, None], out=terms[1:])
    basis = np.eye(1 + n_attributes)
    if not factors.is_well_conditioned:
        terms[1:] = factors.inverse_factor.T @ terms[1:]
        basis[1:, 1:] = factors.inverse_factor
    basis[0, 1:] = -centre @ basis[1:, 1:]
    return terms.T, basis


def class_weights(beta: np.ndarray) -> np.ndarray:
    """Weights against the first class, as a row for every class. With two classes, the one row is unchanged.

    Adding the same row to all the classes changes no softmax probability. The rows returned add up to zero.
    """
    if len(beta) == 1:
        return beta
    return deviations(np.vstack([np.zeros(beta.shape[1]), beta]))[1]


def information_matrix(q: np.ndarray, X: np.ndarray) -> np.ndarray:
    """H = Σ q (1 - q) x xᵀ, over the rows x of X. ``q`` has the probabilities of each class but the first.

    With more than two classes, H has such a block for each class, and -Σ q_a q_b x xᵀ for each pair a, b.
    """
    n_terms = X.shape[1]
    blocks = np.empty((len(q), n_terms, len(q), n_terms))
    for a, b in combinations_with_replacement(range(len(q)), 2):
        weighted = X.T * np.sqrt(q[a] * (1 - q[a] if a == b else q[b]))
        blocks[a, :, b] = weighted @ weighted.T * (1 if a == b else -1)
        blocks[b, :, a] = blocks[a, :, b]
    return blocks.reshape(len(q) * n_terms, -1)


def inverse(H: np.ndarray) -> np.ndarray:
    """The inverse of an information matrix, whatever the units, and finite even where it is singular."""
    size = np.sqrt(np.where(H.diagonal() > 0, H.diagonal(), 1))
    sizes = np.outer(size, size)
    return np.linalg.inv(H / sizes + 1e-14 * np.eye(len(H))) / sizes
