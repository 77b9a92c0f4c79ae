"""How good a clustering is: by its own distances, or against another partition (aulas 11 and 12)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from dmlib.clustering.metrics import dissimilarities
from dmlib.engines.pairwise import Compare, mean_distances
from dmlib.text.language import marked
from dmlib.text.messages import message
from dmlib.validation import TableLike, check_size, matrix, row_names

# These metrics need no square matrix. The values are SciPy's names for them.
SCIPY_METRICS = {"euclidean": "euclidean", "manhattan": "cityblock", "chebyshev": "chebyshev"}


def _codes(labels: ArrayLike) -> np.ndarray:
    """The clusters numbered from 0, whatever their names."""
    if np.ndim(labels) != 1 or np.size(labels) == 0:
        raise ValueError(message("The labels must be a list with one cluster for each row."))
    codes = pd.factorize(pd.Series(labels))[0]
    if codes.min() < 0:
        raise ValueError(message("The labels have missing values (NaN): drop those rows."))
    return codes


def _comparison(X: TableLike, metric: str, order: np.ndarray) -> Compare:
    """A function that gives any block of the dissimilarities, with the rows put in this order."""
    table = check_size(matrix(X)) if metric in SCIPY_METRICS else dissimilarities(X, metric)
    if len(table) != len(order):
        template = marked("X has {n_rows} rows but there are {n_labels} labels.")
        raise ValueError(message(template, n_rows=len(table), n_labels=len(order)))
    if metric not in SCIPY_METRICS:
        return lambda rows, others: table[np.ix_(order[rows], order[others])]
    points = table[order]
    return lambda rows, others: cdist(points[rows], points[others], SCIPY_METRICS[metric])


def _a_and_b(X: TableLike, codes: np.ndarray, metric: str) -> tuple[np.ndarray, np.ndarray]:
    """Each row's mean distance to the rest of its cluster (a), and to the rows of the nearest other cluster (b)."""
    by_cluster = np.argsort(codes, kind="stable")  # mean_distances needs the rows sorted by cluster
    a, b = mean_distances(_comparison(X, metric, by_cluster), np.bincount(codes))
    original_order = np.argsort(by_cluster)
    return a[original_order], b[original_order]


def silhouette_widths(X: TableLike, labels: ArrayLike, metric: str = "euclidean") -> pd.DataFrame:
    r"""Each row's ``cluster``, ``a``, ``b`` and silhouette ``width``, :math:`(b - a) / \max(a, b)`.

    :math:`a` is the row's mean distance to the other rows of its cluster, and :math:`b` its least mean
    distance to the rows of another cluster. A row alone in its cluster has width 0. Every label counts as a
    cluster, so drop any noise first. ``metric`` is as in :class:`KMedoids`; "euclidean", "manhattan" and
    "chebyshev" need no square matrix, and have no limit on the rows.

    >>> from dmlib.clustering import silhouette_widths
    >>> silhouette_widths([[0], [2], [10]], ["u", "u", "v"])["width"].tolist()
    [0.8, 0.75, 0.0]
    """
    codes = _codes(labels)
    sizes = np.bincount(codes)
    if len(sizes) < 2:
        raise ValueError(message("A silhouette needs at least two clusters, and the labels have only one."))
    a, b = _a_and_b(X, codes, metric)
    larger = np.maximum(a, b)
    is_defined = (sizes[codes] > 1) & (larger > 0)  # any other row has width 0
    width = np.zeros(len(a))
    width[is_defined] = (b - a)[is_defined] / larger[is_defined]
    return pd.DataFrame({"cluster": np.asarray(labels), "a": a, "b": b, "width": width}, row_names(X, len(a)))


def silhouette(X: TableLike, labels: ArrayLike, metric: str = "euclidean") -> float:
    """The mean of the :func:`silhouette_widths`: near 1 for tight, distant clusters, near 0 if they overlap.

    >>> from dmlib.clustering import silhouette
    >>> round(silhouette([[0], [2], [10]], ["u", "u", "v"]), 4)
    0.5167
    """
    return float(silhouette_widths(X, labels, metric)["width"].mean())


def _pairs_together(codes: np.ndarray) -> int:
    sizes = np.unique(codes, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())


def adjusted_rand(first: ArrayLike, second: ArrayLike) -> float:
    r"""How well two partitions of the same rows agree: 1 if they are the same, about 0 by chance.

    Of the :math:`N` pairs of rows, let :math:`S_1` be together in the first partition, :math:`S_2` in the
    second, and :math:`S` in both. With :math:`E = S_1 S_2/N`, the index is :math:`(S - E) / ((S_1 + S_2)/2 - E)`.
    The clusters' names do not matter.

    >>> from dmlib.clustering import adjusted_rand
    >>> adjusted_rand([0, 0, 1, 1], ["b", "b", "a", "a"]), adjusted_rand([0, 0, 1, 1], [0, 1, 0, 1])
    (1.0, -0.5)
    """
    u = _codes(first)
    v = _codes(second)
    if len(u) != len(v):
        template = marked("The partitions must be of the same rows, but have {first} and {second} labels.")
        raise ValueError(message(template, first=len(u), second=len(v)))
    S1 = _pairs_together(u)
    S2 = _pairs_together(v)
    S = _pairs_together(u * len(u) + v)  # one code for each combination of two clusters
    N = len(u) * (len(u) - 1) // 2
    if S1 == S2 == S:
        return 1.0
    # This is the formula multiplied above and below by 2N, so that all its terms are whole numbers.
    return 2 * (S * N - S1 * S2) / ((S1 + S2) * N - 2 * S1 * S2)
