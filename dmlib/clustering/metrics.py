"""The square matrix of dissimilarities for each name that a ``metric`` parameter accepts."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from dmlib.clustering.distances import check_matrix_size, jaccard, minkowski, simple_matching
from dmlib.clustering.mixed_attributes import gower
from dmlib.engines.pairwise import symmetric_matrix
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import TableLike, check_choice, matrix, mixed_input


def _precomputed(X: TableLike) -> np.ndarray:
    D = matrix(X)
    if D.shape[0] != D.shape[1]:
        template = marked("A precomputed dissimilarity matrix must be square, not {n_rows} by {n_columns}.")
        raise ValueError(message(template, n_rows=len(D), n_columns=D.shape[1]))
    if D.min() < 0:
        raise ValueError(message("Negative values in data: a dissimilarity is 0 or more."))
    rounding = 1e-7 * D.max()
    if D.diagonal().max() > rounding:
        raise ValueError(message("A dissimilarity matrix has zeros on its diagonal. Are these similarities?"))

    def compare(rows: slice, others: slice) -> np.ndarray:
        upper = D[rows, others]
        lower = D[others, rows].T
        if abs(upper - lower).max() > rounding:
            template = marked("A dissimilarity matrix must be symmetric: d(i, j) has to equal d(j, i).")
            raise ValueError(message(template))
        return np.maximum(upper, lower)

    check_matrix_size(len(D))
    return symmetric_matrix(len(D), compare)


METRICS: dict[str, Callable[[ArrayLike], float | np.ndarray]] = {
    "euclidean": minkowski,
    "manhattan": partial(minkowski, p=1),
    "chebyshev": partial(minkowski, p=np.inf),
    "simple_matching": simple_matching,
    "jaccard": jaccard,
    "gower": gower,
    "precomputed": _precomputed,
}


def dissimilarities(
    X: TableLike, metric: str = "euclidean", *, model: BaseEstimator | None = None
) -> np.ndarray:
    """A new square matrix of the rows' dissimilarities: finite, symmetric, and zero on its diagonal.

    ``metric`` is "euclidean", "manhattan", "chebyshev", "simple_matching", "jaccard", "gower", or
    "precomputed" if X is such a matrix already. More than 10000 rows are refused. An estimator that is
    being fitted passes itself as ``model``, to have the columns of X recorded.

    >>> from dmlib.clustering import dissimilarities
    >>> dissimilarities([[0, 0], [3, 4]], "manhattan")
    array([[0., 7.],
           [7., 0.]])
    """
    check_choice("metric", metric, METRICS)
    if isinstance(X, pd.DataFrame | np.ndarray) and X.ndim:
        check_matrix_size(len(X))
    if model is not None:
        X = mixed_input(model, X, fitting=True)
    D = np.asarray(METRICS[metric](X))
    if not D.max() < 1e150:  # Ward's linkage squares them
        raise ValueError(message("The values of X are so large that their distances overflow: rescale them."))
    return D
