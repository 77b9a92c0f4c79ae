"""Works through all pairs of rows in blocks, computing each pair only once."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

MATRIX_ROWS = 128  # rows compared at a time, so that no other array is as large as the result
BLOCK = 2**18  # dissimilarities held at a time when no matrix is kept

Compare = Callable[[slice, slice], np.ndarray]  # the dissimilarities between two ranges of rows


def symmetric_matrix(n: int, compare: Compare) -> np.ndarray:
    """The n by n matrix of ``compare``, exactly symmetric and with zeros on its diagonal."""
    result = np.empty((n, n))
    for start in range(0, n, MATRIX_ROWS):
        rows = slice(start, start + MATRIX_ROWS)
        others = slice(start, n)
        block = compare(rows, others)
        corner = block[:, :MATRIX_ROWS]  # it holds each of its pairs twice, perhaps rounded differently
        corner[:] = np.maximum(corner, corner.T)
        result[rows, others] = block
        result[others, rows] = block.T
    np.fill_diagonal(result, 0)
    return result


def weight_in_both(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row of ``first`` and each of ``second``, the total weight of the attributes that are 1 in both.

    The tables hold 0 and 1, so a product of two entries is 1 only if both are.

    >>> weight_in_both(np.array([[1, 1, 0]]), np.array([[1, 1, 1], [0, 1, 1]]), np.array([1, 2, 4])).tolist()
    [[3, 2]]
    """
    return (first * weights) @ second.T


def mean_distances(compare: Compare, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The silhouette's a and b: each row's mean distance to the rest of its cluster, and to the nearest other one.

    The rows must be sorted by cluster, and ``sizes`` gives the clusters' sizes. A block of rows is compared
    only with itself and the later rows: its row sums serve the block, and its column sums the later rows.
    """
    n = sizes.sum()
    edges = np.cumsum([0, *sizes])
    to_own = np.zeros(n)
    to_nearest_other = np.full(n, np.inf)
    step = max(1, BLOCK // n)
    for c, (start, stop) in enumerate(pairwise(edges)):
        totals = np.zeros(n)  # of each row's distances to cluster c
        for first in range(start, stop, step):
            rows = slice(first, min(first + step, stop))
            block = compare(rows, slice(first, n))
            by_cluster = np.add.reduceat(block, np.maximum(edges[c:-1] - first, 0), axis=1)
            totals[rows] += by_cluster[:, 0]
            totals[rows.stop :] += block[:, len(block) :].sum(axis=0)
            to_later = (by_cluster[:, 1:] / sizes[c + 1 :]).min(axis=1, initial=np.inf)
            to_nearest_other[rows] = np.minimum(to_nearest_other[rows], to_later)
        to_own[start:stop] = totals[start:stop] / max(sizes[c] - 1, 1)
        to_nearest_other[stop:] = np.minimum(to_nearest_other[stop:], totals[stop:] / sizes[c])
    return to_own, to_nearest_other
