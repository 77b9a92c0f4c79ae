"""Dissimilarities between rows of numeric or of binary attributes (aula 9)."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from dmlib.engines.pairwise import symmetric_matrix
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import TableLike, check_number, matrix

MOST_ROWS = 10_000  # a square matrix of this many rows takes 0.8 GB
NAMED_ORDERS = {1: "cityblock", 2: "euclidean", np.inf: "chebyshev"}


def _minkowski(A: np.ndarray, B: np.ndarray, p: float) -> np.ndarray:
    if p in NAMED_ORDERS:
        return cdist(A, B, NAMED_ORDERS[p])
    largest = cdist(A, B, "chebyshev")
    unit = np.where(largest > 0, largest, 1)  # in units of the largest difference, no power overflows
    powers = sum((abs(a[:, None] - b) / unit) ** p for a, b in zip(A.T, B.T, strict=True))
    return largest * powers ** (1 / p)


def minkowski(x: ArrayLike, y: ArrayLike | None = None, p: float = 2) -> float | np.ndarray:
    r"""The distance :math:`(\sum_j |x_j - y_j|^p)^{1/p}` between two rows.

    ``p=1`` is the Manhattan distance, ``p=2`` the Euclidean, and ``p=inf`` the largest difference.
    Given one table instead of two rows, it returns the square matrix of all its rows' distances.

    >>> from dmlib.clustering import minkowski
    >>> minkowski([1, 2], [4, 6]), minkowski([1, 2], [4, 6], p=1)
    (5.0, 7.0)
    """
    check_number("p", p, 1)
    return _apply(partial(_minkowski, p=p), matrix, x, y)


def binary_matrix(X: TableLike) -> np.ndarray:
    """X as a matrix, which must hold only 0 and 1."""
    values = matrix(X)
    other = ((values != 0) & (values != 1)).any(axis=0)
    if other.any():
        name = pd.DataFrame(X).columns.tolist()[other.argmax()]
        template = marked("Column {name!r} must hold only 0 and 1, or False and True. Otherwise, use gower.")
        raise ValueError(message(template, name=name))
    return values


def simple_matching(x: ArrayLike, y: ArrayLike | None = None) -> float | np.ndarray:
    """The proportion of binary attributes on which two rows differ; for one table, the square matrix.

    >>> from dmlib.clustering import simple_matching
    >>> simple_matching([1, 1, 0, 0], [1, 0, 0, 0])
    0.25
    """
    return _apply(partial(cdist, metric="hamming"), binary_matrix, x, y)


def _jaccard(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    both = A @ B.T  # the number of attributes that are 1 in both rows
    either = A.sum(axis=1)[:, None] + B.sum(axis=1) - both
    return (either - both) / np.maximum(either, 1)


def jaccard(x: ArrayLike, y: ArrayLike | None = None) -> float | np.ndarray:
    """Like :func:`simple_matching`, but an attribute that is 0 in both rows is left out.

    It is the number of attributes on which the rows differ, over the number that are 1 in at least one row.
    Two rows with only zeros are at dissimilarity 0.

    >>> from dmlib.clustering import jaccard
    >>> jaccard([1, 1, 0, 0], [1, 0, 0, 0])
    0.5
    """
    return _apply(_jaccard, binary_matrix, x, y)


def _apply(
    measure: Callable[[np.ndarray, np.ndarray], np.ndarray],
    read: Callable[[ArrayLike], np.ndarray],
    x: ArrayLike,
    y: ArrayLike | None,
) -> float | np.ndarray:
    """A measure between the rows x and y or, without y, between all the rows of the table x."""
    if y is None:
        table = read(x)
        check_matrix_size(len(table))
        return symmetric_matrix(len(table), lambda rows, others: measure(table[rows], table[others]))
    if np.ndim(x) != 1 or np.shape(x) != np.shape(y):
        template = marked("Give one table, or two rows of one length, not {first} and {second}.")
        raise ValueError(message(template, first=np.shape(x), second=np.shape(y)))
    both_named = isinstance(x, pd.Series) and isinstance(y, pd.Series)
    pair = read(pd.DataFrame([x, y] if both_named else np.array([x, y], dtype=object).tolist()))
    return float(measure(pair[:1], pair[1:])[0, 0])


def check_matrix_size(n: int) -> None:
    """Refuse a square matrix of dissimilarities that would need too much memory."""
    if n > MOST_ROWS:
        template = marked(
            "The dissimilarities between {n} rows would need {gigabytes:.1f} GB of memory, and the limit"
            " is {limit} rows. Use a sample of the rows, or KMeans, which needs no such matrix."
        )
        raise ValueError(message(template, n=n, gigabytes=8 * n * n / 1e9, limit=MOST_ROWS))
