"""The rows that are nearest to each query, found without measuring every distance exactly."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from dmlib.text.messages import message

BLOCK = 2**18  # numbers held in memory at one time
TOLERANCE = 1e-9  # distances whose ratio is this close to 1 differ only by rounding error
MAX_TREE_COLUMNS = 10  # with more, a k-d tree skips too few rows to be faster than a matrix product

# The nearest rows of each query, their distances, and a radius within which there is no other row.
Candidates = tuple[np.ndarray, np.ndarray, np.ndarray]


class Neighbours(NamedTuple):
    """``rows[i]`` are the rows nearest to query number ``queries[i]``, in order of ``distances[i]``."""

    queries: np.ndarray
    rows: np.ndarray
    distances: np.ndarray


class NeighbourSearch:
    """Searches the rows of ``points`` by Minkowski's distance of order ``p``."""

    def __init__(self, points: np.ndarray, p: float = 2) -> None:
        self.points = points
        self.p = p
        by_product = p == 2 and points.shape[1] > MAX_TREE_COLUMNS
        self._search = _ProductSearch(points) if by_product else _TreeSearch(points, p)

    def nearest(self, queries: np.ndarray, k: int) -> Iterator[Neighbours]:
        """For each query, its k nearest rows, all that tie with the k-th, and perhaps some more.

        The queries come in batches, and each is in exactly one. The search takes k + 1 rows. Where the last
        may tie with the k-th, it is repeated with three times as many.
        """
        n_rows, n_columns = self.points.shape
        pending = np.arange(len(queries))
        count = min(k + 1, n_rows)
        while len(pending):
            size = 1 + BLOCK // (count * n_columns + self._search.memory_per_query)
            unfinished = []
            for batch in np.split(pending, range(size, len(pending), size)):
                rows, distances, radius = self._search.candidates(queries[batch], count)
                if np.isinf(distances).any():
                    raise ValueError(
                        message("The distances overflow with p={p}: lower p, or rescale X.", p=self.p)
                    )
                is_complete = (radius > distances[:, k - 1] * (1 + TOLERANCE)) | (count == n_rows)
                unfinished.append(batch[~is_complete])
                if is_complete.any():
                    yield Neighbours(batch[is_complete], rows[is_complete], distances[is_complete])
            pending = np.concatenate(unfinished)
            count = min(3 * count, n_rows)


class _TreeSearch:
    """Uses a k-d tree, which skips whole boxes of rows that are too far away."""

    memory_per_query = 0

    def __init__(self, points: np.ndarray, p: float) -> None:
        self.tree = KDTree(points, leafsize=24, balanced_tree=False)
        self.p = p

    def candidates(self, queries: np.ndarray, count: int) -> Candidates:
        distances, rows = self.tree.query(queries, range(1, count + 1), p=self.p)
        return rows, distances, distances[:, -1]


class _ProductSearch:
    """Uses one matrix product, since ‖q - x‖² = ‖q‖² - 2 q·x + ‖x‖².

    The product loses digits, so it only selects the candidates, and their distances are computed again.
    """

    def __init__(self, points: np.ndarray) -> None:
        self.points = points
        self.centre = points.mean(axis=0)
        self.memory_per_query = min(len(points), BLOCK // 32)  # a product with fewer than 32 queries is slow
        centred = points - self.centre
        self.terms = np.ascontiguousarray([*(-2 * centred.T), (centred**2).sum(axis=1)])

    def candidates(self, queries: np.ndarray, count: int) -> Candidates:
        centred = queries - self.centre
        approximate = np.column_stack([centred, np.ones(len(queries))]) @ self.terms
        rows = _smallest(approximate, count)
        distances = np.linalg.norm(self.points[rows] - queries[:, None], axis=2)
        squared_lengths = (centred**2).sum(axis=1)
        rounding_error = 4 * len(self.terms) * np.finfo(float).eps * (squared_lengths + self.terms[-1].max())
        squared_radius = approximate[np.arange(len(rows)), rows[:, -1]] + squared_lengths - rounding_error
        order = distances.argsort(axis=1)
        return np.take_along_axis(rows, order, 1), np.sort(distances, axis=1), np.sqrt(squared_radius.clip(0))


def _smallest(values: np.ndarray, count: int) -> np.ndarray:
    """The positions of the ``count`` smallest values in each row, the largest last. It may overwrite the others."""
    if count > 20:
        return np.argpartition(values, count - 1, axis=1)[:, :count]
    rows = np.arange(len(values))
    found = [values.argmin(axis=1)]
    while len(found) < count:  # for a few values, removing the minimum repeatedly is faster than a partition
        values[rows, found[-1]] = np.inf
        found.append(values.argmin(axis=1))
    return np.column_stack(found)
