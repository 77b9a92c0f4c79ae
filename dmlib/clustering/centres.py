"""The parts of one k-means iteration: the nearest centres, the means and the cost (aula 11)."""

import numpy as np

from dmlib.engines.prepared_rows import PreparedRows
from dmlib.numerics import group_sums


def nearest_centre(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """For each row, the number of the nearest centre. A tie goes to the lowest number.

    >>> import numpy as np
    >>> from dmlib.clustering.centres import nearest_centre
    >>> nearest_centre(np.array([[0.0], [2.0], [5.0]]), np.array([[3.0], [1.0]]))
    array([1, 0, 0])
    """
    return PreparedRows(X).nearest_centre(centres)


def cluster_means(X: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """The mean of each cluster."""
    return group_sums(X, labels, k) / np.bincount(labels, minlength=k)[:, None]


def squared_errors(X: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each row's squared distance to the centre of its cluster."""
    differences = X - centres.take(labels, axis=0)
    return np.einsum("ij,ij->i", differences, differences)


def without_empty_clusters(X: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Give each empty cluster the row furthest from its centre, among the rows that are not alone in a cluster."""
    for empty in np.flatnonzero(np.bincount(labels, minlength=len(centres)) == 0):
        is_alone = np.bincount(labels)[labels] == 1
        furthest = np.where(is_alone, -1, squared_errors(X, centres, labels)).argmax()
        labels = labels.copy()
        labels[furthest] = empty
    return labels
