"""Finds points within a radius of other points, in memory that does not grow with the radius."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from dmlib.engines.boxes import candidate_neighbours

# A k-d tree is faster than matrix products up to these numbers of columns and of neighbours.
TREE_COLUMNS = 9
TREE_NEIGHBOURS = 50


def is_within(A: np.ndarray, B: np.ndarray, radius: float) -> np.ndarray:
    """The matrix of ``cdist(A, B) <= radius``, from one product: ‖a − b‖² = ‖a‖² − 2 a·b + ‖b‖²."""
    centre = A.mean(axis=0)
    a = A - centre
    b = B - centre
    a_squares = np.einsum("ij,ij->i", a, a)
    b_squares = np.einsum("ij,ij->i", b, b)
    left = np.column_stack([-2 * a, a_squares, np.ones(len(a))])
    right = np.column_stack([b, np.ones(len(b)), b_squares])
    squares = left @ right.T
    rounding = 4 * left.shape[1] * np.finfo(float).eps * (a_squares.max() + b_squares.max(initial=0))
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
            found[rows] += is_within(queries[rows], points[candidates], radius).sum(axis=1, dtype=np.uint16)
            rows = rows[found[rows] < count]
            if not len(rows):
                break
    return found >= count


def nearest_within(points: np.ndarray, queries: np.ndarray, radius: float) -> np.ndarray:
    """For each query, the position of the nearest point, or -1 if no point is within the radius.

    Which of several equally near points is chosen depends on their coordinates, never on their order.
    """
    nearest = np.full(len(queries), -1)
    asked = np.arange(len(queries))
    if points.shape[1] > TREE_COLUMNS:
        asked = asked[has_neighbours(points, queries, radius, 1)]
    if len(points) and len(asked):
        order = np.lexsort(points.T)
        found = tree_neighbours(points[order], queries[asked], [1], radius)[:, 0]
        nearest[asked] = np.where(found >= 0, order[found], -1)
    return nearest
