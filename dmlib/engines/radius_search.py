"""Finds points within a radius of other points, in memory that does not grow with the radius."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from dmlib.engines.boxes import candidate_neighbours

# A k-d tree is faster than matrix products up to these numbers of columns and of neighbours.
TREE_COLUMNS = 9
TREE_NEIGHBOURS = 50


def approximate_squares(A: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, float]:
    """The squared distances from one matrix product, ‖a‖² − 2 a·b + ‖b‖², and a bound on their rounding errors."""
    centre = A.mean(axis=0)
    left = np.ones((len(A), A.shape[1] + 2))  # each row will be -2a, ‖a‖², 1
    right = np.ones((len(B), A.shape[1] + 2))  # each row will be b, 1, ‖b‖²
    a = np.subtract(A, centre, out=left[:, :-2])
    b = np.subtract(B, centre, out=right[:, :-2])
    left[:, -2] = np.einsum("ij,ij->i", a, a)
    right[:, -1] = np.einsum("ij,ij->i", b, b)
    a *= -2
    squares = left @ right.T
    rounding = 4 * left.shape[1] * np.finfo(float).eps * (left[:, -2].max() + right[:, -1].max(initial=0))
    return squares, rounding


def is_within(A: np.ndarray, B: np.ndarray, radius: float) -> np.ndarray:
    """The matrix of ``cdist(A, B) <= radius``."""
    squares, rounding = approximate_squares(A, B)
    limit = min(radius, 1e150) ** 2
    within = squares <= limit + rounding
    if np.count_nonzero(within) != np.count_nonzero(squares < limit - rounding):
        return cdist(A, B) <= radius  # the rounding error could decide a pair, so measure directly
    return within


def tree_neighbours(
    points: np.ndarray, queries: np.ndarray, ranks: list[int], radius: float, norm: float = 2
) -> np.ndarray:
    """For each query, the positions of its neighbours of these ranks (1 is the nearest), or -1 beyond the radius."""
    tree = KDTree(points, leafsize=32, balanced_tree=points.shape[1] > 10)
    found = tree.query(queries, ranks, distance_upper_bound=radius, p=norm)[1]
    return np.where(found < len(points), found, -1)


def has_neighbours(points: np.ndarray, queries: np.ndarray, radius: float, count: int) -> np.ndarray:
    """Whether each query has at least ``count`` of the points within the radius, which must be above zero.

    >>> import numpy as np
    >>> from dmlib.engines.radius_search import has_neighbours
    >>> has_neighbours(np.array([[0], [1], [5]]), np.array([[0.5], [4]]), radius=2, count=2).tolist()
    [True, False]
    """
    if count > len(points):
        return np.zeros(len(queries), dtype=bool)
    if points.shape[1] <= TREE_COLUMNS and count <= TREE_NEIGHBOURS:
        return tree_neighbours(points, queries, [count], radius)[:, 0] >= 0
    found = np.zeros(len(queries), dtype=int)
    for rows, chunks in candidate_neighbours(points, queries, radius):
        for candidates in chunks:
            within = is_within(queries[rows], points[candidates], radius)
            found[rows] += np.bitwise_count(np.packbits(within, axis=1)).sum(axis=1, dtype=int)
            rows = rows[found[rows] < count]
            if not len(rows):
                break
    return found >= count


def nearest_within(points: np.ndarray, queries: np.ndarray, radius: float) -> np.ndarray:
    """For each query, the position of the nearest point, or -1 if no point is within the radius.

    Which of several equally near points is chosen depends on their coordinates, never on their order.
    """
    nearest = np.full(len(queries), -1)
    undecided = np.ones(len(queries), dtype=bool)
    if points.shape[1] > TREE_COLUMNS:
        nearest, undecided = _nearest_by_boxes(points, queries, radius)
    if len(points) and undecided.any():
        order = np.lexsort(points.T)
        found = tree_neighbours(points[order], queries[undecided], [1], radius)[:, 0]
        nearest[undecided] = np.where(found >= 0, order[found], -1)
    return nearest


def _nearest_by_boxes(
    points: np.ndarray, queries: np.ndarray, radius: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's nearest point within the radius, or -1; and whether another point is as near."""
    nearest = np.full(len(queries), -1)
    is_tied = np.zeros(len(queries), dtype=bool)
    for rows, chunks in candidate_neighbours(points, queries, radius):
        within = np.hstack([is_within(queries[rows], points[chunk], radius) for chunk in chunks])
        i, j = np.divmod(np.flatnonzero(within), within.shape[1])
        neighbours = np.concatenate(chunks)[j]
        distances = np.linalg.norm(queries[rows[i]] - points[neighbours], axis=1)
        least = np.full(len(rows), np.inf)
        np.minimum.at(least, i, distances)
        is_nearest = distances <= least[i] * (1 + 1e-9)
        nearest[rows[i[is_nearest]]] = neighbours[is_nearest]
        is_tied[rows] = np.bincount(i[is_nearest], minlength=len(rows)) > 1
    return nearest, is_tied
