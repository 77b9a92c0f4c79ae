"""The distance from a point to its k-th nearest other point, measured only where cheap bounds do not suffice."""

from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from dmlib.engines.boxes import boxes
from dmlib.engines.radius_search import TREE_COLUMNS, TREE_NEIGHBOURS, approximate_squares, has_neighbours

BLOCK = 2**20  # distances held at a time
ROWS_PER_PIVOT = (
    16  # measuring more than one row in this many, one at a time, is slower than measuring blocks
)
MARGIN = 1e-9  # a bound may be wrong by this proportion, because of rounding

Bounds = tuple[np.ndarray, np.ndarray]  # a lower and an upper bound for each point


def kth_distances(points: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """The distance from each query to the k-th nearest of the points.

    >>> import numpy as np
    >>> from dmlib.engines.neighbour_distances import kth_distances
    >>> kth_distances(np.array([[0], [1], [3]]), np.array([[2], [9]]), k=2).tolist()
    [1.0, 8.0]
    """
    if points.shape[1] <= TREE_COLUMNS and k <= TREE_NEIGHBOURS:
        return KDTree(points, leafsize=32, balanced_tree=False).query(queries, [k])[0][:, 0]
    blocks = np.array_split(queries, 1 + len(queries) * len(points) // BLOCK)
    return np.concatenate([_kth_in_block(points, block, k) for block in blocks if len(block)])


def _kth_in_block(points: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """Find each query's k-th neighbour by approximate distances, and then measure the distance to it."""
    squares, rounding = approximate_squares(queries, points)
    kth_squares = np.array([np.partition(row, k - 1)[k - 1] for row in squares])[:, None]
    # The true k-th neighbour is among the points whose approximate distances cannot be told from the k-th.
    is_possible = (squares >= kth_squares - 2 * rounding) & (squares <= kth_squares + 2 * rounding)
    distances = np.linalg.norm(queries - points[is_possible.argmax(axis=1)], axis=1)
    is_uncertain = np.bitwise_count(np.packbits(is_possible, axis=1)).sum(axis=1) > 1
    distances[is_uncertain] = np.partition(cdist(queries[is_uncertain], points), k - 1)[:, k - 1]
    return distances


def largest_kth_distances(points: np.ndarray, k: int, n: int) -> np.ndarray:
    """Each point's distance to its k-th nearest other point, if it is among the n largest or ties with one.

    Any other point gets a number that is at most its distance.
    """

    def undecided(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        return (lower < upper) & (upper >= np.partition(lower, -n)[-n] * (1 - MARGIN))

    lower, upper = _bounds(points, k, undecided)
    batch = max(2 * n, 64)
    while len(rows := np.flatnonzero(undecided(lower, upper))):
        rows = rows[np.argsort(-upper[rows])[:batch]]
        # The nearest is the point itself.
        lower[rows] = upper[rows] = kth_distances(points, points[rows], k + 1)
        batch *= 4
    return lower


def kth_distance_exceeds(points: np.ndarray, k: int, radius: float) -> np.ndarray:
    """Whether each point has fewer than k other points within the radius."""

    def undecided(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        return (lower <= radius) & (upper > radius)

    lower, upper = _bounds(points, k, undecided)
    exceeds = lower > radius
    rows = np.flatnonzero(undecided(lower, upper))
    if len(rows):
        exceeds[rows] = ~has_neighbours(points, points[rows], max(radius, 1e-150), k + 1)
    return exceeds


def _bounds(points: np.ndarray, k: int, undecided: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Bounds:
    return (
        _bounds_from_boxes(points, k) if k <= TREE_NEIGHBOURS else _bounds_from_pivots(points, k, undecided)
    )


def _bounds_from_boxes(points: np.ndarray, k: int) -> Bounds:
    """A point's k-th neighbour among all points is no further than its k-th neighbour in its own box."""
    upper = np.full(len(points), np.inf)
    for rows in boxes(points, size=max(128, 4 * k)):
        if len(rows) > k:
            box = points[rows]
            upper[rows] = np.partition(cdist(box, box), k)[:, k]
    return np.zeros(len(points)), upper


def _bounds_from_pivots(
    points: np.ndarray, k: int, undecided: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> Bounds:
    """By the triangle inequality, two points' k-th distances differ by at most the distance between the points.

    So measuring one point, the pivot, narrows the bounds of all the others.
    """
    points = np.ascontiguousarray(points)
    lower = np.zeros(len(points))
    upper = np.full(len(points), np.inf)
    rows = np.arange(len(points))
    for _ in range(len(points) // ROWS_PER_PIVOT):
        pivot = rows[upper[rows].argmax()]
        distances = cdist(points[[pivot]], points)[0]
        kth_distance = np.partition(distances, k)[k]
        to_pivot = distances[rows]
        lower[rows] = np.maximum(lower[rows], kth_distance - to_pivot)
        upper[rows] = np.minimum(upper[rows], kth_distance + to_pivot)
        rows = rows[undecided(lower, upper)[rows]]
        if not len(rows):
            break
    return lower, upper
